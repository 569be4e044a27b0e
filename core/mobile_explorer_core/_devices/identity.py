"""Which phone a device is, for what a person has said about their own."""

from mobile_explorer_core._devices.adb.discovery import adb_server, lock_keys
from mobile_explorer_core._record.events import DeviceInfo

_EMULATOR_PROPERTIES = ("ro.kernel.qemu", "ro.boot.qemu")


def identity_of(device: DeviceInfo) -> str | None:
    """The same over USB and Wi-Fi. None for an emulator or a simulation, which is nobody's own."""
    if not device.real or device.serial.startswith("emulator-"):
        return None
    if not device.serial:
        return device.name
    from mobile_explorer_core._devices.adb.server import LINK_ERRORS

    server = adb_server()
    try:
        shell = server.device(device.serial).shell
        said = [shell(f"getprop {e}", timeout=server.timeout).strip() for e in _EMULATOR_PROPERTIES]
    except LINK_ERRORS:
        said = []
    return None if "1" in said else lock_keys(server, device.serial)[-1]
