"""Sorts events into categories. Each has one colour and one shape in every view."""

from typing import Literal

from mobile_explorer_core._analysis.problems import problems
from mobile_explorer_core._analysis.step_actions import events_of
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.state import Probe, Rollback, RunState, Step

Category = Literal[
    "model", "probe", "level1", "level2", "failure", "action", "person", "note", "success"
]

NAMES: dict[Category, str] = {
    "model": "Model",
    "probe": "Probe",
    "level1": "Level 1",
    "level2": "Level 2",
    "failure": "Failure",
    "action": "Action",
    "person": "You",
    "note": "Note",
    "success": "Success",
}

ROLE_CATEGORIES: dict[ev.InputRole, Category] = {
    "action": "action",
    "route": "action",
    "probe": "probe",
    "rollback": "level1",
    "replay": "level2",
    "undo": "failure",
    "person": "person",
    "fork": "note",
}


def level_category(level: int) -> Category:
    return "level1" if level == 1 else "level2"


def probe_category(probe: Probe) -> Category:
    """How a probe ended."""
    match probe.finished.result if probe.finished else None:
        case "restored" if probe.rollbacks:
            return level_category(probe.rollbacks[-1].started.level)
        case "failed":
            return "failure"
        case "kept":
            return "action"
    return "probe"


def probe_at(state: RunState, event: ev.Event) -> Probe | None:
    """The probe that an event is part of."""
    probes = step.probes if (step := state.step_of(event)) else state.crawl
    probe = next((each for each in reversed(probes) if each.started.seq <= event.seq), None)
    return probe if probe and (not probe.finished or event.seq <= probe.finished.seq) else None


def probe_in_question(state: RunState, event: ev.Event) -> Probe | None:
    """At a pause, that may be one that has just ended, even in the step before."""
    if not isinstance(event, ev.Paused):
        return probe_at(state, event)
    recent = (
        probe for step in state.steps[max(event.step - 2, 0) : event.step] for probe in step.probes
    )
    earlier = [each for each in (*state.crawl[-1:], *recent) if each.started.seq < event.seq]
    return earlier[-1] if earlier else None


def rollback_at(state: RunState, event: ev.Event) -> Rollback | None:
    """The latest attempt to roll back the probe that an event is part of."""
    probe = probe_at(state, event)
    attempts = reversed(probe.rollbacks) if probe else ()
    return next((each for each in attempts if each.started.seq <= event.seq), None)


def overruled(state: RunState, step: Step, seq: int) -> bool:
    """Whether, by that event, a person had changed or skipped the step's action, or its reply."""
    return any(
        isinstance(each, ev.PersonIntervened)
        and each.what in ("changed_action", "skipped_action", "edited_reply")
        and each.seq <= seq
        for each in events_of(state, step)
    )


def category_of(state: RunState, event: ev.Event) -> Category:
    match event:
        case (
            ev.SideEffectFound()
            | ev.RunFinished(outcome="error")
            | ev.ProbeFinished(result="failed")
            | ev.InputFinished(status="refused" | "unknown")
        ):
            return "failure"
        case ev.Noted(kind="loop" | "disconnected" | "dropped") if any(problems([event])):
            return "failure"
        case ev.ModelAnswered() if event.problem:
            return "failure"
        case ev.ModelAsked() | ev.ModelAnswered() | ev.HintsChosen() | ev.ActionPlanned():
            return "model"
        case ev.InputStarted(role="action") if step := state.step_of(event):
            return "person" if overruled(state, step, event.seq) else "action"
        case ev.InputStarted():
            return ROLE_CATEGORIES[event.role]
        case ev.PersonIntervened() | ev.SettingsChanged() | ev.ProbeStarted(by_person=True):
            return "person"
        case ev.RollbackStarted() | ev.RollbackFinished() | ev.ScreenChecked():
            rollback = rollback_at(state, event)
            return level_category(rollback.started.level) if rollback else "note"
        case ev.ProbeStarted() | ev.ProbeFinished() | ev.CandidatesRanked():
            return "probe"
        case ev.StepStarted():
            return "action"
    return "note"
