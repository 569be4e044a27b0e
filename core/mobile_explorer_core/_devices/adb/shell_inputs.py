"""Inputs by Android's `input` command, which needs no service on the phone."""

import re

from mobile_explorer_core._basics.errors import DeviceError, InputRefusedError
from mobile_explorer_core._devices.adb.connection import Connection
from mobile_explorer_core._devices.adb.discovery import MAY_NOT_INJECT
from mobile_explorer_core._devices.adb.key_codes import KEYS, NAMED_KEYS
from mobile_explorer_core._devices.interface.points import seconds_of
from mobile_explorer_core._screens.actions import Action

ONLY_ASCII = (
    "With no service on the phone, only one line of plain ASCII can be typed, so nothing was. "
    "Type it on the phone itself."
)
_TO_END, _DELETE, _DELETE_AHEAD = "123", "67", "112"
#: `input` is silent until it has finished, so a long text goes in parts.
_KEYS_AT_ONCE = 100
_SECONDS_A_KEY = 0.1
#: `input text` reads "%s" as a space, unless the two come in different commands.
_WITHIN_ESCAPE = re.compile("(?<=%)(?=s)")


def can_type(text: str) -> bool:
    return set(text) <= KEYS.keys()


class ShellInputs:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def touch(self, action: Action, pixels: list[int]) -> None:
        """A tap, a long press or a swipe. `pixels` is x and y of each of its points."""
        path = [str(each) for each in pixels]
        if action.kind == "tap":
            for _ in range(action.taps):
                self._input("tap", *path)
            return
        seconds, verb = seconds_of(action), "draganddrop" if action.hold else "swipe"
        path *= 2 if action.kind == "long_press" else 1
        self._input(verb, *path, str(round(1000 * seconds)), lasts=seconds)

    def press(self, key: str) -> None:
        self._input("keyevent", str(NAMED_KEYS[key]))

    def type(self, text: str) -> None:
        """For a text that `can_type`."""
        for part in _WITHIN_ESCAPE.split(text):
            for start in range(0, len(part), _KEYS_AT_ONCE):
                keys = part[start : start + _KEYS_AT_ONCE]
                self._input("text", keys.replace(" ", "%s"), lasts=len(keys) * _SECONDS_A_KEY)

    def delete(self, count: int) -> None:
        """Empty a field of so many characters. Ctrl+A comes without its Ctrl before Android 13."""
        # The end is only that of the cursor's line.
        keys = [_TO_END, *[_DELETE, _DELETE_AHEAD] * count] if count else []
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            part = keys[start : start + _KEYS_AT_ONCE]
            self._input("keyevent", *part, lasts=len(part) * _SECONDS_A_KEY)

    def _input(self, *words: str, lasts: float = 0.0) -> None:
        said = self._connection.shell("input", *words, lasts=lasts)
        if "INJECT_EVENTS" in said:
            raise DeviceError(MAY_NOT_INJECT)
        if re.search(r"Exception\b|^Error", said, re.MULTILINE):
            raise InputRefusedError(f"The phone refused `input {words[0]}`.")
