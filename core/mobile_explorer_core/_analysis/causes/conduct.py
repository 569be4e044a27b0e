"""Weighs the evidence, from the surest kind down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mobile_explorer_core._analysis.causes import endings, passing_runs, wandering
from mobile_explorer_core._analysis.causes.quoted_value import Reason
from mobile_explorer_core._analysis.causes.values import Value, values_of
from mobile_explorer_core._analysis.cycles import Cycle
from mobile_explorer_core._analysis.problems import Problem
from mobile_explorer_core._analysis.views import is_blank
from mobile_explorer_core._record.annotations import Annotations, Cause
from mobile_explorer_core._record.state import RunState

#: A run that loses its way after so many steps has mostly gone wrong before. Without its screens,
#: nothing shows that it had not.
_LATE = 20
#: Scrolling on and going in circles are, more often still, what an earlier mistake leads to.
_LATE_FOR_A_HABIT = 10


@dataclass(frozen=True, slots=True)
class Conduct:
    """The little that it takes to hold a run against others of its task, without their files."""

    goal: str = ""
    failed: bool = False
    values: tuple[Value, ...] = ()
    own: Cause | None = None
    """What its own record shows."""
    unquoted: Cause | None = None
    """What weaker signs point to, where the verdict quotes no value. Passing runs tell better."""
    quitting: Cause | None = None
    """Its giving up, whatever led to that."""
    marked: Cause | None = None
    """What a person said."""

    @property
    def asked(self) -> bool:
        return passing_runs.question(self.values) is not None

    def needed_asking(self, passes: Sequence["Conduct"]) -> bool:
        return self.failed and passing_runs.needs_asking([each.values for each in passes])

    def cause(self, passes: Sequence["Conduct"] = ()) -> Cause | None:
        found, marked = self._worked_out([each.values for each in passes]), self.marked
        if marked is None or found is None:
            return marked or found
        if marked.kind == "wrong_action" and marked.step == found.step:
            return replace(marked, kind=found.kind, evidence=f"{marked.evidence} {found.evidence}")
        if marked.step is None and marked.kind == found.kind:
            return replace(marked, step=found.step)
        return marked

    def _worked_out(self, passes: list[tuple[Value, ...]]) -> Cause | None:
        own, kind = self.own, self.own.kind if self.own else ""
        if not self.failed or kind in ("harness", "bad_reply", "missed"):
            return own
        if own is None or kind == "gave_up":
            own = passing_runs.other_value(self.values, self.goal, passes) or own
        own = own or self.unquoted
        if passing_runs.needs_asking(passes) and not self.asked:
            lost = kind in ("stuck", "only_scrolled", "dead_end")
            sign = self.quitting or (None if lost else own)
            unasked = passing_runs.did_not_ask(self.values, passes, sign)
            # It may have lost its way before it came to what it had to ask about.
            astray = kind != "dead_end" or not self.quitting
            if not (lost and astray and own and _step(own) < _step(unasked)):
                return unasked
        return own or passing_runs.stopped_early(self.values, passes)


def conduct_of(
    state: RunState, annotations: Annotations, problems: Sequence[Problem], loops: Sequence[Cycle]
) -> Conduct:
    verdict, goal = annotations.verdict, state.started.goal if state.started else ""
    outcome = state.finished.outcome if state.finished else None
    failed = not verdict.passed if verdict else outcome in ("gave_up", "step_limit", "error")
    conduct = Conduct(goal, failed, values_of(state.steps), marked=_marked(annotations, problems))
    # What was tapped matters only to the run's own verdict.
    kept = tuple(value for value in conduct.values if value.verb != "chose")
    if verdict and verdict.passed:
        return replace(conduct, values=kept)
    reason = Reason(verdict.reason if verdict else "")
    own = _own_cause(state, conduct, reason, problems, loops)
    unquoted = None
    if failed and outcome == "done":
        unquoted = (
            reason.wrong_subject(goal, state.steps, conduct.values)
            or (None if conduct.asked else wandering.admitted_guess(state.steps))
            or endings.barely_began(state)
        )
    quitting = endings.gave_up(state, problems)
    return replace(conduct, values=kept, own=own, unquoted=unquoted, quitting=quitting)


def _own_cause(
    state: RunState,
    conduct: Conduct,
    reason: Reason,
    problems: Sequence[Problem],
    loops: Sequence[Cycle],
) -> Cause | None:
    steps, values = state.steps, conduct.values
    if conduct.failed and not steps and state.finished is None:
        return Cause("harness", None, "It was judged without having taken a step.")
    broke, quitting = endings.broke_down(state), endings.gave_up(state, problems)
    stuck = wandering.stuck(steps, loops)
    missed = endings.missed(state, problems, conduct.failed or stuck is not None)
    if broke:
        # An agent's program may end a loop by failing.
        return _earliest(missed, stuck) if stuck else broke
    if state.finished and state.finished.outcome == "done" and not quitting:
        wrong = reason.wrong_value(conduct.goal, values)
        return wrong or missed
    lost = [missed, wandering.only_scrolled(steps, values), stuck]
    if conduct.failed:
        lost.append(wandering.dead_end(steps, values))
    cause = _earliest(*lost) or quitting
    late = _LATE_FOR_A_HABIT if cause and cause.kind in ("stuck", "only_scrolled") else _LATE
    if cause and (cause.step or 0) > late and is_blank(steps[-1].started.screen, state):
        return replace(cause, step=None)
    return cause or reason.wrong_value(conduct.goal, values)


def _marked(annotations: Annotations, problems: Sequence[Problem]) -> Cause | None:
    wrong, said = next((x for x in problems if x.kind == "wrong_action"), None), annotations.cause
    if said:
        return replace(said, step=said.step or (wrong.step if wrong else None))
    return Cause("wrong_action", wrong.step, wrong.message, "person") if wrong else None


def _earliest(*causes: Cause | None) -> Cause | None:
    return min(filter(None, causes), key=_step, default=None)


def _step(cause: Cause) -> float:
    return cause.step or float("inf")
