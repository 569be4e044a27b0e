"""The kinds of problem, and those that one event states by itself. `diagnosis` finds the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mobile_explorer_core._record import events as ev

#: Each kind, as scripts name it and as people read it.
TITLES = {
    "no_change": "Nothing changed",
    "no_control": "Tap on no control",
    "no_field": "Typed with no field",
    "not_recorded": "Not in the recording",
    "loop": "Loop",
    "unusable_reply": "Unusable reply",
    "refused": "Input refused",
    "wrong_action": "Wrong action",
    "false_finish": "False finish",
    "step_limit": "Step limit",
    "gave_up": "Gave up",
    "error": "Error",
    "stopped": "Stopped",
    "failed_rollback": "Failed rollback",
    "false_restore": "False restore",
    "side_effect": "Side effect",
    "untrusted_tree": "Untrusted tree",
    "protected": "Possibly protected",
    "dropped": "Action dropped",
    "route_left": "Route left",
    "plan_left": "Plan left",
    "disconnected": "Disconnected",
    "warning": "Warning",
}


@dataclass(frozen=True, slots=True)
class Problem:
    seq: int
    step: int
    kind: str
    """One of TITLES."""
    message: str

    @property
    def title(self) -> str:
        return TITLES[self.kind]

    @property
    def text(self) -> str:
        named = self.title.casefold() in self.message.casefold()
        return self.message if named else f"{self.title}: {self.message}"


def problems(events: Iterable[ev.Event]) -> Iterator[Problem]:
    events = list(events)
    # Only the last word on what is not heard of an agent stands.
    last = {each.silence: each for each in events if isinstance(each, ev.Noted) and each.silence}
    for event in events:
        if isinstance(event, ev.Noted) and event.silence and last[event.silence] is not event:
            continue
        if found := _problem(event):
            yield Problem(event.seq, event.step, *found)


def _problem(event: ev.Event) -> tuple[str, str] | None:
    match event:
        case ev.ProbeFinished(result="failed"):
            return "failed_rollback", "The probe's start screen was not restored."
        case ev.SideEffectFound():
            undone = "It was undone." if event.undone else "It was not undone."
            return "side_effect", f"After probing '{event.label}', {event.change}. {undone}"
        case ev.ModelAnswered() if event.problem:
            return "unusable_reply", event.problem
        case ev.InputFinished(status="refused"):
            return "refused", event.message
        case ev.Noted() if event.kind in TITLES and not event.intended:
            return event.kind, event.message
        case ev.RunFinished(outcome="step_limit"):
            return "step_limit", "The run reached its step limit."
        case ev.RunFinished(outcome="gave_up"):
            return "gave_up", "The model gave up."
        case ev.RunFinished() if event.error:
            return "error" if event.outcome == "error" else "stopped", event.error
    return None
