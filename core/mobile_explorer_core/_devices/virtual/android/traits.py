"""Awkward things that real phones have. The virtual phone has none unless it is asked to."""

from functools import cache
from typing import Literal

from mobile_explorer_core._devices.virtual.android.canvas import LIGHT, MARGIN, Call, Canvas
from mobile_explorer_core._devices.virtual.android.painter import HEIGHT, WIDTH
from mobile_explorer_core._devices.virtual.android.system_ui import Layer
from mobile_explorer_core._screens.tree import Bounds, Node

Trait = Literal["sticky_bar", "edge_handle", "taskbar", "stubborn_field", "poor_tree"]

STICKY_BAR_HEIGHT = 250
BUY = "Buy now"
_OVERLAYS: dict[Trait, Bounds] = {
    "edge_handle": (WIDTH - 96, 300, WIDTH, 1000),
    "taskbar": (0, HEIGHT - 170, WIDTH, HEIGHT),
}


def sticky_bar(canvas: Canvas, bottom: int) -> Node | None:
    """A bar over the foot of a list, whose rows run on beneath it."""
    top = bottom - STICKY_BAR_HEIGHT
    canvas.fill((0, top, WIDTH, bottom), canvas.theme.raised)
    price = canvas.label("price", "$49", MARGIN, top + 70)
    box = 300, top, WIDTH, bottom
    canvas.fill(box, canvas.theme.accent)
    canvas.write(BUY, 690, top + 70, colour=canvas.theme.on_accent, align="centre")
    button = canvas.node("Button", box, "buy", tap=Call("buy_from_bar"), text=BUY)
    canvas.targets.insert(0, canvas.targets.pop())
    return canvas.node("LinearLayout", (0, top, WIDTH, bottom), "bottom_bar", [price, button])


@cache
def overlays(traits: frozenset[Trait]) -> tuple[Layer, ...]:
    """The windows that stay above every app."""
    return tuple(_overlay(name, bounds) for name, bounds in _OVERLAYS.items() if name in traits)


def _overlay(name: str, bounds: Bounds) -> Layer:
    canvas = Canvas(f"com.example.{name}", LIGHT)
    canvas.fill(bounds, canvas.theme.outline, 24)
    node = canvas.node("FrameLayout", bounds, "handle", tap=Call("touch_overlay", (name,)))
    return Layer((canvas.window(bounds, [node]),), tuple(canvas.strokes), tuple(canvas.targets))
