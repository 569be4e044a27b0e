"""Which of a tree's windows is what. A dump lists them in no particular order."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from mobile_explorer_core._screens.tree import Bounds, Node, area, centre, inside, overlap

SYSTEM_UI = "com.android.systemui"
SHEET_BACKDROP = "touch_outside"
LAUNCHER = re.compile(r"(?:^|\.)(?:nexus)?launcher\d?(?:\.|$)|\.home$|trebuchet")

_KEYBOARDS = ("inputmethod", "keyboard", "honeyboard", "swiftkey", "baidu.input", ".ime")
_DIALOG_IDS = frozenset({"button1", "button2", "button3", "alertTitle", "select_dialog_listview"})
#: Cut, Copy and Paste float over a selection, and leave its page in use.
_SELECTION_TOOL = "floating_toolbar_menu_item_text"

#: As shares of the screen's short side. Three navigation buttons take about 15%, as does a status
#: bar around a camera. A notification banner takes 19% or more.
_THICKEST_BAR = 0.17
#: With a large display size, a bar at the foot or a side is thicker. Its ids may vouch for more.
_THICKEST_FOOT, _THICKEST_NAMED_BAR = 0.28, 0.4
_BAR_ID = re.compile(r"^(?:nav(?:igation)?_?bar|status_bar(?:_container|_contents)?$|taskbar)")
#: A floating ball is about 15% across.
_LARGEST_BALL = 0.22
#: Picture-in-picture snaps to a side, with a margin. Dialogs and banners are wider, and centred.
_WIDEST_PICTURE, _PICTURE_MARGIN = 0.65, 0.06
#: As shares of its area. Each half of a split screen has at least this much.
_SMALLEST_APP = 0.25
#: An app's page fills the screen but for the bars.
_SMALLEST_PAGE = 0.8

Size = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Layers:
    front: tuple[Node, ...] = ()
    """The windows that can be used, lowest first."""
    bars: tuple[Bounds, ...] = ()
    keyboard: Bounds | None = None
    floating: bool = False
    """A menu, a sheet or a dialog is in front."""
    dialog: bool = False
    overlays: tuple[Node, ...] = ()
    """Windows that stay above every app: an edge handle, a taskbar, a floating ball or video."""
    split: bool = False
    """Two apps stand side by side."""
    panel: Bounds | None = None
    """A dialog, sheet or drawer that is drawn within the page, and so may not take Back."""

    @property
    def package(self) -> str:
        """The app in front, as far as the windows tell."""
        packages = [window.package for window in self.front]
        return next((each for each in packages if each != SYSTEM_UI), SYSTEM_UI if packages else "")

    @property
    def pop_ups(self) -> tuple[Node, ...]:
        """The windows that Android or another app has put over the app in front."""
        if self.split:
            return ()
        app = self.package
        return tuple(each for each in self.front if each.package != app or app == SYSTEM_UI)


def sort_windows(windows: Sequence[Node], size: Size, lasting: Container[str] = ()) -> Layers:
    """`lasting` has the packages whose windows have been seen to stay above the app."""
    bars, content, keyboard = [], [], None
    over_an_app = any(each.package != SYSTEM_UI for each in windows)
    thin = [x.bounds for x in windows if x.package == SYSTEM_UI and _is_bar(x.bounds, size)]
    for window in (each for each in windows if area(each.bounds)):
        # A capsule for a call or a timer lies within the status bar.
        is_thin = window.package == SYSTEM_UI and any(
            overlap(window.bounds, each) == window.bounds for each in thin
        )
        if is_thin or _is_thick_bar(window, windows, size):
            bars.append(window.bounds)
        elif any(mark in window.package for mark in _KEYBOARDS) and len(windows) > 1:
            keyboard = _keys(window)
        else:
            content.append(_as_drawn(window, size) if over_an_app else window)
    overlays = _overlays(content, size, lasting)
    content = [each for each in content if not any(each is other for other in overlays)]
    ids = {id(window): {short_id(node) for node in window.walk()} for window in content}

    def is_sheet(window: Node) -> bool:
        """A bottom sheet's window spans the screen, to catch touches outside it."""
        return SHEET_BACKDROP in ids[id(window)]

    def is_toolbar(window: Node) -> bool:
        return _SELECTION_TOOL in ids[id(window)]

    content.sort(key=lambda window: (is_sheet(window), -area(window.bounds), window.bounds))
    front = [
        window
        for position, window in enumerate(content)
        if not any(_blocks(x, window, size) and not is_toolbar(x) for x in content[position + 1 :])
    ]
    split = _is_split(front, size)
    floating = bool(front) and not split and _share(front[0], size) < _SMALLEST_PAGE
    # An app that makes room for the keyboard is small too, but spans the screen from its top.
    floating = floating and not (keyboard and front[0].bounds[:3] == (0, 0, size[0]))
    dialog = any(ids[id(window)] & _DIALOG_IDS for window in front)
    centred = floating and abs(centre(front[0].bounds)[0] - size[0] / 2) < 0.02 * size[0]
    dialog = dialog or (centred and front[0].bounds[0] > 0)
    floating = floating or dialog or any(is_sheet(each) or is_toolbar(each) for each in front)
    return Layers(tuple(front), tuple(bars), keyboard, floating, dialog, tuple(overlays), split)


def short_id(node: Node) -> str:
    return node.resource_id.rpartition("/")[2]


def could_be_overlay(window: Node, size: Size) -> bool:
    """Whether a pop-up that never goes may be ignored. A ringing call's banner may not."""
    return window.package != SYSTEM_UI and _share(window, size) < _SMALLEST_APP


