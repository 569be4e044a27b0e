"""The virtual phone as a device."""

import math
from collections.abc import Hashable
from datetime import datetime
from functools import lru_cache

from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._devices.interface.app_names import find_package
from mobile_explorer_core._devices.interface.device import App, Device
from mobile_explorer_core._devices.interface.points import points_of
from mobile_explorer_core._devices.interface.simulation import (
    CAPTURE_SECONDS,
    SCREENSHOT_SECONDS,
    input_seconds,
)
from mobile_explorer_core._devices.virtual.android import system_ui
from mobile_explorer_core._devices.virtual.android.canvas import DARK, FULL_SCREEN, LIGHT
from mobile_explorer_core._devices.virtual.android.layout import Scene
from mobile_explorer_core._devices.virtual.android.painter import Stroke, paint
from mobile_explorer_core._devices.virtual.android.system import Front, System
from mobile_explorer_core._devices.virtual.android.system_ui import Layer, Status
from mobile_explorer_core._devices.virtual.apps import installed
from mobile_explorer_core._devices.virtual.truth import Truth
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

#: A capture shows the screen as it was this far into it.
_LOOK_AFTER_SECONDS = 0.1
_TRANSITION_SECONDS = 0.3
#: A transition shows a different frame this often, so two captures of it never agree.
_TRANSITION_FRAME_SECONDS = 0.15
_SLOWDOWN_WHEN_BUSY = 1.6
_LONG_PRESS_SECONDS = 0.4
_SIZE = FULL_SCREEN[2:]


class VirtualPhone(Device):
    """A phone at 1080×2400 that starts on its launcher.

    What it shows depends only on the seed, and on which inputs came when. Looking changes nothing.
    """

    info = DeviceInfo("Virtual phone", real=False, note="simulated")

    def __init__(self, clock: Clock, seed: int = 0) -> None:
        self._clock = clock
        self._system = System(clock, installed())
        self._settles = -math.inf
        self._sliding = False
        self.truth = Truth(self._system, seed)

    def capture(self) -> Screen:
        self._spend(_LOOK_AFTER_SECONDS)
        screen = self.peek()
        self._spend(CAPTURE_SECONDS - _LOOK_AFTER_SECONDS)
        return screen

    def screenshot(self) -> Frame:
        self._spend(SCREENSHOT_SECONDS)
        return self.peek().frame

    def peek(self) -> Screen:
        """The screen at this instant, taking no time."""
        system = self._system
        front, popup = system.look(), system.popup()
        layers, status = tuple(system.layers(front)), system.status()
        if popup and popup.kind == "alarm":
            package = system.apps[popup.app].package
            return compose(None, layers, status, True, package, ".AlarmActivity")
        left = (self._settles - self._clock.now()) / _TRANSITION_FRAME_SECONDS
        unsettled = math.ceil(left) if left > 0 else 0
        sliding = self._sliding and unsettled > 0
        package, activity = front.app.package, _activity(front)
        dark = system.dark or front.scene.wallpaper
        return compose(front.scene, layers, status, dark, package, activity, unsettled, sliding)

    def date_and_time(self) -> datetime:
        """As its status bar and its calendar have them."""
        return self._system.date_and_time()

    def apps(self) -> tuple[App, ...]:
        apps = self._system.apps.items()
        return tuple(App(app.name, app.package) for key, app in apps if key != "launcher")

    def perform(self, action: Action) -> None:
        self._spend(input_seconds(action))
        page, overlays = self._position()
        self._apply(action)
        new_page, new_overlays = self._position()
        if (new_page, new_overlays) != (page, overlays):
            self._settles = self._clock.now() + _TRANSITION_SECONDS * self._slowdown()
            self._sliding = new_page != page

    def _apply(self, action: Action) -> None:
        system = self._system
        match action.kind:
            case "tap":
                for _ in range(action.taps):
                    system.tap(points_of(action, _SIZE)[0])
            case "long_press":
                held = action.seconds is None or action.seconds >= _LONG_PRESS_SECONDS
                system.tap(points_of(action, _SIZE)[0], long=held)
            case "swipe":
                start, end = points_of(action, _SIZE)
                system.swipe(start, end, action.hold)
            case "type":
                system.type(action.text, action.clear)
            case "open_app":
                package = find_package(action.text, self.apps())
                system.open_app(next(k for k, app in system.apps.items() if app.package == package))
            case "back":
                system.back()
            case "home":
                system.home()
            case "enter":
                system.enter()

    def _position(self) -> tuple[Hashable, Hashable]:
        """The page, and what is open above it. A change in either is animated."""
        now = self.truth.position()
        return (now.app, now.screen, now.arguments, now.tab), now.overlays

    def _slowdown(self) -> float:
        return _SLOWDOWN_WHEN_BUSY if self._system.busy() else 1.0

    def _spend(self, seconds: float) -> None:
        self._clock.sleep(seconds * self._slowdown())


def _activity(front: Front) -> str:
    screen = front.open_screens[0].screen
    if screen == "home" or front.app.single_activity:
        return ".MainActivity"
    return f".{screen.title().replace('_', '')}Activity"


@lru_cache(maxsize=128)
def compose(
    scene: Scene | None,
    layers: tuple[Layer, ...],
    status: Status,
    dark: bool,
    package: str,
    activity: str,
    unsettled: int = 0,
    sliding: bool = False,
) -> Screen:
    """The whole screen. `unsettled` counts the frames left of a fade or a slide."""
    strokes = list(scene.strokes) if scene else []
    if unsettled:
        surface = (DARK if dark else LIGHT).surface
        if sliding:
            moved = (stroke.moved(64 * unsettled) for stroke in strokes[1:])
            strokes = [Stroke("fill", FULL_SCREEN, surface), *moved]
        else:
            strokes.append(Stroke("veil", FULL_SCREEN, surface, amount=min(50 * unsettled, 250)))
    windows = [scene.window] if scene else []
    for layer in (*layers, system_ui.bars(status, dark)):
        strokes += layer.strokes
        windows += layer.windows
    return Screen(paint(strokes), tuple(windows), package, activity)
