"""The virtual phone's operating system: which app is in front, and where each input goes."""

from datetime import datetime, timedelta
from typing import NamedTuple

from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._devices.virtual.android import system_ui
from mobile_explorer_core._devices.virtual.android.app import Data, OpenScreen, VirtualApp
from mobile_explorer_core._devices.virtual.android.canvas import Call, Target
from mobile_explorer_core._devices.virtual.android.interruptions import Interruptions, Popup
from mobile_explorer_core._devices.virtual.android.layout import FootBar, Scene, lay_out
from mobile_explorer_core._devices.virtual.android.system_ui import Layer, Status
from mobile_explorer_core._devices.virtual.android.times import EPOCH, shown_time
from mobile_explorer_core._devices.virtual.android.views import Page, Sheet, View, fields_of
from mobile_explorer_core._devices.virtual.android.widgets import Field
from mobile_explorer_core._screens.actions import Point
from mobile_explorer_core._screens.tree import inside

_TOAST_SECONDS = 2.0
_STATUS_ICONS = (
    ("do_not_disturb", "do_not_disturb_on", "Do Not Disturb"),
    ("bluetooth", "bluetooth", "Bluetooth on"),
    ("wifi", "wifi", "Wifi signal full"),
    ("airplane_mode", "airplanemode_active", "Airplane mode"),
)


class Front(NamedTuple):
    """What the app in front is showing."""

    app: VirtualApp
    open_screens: list[OpenScreen]
    """The page's, then that of each overlay above it."""
    view: View
    """The topmost."""
    scene: Scene


