"""Whether two actions mean the same."""

import math
import re
from dataclasses import replace

from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import without_digits
from mobile_explorer_core._screens.tree import area

#: The share of the screen's width within which two points on no element are the same spot.
SAME_SPOT = 0.05
_DAY = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_CLOCK_WORDS = re.compile(rf"(?<=#)\s?[AaPp][Mm]\b|\b{_DAY},? (?:{_MONTH} #|# {_MONTH})")
#: A charge, an age, a running timer, a count in brackets, or today's date.
_TICKING = re.compile(
    rf"\d ?%|\bago\b|\d:\d\d:\d\d|\(\d+\)|\b{_DAY},? (?:{_MONTH} \d|\d+ {_MONTH})"
)


def same_action(one: Action, other: Action, width: int, elements: tuple[Element, ...] = ()) -> bool:
    """For two actions on one screen. Whether typing replaces a field's text does not count."""
    if intent(replace(one, clear=other.clear)) != intent(other):
        return False
    if one.kind == "swipe" or one.point is None or other.point is None:
        return True
    first, second = target(one.point, elements), target(other.point, elements)
    if first and second:
        return first == second
    return math.dist(one.point, other.point) <= SAME_SPOT * width


def intent(action: Action) -> tuple[object, ...]:
    """All that an action says, but for where it is aimed."""
    text = action.text.casefold() if action.kind == "open_app" else action.text
    route = (steady(action.label), action.stop_short) if action.kind == "route" else None
    manner = (action.direction, action.taps, action.clear, action.submit, action.success)
    # Parting words are no action.
    return action.kind, "" if action.kind == "finish" else text, route, manner


def target(point: Point, elements: tuple[Element, ...]) -> tuple[str, int] | None:
    """The control under a point: its label, and which of those with that label."""
    hit = control_at(point, elements)
    if hit is None or hit.role == "slider":
        return None
    label = steady(hit.label)
    return label, sum(steady(each.label) == label for each in elements if each.index < hit.index)


def control_at(point: Point, elements: tuple[Element, ...]) -> Element | None:
    under = (each for each in elements if each.tappable and each.contains(point))
    return min(under, key=lambda each: area(each.bounds), default=None)


def other_figures(one: str, other: str) -> bool:
    """Whether two labels differ in a figure that does not change by itself, as alarms do."""
    if _TICKING.search(one) and _TICKING.search(other):
        return False
    return re.findall(r"\d+", one) != re.findall(r"\d+", other)


def steady(text: str) -> str:
    """Without whatever a clock or a counter could have changed."""
    return _CLOCK_WORDS.sub("", without_digits(text))
