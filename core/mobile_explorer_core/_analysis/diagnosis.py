"""What went wrong in a run, worked out from its whole record."""

from collections.abc import Iterator
from dataclasses import dataclass

from mobile_explorer_core._analysis.causes.conduct import Conduct, conduct_of
from mobile_explorer_core._analysis.causes.endings import admits_failure
from mobile_explorer_core._analysis.cycles import cycles
from mobile_explorer_core._analysis.false_restores import false_restores
from mobile_explorer_core._analysis.problems import Problem, problems
from mobile_explorer_core._analysis.same_action import control_at, same_action
from mobile_explorer_core._analysis.step_actions import actions_of, describe_step
from mobile_explorer_core._analysis.views import Views, has_elements
from mobile_explorer_core._record.annotations import Annotations
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._record.events import ScreenRef
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState, Step
from mobile_explorer_core._screens.actions import Action


@dataclass(frozen=True, slots=True)
class Diagnosis:
    problems: tuple[Problem, ...]
    """In the order of the run."""
    conduct: Conduct
    """Gives the cause, for which the task's passing runs may add evidence."""

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(problem.kind for problem in self.problems))


def diagnose(state: RunState, blobs: Blobs, annotations: Annotations | None = None) -> Diagnosis:
    """Takes time in step with the run's length, and may decode pictures."""
    annotations = annotations or Annotations()
    views = Views(state, blobs)
    loops = cycles(state, views)
    circling = {n for each in loops for n in range(each.first.number, each.last.number + 1)}
    idle = [problem for step in state.steps for problem in _in_vain(step, views, blobs)]
    explained = {problem.seq for problem in idle}
    found = [
        *idle,
        *(Problem(x.first.started.seq, x.first.number, "loop", x.message) for x in loops),
        *(
            each
            for each in problems(state.events)
            if each.seq not in explained and not (each.kind == "loop" and each.step in circling)
        ),
        *_unrecorded(state),
        *false_restores(state, blobs),
        *_against_marks(state, blobs, annotations),
        *_against_verdict(state, annotations),
    ]
    found.sort(key=lambda problem: problem.seq)
    return Diagnosis(tuple(found), conduct_of(state, annotations, found, loops))


def _in_vain(step: Step, views: Views, blobs: Blobs) -> Iterator[Problem]:
    """The agent's inputs that left the screen as it was."""
    before: ScreenRef = step.started.screen
    sent = [each for each in step.inputs if each.started.role in ("action", "route", "person")]
    for each in sent:
        if (finished := each.finished) is None:
            continue
        action, after = each.started.action, finished.screen
        # The tap that puts the cursor in a field before typing need not show.
        prepares = action.kind == "tap" and step.action and step.action.kind == "type"
        unchanged = finished.status == "ok" and after and views.same(before, after)
        refused = finished.status == "refused"
        if each.started.role != "person" and not prepares and (unchanged or refused):
            kind, message = _why_in_vain(action, before, blobs)
            if unchanged or kind == "no_field":
                yield Problem(finished.seq, step.number, kind, message)
        before = after or before


def _why_in_vain(action: Action, screen: ScreenRef, blobs: Blobs) -> tuple[str, str]:
    if has_elements(screen) and action.kind in ("tap", "long_press", "type"):
        elements = ELEMENTS.load(blobs, screen.elements)
        hit = control_at(action.point, elements) if action.point else None
        if action.kind == "type":
            fields = (each for each in elements if each.role == "input")
            if not any(each.focused or each is hit for each in fields):
                return "no_field", f"No field had the focus for {action.describe()}."
        elif hit is None:
            return "no_control", f"There is no control at {action.point}, and nothing changed."
    return "no_change", f"The screen was the same after {action.describe()}."


def _unrecorded(state: RunState) -> Iterator[Problem]:
    """A probe that meets a gap in a recording is no problem, so these are told by their role."""
    for step in state.steps:
        for each in step.inputs:
            if each.finished and each.finished.status == "not_recorded":
                message = f"The recording does not hold {each.started.action.describe()}."
                yield Problem(each.finished.seq, step.number, "not_recorded", message)


def _against_marks(state: RunState, blobs: Blobs, annotations: Annotations) -> Iterator[Problem]:
    for step in state.steps:
        if right := annotations.right_actions.get(step.number):
            screen = step.started.screen
            elements = ELEMENTS.load(blobs, screen.elements)
            done = (*actions_of(step)[:1], *(x.started.action for x in step.inputs[:1]))
            if not any(same_action(each, right, screen.size[0], elements) for each in done):
                message = f"It chose {describe_step(step)}, and {right.describe()} is marked right."
                yield Problem(step.started.seq, step.number, "wrong_action", message)


def _against_verdict(state: RunState, annotations: Annotations) -> Iterator[Problem]:
    verdict, finished = annotations.verdict, state.finished
    if verdict and not verdict.passed and finished and finished.outcome == "done":
        if admits_failure(finished.answer):
            yield Problem(finished.seq, finished.step, "gave_up", "Its answer says that it failed.")
        else:
            message = f"It said that it was done, but the run failed. {verdict.reason}".strip()
            yield Problem(finished.seq, finished.step, "false_finish", message)
