"""Which of a tree's windows is what. A dump lists them in no particular order."""

from dataclasses import dataclass

from mobile_explorer_core._screens.tree import Bounds, Node, area, centre, inside

SYSTEM_UI = "com.android.systemui"
SHEET_BACKDROP = "touch_outside"

_KEYBOARDS = ("inputmethod", "keyboard", "honeyboard", "swiftkey", "baidu.input", ".ime")
_DIALOG_IDS = frozenset({"button1", "button2", "button3", "alertTitle", "select_dialog_listview"})


@dataclass(frozen=True, slots=True)
class Layers:
    front: tuple[Node, ...] = ()
    """The windows that can be used, largest first."""
    bars: tuple[Bounds, ...] = ()
    keyboard: Bounds | None = None
    floating: bool = False
    """A menu, a sheet or a dialog is in front."""
    dialog: bool = False


def sort_windows(windows: tuple[Node, ...], size: tuple[int, int]) -> Layers:
    bars, content, keyboard = [], [], None
    for window in windows:
        if _is_bar(window, size):
            bars.append(window.bounds)
        elif any(mark in window.package for mark in _KEYBOARDS) and len(windows) > 1:
            keyboard = _keys(window)
        else:
            content.append(window)
    ids = {id(window): {short_id(node) for node in window.walk()} for window in content}

    def is_sheet(window: Node) -> bool:
        """A bottom sheet's window spans the screen, to catch touches outside it."""
        return SHEET_BACKDROP in ids[id(window)]

    content.sort(key=lambda window: (is_sheet(window), -area(window.bounds), window.bounds))
    front = [
        window
        for position, window in enumerate(content)
        if not any(_blocks(other, window) for other in content[position + 1 :])
    ]
    floating = bool(front) and area(front[0].bounds) < 0.8 * size[0] * size[1]
    # An app that makes room for the keyboard is small too, but spans the screen from its top.
    floating = floating and not (keyboard and front[0].bounds[:3] == (0, 0, size[0]))
    dialog = any(ids[id(window)] & _DIALOG_IDS for window in front)
    centred = floating and abs(centre(front[0].bounds)[0] - size[0] / 2) < 0.02 * size[0]
    dialog = dialog or (centred and front[0].bounds[0] > 0)
    floating = floating or dialog or any(is_sheet(window) for window in front)
    return Layers(tuple(front), tuple(bars), keyboard, floating, dialog)


def short_id(node: Node) -> str:
    return node.resource_id.rpartition("/")[2]


def _is_bar(window: Node, size: tuple[int, int]) -> bool:
    left, top, right, bottom = window.bounds
    thin = min(right - left, bottom - top) <= 0.08 * max(size)
    at_edge = top <= 0 or bottom >= size[1]
    return window.package == SYSTEM_UI and thin and at_edge


def _keys(window: Node) -> Bounds:
    """A keyboard's window can span the screen, while its keys lie at the bottom."""
    tops = [node.bounds[1] for node in window.walk() if node.clickable]
    left, top, right, bottom = window.bounds
    return left, min(tops, default=top), right, bottom


def _blocks(upper: Node, lower: Node) -> bool:
    """An app's own menu or dialog takes every touch. Another's banner takes only those on it."""
    own = upper.package == lower.package or "permission" in upper.package
    usable = any(node.clickable for node in upper.walk())
    return own and usable and inside(centre(upper.bounds), lower.bounds)
