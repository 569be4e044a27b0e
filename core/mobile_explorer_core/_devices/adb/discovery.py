"""Which phones adb can see, and what keeps each from being used."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.adb.screen_lock import is_locked
from mobile_explorer_core._devices.adb.server_address import server_address

if TYPE_CHECKING:
    from mobile_explorer_core._devices.adb.server import AdbServer

TIMEOUT = 5.0

NO_PHONE = (
    "No phone is attached. Plug one in and turn on USB debugging in its Developer options, "
    "or use --device virtual."
)
LOCKED = "The phone is locked or its screen is off. Unlock it and try again."
MAY_NOT_INJECT = (
    "The phone does not let adb touch its screen. In Developer options, turn on 'USB debugging "
    "(Security settings)' or 'Disable permission monitoring', and restart the phone."
)

_STATES = {
    "device": "",
    "unauthorized": "The phone has not authorised this computer. "
    "Unlock it and accept 'Allow USB debugging?'.",
    "authorizing": "The phone is still checking this computer's key. Try again in a moment.",
    "connecting": "adb is still connecting to the phone. Try again in a moment.",
    "offline": "The phone is offline. Plug its cable in again or, "
    "on Wi-Fi, turn wireless debugging off and on.",
    "no permissions": "This account may not use the phone's USB port. "
    "Install Android's udev rules, join the plugdev group and plug the phone in again.",
}
_ADDRESS = re.compile(r"(\[[0-9a-fA-F:.]+(%[\w.-]+)?\]|[\w.-]+):\d{1,5}")
#: Wireless debugging's name for a phone holds its serial number.
_ANNOUNCED = re.compile(r"adb-(.+)-\w+(?: \(\d+\))?\._adb.*")
# A serial may hold spaces, so it runs up to the first word that is one of adb's states.
_MODES = ("bootloader", "detached", "host", "recovery", "rescue", "sideload", "unknown")
_LISTED = re.compile(rf"(.+?)\s+({'|'.join([*_STATES, *_MODES])})(?:\s+(.*))?")


@dataclass(frozen=True, slots=True)
class Attached:
    serial: str
    name: str
    """The model and how it is attached, such as "Pixel 8 (USB)"."""
    explanation: str = ""
    """Why it cannot be used now, and what to do."""

    @property
    def spec(self) -> str:
        return f"adb:{self.serial}"

    @property
    def ready(self) -> bool:
        return not self.explanation


def adb_server(timeout: float = TIMEOUT) -> "AdbServer":
    """The server that the environment names now."""
    address = server_address()
    # adbutils turns this variable into a number as it is imported, even where it is not used.
    if not os.environ.get("ANDROID_ADB_SERVER_PORT", "0").strip().isdecimal():
        del os.environ["ANDROID_ADB_SERVER_PORT"]
    from mobile_explorer_core._devices.adb.server import AdbServer

    return AdbServer(address, timeout)


def list_phones() -> list[Attached]:
    """Every phone, usable or not. Raises UsageError if adb cannot be reached."""
    server = adb_server()
    return [
        Attached(phone.serial, phone.name, LOCKED)
        if phone.ready and is_locked(server, phone.serial)
        else phone
        for phone in attached(server)
    ]


def attached(server: "AdbServer") -> list[Attached]:
    """What adb itself knows, without a word to any phone."""
    from mobile_explorer_core._devices.adb.server import LINK_ERRORS

    try:
        listing = server.listing()
    except LINK_ERRORS as error:
        remedy = (
            "Install Android's platform-tools, and check that `adb devices` works."
            if server.address.is_here
            else "Start it on that computer, with: adb -a start-server"
        )
        raise UsageError(f"Cannot reach or start adb at {server.address}. {remedy}") from error
    return parse_listing(listing)


def parse_listing(listing: str) -> list[Attached]:
    """The phones in the output of `adb devices -l`."""
    phones = []
    for line in listing.splitlines():
        if listed := _LISTED.fullmatch(line.strip()):
            serial, state, tags = listed.groups("")
            model = re.search(r"\bmodel:(\S+)", tags)
            name = f"{model[1].replace('_', ' ') if model else serial} ({_connection(serial)})"
            other = f"The phone is in {state} mode. Restart it normally."
            phones.append(Attached(serial, name, _STATES.get(state, other)))
    return phones


def find_phone(serial: str | None = None) -> Attached:
    """The phone with this serial or Wi-Fi address, else ANDROID_SERIAL's, else the only one."""
    server = adb_server()
    serial = serial or os.environ.get("ANDROID_SERIAL")
    phones = attached(server)
    if serial and not any(each.serial == serial and each.ready for each in phones):
        dial(server, serial)
        phones = attached(server)
    if not phones and not serial:
        raise UsageError(NO_PHONE)
    specs = (f'"{each.spec}"' if " " in each.spec else each.spec for each in phones)
    choices = ", ".join(specs) or "none"
    wanted = [each for each in phones if each.serial == serial] if serial else _current(phones)
    if not wanted:
        raise UsageError(f"adb sees no phone {serial!r}. Attached now: {choices}.")
    if len(wanted) > 1 and _one_phone(server, wanted):
        wanted = [min(wanted, key=lambda each: _connection(each.serial) != "USB")]
    # With one phone unauthorised and another ready, the person may well mean the former.
    if len(wanted) > 1:
        raise UsageError(f"Several phones are attached. Choose one with --device: {choices}.")
    if not wanted[0].ready:
        raise UsageError(f"{wanted[0].name}: {wanted[0].explanation}")
    return wanted[0]


