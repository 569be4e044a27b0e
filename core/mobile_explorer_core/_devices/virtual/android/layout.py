"""Lays a page out on the screen, with whatever is open above it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from mobile_explorer_core._devices.virtual.android import sprites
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
from mobile_explorer_core._devices.virtual.android.painter import HEIGHT, WIDTH, Stroke
from mobile_explorer_core._devices.virtual.android.views import (
    BACK,
    UP,
    Dialog,
    Menu,
    Overlay,
    Page,
    Sheet,
)
from mobile_explorer_core._devices.virtual.android.widgets import Icon, Widget
from mobile_explorer_core._screens.tree import Bounds, Node

_TOOLBAR_BOTTOM = STATUS_BAR_BOTTOM + 168
_TOP_TABS, _BOTTOM_TABS = 126, 200
#: Lets the last row scroll clear of a floating button.
_FAB_CLEARANCE = 220


@dataclass(frozen=True, eq=False)
class Scene:
    """An app's window, ready to be painted, dumped and touched."""

    window: Node
    strokes: tuple[Stroke, ...]
    targets: tuple[Target, ...]
    viewport: Bounds
    """Where a swipe scrolls."""
    scroll: int
    scroll_limit: int
    wallpaper: bool


class FootBar(NamedTuple):
    """It lies over the foot of every list, whose rows run on beneath it."""

    height: int
    draw: Callable[[Canvas, int], Node | None]


@lru_cache(maxsize=256)
def lay_out(
    package: str,
    page: Page,
    overlay: Overlay | None = None,
    tab: int = 0,
    scroll: int = 0,
    keyboard: bool = False,
    dark: bool = False,
    foot_bar: FootBar | None = None,
) -> Scene:
    canvas = Canvas(package, DARK if dark or page.wallpaper else LIGHT)
    floor = KEYBOARD_TOP if keyboard else NAVIGATION_BAR_TOP
    foot_tabs = bool(page.tabs and page.tabs[0][1])
    top = _TOOLBAR_BOTTOM + (_TOP_TABS if page.tabs and not foot_tabs else 0)
    page_floor = NAVIGATION_BAR_TOP if overlay else floor
    footer_bottom = page_floor - (_BOTTOM_TABS if foot_tabs else 0)
    bottom = footer_bottom - _height(page.footer, WIDTH)
    bar = foot_bar.height if foot_bar and not page.wallpaper else 0
    length = _height(page.body, WIDTH) + (_FAB_CLEARANCE if page.fab else 0) + bar
    limit = max(length - (bottom - top), 0)
    scroll = min(scroll, limit)

    canvas.fill(FULL_SCREEN, canvas.theme.surface)
    if page.wallpaper:
        canvas.strokes.append(Stroke("picture", FULL_SCREEN, content="twilight"))
        canvas.strokes.append(Stroke("veil", FULL_SCREEN, "#101830", amount=90))
    viewport = 0, top, WIDTH, bottom
    canvas.visible = top, bottom
    rows = _stack(canvas, page.body, 0, WIDTH, top - scroll)
    canvas.visible = 0, HEIGHT
    recycler = "androidx.recyclerview.widget.RecyclerView"
    nodes = [canvas.node(recycler, viewport, "list", rows, scrollable=limit > 0)]
    if not page.wallpaper:
        canvas.fill((0, 0, WIDTH, top), canvas.theme.raised if scroll else canvas.theme.surface)
        canvas.fill((0, bottom, WIDTH, HEIGHT), canvas.theme.surface)
        nodes.insert(0, _toolbar(canvas, page))
    nodes += _stack(canvas, page.footer, 0, WIDTH, bottom)
    if foot_tabs:
        nodes.append(_bottom_tabs(canvas, page, tab, footer_bottom))
    elif page.tabs:
        nodes.insert(1, _top_tabs(canvas, page, tab))
    if foot_bar and bar:
        nodes.append(foot_bar.draw(canvas, bottom))
        viewport = 0, top, WIDTH, bottom - bar
    if page.fab:
        nodes.append(_fab(canvas, page.fab, bottom - bar))

    bounds = FULL_SCREEN
    if overlay is not None:
        canvas.targets.clear()
        if isinstance(overlay, Sheet):
            covered, above = _sheet(canvas, overlay, floor)
            nodes += above
        elif isinstance(overlay, Menu):
            bounds, nodes = covered, _ = _menu(canvas, overlay)
        else:
            bounds, nodes = covered, _ = _dialog(canvas, overlay, floor)
        canvas.targets += [Target(covered), Target(FULL_SCREEN, BACK)]
        viewport = 0, 0, 0, 0
    window = canvas.window(bounds, nodes)
    strokes, targets = tuple(canvas.strokes), tuple(canvas.targets)
    return Scene(window, strokes, targets, viewport, scroll, limit, page.wallpaper)


