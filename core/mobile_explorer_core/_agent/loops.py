"""Notices a model that repeats itself to no effect, or goes round in a circle."""

import math
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from mobile_explorer_core._app_map.app_map import SAME_PLACE
from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._record.request import NO_CHANGE, Turn
from mobile_explorer_core._safety.wording import goes_back
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import hamming
from mobile_explorer_core._screens.screen import Screen

REPEATS = 3
#: Two rounds of a longer cycle would use up most of a run's 30 steps.
LONGEST_CYCLE = 12
_SAME_SPOT_PIXELS = 48
#: Room for a blinking cursor or the status bar, and not for another photograph.
_SAME_PICTURE_BITS = 6
_TIME = re.compile(r"\d+(?::\d\d)+")


@dataclass(frozen=True, slots=True)
class Loop:
    note: str
    result: str
    """What the model is told came of its action."""
    in_vain: bool = False
    """One action was repeated, and changed nothing."""


@dataclass(frozen=True, slots=True)
class _View:
    """As much of a screen as tells whether anything got done."""

    place: Place
    content: int
    phash: int
    times: tuple[str, ...] = ()
    """Left out of `content`, since a clock ticks by itself."""

    @classmethod
    def of(cls, screen: Screen) -> "_View":
        content: object = tuple(
            (_TIME.sub("", each.text), each.value, each.checked, each.selected, each.bounds[1])
            for each in screen.elements
        )
        if screen.frame.black and not screen.elements:
            return cls(Place.of(screen), 0, 0)
        if screen.tree_problem or not screen.elements:
            bar = len(screen.frame.sketch) // 14
            content = screen.frame.sketch[bar:].tobytes()
        times = tuple(time for each in screen.elements for time in _TIME.findall(each.text))
        return cls(Place.of(screen), hash(content), screen.frame.phash, times)

    def repeats(self, other: "_View") -> bool:
        """Where nothing can be seen, nothing is known to repeat."""
        same_picture = hamming(self.phash, other.phash) <= _SAME_PICTURE_BITS
        return bool(self.content) and self.content == other.content and same_picture

    def resembles(self, other: "_View") -> bool:
        if not self.place.controls or not other.place.controls:
            return self.repeats(other)
        return self.place.key == other.place.key or self.place.likeness(other.place) >= SAME_PLACE


@dataclass(frozen=True, slots=True)
class _Step:
    action: Action
    leaves: bool
    """It only leaves the screen: by Back, Home, another app or another tab."""
    reached: _View


class LoopWatch:
    def __init__(self) -> None:
        self._steps: deque[_Step] = deque(maxlen=2 * LONGEST_CYCLE)
        self._in_vain = 0

    def loop(self, turn: Turn, before: Screen, after: Screen) -> Loop | None:
        """Call once for each action."""
        action = turn.action
        repeated = bool(self._steps) and _alike(self._steps[-1].action, action)
        self._in_vain = 0 if not turn.result else self._in_vain + 1 if repeated else 1
        self._steps.append(_Step(action, _leaves(action, before), _View.of(after)))
        if self._in_vain >= REPEATS:
            return Loop(
                f"A loop: {action.describe()}, {REPEATS} times to no effect.",
                f"{NO_CHANGE} again, so try something else",
                in_vain=True,
            )
        steps = list(self._steps)
        for length in range(2, len(steps) // 2 + 1):
            if _is_cycle(steps[-2 * length : -length], steps[-length:]):
                actions = ", ".join(step.action.describe() for step in steps[-length:])
                warning = f"you are in a loop of {length} actions, so try something else"
                return Loop(
                    f"A loop: {actions}, twice over with no progress.",
                    "; ".join(filter(None, (turn.result, warning))),
                )
        return None


def _is_cycle(first: Sequence[_Step], second: Sequence[_Step]) -> bool:
    """Repeated work leaves its mark: a second round of it does not meet the same screens.

    Going in and straight out again does no work, whatever has ticked or moved meanwhile.
    """
    if sum(step.action.kind not in ("wait", "ask") for step in second) < 2:
        return False
    one_action = all(_alike(step.action, second[0].action) for step in second)
    if one_action and len({step.reached.times for step in (*first, *second)}) > len(second):
        return False  # It steps a time up or down.
    only_looks = _only_looks(second)
    same = _View.resembles if only_looks else _View.repeats
    return all(
        _alike(was.action, now.action)
        and (not only_looks or was.action.label == now.action.label)
        and same(was.reached, now.reached)
        for was, now in zip(first, second, strict=True)
    )


def _only_looks(cycle: Sequence[_Step]) -> bool:
    edits = any(step.action.kind in ("swipe", "type", "enter") for step in cycle)
    # Back after Back may be the way out of nested pages that look alike.
    unwinds = len({step.action.describe() for step in cycle}) == 1
    return 2 * sum(step.leaves for step in cycle) >= len(cycle) and not edits and not unwinds


def _leaves(action: Action, screen: Screen) -> bool:
    if action.kind == "tap" and action.point and (element := screen.element_at(action.point)):
        return element.role == "tab" or goes_back(element.label)
    return action.kind in ("back", "home", "open_app")


def _alike(first: Action, second: Action) -> bool:
    if (first.kind, first.text, first.direction) != (second.kind, second.text, second.direction):
        return False
    if first.point is None or second.point is None:
        return first.point == second.point
    same_element = first.element is not None and first.element == second.element
    return same_element or math.dist(first.point, second.point) <= _SAME_SPOT_PIXELS
