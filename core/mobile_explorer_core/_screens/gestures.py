"""Inputs in terms of a screen: aiming them, using an element, and putting a list back."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tab_bars import gave_way

#: Slow enough that the list does not fling.
_DRAG_SECONDS = 0.6
#: Of a list's height. The rest stays in view, to measure the way back by.
_PAGE = 0.6


@dataclass(frozen=True)
class Move:
    """An input, and the screens on either side of it."""

    before: Screen
    action: Action
    element: Element | None
    after: Screen

    @property
    def in_place(self) -> bool:
        """Whether it scrolled or switched tabs, which Back does not undo."""
        is_tab = self.element is not None and self.element.role == "tab" and not self.element.drawn
        return self.action.kind == "swipe" or is_tab or bool(self.former_tabs)

    @cached_property
    def former_tabs(self) -> list[Element]:
        """What may have been chosen before this tap, likeliest first."""
        used, before = self.element, self.before
        opened_a_panel = self.after.layers.floating and not before.layers.floating
        if used is None or used.role not in ("button", "tab") or opened_a_panel:
            return []
        told = [each for each in before.open_tabs if each.bounds[1] == used.bounds[1]]
        return told or gave_way(used, before, self.after)


def aimed(action: Action, screen: Screen) -> Action:
    """With both its point and its element filled in, and aimed at a part that is exposed."""
    if action.kind not in ("tap", "long_press", "type"):
        return action
    if action.element is not None and 0 <= action.element < len(screen.elements):
        element = screen.elements[action.element]
        if action.point is None:
            return replace(action, point=element.centre, label=element.label)
        if element.exposed and screen.element_at(action.point) != element:
            return replace(action, point=element.centre)
    if (
        action.point is not None
        and action.element is None
        and (hit := screen.element_at(action.point))
    ):
        return replace(action, element=hit.index, label=hit.label)
    return action


def single_inputs(action: Action, screen: Screen) -> list[Action]:
    """Typing is a tap on the field if it lacks the focus, the text, and perhaps Enter."""
    if action.kind != "type":
        return [action]
    field = screen.element_at(action.point) if action.point else None
    inputs = [replace(action, point=None, submit=False)]
    if action.point and not (field and field.focused):
        inputs.insert(0, Action("tap", action.point, element=action.element, label=action.label))
    return [*inputs, Action("enter")] if action.submit else inputs


def use(element: Element, screen: Screen | None = None) -> Action:
    """Tap a control, or scroll a list down by most of a page."""
    if element.role != "list":
        return element.tap()
    return drag(element, -round(_height(element) * _PAGE), screen)


def drag(scroller: Element, pixels: int, screen: Screen | None = None) -> Action:
    """Move a list's content down by so many pixels, as far as one swipe within it can."""
    reach = round(_height(scroller) * 0.8)
    pixels = max(-reach, min(pixels, reach))
    x, y = scroller.centre
    start = y - pixels // 2
    if screen is not None:
        start = _gap_near((x, start), round(_height(scroller) * 0.95 - abs(pixels)) // 2, screen)
    return Action(
        "swipe", (x, start), (x, start + pixels), element=scroller.index, seconds=_DRAG_SECONDS
    )


def _gap_near(point: Point, reach: int, screen: Screen) -> int:
    """A height nearby that has no control, if any. A row may take a slow swipe for a long press."""
    x, y = point
    rows = sorted(
        (top, bottom)
        for left, top, right, bottom in (each.bounds for each in screen.elements if each.tappable)
        if left <= x < right
    )
    lowest = list(accumulate((bottom for _, bottom in rows), max))
    least = min(screen.size) // 60
    gaps = [(a + b) // 2 for a, (b, _) in zip(lowest, rows[1:], strict=False) if b - a >= least]
    is_free = not any(top <= y < bottom for top, bottom in rows)
    nearest = min(gaps, key=lambda gap: abs(gap - y), default=y)
    return y if is_free or abs(nearest - y) > reach else nearest


def _height(scroller: Element) -> int:
    _, top, _, bottom = scroller.exposed or scroller.bounds
    return bottom - top


def main_list(screen: Screen) -> Element | None:
    lists = [each for each in screen.elements if each.role == "list"]
    return max(lists, key=lambda each: each.bounds[3] - each.bounds[1], default=None)


def used_element(action: Action, screen: Screen) -> Element | None:
    """The control that an action taps, or the list that it scrolls down."""
    if action.point is None:
        return None
    if action.kind == "tap":
        return screen.element_at(action.point)
    scroller = main_list(screen)
    scrolls = action.kind == "swipe" and action.direction == "up" and not action.hold
    return scroller if scrolls and scroller and scroller.contains(action.point) else None


def ended_list(move: Move) -> Element | None:
    """The list that a scroll brought to its end, by moving it well short of the finger."""
    start, end = move.action.point, move.action.end
    if move.element is None or move.element.role != "list" or start is None or end is None:
        return None
    moved = scroll_offset(move.before, move.after)
    # The touch slop takes a few percent off any scroll.
    is_short = moved is not None and 0 < moved < 0.85 * (start[1] - end[1])
    return move.after.find(move.element.key) if is_short else None


def scroll_offset(wanted: Screen, actual: Screen) -> int | None:
    """How far the list's content must move down to stand as wanted; None if no row is in both."""
    scroller = main_list(actual)
    if scroller is None:
        return None
    _, top, _, bottom = scroller.exposed or scroller.bounds
    # A row cut off by the list's edge says nothing of where it stands.
    rows, earlier = (
        [e for e in screen.elements if e.role != "list" and e.text and top < e.bounds[1] < bottom]
        for screen in (actual, wanted)
    )
    stood: dict[tuple[str, int], list[int]] = defaultdict(list)
    for each in earlier:
        stood[each.text, each.bounds[0]].append(each.bounds[1])
    offsets = [
        tops[0] - each.bounds[1]
        for each in rows
        if len(tops := stood[each.text, each.bounds[0]]) == 1
    ]
    # Bars may lie over a list, and stand still whatever it does.
    moved = [each for each in offsets if each]
    if 2 * (len(offsets) - len(moved)) > len(rows) and len(moved) < 2:
        return 0
    return max(moved, key=lambda each: sum(abs(each - e) <= 2 for e in moved), default=None)
