"""What went wrong in a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mobile_explorer_core._record import events as ev

_NOTES = {
    "untrusted_tree": "Untrusted tree",
    "protected": "Possibly protected",
    "loop": "Loop",
    "dropped": "Action dropped",
    "route_left": "Route left",
    "disconnected": "Disconnected",
    "warning": "Warning",
}


@dataclass(frozen=True, slots=True)
class Problem:
    seq: int
    step: int
    kind: str
    """A few words, fit to show."""
    message: str


def problems(events: Iterable[ev.Event]) -> Iterator[Problem]:
    for event in events:
        if found := _problem(event):
            yield Problem(event.seq, event.step, *found)


def _problem(event: ev.Event) -> tuple[str, str] | None:
    match event:
        case ev.ProbeFinished(result="failed"):
            return "Failed rollback", "The probe's start screen was not restored."
        case ev.SideEffectFound():
            undone = "It was undone." if event.undone else "It was not undone."
            return "Side effect", f"After probing '{event.label}', {event.change}. {undone}"
        case ev.ModelAnswered() if event.problem:
            return "Unusable reply", event.problem
        case ev.InputFinished(status="refused"):
            return "Input refused", event.message
        case ev.Noted() if event.kind in _NOTES:
            return _NOTES[event.kind], event.message
        case ev.RunFinished(outcome="step_limit"):
            return "Step limit", "The run reached its step limit."
        case ev.RunFinished(outcome="gave_up"):
            return "Gave up", "The model gave up."
        case ev.RunFinished() if event.error:
            return "Error" if event.outcome == "error" else "Stopped", event.error
    return None
