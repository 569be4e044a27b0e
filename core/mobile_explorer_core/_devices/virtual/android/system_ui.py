"""The windows that Android puts above an app: its bars, the keyboard, pop-ups and toasts."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from mobile_explorer_core._devices.virtual.android import sprites
from mobile_explorer_core._devices.virtual.android.buttons import Button, strip
from mobile_explorer_core._devices.virtual.android.canvas import (
    DARK,
    FULL_SCREEN,
    KEYBOARD_TOP,
    LIGHT,
    MARGIN,
    NAVIGATION_BAR_TOP,
    STATUS_BAR_BOTTOM,
    Call,
    Canvas,
    Target,
    square,
)
from mobile_explorer_core._devices.virtual.android.interruptions import Popup
from mobile_explorer_core._devices.virtual.android.painter import HEIGHT, WIDTH, Stroke
from mobile_explorer_core._devices.virtual.android.widgets import Row
from mobile_explorer_core._screens.tree import Bounds, Node

_SYSTEM_UI = "com.android.systemui"
_KEYBOARD = "com.google.android.inputmethod.latin"
_DISMISS = Call("dismiss_popup")


@dataclass(frozen=True, eq=False)
class Layer:
    windows: tuple[Node, ...]
    strokes: tuple[Stroke, ...]
    targets: tuple[Target, ...] = ()
    """Their calls are methods of `System`."""


class Status(NamedTuple):
    time: str
    icons: tuple[tuple[str, str], ...]
    """The name and description of each."""


def _canvas(package: str, dark: bool) -> Canvas:
    return Canvas(package, DARK if dark else LIGHT)


def _layer(canvas: Canvas, bounds: Bounds, nodes: list[Node | None]) -> Layer:
    targets = (*canvas.targets, Target(bounds))
    return Layer((canvas.window(bounds, nodes),), tuple(canvas.strokes), targets)


@lru_cache(maxsize=256)
def bars(status: Status, dark: bool) -> Layer:
    canvas = _canvas(_SYSTEM_UI, dark)
    nodes = [canvas.label("clock", status.time, MARGIN, 52, 37, bold=True)]
    for number, (icon, description) in enumerate(reversed(status.icons)):
        bounds = canvas.icon(icon, WIDTH - 66 - 52 * number, 52, canvas.theme.text, 42)
        nodes.insert(1, canvas.node("ImageView", bounds, description=description))
    top = 0, 0, WIDTH, STATUS_BAR_BOTTOM
    handle = 400, 2364, 680, 2374
    canvas.fill(handle, canvas.theme.faint, 5)
    windows = (
        canvas.window(top, [canvas.node("FrameLayout", top, "status_bar", nodes)]),
        canvas.window(
            (0, NAVIGATION_BAR_TOP, WIDTH, HEIGHT),
            [canvas.node("android.view.View", handle, "home_handle")],
        ),
    )
    return Layer(windows, tuple(canvas.strokes))


@cache
def keyboard(dark: bool) -> Layer:
    canvas = _canvas(_KEYBOARD, dark)
    bounds = 0, KEYBOARD_TOP, WIDTH, HEIGHT
    canvas.fill(bounds, canvas.theme.raised)
    keys = []

    def key(row: int, left: int, width: int, label: str, tap: Call, icon: str = "") -> None:
        top = KEYBOARD_TOP + 24 + 150 * row
        box = left + 7, top + 8, left + width - 7, top + 142
        canvas.fill(box, canvas.theme.tonal if icon else canvas.theme.surface, 18)
        if icon:
            canvas.icon(icon, left + width // 2, top + 75)
        elif len(label) == 1:
            canvas.write(label, left + width // 2, top + 72, 56, align="centre")
        keys.append(canvas.node("FrameLayout", box, tap=tap, description=label))

    for row, letters in enumerate(("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")):
        for column, letter in enumerate(letters):
            left = (WIDTH - 106 * len(letters)) // 2 + 106 * column
            key(row, left, 106, letter, Call("type", (letter,)))
    key(3, 911, 159, "Delete", Call("backspace"), "backspace")
    key(4, 10, 159, "Hide keyboard", Call("back"), "keyboard_hide")
    key(4, 169, 106, ",", Call("type", (",",)))
    key(4, 275, 530, "Space", Call("type", (" ",)))
    key(4, 805, 106, ".", Call("type", (".",)))
    key(4, 911, 159, "Enter", Call("enter"), "keyboard_return")
    return _layer(canvas, bounds, keys)


@cache
def heads_up(popup: Popup, dark: bool) -> Layer:
    canvas = _canvas(_SYSTEM_UI, dark)
    left, top, right = 24, STATUS_BAR_BOTTOM + 12, WIDTH - 24
    call = popup.kind == "call"
    bounds = left, top, right, top + (380 if call else 210)
    canvas.outline(bounds, canvas.theme.outline, canvas.theme.raised, 64, 2)
    opens = Call("open_popup")
    row = Row(popup.title, popup.text, None if call else opens, icon=popup.icon, avatar=True)
    nodes = [row.draw(canvas, (left, top + 10, right, top + 200))]
    if call:
        buttons = strip(Button("Decline", _DISMISS), Button("Answer", opens, primary=True))
        nodes.append(buttons.draw(canvas, (left, top + 196, right, top + 364)))
    return _layer(canvas, bounds, nodes)


@cache
def alarm(popup: Popup, package: str) -> Layer:
    """A ringing alarm, which takes the whole screen."""
    canvas = _canvas(package, dark=True)
    canvas.fill(FULL_SCREEN, canvas.theme.surface)
    canvas.fill(square(540, 760, 420), canvas.theme.tonal, 210)
    canvas.icon(popup.icon, 540, 760, canvas.theme.accent, 240)
    buttons = strip(Button("Snooze", _DISMISS), Button("Stop", _DISMISS, primary=True))
    nodes = [
        canvas.label("title", popup.title, 540, 1120, 96, align="centre"),
        canvas.label("label", popup.text, 540, 1250, 52, align="centre"),
        buttons.draw(canvas, (60, 1800, WIDTH - 60, 1968)),
    ]
    return _layer(canvas, FULL_SCREEN, nodes)


@lru_cache(maxsize=64)
def toast(text: str) -> Layer:
    """A toast shows in the picture only, as on a real phone."""
    canvas = _canvas(_SYSTEM_UI, dark=True)
    half = min(sprites.text_width(text, 38), WIDTH - 4 * MARGIN) // 2
    canvas.fill((540 - half - MARGIN, 2020, 540 + half + MARGIN, 2136), canvas.theme.raised, 58)
    canvas.write(text, 540, 2078, 38, align="centre", width=WIDTH - 4 * MARGIN)
    return Layer((), tuple(canvas.strokes))
