"""What the simulated phones share: how long a phone takes, and which inputs it refuses."""

from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._screens.actions import INPUT_KINDS, Action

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
        case "swipe" if action.hold:
            return 0.6 + (action.seconds or 1.0)
        case "swipe":
            return action.seconds or 0.3
        case "type":
            return 0.2 + 0.01 * len(action.text)
        case "open_app":
            return 0.8
        case _:
            return 0.1
