"""Where an input touches the screen, and for how long."""

from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.tree import inside

_LONG_PRESS = 0.8
_SWIPE = 0.3
# A list makes way for a dragged row only as the row passes over it.
_DRAG = 1.0
_LONGEST_GESTURE = 30.0


def points_of(action: Action, size: tuple[int, int]) -> list[Point]:
    """The point of a touch, or the two ends of a swipe, in plain integers.

    One that is off the screen is refused, as a phone would take it without a word.
    """
    points = []
    for point in (action.point, action.end) if action.kind == "swipe" else (action.point,):
        if point is None:
            raise InputRefusedError(f"The {action.kind.replace('_', ' ')} does not say where.")
        x, y = int(point[0]), int(point[1])
        if not inside((x, y), (0, 0, *size)):
            raise InputRefusedError(f"({x}, {y}) is off the {size[0]}×{size[1]} screen.")
        points.append((x, y))
    return points


def seconds_of(action: Action) -> float:
    """How long a long press or a swipe lasts on a real phone. A drag's hold comes on top."""
    usual = (_DRAG if action.hold else _SWIPE) if action.kind == "swipe" else _LONG_PRESS
    return min(action.seconds, _LONGEST_GESTURE) if action.seconds and action.seconds > 0 else usual