class System:
    def __init__(self, clock: Clock, apps: dict[str, type[VirtualApp]]) -> None:
        self.clock = clock
        self.apps = {key: app(self) for key, app in apps.items()}
        self.foot_bar: FootBar | None = None
        self.interruptions: Interruptions | None = None
        self.front = "launcher"
        self._toast, self._toast_ends = "", 0.0
        self.bring_forward("launcher")

    # What is showing

    @property
    def settings(self) -> Data:
        return self.apps["settings"].data

    @property
    def dark(self) -> bool:
        return bool(self.settings["dark_theme"])

    def date_and_time(self) -> datetime:
        return EPOCH + timedelta(seconds=self.clock.now())

    def format_time(self, time: str) -> str:
        return shown_time(time, self.settings["use_24_hour"])

    def look(self) -> Front:
        app = self.apps[self.front]
        first = len(app.stack) - 1
        page = view = app.view(app.stack[first])
        while not isinstance(page, Page):
            first -= 1
            page = app.view(app.stack[first])
        base, app.open_screen = app.stack[first], app.stack[-1]
        overlay = None if isinstance(view, Page) else view
        scroll = base.scrolls.get(base.tab, 0)
        keyboard, bar = app.open_screen.keyboard, self.foot_bar
        scene = lay_out(app.package, page, overlay, base.tab, scroll, keyboard, self.dark, bar)
        return Front(app, app.stack[first:], view, scene)

    def popup(self) -> Popup | None:
        return self.interruptions.showing(self.clock.now()) if self.interruptions else None

    def ringing(self) -> bool:
        """Whether an alarm has taken the screen."""
        popup = self.popup()
        return popup is not None and popup.kind == "alarm"

    def layers(self, front: Front) -> list[Layer]:
        """What lies above the app, lowest first, apart from the bars."""
        popup = self.popup()
        if popup and popup.kind == "alarm":
            return [system_ui.alarm(popup, self.apps[popup.app].package)]
        layers = []
        if front.open_screens[-1].keyboard:
            layers.append(system_ui.keyboard(self.dark))
        if self.clock.now() < self._toast_ends:
            layers.append(system_ui.toast(self._toast))
        if popup:
            layers.append(system_ui.heads_up(popup, self.dark))
        return layers

    def status(self) -> Status:
        now, settings = self.date_and_time(), self.settings
        time = self.format_time(f"{now.hour:02}:{now.minute:02}").split()[0]
        icons = [(icon, text) for key, icon, text in _STATUS_ICONS if settings[key]]
        if self.busy():
            icons.insert(0, ("play_arrow", "Media playing"))
        return Status(time, (*icons, ("battery_full", "Battery 82 percent")))

    def busy(self) -> bool:
        return any(app.busy for app in self.apps.values())

    # What apps ask for

    def bring_forward(self, key: str) -> None:
        self.front = key
        if not self.apps[key].stack:
            self.apps[key].open("home")

    def show_toast(self, text: str) -> None:
        self._toast, self._toast_ends = text, self.clock.now() + _TOAST_SECONDS

    # Inputs

    def tap(self, point: Point, long: bool = False) -> None:
        front = self.look()
        if above := self._target_above(front, point):
            if above.tap:
                getattr(self, above.tap.method)(*above.tap.arguments)
            return
        target = _target_at(front.scene.targets, point)
        call = target and ((long and target.long_press) or target.tap)
        if target and call:
            self._run(front, _slid(call, target, point) if target.slides else call)

    def swipe(self, start: Point, end: Point, hold: bool = False) -> None:
        front = self.look()
        if above := self._target_above(front, start):
            on_popup = above not in system_ui.keyboard(self.dark).targets
            if on_popup and not self.ringing():
                self.dismiss_popup()
            return
        scene, page = front.scene, front.open_screens[0]
        target = _target_at(scene.targets, start)
        across, down = end[0] - start[0], end[1] - start[1]
        if hold and target and target.long_press:
            # What takes the long press keeps the finger, so the list does not scroll.
            self._run(front, target.long_press)
        elif abs(across) > abs(down):
            if target and target.slides and target.tap:
                self._run(front, _slid(target.tap, target, end))
        elif inside(start, scene.viewport):
            page.scrolls[page.tab] = min(max(scene.scroll - down, 0), scene.scroll_limit)

    def back(self) -> None:
        if self.ringing():
            return
        app, open_screens, view, _ = front = self.look()
        if open_screens[-1].keyboard:
            open_screens[-1].keyboard = False
        elif isinstance(view, Page) and view.on_back:
            self._run(front, view.on_back)
        else:
            if isinstance(view, Sheet) and not view.takes_back:
                app.close()
            app.close()

    def home(self) -> None:
        self.open_app("launcher")

    def open_app(self, key: str) -> None:
        if self.ringing():
            self.dismiss_popup()
        for app in self.apps.values():
            for open_screen in app.stack:
                open_screen.caller = ""
        self.bring_forward(key)

    def type(self, text: str, clear: bool = False) -> None:
        front = self.look()
        field = self.focused(front)
        if field is None:
            raise InputRefusedError("No text field has the focus. Tap one before typing.")
        front.open_screens[-1].draft[field.key] = ("" if clear else field.text) + text

    def backspace(self) -> None:
        if field := self.focused(self.look()):
            self.type(field.text[:-1], clear=True)

    def enter(self) -> None:
        front = self.look()
        field = self.focused(front)
        if field is None:
            return
        keys = [each.key for each in fields_of(front.view)]
        if field.submit:
            self._run(front, field.submit)
        elif field.lines > 1:
            self.type("\n")
        elif field.key != keys[-1]:
            front.app.focus(keys[keys.index(field.key) + 1])
        else:
            front.app.hide_keyboard()

    def dismiss_popup(self) -> None:
        if self.interruptions:
            self.interruptions.dismiss(self.clock.now())

    def open_popup(self) -> None:
        if popup := self.popup():
            self.dismiss_popup()
            screen = ("in_call", popup.title) if popup.kind == "call" else ()
            self.apps[self.front].launch(popup.app, *screen)

    def focused(self, front: Front) -> Field | None:
        if self.ringing():
            return None
        return next((field for field in fields_of(front.view) if field.focused), None)

    def _target_above(self, front: Front, point: Point) -> Target | None:
        layers = reversed(self.layers(front))
        return _target_at(tuple(each for layer in layers for each in layer.targets), point)

    def _run(self, front: Front, call: Call) -> None:
        if not isinstance(front.view, Page) and call.method not in ("focus", "close"):
            front.app.stack.pop()
        getattr(front.app, call.method)(*call.arguments)


def _target_at(targets: tuple[Target, ...], point: Point) -> Target | None:
    return next((target for target in targets if inside(point, target.bounds)), None)


def _slid(call: Call, target: Target, point: Point) -> Call:
    """The call with the slider's new value, which moves in steps of ten."""
    left, _, right, _ = target.bounds
    share = min(max((point[0] - left) / (right - left), 0), 1)
    return Call(call.method, (*call.arguments, round(share * 10) * 10))