def _height(widgets: Sequence[Widget], width: int) -> int:
    return sum(widget.height(width) for widget in widgets)


def _stack(
    canvas: Canvas, widgets: Sequence[Widget], left: int, right: int, top: int
) -> list[Node | None]:
    nodes = []
    for widget in widgets:
        bottom = top + widget.height(right - left)
        if bottom > canvas.visible[0] and top < canvas.visible[1]:
            nodes.append(widget.draw(canvas, (left, top, right, bottom)))
        top = bottom
    return nodes


def _toolbar(canvas: Canvas, page: Page) -> Node | None:
    y = (STATUS_BAR_BOTTOM + _TOOLBAR_BOTTOM) // 2
    children, left = [], MARGIN
    if page.leave != "none":
        icon, label = ("close", "Close") if page.leave == "close" else ("arrow_back", "Navigate up")
        children.append(Icon(icon, label, page.on_back or UP).draw(canvas, 74, y))
        left = 168
    right = WIDTH - 12 - 126 * len(page.actions)
    children.append(canvas.label("", page.title, left, y, 58, width=right - left))
    children += [each.draw(canvas, right + 63 + 126 * n, y) for n, each in enumerate(page.actions)]
    bounds = 0, STATUS_BAR_BOTTOM, WIDTH, _TOOLBAR_BOTTOM
    return canvas.node("android.view.ViewGroup", bounds, "toolbar", children)


def _tab(canvas: Canvas, box: Bounds, label: Node | None, index: int, current: int) -> Node | None:
    # Material marks the current tab selected, and not clickable.
    return canvas.node(
        "FrameLayout",
        box,
        "",
        [label],
        tap=None if index == current else Call("select_tab", (index,)),
        description=label.text if label else "",
        selected=index == current,
    )


def _top_tabs(canvas: Canvas, page: Page, current: int) -> Node | None:
    theme, step = canvas.theme, WIDTH // len(page.tabs)
    top, bottom = _TOOLBAR_BOTTOM, _TOOLBAR_BOTTOM + _TOP_TABS
    canvas.fill((0, bottom - 3, WIDTH, bottom), theme.raised)
    tabs = []
    for index, (text, _) in enumerate(page.tabs):
        x, colour = step * index + step // 2, theme.accent if index == current else theme.faint
        label = canvas.label("", text, x, top + 60, 38, colour, bold=True, align="centre")
        if index == current:
            canvas.fill((x - 80, bottom - 9, x + 80, bottom), theme.accent, 4)
        box = step * index, top, step * (index + 1), bottom
        tabs.append(_tab(canvas, box, label, index, current))
    return canvas.node("HorizontalScrollView", (0, top, WIDTH, bottom), "tabs", tabs)


def _bottom_tabs(canvas: Canvas, page: Page, current: int, top: int) -> Node | None:
    theme, step, bottom = canvas.theme, WIDTH // len(page.tabs), top + _BOTTOM_TABS
    canvas.fill((0, top, WIDTH, HEIGHT), theme.raised)
    tabs = []
    for index, (text, icon) in enumerate(page.tabs):
        x, chosen = step * index + step // 2, index == current
        if chosen:
            canvas.fill((x - 84, top + 30, x + 84, top + 114), theme.tonal, 42)
        canvas.icon(icon, x, top + 72, theme.accent if chosen else "")
        label = canvas.label("", text, x, top + 150, 32, bold=chosen, align="centre")
        box = step * index, top, step * (index + 1), bottom
        tabs.append(_tab(canvas, box, label, index, current))
    return canvas.node("FrameLayout", (0, top, WIDTH, bottom), "bottom_navigation", tabs)


