"""What views take for granted about events, and a stranger's file may not honour."""

from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action

MAX_SECONDS = 1e8
MAX_SIDE = 16_384
_LAST_DATE = 3e10
_LARGEST = 2**30


class EventChecker:
    """Takes the events of one run in order."""

    def __init__(self) -> None:
        self.seq = 0
        """That of the next event."""
        self._step = 0
        self._steps_started = 0

    def check(self, event: ev.Event) -> None:
        """Raises ValueError with what is wrong."""
        if event.seq != self.seq or (event.type == "run_started" and self.seq):
            raise ValueError("is out of order")
        starts = event.type == "step_started"
        following = self._steps_started + 1
        # A note or a pause may come just before the start of its step.
        if not (following if starts else self._step) <= event.step <= following:
            raise ValueError("has a step number out of order")
        check_values(event)
        self.seq += 1
        self._step = event.step
        self._steps_started += starts


def check_values(event: ev.Event) -> None:
    """Raises ValueError for a time or a measure that no run has. NaN fails every comparison."""
    if not (-1 < event.time < MAX_SECONDS and 0 <= event.wall < _LAST_DATE):
        raise ValueError("has an impossible time")
    if event.type == "input_started":
        check_action(event.action)
    elif event.type == "screen_checked":
        verdict = event.verdict
        if not (0 <= verdict.distance <= 64 and 0 <= verdict.delta <= 64):
            raise ValueError("has an impossible distance")
        if any(abs(edge) > _LARGEST for region in verdict.regions for edge in region):
            raise ValueError("has an impossible region")
    elif screen := getattr(event, "screen", None):
        width, height = screen.size
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            raise ValueError("has an impossible screen size")
    elif event.type == "model_answered":
        if not 0 <= event.seconds < MAX_SECONDS:
            raise ValueError("has an impossible time")
        check_action(event.action)
    elif event.type == "person_intervened":
        check_action(event.action)
    elif event.type == "paused":
        check_action(event.pending)


def check_action(action: Action | None) -> None:
    for point in (action.point, action.end) if action else ():
        if point and (abs(point[0]) > _LARGEST or abs(point[1]) > _LARGEST):
            raise ValueError("has an impossible point")
