"""What the simulated phones share: how long a phone takes, and which inputs it refuses."""

from collections.abc import Sequence

from mobile_explorer_core._actions import INPUT_KINDS, Action, Point
from mobile_explorer_core._devices.device import App
from mobile_explorer_core._errors import InputRefusedError

#: A capture shows the screen as it was part of the way through.
BEFORE_LOOK_SECONDS, AFTER_LOOK_SECONDS = 0.1, 0.15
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


def points_of(action: Action) -> tuple[Point, ...]:
    """The point of a touch, or the two ends of a swipe."""
    points = (action.point, action.end) if action.kind == "swipe" else (action.point,)
    given = tuple(point for point in points if point is not None)
    if given != points:
        raise InputRefusedError(f"The {action.kind.replace('_', ' ')} does not say where.")
    return given


def app_named(apps: Sequence[App], name: str) -> App:
    """The app with this name or package, or else the only one that has it as part of its name."""
    wanted = _plain(name)
    found = [app for app in apps if wanted in (_plain(app.name), _plain(app.package))]
    found = found or [app for app in apps if wanted and wanted in _plain(app.name)]
    if len(found) != 1:
        names = ", ".join(app.name for app in apps)
        raise InputRefusedError(f"No app is called '{name}'. The phone has: {names}.")
    return found[0]


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold().strip().removesuffix(" app")))
