"""From a model's coordinates to the screen's pixels."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mobile_explorer_core._reasoners.prompting.reply_text import BadReplyError
from mobile_explorer_core._screens.actions import Action, ActionKind, Point
from mobile_explorer_core._screens.tree import Bounds

_NUMBER = re.compile(r"(?<![\w.])-?\d*\.?\d+(?:[eE][-+]?\d+)?")
_HEADINGS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_OPPOSITES = {"up": "down", "down": "up", "left": "right", "right": "left"}
# Android takes a swipe that starts at an edge for Back, Home or the notification shade.
_EDGE = 0.08


@dataclass(frozen=True, slots=True)
class Space:
    extent: tuple[int, int]
    """What the model calls the screen's width and height."""
    screen: tuple[int, int]
    rounding: Callable[[float], int] = round

    def at(self, kind: ActionKind, written: object) -> Action:
        """An action at a point, or at the centre of a box, in any usual notation."""
        numbers = [float(each) for each in _NUMBER.findall(str(written))]
        if len(numbers) not in (2, 4):
            raise BadReplyError("A point needs an x and a y.")
        if all(0 < each < 1 for each in numbers):
            raise BadReplyError("A point is given in whole numbers, not in fractions.")
        # A scale that ends at 999 is often written up to 1000.
        if not all(0 <= each <= self.extent[i % 2] + 1 for i, each in enumerate(numbers)):
            raise BadReplyError(
                "The point is off the screen: "
                f"x runs from 0 to {self.extent[0]}, and y from 0 to {self.extent[1]}."
            )
        model = (numbers[0] + numbers[-2]) / 2, (numbers[1] + numbers[-1]) / 2
        x, y = (
            min(self.rounding(value * pixels / extent), pixels - 1)
            for value, pixels, extent in zip(model, self.screen, self.extent, strict=True)
        )
        return Action(kind, (x, y), model_point=model)

    def drag(self, start: object, end: object, hold: bool = False) -> Action:
        """A swipe along the finger's path. With `hold`, it picks up what it starts on."""
        first, last = self.at("swipe", start), self.at("swipe", end)
        if first.point == last.point:
            raise BadReplyError("A swipe must not end where it starts.")
        return Action("swipe", first.point, last.point, model_point=first.model_point, hold=hold)

    def flick(self, direction: object, start: object = None) -> Action:
        """A swipe in which the finger moves in `direction`, from `start` or over the middle."""
        if start is None:
            return self.flick_within(direction, (0, 0, *self.screen))
        first = self.at("swipe", start)
        assert first.point is not None
        x, y = (
            min(max(value + round(sign * side * 0.4), 0), side - 1)
            for value, sign, side in zip(first.point, _heading(direction), self.screen, strict=True)
        )
        if (x, y) == first.point:
            raise BadReplyError("There is no room to swipe that way from that point.")
        return Action("swipe", first.point, (x, y), model_point=first.model_point)

    def flick_within(self, direction: object, bounds: Bounds) -> Action:
        """A swipe over the middle half of a list."""
        across, down = _heading(direction)
        left, top, right, bottom = bounds
        x, y = (left + right) // 2, (top + bottom) // 2
        dx, dy = across * (right - left) // 4, down * (bottom - top) // 4
        return Action("swipe", self._off_the_edge(x - dx, y - dy), (x + dx, y + dy))

    def written(self, point: Point) -> str:
        """A pixel as the model would write it."""
        x, y = (round(point[i] * self.extent[i] / self.screen[i]) for i in (0, 1))
        return f"({x},{y})"

    def _off_the_edge(self, x: int, y: int) -> Point:
        margin = round(min(self.screen) * _EDGE)
        width, height = self.screen
        return min(max(x, margin), width - margin), min(max(y, margin), height - margin)


def finger_direction(revealed: object) -> str:
    """Which way the finger moves to reveal the content that lies in a direction."""
    return _OPPOSITES.get(str(revealed).lower(), "")


def _heading(direction: object) -> tuple[int, int]:
    if (heading := _HEADINGS.get(str(direction).lower())) is None:
        raise BadReplyError("The direction must be up, down, left or right.")
    return heading
