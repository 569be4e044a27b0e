"""From a `--device` value to a device. Each kind is imported only when it is asked for."""

from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from mobile_explorer_core._clock import Clock
from mobile_explorer_core._devices.device import Device
from mobile_explorer_core._errors import ExplorerError, UsageError

#: Its entries are called with the text after the colon, if there is any, and return a Device.
ENTRY_POINT_GROUP = "mobile_explorer.devices"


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
        case "adb":
            from mobile_explorer_core._devices.adb.discovery import find_phone

            found = find_phone(argument or None)
            from mobile_explorer_core._devices.adb.phone import AdbPhone

            return AdbPhone(found)
    plug_ins = {each.name.lower(): each for each in entry_points(group=ENTRY_POINT_GROUP)}
    if name.lower() not in plug_ins:
        known = ", ".join(["virtual", "adb", "adb:SERIAL", "recording:FOLDER", *sorted(plug_ins)])
        raise UsageError(f"There is no device {spec!r}. Choose from: {known}.")
    return _open_plug_in(plug_ins[name.lower()], argument)


def plug_in_devices() -> list[str]:
    """The names that installed packages add."""
    return sorted(entry_points(group=ENTRY_POINT_GROUP).names)


def _open_plug_in(entry: EntryPoint, argument: str) -> Device:
    try:
        factory = entry.load()
        device = factory(argument) if argument else factory()
    except ExplorerError:
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise UsageError(f"The plug-in device {entry.name!r} did not open: {cause}") from error
    if not isinstance(device, Device):
        raise UsageError(f"The plug-in {entry.name!r} ({entry.value}) does not give a Device.")
    return device
