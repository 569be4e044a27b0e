"""What the simulated phones share: how long a phone takes, and which inputs it refuses."""

from mobile_explorer_core._actions import INPUT_KINDS, Action, Point
from mobile_explorer_core._errors import InputRefusedError
from mobile_explorer_core._screens.tree import Bounds

CAPTURE_SECONDS = 0.25
SCREENSHOT_SECONDS = 0.05


def input_seconds(action: Action) -> float:
    if action.kind not in INPUT_KINDS:
        raise InputRefusedError(f"'{action.kind}' is not something that a phone can be sent.")
    match action.kind:
        case "tap":
            return 0.1 * action.taps
        case "long_press":
            return action.seconds or 0.6
        case "swipe":
            return action.seconds or 0.3
        case "type":
            return 0.2 + 0.01 * len(action.text)
        case "open_app":
            return 0.8
        case _:
            return 0.1


def inside(point: Point, bounds: Bounds) -> bool:
    return bounds[0] <= point[0] < bounds[2] and bounds[1] <= point[1] < bounds[3]


def points_of(action: Action) -> tuple[Point, ...]:
    """The point of a touch, or the two ends of a swipe."""
    points = (action.point, action.end) if action.kind == "swipe" else (action.point,)
    given = tuple(point for point in points if point is not None)
    if given != points:
        raise InputRefusedError(f"The {action.kind.replace('_', ' ')} does not say where.")
    return given
