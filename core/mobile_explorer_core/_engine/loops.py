"""Notices a model that repeats itself to no effect."""

import math

from mobile_explorer_core._actions import Action

REPEATS = 3
_SAME_SPOT_PIXELS = 48


class LoopWatch:
    def __init__(self) -> None:
        self._last: Action | None = None
        self._count = 0

    def is_loop(self, action: Action, changed_screen: bool) -> bool:
        """Call once for each action. Whatever changes the screen, a scroll too, is progress."""
        repeated = self._last is not None and _alike(self._last, action)
        self._count = 0 if changed_screen else self._count + 1 if repeated else 1
        self._last = action
        return self._count >= REPEATS


def _alike(first: Action, second: Action) -> bool:
    if (first.kind, first.text, first.direction) != (second.kind, second.text, second.direction):
        return False
    if first.point is None or second.point is None:
        return first.point == second.point
    same_element = first.element is not None and first.element == second.element
    return same_element or math.dist(first.point, second.point) <= _SAME_SPOT_PIXELS
