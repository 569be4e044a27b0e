"""AndroidWorld's `env` as a Device. uiautomator2 would suspend the service that gives its trees."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from android_world.env import adb_utils, json_action
from PIL import Image

from mobile_explorer_app._android_world.forest import read_forest
from mobile_explorer_core._basics.errors import DeviceError, InputRefusedError
from mobile_explorer_core._devices.adb.focus import FocusReader
from mobile_explorer_core._devices.adb.launcher import Launcher
from mobile_explorer_core._devices.interface.device import App, Device
from mobile_explorer_core._devices.interface.points import points_of, seconds_of
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

_KEYS = {"back": "navigate_back", "home": "navigate_home", "enter": "keyboard_enter"}
_SELECT_ALL = ("input", "keycombination", "113", "29")
_DELETE = ("input", "keyevent", "67")
# `input text` garbles long texts, and reads "%s" as a space unless it is split in two.
_PIECES = re.compile(r"\n|[^\n%]{1,20}%?|%")


class EnvDevice(Device):
    """Taps and keys are the harness's own actions. Swipes, text and apps go to its controller.

    The harness's swipe ignores coordinates, its typing always presses Enter and drops what is not
    ASCII, and its `open_app` hands an unknown name to the phone's shell.
    """

    info = DeviceInfo("AndroidWorld", real=True, note="emulator")

    def __init__(self, env: Any) -> None:
        self._env = env
        self._launcher = Launcher(self, self._shell, self._shell_bytes)
        self._focus = FocusReader(self._shell)
        self._screen: Screen | None = None

    def capture(self) -> Screen:
        with _translated("show the screen"):
            state = self._env.get_state(wait_to_stabilize=False)
            tree, pixels = read_forest(state.forest), state.pixels
            # The picture stays upright when the phone turns, though the tree and the taps follow.
            if any(window.bounds[2] > pixels.shape[1] for window in tree.windows):
                pixels = np.rot90(pixels, self._env.orientation)
        screen = tree.beside(Frame.from_image(Image.fromarray(pixels)))
        self._screen = self._focus.read().check(screen)
        return self._screen

    def perform(self, action: Action) -> None:
        screen = self._screen or self.capture()
        match action.kind:
            case "tap":
                [(x, y)] = points_of(action, screen.size)
                self._execute("double_tap" if action.taps > 1 else "click", x=x, y=y)
            case "long_press" | "swipe":
                path = points_of(action, screen.size)
                numbers = (*path[0], *path[-1], round(seconds_of(action) * 1000))
                self._shell("input", "draganddrop" if action.hold else "swipe", *map(str, numbers))
            case "back" | "home" | "enter":
                self._execute(_KEYS[action.kind])
            case "type":
                self._type(action)
            case "open_app":
                self._launcher.open(action.text)
            case _:
                raise InputRefusedError(f"'{action.kind}' is not an input that a phone takes.")

    def apps(self) -> tuple[App, ...]:
        return self._launcher.apps()

    def answer(self, text: str) -> None:
        """Put an answer where the harness's checks look for it."""
        self._execute("answer", text=text)

    def _type(self, action: Action) -> None:
        if re.search(r"[^ -~\n]", action.text):
            raise InputRefusedError("AndroidWorld can type only plain ASCII. Nothing was typed.")
        screen = self.capture()
        # The forest never says which field has the focus.
        has_field = any(each.role == "input" for each in screen.elements)
        if not (has_field or screen.keyboard_shown or screen.tree_problem):
            raise InputRefusedError("There is no text field on this screen.")
        if action.clear:
            self._shell(*_SELECT_ALL)
            self._shell(*_DELETE)
        for piece in _PIECES.findall(action.text):
            if piece == "\n":
                self._execute(_KEYS["enter"])
            else:
                self._shell("input", "text", piece.replace(" ", "%s"))

    def _execute(self, action_type: str, **details: Any) -> None:
        with _translated(f"carry out '{action_type}'"):
            self._env.execute_action(json_action.JSONAction(action_type=action_type, **details))

    def _shell(self, *words: str) -> str:
        return self._shell_bytes(*words).decode(errors="replace")

    def _shell_bytes(self, *words: str) -> bytes:
        with _translated(f"run '{' '.join(words[:2])}'"):
            request = ["shell", *map(shlex.quote, words)]
            response = adb_utils.issue_generic_request(request, self._env.controller)
            adb_utils.check_ok(response)
            return bytes(response.generic.output)


@contextmanager
def _translated(attempt: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Not the error's own words: they quote the command, which may hold a password.
        raise DeviceError(
            f"AndroidWorld could not {attempt} ({type(error).__name__}). Check the emulator."
        ) from None
