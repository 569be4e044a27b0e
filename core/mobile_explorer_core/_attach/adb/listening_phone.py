"""A phone on adb that is only listened to: no service is started on it."""

import re
from contextlib import ExitStack, suppress

from mobile_explorer_core._attach.heard.looks import NO_TREE, tree_in
from mobile_explorer_core._basics.errors import CaptureError, DeviceError, InputRefusedError
from mobile_explorer_core._devices.adb.camera import by_screencap
from mobile_explorer_core._devices.adb.connection import Connection
from mobile_explorer_core._devices.adb.discovery import (
    MAY_NOT_INJECT,
    Attached,
    adb_server,
    lock_keys,
)
from mobile_explorer_core._devices.adb.focus import FocusReader
from mobile_explorer_core._devices.adb.hierarchy import Tree, dump_tree, read_tree
from mobile_explorer_core._devices.adb.launcher import Launcher
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.interface.ownership import own
from mobile_explorer_core._devices.interface.points import points_of, seconds_of
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

#: Longer than the longest gesture, as `input` is silent until it has finished.
_TIMEOUT = 40.0
_KEYS = {"home": "3", "back": "4", "enter": "66"}
_TO_END, _DELETE, _DELETE_AHEAD = "123", "67", "112"
_EDITOR = re.compile(r"mInputEditorInfo:\s+inputType=0x([0-9a-f]{1,8})\b")
#: Android's input types for a password: hidden, visible, on the web, and a number.
_PASSWORD_TYPES = (0x81, 0x91, 0xE1, 0x12)


class ListeningPhone(Device):
    """It looks by `screencap`, and sends a person's inputs by `input`."""

    def __init__(self, attached: Attached) -> None:
        self.info = DeviceInfo(
            attached.name, real=True, note=attached.spec, serial=attached.serial, listened_to=True
        )
        self._connection = Connection(attached.serial, _TIMEOUT)
        self._shell = self._connection.shell
        self._launcher = Launcher(self, self._shell, self._connection.shell_bytes)
        self._focus = FocusReader(self._shell)
        self._held = ExitStack()
        self._held.enter_context(own(attached.name, lock_keys(adb_server(), attached.serial)))

    def screenshot(self) -> Frame:
        frame = by_screencap(self._connection)
        if frame is None:
            raise CaptureError("The phone gave no screenshot.")
        return frame

    def capture(self) -> Screen:
        return Screen(self.screenshot(), tree_problem=NO_TREE)

    def tree(self, by_service: bool) -> Tree:
        """`by_service` if the agent runs uiautomator2's service, which shuts the command out."""
        if by_service:
            with suppress(DeviceError):
                return dump_tree(self._connection, "")
        said = self._connection.shell_bytes("uiautomator", "dump", "/dev/tty")
        return read_tree(tree_in(said))

    def package_in_front(self) -> str:
        return self._focus.read().package

    def may_take_password(self) -> bool:
        """False only if the keyboard says that the focused field is of another type."""
        try:
            found = _EDITOR.search(self._shell("dumpsys", "input_method"))
        except DeviceError:
            return True
        return not found or int(found[1], 16) & 0xFFF in (0, *_PASSWORD_TYPES)

    def perform(self, action: Action) -> None:
        match action.kind:
            case "tap":
                for _ in range(action.taps):
                    self._input("tap", *self._path(action))
            case "long_press" | "swipe":
                path = self._path(action) * (2 if action.kind == "long_press" else 1)
                lasts = str(round(1000 * seconds_of(action)))
                self._input("draganddrop" if action.hold else "swipe", *path, lasts)
            case "back" | "home" | "enter":
                self._input("keyevent", _KEYS[action.kind])
            case "type":
                self._type(action)
            case "open_app":
                self._launcher.open(action.text)
            case _:
                raise InputRefusedError(f"'{action.kind}' is not an input that a phone takes.")

    def reconnect(self) -> bool:
        if not self._connection.alive():
            self._connection.redial()
        return self._connection.alive()

    def close(self) -> None:
        self._held.close()

    def _path(self, action: Action) -> list[str]:
        return [str(each) for point in points_of(action, self.screenshot().size) for each in point]

    def _type(self, action: Action) -> None:
        text = action.text
        if not (text.isascii() and text.isprintable()) or "%s" in text:
            raise InputRefusedError(
                "With no service on the phone, only one line of plain ASCII can be typed. "
                "Type it on the phone itself, or attach with --explore."
            )
        if action.clear:
            self._clear()
        if text:
            self._input("text", text.replace(" ", "%s"))

    def _clear(self) -> None:
        """Key by key, since Ctrl+A comes without its Ctrl before Android 13."""
        nodes = (node for window in self.tree(by_service=True).windows for node in window.walk())
        field = next((x for x in nodes if x.focused and "EditText" in x.class_name), None)
        # Outside a field, these keys would delete files or mail.
        if field is None:
            raise InputRefusedError("No text field shows that it has the focus. Tap one first.")
        self._input("keyevent", _TO_END, *[_DELETE, _DELETE_AHEAD] * len(field.text))

    def _input(self, *words: str) -> None:
        if "INJECT_EVENTS" in (said := self._shell("input", *words)):
            raise DeviceError(MAY_NOT_INJECT)
        if re.search(r"Exception\b|^Error", said, re.MULTILINE):
            raise InputRefusedError(f"The phone refused `input {words[0]}`.")
