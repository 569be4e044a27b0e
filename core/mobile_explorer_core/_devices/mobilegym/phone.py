"""A MobileGym that the user has started, as a device."""

import math
import time
from functools import cached_property

from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import DeviceError, InputRefusedError, UsageError
from mobile_explorer_core._devices.interface.app_names import find_package
from mobile_explorer_core._devices.interface.device import App, Device
from mobile_explorer_core._devices.interface.points import points_of, seconds_of
from mobile_explorer_core._devices.interface.simulation import (
    CAPTURE_SECONDS,
    SCREENSHOT_SECONDS,
    input_seconds,
)
from mobile_explorer_core._devices.mobilegym.browser import VIEWPORT, Browser
from mobile_explorer_core._devices.mobilegym.tree import package_of, read_walk, walk_script
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

#: Screen pixels to a CSS pixel, which gives the 1080×2400 that its tasks were made for.
_SCALE = 3
_START_SECONDS = 20
#: By this long after an input, its transitions and toasts are over.
_QUIET_SECONDS = 4.0
#: A finger slower than this, in screen heights a second, does not fling a list.
_SLOWEST_FLING = 1.5

_IS_READY = "() => Boolean(window.__OS__?.openApp && window.__SIM__ && window.__SIM_INPUT__)"
_SEND = "([name, values]) => __SIM_INPUT__[name](...values)"
_HAS_FIELD = "() => document.activeElement.matches('input, textarea, [contenteditable]')"
_APPS = "() => __SIM__.getState().os.installedApps"
_OPEN = """async (id) => {
    try { await __SIM__.waitForData?.([id]); } catch { return false; }
    __OS__.openApp(id);
    return true;
}"""


class MobileGymPhone(Device):
    """Each one has a browser of its own, and so starts as MobileGym does when new.

    On a virtual clock it costs what the virtual phone does, however busy this machine is.
    """

    info = DeviceInfo("MobileGym", real=False, note="simulated")

    def __init__(self, url: str, clock: Clock, scale: float = _SCALE) -> None:
        self.url = url if "://" in url else f"http://{url}"
        self._clock, self._scale = clock, scale
        self._size = round(VIEWPORT[0] * scale), round(VIEWPORT[1] * scale)
        self.browser = Browser(scale)
        """For whoever sets a task up or scores it. No agent is given it."""
        try:
            self.reload()
        except BaseException:
            self.close()
            raise

    def reload(self) -> None:
        """Load the page anew, and wait until it takes inputs."""
        start = "Start MobileGym as its README says, and give its address, as in mobilegym:URL."
        try:
            self.browser.load(self.url)
        except DeviceError as error:
            raise UsageError(f"Nothing answers at {self.url}. {start}") from error
        deadline = time.monotonic() + _START_SECONDS
        while not self.browser.evaluate(_IS_READY):
            if time.monotonic() > deadline:
                raise UsageError(f"The page at {self.url} is not MobileGym. {start}")
            time.sleep(0.1)
        self._note_input()

    def capture(self) -> Screen:
        self._spend(CAPTURE_SECONDS)
        package, windows = read_walk(self.browser.evaluate(walk_script()), self._scale)
        return Screen(Frame(self.browser.picture()), windows, package)

    def screenshot(self) -> Frame:
        self._spend(SCREENSHOT_SECONDS)
        return Frame(self.browser.picture())

    def apps(self) -> tuple[App, ...]:
        installed = self.browser.evaluate(_APPS)
        return tuple(App(each["name"], package_of(each["id"])) for each in installed)

    def perform(self, action: Action) -> None:
        seconds = input_seconds(action)
        self._spend(0)
        self._apply(action)
        if self._clock.virtual:
            self._clock.sleep(seconds)
        self._note_input()

    def close(self) -> None:
        self.browser.close()

    @cached_property
    def _app_ids(self) -> dict[str, str]:
        return {package_of(each["id"]): each["id"] for each in self.browser.evaluate(_APPS)}

    def _apply(self, action: Action) -> None:
        milliseconds = round(1000 * seconds_of(action))
        match action.kind:
            case "tap":
                self._send("doubleTap" if action.taps > 1 else "tap", *self._points(action)[0])
            case "long_press":
                self._send("longPress", *self._points(action)[0], milliseconds)
            case "swipe" if action.hold:
                self._send("drag", *self._points(action), {"ms": milliseconds})
            case "swipe":
                start, end = self._points(action)
                speed = math.dist(start, end) / VIEWPORT[1] / seconds_of(action)
                options = {"ms": milliseconds, "inertia": speed >= _SLOWEST_FLING}
                self._send("swipe", start, end, options)
            case "type":
                if not self.browser.evaluate(_HAS_FIELD):
                    raise InputRefusedError("No text field has the focus. Tap one first.")
                self._send("type", action.text, {"clear": action.clear})
            case "open_app":
                app = self._app_ids[find_package(action.text, self.apps())]
                if not self.browser.evaluate(_OPEN, app):
                    raise InputRefusedError(f"This copy of MobileGym lacks the data of {app}.")
            case _:
                self._send(action.kind)

    def _points(self, action: Action) -> list[list[float]]:
        return [[x / self._scale, y / self._scale] for x, y in points_of(action, self._size)]

    def _send(self, name: str, *values: object) -> None:
        self.browser.evaluate(_SEND, [name, list(values)])

    def _note_input(self) -> None:
        self._last_input = self._clock.now(), time.monotonic()

    def _spend(self, seconds: float) -> None:
        """The page lives in real time, so it is given as long as a virtual clock says has gone."""
        if self._clock.virtual:
            self._clock.sleep(seconds)
            then, really_then = self._last_input
            due = really_then + min(self._clock.now() - then, _QUIET_SECONDS)
            time.sleep(max(0.0, due - time.monotonic()))
