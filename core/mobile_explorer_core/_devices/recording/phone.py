"""A recording as a device."""

import random
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import InputRefusedError, NotRecordedError, UsageError
from mobile_explorer_core._devices.interface.app_names import find_package
from mobile_explorer_core._devices.interface.device import App, Device
from mobile_explorer_core._devices.interface.points import points_of
from mobile_explorer_core._devices.interface.simulation import (
    CAPTURE_SECONDS,
    SCREENSHOT_SECONDS,
    input_seconds,
)
from mobile_explorer_core._devices.recording.crawl import Crawl
from mobile_explorer_core._devices.recording.home import everyday_name, plain_launcher
from mobile_explorer_core._devices.recording.matching import matching_move
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.droidbot import read_state
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

_SCREENS_KEPT = 64


class RecordedPhone(Device):
    """Replays what a crawl saw, and raises NotRecordedError for any input that it did not make.

    An input with several outcomes has its commonest; the seed settles a tie.
    """

    def __init__(self, folder: Path, clock: Clock, seed: int = 0) -> None:
        self._clock, self._seed = clock, seed
        self._crawl = crawl = Crawl(Path(folder))
        self._read = lru_cache(_SCREENS_KEPT)(self._read_uncached)
        if not crawl.landing:
            raise UsageError(f"{folder} holds no screen of {crawl.package}. Record it again.")
        landing = self._read(crawl.landing)
        home, launcher = self._recorded_home()
        name = everyday_name(crawl.package, filter(None, (launcher, landing)))
        self._app = App(name, crawl.package)
        self._home = (home, launcher or plain_launcher(name))
        self._state, self._screen = self._home
        self._last_tap: Point | None = None
        self.info = DeviceInfo(f"Recording of {name}", real=False, note=crawl.coverage())

    def capture(self) -> Screen:
        self._clock.sleep(CAPTURE_SECONDS)
        return self._screen

    def screenshot(self) -> Frame:
        self._clock.sleep(SCREENSHOT_SECONDS)
        return self._screen.frame

    def apps(self) -> tuple[App, ...]:
        return (self._app,)

    def perform(self, action: Action) -> None:
        self._clock.sleep(input_seconds(action))
        if action.kind == "home":
            self._state, self._screen = self._home
        elif action.kind == "open_app":
            self._check_app(action.text)
            self._enter(self._crawl.landing, action)
        elif action.kind == "tap" and self._is_icon(points_of(action, self._screen.size)[0]):
            self._enter(self._crawl.landing, action)
        else:
            self._enter(self._outcome(action), action)

    def _recorded_home(self) -> tuple[str, Screen | None]:
        """The home app also shows dialogs, such as "Add to Home screen", which are no home."""
        for state in self._crawl.homes[:_SCREENS_KEPT]:
            with suppress(UsageError):
                if (screen := self._read(state)).elements and not screen.layers.floating:
                    return state, screen
        return "", None

    def _check_app(self, name: str) -> None:
        try:
            find_package(name, self.apps())
        except InputRefusedError as error:
            only = self._app.name
            raise NotRecordedError(f"Not recorded: the only app here is {only}.") from error

    def _is_icon(self, point: Point) -> bool:
        element = self._screen.element_at(point)
        at_home = self._screen.package == self._home[1].package and not self._screen.layers.floating
        return at_home and element is not None and element.label == self._app.name

    def _outcome(self, action: Action) -> str:
        if action.kind == "type":
            action = replace(action, point=self._last_tap)
        elif action.kind == "tap":
            self._last_tap = action.point
        elif action.kind in ("swipe", "long_press"):
            points_of(action, self._screen.size)
        moves = self._crawl.moves.get(self._state, {})
        move = matching_move(action, moves, self._screen)
        if move is None:
            # What was typed may be a password, so the message leaves it out.
            what = "typing this" if action.kind == "type" else action.describe()
            raise NotRecordedError(f"Not recorded: the crawl has no outcome for {what} here.")
        most = max(moves[move].values())
        commonest = [id for id, count in moves[move].items() if count == most]
        return random.Random(f"{self._seed} {self._state} {move}").choice(commonest)

    def _enter(self, state: str, action: Action) -> None:
        try:
            screen = self._read(state)
        except UsageError as error:
            raise NotRecordedError(
                f"Not recorded: the {action.kind} has no usable outcome. {error}"
            ) from error
        if state != self._state and screen.key != self._screen.key:
            self._last_tap = None
        self._state, self._screen = state, screen

    def _read_uncached(self, state: str) -> Screen:
        files = self._crawl.states[state]
        return read_state(files.tree, files.picture)
