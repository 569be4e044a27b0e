"""A real phone as a Device."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace

from mobile_explorer_core._basics.errors import (
    CaptureError,
    DeviceError,
    DisconnectedError,
    InputRefusedError,
    UsageError,
)
from mobile_explorer_core._devices.adb.camera import by_screencap, take_frame
from mobile_explorer_core._devices.adb.clipboard import Clipboard
from mobile_explorer_core._devices.adb.connection import (
    DROPPED,
    ConflictError,
    Connection,
    SilenceError,
)
from mobile_explorer_core._devices.adb.discovery import (
    LOCKED,
    MAY_NOT_INJECT,
    Attached,
    adb_server,
    lock_keys,
)
from mobile_explorer_core._devices.adb.focus import FocusReader
from mobile_explorer_core._devices.adb.hierarchy import Tree, dump_tree
from mobile_explorer_core._devices.adb.key_codes import NAMED_KEYS
from mobile_explorer_core._devices.adb.launcher import Launcher
from mobile_explorer_core._devices.adb.ports import Ports, open_ports
from mobile_explorer_core._devices.adb.shell_inputs import ShellInputs
from mobile_explorer_core._devices.adb.typist import Typist
from mobile_explorer_core._devices.interface.device import App, Device
from mobile_explorer_core._devices.interface.ownership import own
from mobile_explorer_core._devices.interface.points import points_of, seconds_of
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.layers import SYSTEM_UI
from mobile_explorer_core._screens.screen import Screen

#: Seconds of silence after which any call is given up.
TIMEOUT = 10.0

_SWIPE_STEPS_A_SECOND = 200
# Android takes two taps that are any closer together for one.
_DOUBLE_TAP_GAP = 0.05
_TRANSITION = 0.15
# The screen fades in, and the lock screen out.
_WAKING = 0.5
# Some phones refuse every input without saying why. This many in a row is no passing window.
_MOST_REFUSALS = 5


class AdbPhone(Device):
    """Connects as it is made, and raises UsageError if the phone cannot be used."""

    def __init__(self, attached: Attached, timeout: float = TIMEOUT) -> None:
        self.info = DeviceInfo(attached.name, real=True, note=attached.spec, serial=attached.serial)
        self._connection = Connection(attached.serial, timeout)
        self._launcher = Launcher(self, self._connection.shell, self._connection.shell_bytes)
        self._clipboard = Clipboard(self._connection)
        self._typist = Typist(self._connection, self._clipboard, self._dump, patience=timeout / 5)
        self._focus = FocusReader(self._connection.shell)
        self._lookers = ThreadPoolExecutor(2, "adb capture")
        self._size: tuple[int, int] | None = None
        self._tree_was_sound = True
        self._refusals = 0
        with ExitStack() as held:
            held.enter_context(own(attached.name, lock_keys(adb_server(timeout), attached.serial)))
            held.callback(self._connection.close)
            try:
                if not self._connection.wake():
                    raise DeviceError(LOCKED)
                keyboard = self._connection.shell(
                    "settings", "get", "secure", "default_input_method"
                )
                self._keyboard = keyboard.strip().partition("/")[0]
                self._connection.start()
                self._clipboard.await_preview()
            except DeviceError as error:
                raise UsageError(f"{attached.name}: {error}") from error
            self._held = held.pop_all()

    def limitation(self) -> str:
        cause = self._connection.without_service
        return cause and (
            f"The automation service does not work on this phone ({cause}), so Android's own "
            "commands are used. Each look takes seconds, a screen that keeps moving has no tree, "
            "and only plain ASCII can be typed."
        )

    def ports(self) -> Ports | None:
        return open_ports(self._connection, self._connection.service_process)

    def screenshot(self) -> Frame:
        try:
            frame = take_frame(self._connection)
        except CaptureError:
            # If the command gives a picture, the fault is the service's and not the screen's.
            taken = None if self._connection.without_service else by_screencap(self._connection)
            if taken is None:
                raise
            self._connection.give_up_service("it stopped answering")
            frame = taken
        self._size = frame.size
        return frame

    def capture(self) -> Screen:
        screen = self._look()
        # A dump can catch a transition. Where the tree stays bad, as in a game, one look will do.
        if screen.tree_problem and self._tree_was_sound:
            time.sleep(_TRANSITION)
            screen = self._look()
        self._tree_was_sound = not screen.tree_problem
        covered = any(window.package == SYSTEM_UI for window in screen.layers.front)
        if (covered or screen.tree_problem or screen.frame.black) and self._connection.locked():
            if not self._connection.wake():
                # Like a drop, it is waited out: taps on a lock screen would be wrong PINs.
                raise DisconnectedError(LOCKED)
            time.sleep(_WAKING)
            self._tree_was_sound, screen = True, self._look()
        return screen if screen.package else replace(screen, package=self._package_in_front())

    def perform(self, action: Action) -> None:
        # Not the client's own `click` and `swipe`, which drop the phone's answer and take a
        # coordinate of 0 for a fraction of the screen.
        by_command = bool(self._connection.without_service)
        match action.kind:
            case "tap" | "long_press" | "swipe" if by_command:
                ShellInputs(self._connection).touch(action, self._pixels(action))
            case "back" | "home" | "enter" if by_command:
                ShellInputs(self._connection).press(action.kind)
            case "tap":
                point = self._pixels(action)
                self._inject(action, "click", *point)
                if action.taps > 1:
                    time.sleep(_DOUBLE_TAP_GAP)
                    self._inject(action, "click", *point)
            case "long_press":
                seconds = seconds_of(action)
                point = self._pixels(action)
                self._inject(action, "click", *point, round(seconds * 1000), lasts=seconds)
            case "swipe":
                seconds = seconds_of(action)
                path = self._pixels(action)
                steps = max(2, round(seconds * _SWIPE_STEPS_A_SECOND))
                # 5 ms a step is the least; a step that waits for a frame takes 17.
                method = "drag" if action.hold else "swipe"
                self._inject(action, method, *path, steps, lasts=4 * seconds)
            case "back" | "home" | "enter":
                self._inject(action, "pressKeyCode", NAMED_KEYS[action.kind])
            case "type":
                self._typist.type(action.text, action.clear)
            case "open_app":
                self._launcher.open(action.text)
            case _:
                raise InputRefusedError(f"'{action.kind}' is not an input that a phone takes.")

    def apps(self) -> tuple[App, ...]:
        return self._launcher.apps()

    def reconnect(self) -> bool:
        try:
            if not self._connection.alive():
                self._connection.redial()
            if not self._connection.wake():
                return False
            self._connection.restart()
        except ConflictError:
            raise
        except DeviceError:
            return False
        return True

    def close(self) -> None:
        with self._held, suppress(DeviceError):
            self._lookers.shutdown(wait=False)
            self._clipboard.give_back()

    def _look(self) -> Screen:
        """The picture, the focus and the tree at once: quicker, and close together in time."""
        # But the command waits for the screen to be still, so a picture is only true after it.
        slow = self._dump_if_answered() if self._connection.without_service else None
        picture = self._lookers.submit(self.screenshot)
        focus = self._lookers.submit(self._focus.read)
        tree = slow or self._dump_if_answered()
        frame = picture.result()
        if tree is None:
            # Taking the picture has restarted the service, if that was the trouble.
            tree = self._dump_if_answered()
        if tree is None:
            self._connection.restart()
            tree = Tree(problem="The automation service stopped while reading the tree.")
        return focus.result().check(tree.beside(frame))

    def _dump(self) -> Tree:
        return dump_tree(self._connection, self._keyboard)

    def _dump_if_answered(self) -> Tree | None:
        try:
            return self._dump()
        except SilenceError:
            if not self._connection.alive():
                raise DisconnectedError(DROPPED) from None
            return Tree(problem="The accessibility tree did not come in time.")
        except DisconnectedError:
            return None

    def _package_in_front(self) -> str:
        try:
            return str(self._connection.call("deviceInfo")["currentPackageName"] or "")
        except (DeviceError, KeyError, TypeError):
            return self._focus.read().package if self._connection.without_service else ""

    def _pixels(self, action: Action) -> list[int]:
        points = points_of(action, self._size or self.screenshot().size)
        return [value for point in points for value in point]

    def _inject(self, action: Action, method: str, *params: int, lasts: float = 0.0) -> None:
        try:
            if not self._connection.call(method, *params, lasts=lasts):
                raise InputRefusedError(
                    f"The phone refused the {action.kind.replace('_', ' ')}. A protected window "
                    "may cover the screen."
                )
        except InputRefusedError:
            self._refusals += 1
            if self._refusals >= _MOST_REFUSALS:
                raise DeviceError(MAY_NOT_INJECT) from None
            raise
        self._refusals = 0