def _fab(canvas: Canvas, fab: Icon, floor: int) -> Node | None:
    x, y = WIDTH - 122, floor - 122
    canvas.fill(square(x, y, 148), canvas.theme.accent, 42)
    canvas.icon(fab.icon, x, y, canvas.theme.on_accent)
    node = canvas.node("ImageButton", square(x, y, 148), "fab", tap=fab.tap, description=fab.label)
    canvas.targets.insert(0, canvas.targets.pop())
    return node


def _dim(canvas: Canvas) -> None:
    canvas.strokes.append(Stroke("veil", FULL_SCREEN, "#000", amount=110))


def _menu(canvas: Canvas, menu: Menu) -> tuple[Bounds, list[Node | None]]:
    left, top, right = 540, STATUS_BAR_BOTTOM + 12, WIDTH - 12
    bounds = left, top, right, top + 126 * len(menu.items)
    canvas.outline(bounds, canvas.theme.tonal, canvas.theme.raised, 16)
    rows = []
    for number, (text, tap) in enumerate(menu.items):
        y = top + 126 * number
        label = canvas.label("title", text, left + 40, y + 63, width=right - left - 60)
        rows.append(canvas.node("LinearLayout", (left, y, right, y + 126), "", [label], tap=tap))
    return bounds, [canvas.node("ListView", bounds, "", rows)]


def _dialog(canvas: Canvas, dialog: Dialog, floor: int) -> tuple[Bounds, list[Node | None]]:
    left, right = 84, WIDTH - 84
    height = 170 + _height(dialog.body, right - left - 32) + 190
    top = max((STATUS_BAR_BOTTOM + floor - height) // 2, STATUS_BAR_BOTTOM)
    bounds = left, top, right, top + height
    _dim(canvas)
    canvas.fill(bounds, canvas.theme.raised, 72)
    nodes = [
        canvas.label("android:id/alertTitle", dialog.title, left + 64, top + 104, 58, width=790),
        *_stack(canvas, dialog.body, left + 16, right - 16, top + 170),
    ]
    buttons: list[Node | None] = []
    end, y = right - 40, top + height - 100
    for id, item in (("android:id/button1", dialog.confirm), ("android:id/button2", dialog.cancel)):
        if item:
            box = end - sprites.text_width(item[0], 39, True) - 80, y - 63, end, y + 63
            canvas.write(item[0], box[0] + 40, y, 39, canvas.theme.accent, bold=True)
            buttons.insert(0, canvas.node("Button", box, id, tap=item[1], text=item[0]))
            end = box[0] - 16
    panel = left, y - 63, right, y + 63
    nodes.append(canvas.node("LinearLayout", panel, "android:id/buttonPanel", buttons))
    return bounds, [canvas.node("LinearLayout", bounds, "android:id/parentPanel", nodes)]


def _sheet(canvas: Canvas, sheet: Sheet, floor: int) -> tuple[Bounds, list[Node | None]]:
    top = floor - _height(sheet.body, WIDTH) - 200
    bounds = 0, top, WIDTH, HEIGHT
    _dim(canvas)
    canvas.fill((0, top, WIDTH, HEIGHT + 72), canvas.theme.raised, 72)
    canvas.fill((498, top + 36, 582, top + 46), canvas.theme.outline, 5)
    outside = canvas.node("android.view.View", (0, 0, WIDTH, top), "touch_outside", tap=BACK)
    title = canvas.label("sheet_title", sheet.title, MARGIN, top + 116, 52)
    rows = _stack(canvas, sheet.body, 0, WIDTH, top + 176)
    return bounds, [
        outside,
        canvas.node("FrameLayout", bounds, "design_bottom_sheet", [title, *rows]),
    ]
