"""The virtual phone, with short cuts for tests, and the awkward things that real phones have.

The traits are `sticky_bar`, `edge_handle`, `taskbar`, `stubborn_field` and `poor_tree`.
"""

from dataclasses import replace
from functools import cache, lru_cache, partial

from mobile_explorer_core._devices.interface.simulation import input_seconds
from mobile_explorer_core._devices.virtual.android.canvas import (
    FULL_SCREEN,
    LIGHT,
    MARGIN,
    Call,
    Canvas,
)
from mobile_explorer_core._devices.virtual.android.layout import FootBar
from mobile_explorer_core._devices.virtual.android.painter import HEIGHT, WIDTH
from mobile_explorer_core._devices.virtual.android.system import System
from mobile_explorer_core._devices.virtual.android.system_ui import Layer
from mobile_explorer_core._devices.virtual.apps import installed
from mobile_explorer_core._devices.virtual.dump import dump_hierarchy
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._devices.virtual.truth import Truth
from mobile_explorer_core._screens.screen import Screen
from tests.support.phones.garden import Garden

_BUY = "Buy now"
_BAR_HEIGHT = 250
_OVERLAYS = {
    "edge_handle": (WIDTH - 96, 300, WIDTH, 1000),
    "taskbar": (0, HEIGHT - 170, WIDTH, HEIGHT),
}
_LONG_PRESS_SECONDS = 0.4


class RiggedPhone(VirtualPhone):
    def __init__(self, clock, seed=0, traits=()):
        super().__init__(clock, seed)
        self.traits = frozenset(traits)
        self._system = _System(clock, self.traits)
        self.truth = _Truth(self._system, seed)

    def peek(self):
        screen = super().peek()
        is_poor = "poor_tree" in self.traits and not self._system.ringing()
        return _with_poor_tree(screen) if is_poor else screen

    def hierarchy_xml(self):
        """The tree at this instant as uiautomator dumps it, taking no time."""
        return dump_hierarchy(self.peek().windows)

    def _apply(self, action):
        # A web page may time a press without noticing that the finger has moved.
        slow = action.kind == "swipe" and input_seconds(action) >= _LONG_PRESS_SECONDS
        held = slow and self._system.front == "garden"
        super()._apply(replace(action, hold=True) if held else action)


class _Truth(Truth):
    def field_text(self):
        """What the focused field holds, even if it is a password. None if there is none."""
        field = self._system.focused(self._system.look())
        return field.text if field else None

    def start_on(self, key):
        """Put an app in front at once, taking no time."""
        self._system.open_app(self._known(key))

    def trait_taps(self):
        """What each tap hit that met a sticky bar or an overlay, oldest first."""
        return self._system.trait_taps


class _System(System):
    def __init__(self, clock, traits):
        apps = installed() | ({"garden": Garden} if "poor_tree" in traits else {})
        super().__init__(clock, dict(sorted(apps.items())))
        self.trait_taps = []
        self._overlays = [_overlay(name) for name in _OVERLAYS if name in traits]
        if "sticky_bar" in traits:
            self.foot_bar = FootBar(_BAR_HEIGHT, _sticky_bar)
            for app in self.apps.values():
                app.buy_from_bar = partial(self.touch, _BUY)

    def layers(self, front):
        return [*(() if self.ringing() else self._overlays), *super().layers(front)]

    def touch(self, name):
        self.trait_taps.append(name)


def _sticky_bar(canvas, bottom):
    top = bottom - _BAR_HEIGHT
    canvas.fill((0, top, WIDTH, bottom), canvas.theme.raised)
    price = canvas.label("price", "$49", MARGIN, top + 70)
    box = 300, top, WIDTH, bottom
    canvas.fill(box, canvas.theme.accent)
    canvas.write(_BUY, 690, top + 70, colour=canvas.theme.on_accent, align="centre")
    button = canvas.node("Button", box, "buy", tap=Call("buy_from_bar"), text=_BUY)
    canvas.targets.insert(0, canvas.targets.pop())
    return canvas.node("LinearLayout", (0, top, WIDTH, bottom), "bottom_bar", [price, button])


@cache
def _overlay(name):
    """A window that stays above every app."""
    canvas, bounds = Canvas(f"com.example.{name}", LIGHT), _OVERLAYS[name]
    canvas.fill(bounds, canvas.theme.outline, 24)
    node = canvas.node("FrameLayout", bounds, "handle", tap=Call("touch", (name,)))
    return Layer((canvas.window(bounds, [node]),), tuple(canvas.strokes), tuple(canvas.targets))


@lru_cache(maxsize=128)
def _with_poor_tree(screen):
    """As a web view gives it: no ids, no switches, nothing selected, and a dialog in the page."""
    page, *above = screen.windows
    page = replace(page, bounds=FULL_SCREEN, children=tuple(_plain(page)))
    return Screen(screen.frame, (page, *above), screen.package)


def _plain(node):
    if node.checkable and not node.clickable:
        return
    is_widget = node.class_name.endswith(("EditText", "SeekBar"))
    yield replace(
        node,
        class_name=node.class_name if is_widget else "android.view.View",
        resource_id="",
        clickable=node.clickable or node.selected,
        long_clickable=False,
        checkable=False,
        checked=False,
        selected=False,
        children=tuple(each for child in node.children for each in _plain(child)),
    )
