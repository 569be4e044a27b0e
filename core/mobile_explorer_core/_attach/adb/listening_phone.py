"""A phone on adb that is only listened to: no service is started on it."""

import re
from contextlib import ExitStack, suppress

from mobile_explorer_core._attach.heard.looks import NO_TREE
from mobile_explorer_core._basics.errors import CaptureError, DeviceError, InputRefusedError
from mobile_explorer_core._basics.password_words import names_password
from mobile_explorer_core._devices.adb.camera import by_screencap
from mobile_explorer_core._devices.adb.connection import Connection
from mobile_explorer_core._devices.adb.discovery import (
    Attached,
    adb_server,
    lock_keys,
)
from mobile_explorer_core._devices.adb.focus import FocusReader
from mobile_explorer_core._devices.adb.hierarchy import Tree, dump_by_command, dump_tree
from mobile_explorer_core._devices.adb.launcher import Launcher
from mobile_explorer_core._devices.adb.shell_inputs import ONLY_ASCII, ShellInputs, can_type
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.interface.ownership import own
from mobile_explorer_core._devices.interface.points import points_of
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

_TIMEOUT = 20.0
_EDITOR = re.compile(r"mInputEditorInfo:\s+inputType=0x([0-9a-f]{1,8})\b")
_HINT = re.compile(r"hintText=(.*?) label=")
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
        self._inputs = ShellInputs(self._connection)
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
        return dump_by_command(self._connection, "")

    def package_in_front(self) -> str:
        return self._focus.read().package

    def may_take_password(self) -> bool:
        """False only if the keyboard says that the focused field is of another type and name."""
        try:
            report = self._shell("dumpsys", "input_method")
        except DeviceError:
            return True
        if not (found := _EDITOR.search(report)):
            return True
        hint = _HINT.search(report, found.end())
        named = hint is not None and names_password(hint[1])
        return named or int(found[1], 16) & 0xFFF in (0, *_PASSWORD_TYPES)

    def perform(self, action: Action) -> None:
        match action.kind:
            case "tap" | "long_press" | "swipe":
                points = points_of(action, self.screenshot().size)
                self._inputs.touch(action, [each for point in points for each in point])
            case "back" | "home" | "enter":
                self._inputs.press(action.kind)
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

    def _type(self, action: Action) -> None:
        if not can_type(action.text):
            raise InputRefusedError(ONLY_ASCII)
        if action.clear:
            windows = self.tree(by_service=True).windows
            nodes = (node for window in windows for node in window.walk())
            field = next((x for x in nodes if x.focused and "EditText" in x.class_name), None)
            # Outside a field, the keys for deleting would delete files or mail.
            if field is None:
                raise InputRefusedError("No text field shows that it has the focus. Tap one first.")
            self._inputs.delete(len(field.text))
        self._inputs.type(action.text)
