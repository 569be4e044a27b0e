"""Where widgets leave their three traces: strokes to paint, tree nodes and places to touch."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from mobile_explorer_core._devices.virtual.android import sprites
from mobile_explorer_core._devices.virtual.android.painter import HEIGHT, WIDTH, Stroke
from mobile_explorer_core._screens.tree import Bounds, Node

FULL_SCREEN: Bounds = (0, 0, WIDTH, HEIGHT)
STATUS_BAR_BOTTOM = 96
NAVIGATION_BAR_TOP = 2337
KEYBOARD_TOP = 1560
MARGIN = 48


@dataclass(frozen=True, slots=True)
class Theme:
    surface: str
    raised: str
    text: str
    faint: str
    outline: str
    accent: str
    on_accent: str
    tonal: str


LIGHT = Theme("#f9f9ff", "#e9ebf4", "#191c20", "#44474e", "#8e9099", "#0b57d0", "#fff", "#d6e3ff")
DARK = Theme("#111318", "#282a2f", "#e2e2e9", "#c4c6d0", "#8e9099", "#a8c7fa", "#0a305f", "#284777")


class Call(NamedTuple):
    """What a control does: a method of its app, by name, so that layouts can be shared."""

    method: str
    arguments: tuple[Hashable, ...] = ()


class Target(NamedTuple):
    bounds: Bounds
    tap: Call | None = None
    long_press: Call | None = None
    slides: bool = False
    """The call also gets how far along the finger is, from 0 to 100."""


def square(x: int, y: int, side: int) -> Bounds:
    """The square centred on a point."""
    left, top = x - side // 2, y - side // 2
    return left, top, left + side, top + side


class Canvas:
    def __init__(self, package: str, theme: Theme) -> None:
        self.package = package
        self.theme = theme
        self.strokes: list[Stroke] = []
        self.targets: list[Target] = []
        """Of those under a finger, the first gets the touch."""
        self.visible = (0, HEIGHT)
        """The top and bottom to which nodes are clipped."""

    def fill(self, bounds: Bounds, colour: str, radius: int = 0) -> None:
        self.strokes.append(Stroke("fill", bounds, colour, amount=radius))

    def outline(self, bounds: Bounds, colour: str, within: str, radius: int, line: int = 3) -> None:
        left, top, right, bottom = bounds
        self.fill(bounds, colour, radius)
        self.fill((left + line, top + line, right - line, bottom - line), within, radius - line)

    def icon(self, name: str, x: int, y: int, colour: str = "", size: int = 63) -> Bounds:
        bounds = square(x, y, size)
        self.strokes.append(Stroke("icon", bounds, colour or self.theme.faint, name))
        return bounds

    def write(
        self,
        text: str,
        x: int,
        y: int,
        size: int = 42,
        colour: str = "",
        *,
        bold: bool = False,
        width: int = WIDTH - 2 * MARGIN,
        align: Literal["left", "centre", "right"] = "left",
    ) -> Bounds:
        """Draw one line of text, with its middle at the height `y`."""
        shown = sprites.shortened(text, size, bold, width)
        taken, height = sprites.text_width(shown, size, bold), sprites.line_height(size)
        left = x - {"left": 0, "centre": taken // 2, "right": taken}[align]
        bounds = (left, y - height // 2, left + taken, y - height // 2 + height)
        colour = colour or self.theme.text
        self.strokes.append(Stroke("bold" if bold else "text", bounds, colour, shown, size))
        return bounds

    def label(self, id: str, text: str, *place: Any, **style: Any) -> Node | None:
        """`write`, with a TextView for it."""
        if not text:
            return None
        return self.node("TextView", self.write(text, *place, **style), id, text=text)

    def node(
        self,
        class_name: str,
        bounds: Bounds,
        id: str = "",
        children: Iterable[Node | None] = (),
        *,
        tap: Call | None = None,
        long_press: Call | None = None,
        **attributes: Any,
    ) -> Node | None:
        """A node clipped as uiautomator clips it, or None if it is out of sight."""
        left, top, right, bottom = bounds
        top, bottom = max(top, self.visible[0]), min(bottom, self.visible[1])
        if top >= bottom:
            return None
        bounds = left, top, right, bottom
        if tap or long_press:
            self.targets.append(Target(bounds, tap, long_press))
        return Node(
            class_name=class_name if "." in class_name else f"android.widget.{class_name}",
            bounds=bounds,
            resource_id=id if not id or ":" in id else f"{self.package}:id/{id}",
            package=self.package,
            clickable=tap is not None,
            long_clickable=long_press is not None,
            children=tuple(child for child in children if child is not None),
            **attributes,
        )

    def window(self, bounds: Bounds, children: Iterable[Node | None]) -> Node:
        """A window's root, with the frames that Android puts around its content."""
        content = self.node("FrameLayout", bounds, "android:id/content", children)
        root = self.node(
            "FrameLayout", bounds, "", [self.node("LinearLayout", bounds, "", [content])]
        )
        assert root is not None
        return root