def lock_keys(server: "AdbServer", serial: str) -> list[str]:
    """What identifies a phone: the way to it and, since there may be several, the phone itself."""
    # An emulator also answers on the port after the one in its name.
    if local := re.fullmatch(r"(?:localhost|127\.0\.0\.1):(\d+)", serial):
        way = f"emulator-{int(local[1]) - 1}"
    else:
        way = serial
    return [key for key in (f"{server.address} {way}", _identity(server, serial)) if key]


def _identity(server: "AdbServer", serial: str) -> str:
    """The same over USB and Wi-Fi. Empty if the phone does not say."""
    from mobile_explorer_core._devices.adb.server import LINK_ERRORS

    # Cheap phones share a serial number, so the id that Android draws at set-up goes with it.
    questions = ("getprop ro.serialno", "settings get secure android_id")
    try:
        device = server.device(serial)
        said = [device.shell(each, timeout=server.timeout).strip() for each in questions]
    except LINK_ERRORS as error:
        raise UsageError(f"{serial} does not answer. Check its cable or Wi-Fi.") from error
    # Copies of one emulator share both.
    if _connection(serial) == "emulator" or said[0].startswith("EMULATOR"):
        return ""
    return " ".join(x for x in said if re.fullmatch(r"\S+", x) and x not in ("null", "unknown"))


def _current(phones: list[Attached]) -> list[Attached]:
    """Without the dead entries of a phone that has come back under another name."""
    numbers = [_ANNOUNCED.sub(r"\1", each.serial) for each in phones]
    pairs = list(zip(phones, numbers, strict=True))
    ready = {number for phone, number in pairs if phone.ready}
    return [phone for phone, number in pairs if phone.ready or number not in ready]


def _one_phone(server: "AdbServer", phones: list[Attached]) -> bool:
    """Wireless debugging lists a phone again beside its cable, and often under two names."""
    if not all(each.ready for each in phones):
        return False
    if sum(_connection(each.serial) != "Wi-Fi" for each in phones) > 1:
        return False
    identities = {_identity(server, each.serial) for each in phones}
    return len(identities) == 1 and "" not in identities


def dial(server: "AdbServer", serial: str) -> None:
    """If the serial is a Wi-Fi address, have adb connect to it afresh."""
    from mobile_explorer_core._devices.adb.server import LINK_ERRORS

    if _ADDRESS.fullmatch(serial):
        with suppress(*LINK_ERRORS):
            # adb calls an offline phone "already connected" until it is told to forget it.
            server.disconnect(serial)
            server.connect(serial)


def _connection(serial: str) -> str:
    if serial.startswith("emulator-"):
        return "emulator"
    return "Wi-Fi" if _ADDRESS.fullmatch(serial) or "._tcp" in serial else "USB"
