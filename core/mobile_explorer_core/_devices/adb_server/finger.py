"""The gesture that a finger makes, also when its going down, moving and lifting come apart."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mobile_explorer_core._screens.actions import Action, Point

#: A finger that stays put for this long makes a long press, by Android's default.
_LONG_PRESS_SECONDS = 0.4
#: A finger that moves no further has stayed put: Android's 8 dp, on a usual screen.
_SLOP_PIXELS = 21

# Linux's input events, as their type and code.
_REPORT, _CONTACT_REPORT, _BUTTON, _TOOL = (0, 0), (0, 2), (1, 330), (1, 325)
_SLOT, _TRACKING_ID = (3, 47), (3, 57)
_AXES = {(3, 53): 0, (3, 54): 1, (3, 0): 0, (3, 1): 1}
#: The size, angle and pressure of a contact.
_SHAPES = {(3, code) for code in (24, 48, 49, 50, 51, 52, 55, 58)}
_LIFTED = (-1, 0xFFFFFFFF)


@dataclass(frozen=True, slots=True)
class Motion:
    """As `input motionevent` and uiautomator2 send it."""

    kind: Literal["down", "move", "up", "cancel"]
    point: Point = (0, 0)


@dataclass(frozen=True, slots=True)
class RawEvent:
    """As `sendevent` writes it, in the touch panel's own units."""

    device: str
    code: tuple[int, int]
    value: int

    @property
    def is_of_one_finger(self) -> bool:
        known = (_REPORT, _CONTACT_REPORT, _BUTTON, _TOOL, _TRACKING_ID, *_AXES, *_SHAPES)
        return self.code in known or (self.code, self.value) == (_SLOT, 0)


def stroke(start: Point, end: Point, seconds: float, hold: bool = False) -> Action:
    if math.dist(start, end) > _SLOP_PIXELS:
        return Action("swipe", start, end, seconds=seconds, hold=hold)
    if seconds < _LONG_PRESS_SECONDS and not hold:
        return Action("tap", start)
    return Action("long_press", start, seconds=max(seconds, _LONG_PRESS_SECONDS))


class Finger:
    def __init__(self, to_pixels: Callable[[str, Point], Point] = lambda _, point: point) -> None:
        """`to_pixels` takes a panel's device and a point on it, and may raise ValueError."""
        self.start: Point | None = None
        """Where it went down, while it is down."""
        self.device = ""
        """The panel that it was put on, if it was by `sendevent`."""
        self._to_pixels = to_pixels
        self._began = 0.0
        self._rested: float | None = None
        self._raw = [0, 0]
        self._touching = False

    def feed(self, event: Motion | RawEvent) -> Action | None:
        """The gesture, if this ends one. Raises ValueError if it cannot be told."""
        motion = event if isinstance(event, Motion) else self._reported(event)
        if motion is None:
            return None
        start, seconds = self.start, round(time.monotonic() - self._began, 2)
        if motion.kind == "down":
            self.start, self._rested = motion.point, None
            self.device = event.device if isinstance(event, RawEvent) else ""
            self.restart_clock()
        elif start and motion.kind != "cancel":
            if self._rested is None and math.dist(start, motion.point) > _SLOP_PIXELS:
                self._rested = seconds
            if motion.kind == "up":
                self.start = None
                return stroke(
                    start, motion.point, seconds, (self._rested or 0) >= _LONG_PRESS_SECONDS
                )
        else:
            self.start = None
        return None

    def restart_clock(self) -> None:
        self._began = time.monotonic()

    def wait(self, seconds: float) -> None:
        """For a `sleep` that has not been waited out."""
        self._began -= seconds

    def _reported(self, event: RawEvent) -> Motion | None:
        """The phone takes notice of a panel's events only at each report."""
        if event.code in _AXES:
            self._raw[_AXES[event.code]] = event.value
        elif event.code == _TRACKING_ID:
            self._touching = event.value not in _LIFTED
        elif event.code == _BUTTON:
            self._touching = bool(event.value)
        elif event.code == _CONTACT_REPORT and not (self._touching or self.start):
            raise ValueError("a contact is reported without its beginning")
        elif event.code == _REPORT and (self._touching or self.start):
            point = self._to_pixels(event.device, (self._raw[0], self._raw[1]))
            return Motion("up" if not self._touching else "move" if self.start else "down", point)
        return None
