"""From a `--device` value to a device. Each kind is imported only when it is asked for."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.plug_ins import open_plug_in, plug_in_names
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.interface.ownership import own, reserve
from mobile_explorer_core._record.events import DeviceInfo

#: Its entries are called with the text after the colon, if there is any, and return a Device.
ENTRY_POINT_GROUP = "mobile_explorer.devices"
BUILT_IN = ("virtual", "adb", "adb:SERIAL", "mobilegym:URL", "recording:FOLDER", "session:FILE")
_SIMULATED = ("virtual", "mobilegym", "recording", "session")
#: The core reads no session files, so this device is found by name, as a plug-in is.
_SESSION_PHONE = "mobile_explorer_sessions._store.tapes:open_session_phone"


def is_simulated(spec: str) -> bool:
    """Whether a tap on this device has no consequences, as far as its name tells."""
    return spec.partition(":")[0].strip().lower() in _SIMULATED


def open_device(spec: str, clock: Clock, seed: int = 0) -> Device:
    """Open `NAME` or `NAME:ARGUMENT`. Raises UsageError if there is no such device."""
    name, _, argument = (part.strip() for part in spec.partition(":"))
    match name.lower():
        case "virtual":
            if argument:
                raise UsageError(f"The device 'virtual' takes nothing after it, not {argument!r}.")
            from mobile_explorer_core._devices.virtual.phone import VirtualPhone

            return VirtualPhone(clock, seed)
        case "recording":
            if not argument:
                raise UsageError("Name a DroidBot output folder, as in recording:FOLDER.")
            from mobile_explorer_core._devices.recording import RecordedPhone

            return RecordedPhone(Path(argument).expanduser(), clock, seed)
        case "session":
            if not argument:
                raise UsageError("Name a session file, as in session:run.mxs.")
            return cast(Device, resolve_name(_SESSION_PHONE)(Path(argument).expanduser(), clock))
        case "mobilegym":
            return _open_mobilegym(argument, clock)
        case "adb":
            from mobile_explorer_core._devices.adb.discovery import find_phone

            found = find_phone(argument or None)
            from mobile_explorer_core._devices.adb.phone import AdbPhone

            return AdbPhone(found)
    if name.lower() not in plug_in_devices():
        known = ", ".join([*BUILT_IN, *plug_in_devices()])
        raise UsageError(f"There is no device {spec!r}. Choose from: {known}.")
    device: Device = open_plug_in(ENTRY_POINT_GROUP, name, argument, Device)
    if not hasattr(device, "info"):
        device.info = DeviceInfo(name)
    if device.info.real:
        _own_until_closed(device, f"{name.lower()}:{argument} {device.info.name}")
    return device


@contextmanager
def reserve_device(spec: str) -> Iterator[None]:
    """Keep an adb phone for this process's workers, which open and close it for each episode."""
    name, _, argument = (part.strip() for part in spec.partition(":"))
    with ExitStack() as held:
        if name.lower() == "adb":
            from mobile_explorer_core._devices.adb import discovery

            phone = discovery.find_phone(argument or None)
            keys = discovery.lock_keys(discovery.adb_server(), phone.serial)
            held.enter_context(reserve(phone.name, keys))
        yield


def _open_mobilegym(url: str, clock: Clock) -> Device:
    if not url:
        raise UsageError("Give MobileGym's address, as in mobilegym:http://localhost:3000.")
    if find_spec("playwright") is None:
        raise UsageError(
            "MobileGym needs Playwright. In the project's folder, run: "
            "python3 packaging/start.py add mobilegym (or, in an environment of your own: "
            'pip install ".[mobilegym]").'
        )
    from mobile_explorer_core._devices.mobilegym.phone import MobileGymPhone

    return MobileGymPhone(url, clock)


def _own_until_closed(device: Device, key: str) -> None:
    held = ExitStack()
    try:
        held.enter_context(own(device.info.name, [key]))
    except UsageError:
        device.close()
        raise
    held.callback(device.close)
    # A plug-in's own `close` knows nothing of the lock.
    vars(device)["close"] = held.close


def plug_in_devices() -> list[str]:
    """The names that installed packages add."""
    return plug_in_names(ENTRY_POINT_GROUP)