def _as_drawn(window: Node, size: Size) -> Node:
    """Android's bubbles lie in a clear window the size of the screen, which lets touches by."""
    if window.package != SYSTEM_UI or _share(window, size) < _SMALLEST_PAGE:
        return window
    shown = [x.bounds for x in window.walk() if x.clickable or x.text or x.description]
    if not shown:
        return window
    lefts, tops, rights, bottoms = zip(*shown, strict=True)
    drawn = replace(window, bounds=(min(lefts), min(tops), max(rights), max(bottoms)))
    return drawn if _is_ball(drawn, size) or _is_docked(drawn, size) else window


def _overlays(windows: list[Node], size: Size, lasting: Container[str]) -> list[Node]:
    """By size and place, or else by having stayed."""

    def is_slight(window: Node) -> bool:
        return _is_bar(window.bounds, size) or _is_ball(window, size)

    def claim_to_be_app(window: Node) -> tuple[bool, int, int]:
        # An open menu hides its page from the dump, and may be smaller than a floating video.
        beside = _is_docked(window, size) or window.package in lasting
        controls = sum(node.clickable for node in window.walk()) if beside else 0
        return not beside, controls, area(window.bounds)

    app = max((each for each in windows if not is_slight(each)), key=claim_to_be_app, default=None)

    def is_overlay(window: Node) -> bool:
        if app is None or window.package != app.package:
            stays = window.package in lasting and could_be_overlay(window, size)
            return is_slight(window) or _is_docked(window, size) or stays
        # A strip across the app's own page is its own pop-up, unless it is a launcher's taskbar.
        across = window.bounds[2] - window.bounds[0] > size[0] / 2
        taskbar = window.package in lasting or bool(LAUNCHER.search(window.package))
        return is_slight(window) and (taskbar or not across)

    return [each for each in windows if each is not app and is_overlay(each)]


def _is_bar(bounds: Bounds, size: Size) -> bool:
    """Thin, and along an edge or, like the divider of a split screen, right across."""
    left, top, right, bottom = bounds
    width, height = (right - left) / min(size), (bottom - top) / min(size)
    at_side, across = left <= 0 or right >= size[0], left <= 0 and right >= size[0]
    return (width <= _THICKEST_BAR and (at_side or (top <= 0 and bottom >= size[1]))) or (
        height <= _THICKEST_BAR and (top <= 0 or bottom >= size[1] or across)
    )


def _is_thick_bar(window: Node, windows: Sequence[Node], size: Size) -> bool:
    """Another package's strip along the whole of the foot or a side. Banners come at the top."""
    left, top, right, bottom = window.bounds
    across, down = left <= 0 and right >= size[0], top <= 0 and bottom >= size[1]
    thickness = min(right - left, bottom - top) / min(size)
    if not (across or down):
        # A taskbar may float above the foot.
        is_launchers = thickness <= _THICKEST_FOOT and LAUNCHER.search(window.package)
        return bool(is_launchers) and any(short_id(x).startswith("taskbar") for x in window.walk())
    if not _THICKEST_BAR < thickness <= _THICKEST_NAMED_BAR:
        return False
    if any(_BAR_ID.search(short_id(node)) for node in window.walk()):
        return window.package == SYSTEM_UI or bool(LAUNCHER.search(window.package))
    app = max(windows, key=lambda each: area(each.bounds))
    is_keyboard = any(mark in window.package for mark in _KEYBOARDS)
    at_an_edge = bottom >= size[1] if across else left <= 0 or right >= size[0]
    is_foreign = window.package != app.package and not is_keyboard
    return at_an_edge and is_foreign and thickness <= _THICKEST_FOOT


def _is_ball(window: Node, size: Size) -> bool:
    """On a tablet a menu is as small, but has several lines of text."""
    left, top, right, bottom = window.bounds
    small = max(right - left, bottom - top) <= _LARGEST_BALL * min(size)
    return small and sum(bool(node.text) for node in window.walk()) < 2


def _is_docked(window: Node, size: Size) -> bool:
    left, _, right, _ = window.bounds
    at_side = min(left, size[0] - right) <= _PICTURE_MARGIN * min(size)
    narrow = right - left <= _WIDEST_PICTURE * size[0]
    return at_side and narrow and _share(window, size) < _SMALLEST_APP


def _is_split(front: list[Node], size: Size) -> bool:
    apps = [each for each in front if each.package != SYSTEM_UI]
    return (
        len(apps) > 1
        and _share(apps[1], size) >= _SMALLEST_APP
        # The two may overlap a little, beneath the divider.
        and area(overlap(apps[0].bounds, apps[1].bounds)) < area(apps[1].bounds) / 10
    )


def _share(window: Node, size: Size) -> float:
    return area(window.bounds) / (size[0] * size[1])


def _keys(window: Node) -> Bounds:
    """A keyboard's window can span the screen, while its keys lie at the bottom."""
    tops = [node.bounds[1] for node in window.walk() if node.clickable]
    left, top, right, bottom = window.bounds
    return left, min(tops, default=top), right, bottom


def _blocks(upper: Node, lower: Node, size: Size) -> bool:
    """An app's own menu or dialog takes every touch. A banner or a bar takes only those on it."""
    own = upper.package == lower.package or "permission" in upper.package
    usable = any(node.clickable for node in upper.walk()) and not _is_bar(upper.bounds, size)
    return own and usable and inside(centre(upper.bounds), lower.bounds)
