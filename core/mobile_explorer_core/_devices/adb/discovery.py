"""Which phones adb can see, and what keeps each from being used."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mobile_explorer_core._errors import UsageError

if TYPE_CHECKING:
    from mobile_explorer_core._devices.adb.server import AdbServer

TIMEOUT = 5.0

NO_PHONE = (
    "No phone is attached. Plug one in and turn on USB debugging in its Developer options, "
    "or use --device virtual."
)
LOCKED = "The phone is locked or its screen is off. Unlock it and try again."

_STATES = {
    "device": "",
    "unauthorized": "The phone has not authorised this computer. "
    "Unlock it and accept 'Allow USB debugging?'.",
    "authorizing": "The phone is still checking this computer's key. Try again in a moment.",
    "connecting": "adb is still connecting to the phone. Try again in a moment.",
    "offline": "The phone is offline. Plug its cable in again or, "
    "on Wi-Fi, turn wireless debugging off and on.",
    # adb writes "no permissions (...)".
    "no": "This account may not use the phone's USB port. "
    "Install Android's udev rules, join the plugdev group and plug the phone in again.",
}
_ADDRESS = re.compile(r"(\[[0-9a-fA-F:]+\]|[\w.-]+):\d{1,5}")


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
    port = os.environ.get("ANDROID_ADB_SERVER_PORT", "5037").strip()
    if not (re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 65536):
        raise UsageError(f"ANDROID_ADB_SERVER_PORT is {port!r}. Set it to a port, or unset it.")
    # Only now, since adbutils reads that variable as it is imported.
    from mobile_explorer_core._devices.adb.server import AdbServer

    return AdbServer(timeout)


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
        listed = server.list(extended=True)
    except LINK_ERRORS as error:
        raise UsageError(
            f"Cannot reach or start adb at {server.host}:{server.port}. Install Android's "
            "platform-tools, and check that `adb devices` works."
        ) from error
    return [
        Attached(
            each.serial,
            f"{each.tags.get('model', '').replace('_', ' ') or each.serial} ({_link(each.serial)})",
            _STATES.get(each.state, f"The phone is in {each.state} mode. Restart it normally."),
        )
        for each in listed
    ]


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
    choices = ", ".join(each.spec for each in phones) or "none"
    wanted = [each for each in phones if each.serial == serial] if serial else phones
    if not wanted:
        raise UsageError(f"adb sees no phone {serial!r}. Attached now: {choices}.")
    # With one phone unauthorised and another ready, the person may well mean the former.
    if len(wanted) > 1:
        raise UsageError(f"Several phones are attached. Choose one with --device: {choices}.")
    if not wanted[0].ready:
        raise UsageError(f"{wanted[0].name}: {wanted[0].explanation}")
    return wanted[0]


def dial(server: "AdbServer", serial: str) -> None:
    """If the serial is a Wi-Fi address, have adb connect to it afresh."""
    from mobile_explorer_core._devices.adb.server import LINK_ERRORS

    if _ADDRESS.fullmatch(serial):
        with suppress(*LINK_ERRORS):
            # adb calls an offline phone "already connected" until it is told to forget it.
            server.disconnect(serial)
            server.connect(serial)


def is_locked(server: "AdbServer", serial: str) -> bool:
    """Whether the lock screen shows or the screen is off. False if the phone does not say."""
    from mobile_explorer_core._devices.adb.server import LINK_ERRORS

    try:
        policy = server.device(serial).shell("dumpsys window policy", timeout=server.timeout)
    except LINK_ERRORS:
        return False
    return bool(re.search(r"\b(showing=true|screenState=SCREEN_STATE_OFF)\b", policy))


def _link(serial: str) -> str:
    if serial.startswith("emulator-"):
        return "emulator"
    return "Wi-Fi" if _ADDRESS.fullmatch(serial) or "._tcp" in serial else "USB"
