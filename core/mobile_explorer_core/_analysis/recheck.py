"""Holds a new answer to a recorded step against the old one, and against the right one."""

from dataclasses import dataclass
from typing import Literal

from mobile_explorer_core._analysis.ask_again import Question, deciding_call
from mobile_explorer_core._analysis.asker import agree, located
from mobile_explorer_core._analysis.step_actions import actions_of, chosen_action
from mobile_explorer_core._analysis.views import is_blank
from mobile_explorer_core._record.annotations import Annotations, KeptAnswer
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_core._record.events import ScreenRef
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState, Step
from mobile_explorer_core._screens.actions import Action

#: A step is one of these. `changed` is another answer that is neither known to be better nor worse.
Change = Literal["same", "changed", "fixed", "broken", "still_wrong"]


@dataclass(frozen=True, slots=True)
class RecheckedStep:
    step: int
    screen: ScreenRef
    change: Change
    before: Action | None
    right: Action | None
    answer: KeptAnswer
    passes: bool
    """False if it is broken, or if it is marked and this answer is not seen to be right."""


def askable_steps(state: RunState, blobs: Blobs) -> dict[int, bool]:
    """Each step that a model answered, and whether it left a prompt or a screen to ask about."""
    return {
        step.number: not is_blank(step.started.screen, state)
        or bool(PROMPT.load(blobs, call.asked.prompt).parts)
        for step in state.steps
        if (call := deciding_call(state, step)) and call.answered and not call.answered.cancelled
    }


def rechecked(question: Question, answer: KeptAnswer, annotations: Annotations) -> RecheckedStep:
    step, request, old = question.step, question.request, question.answered
    before = chosen_action(step) if question.outside else old.action if old else None
    marked = annotations.right_actions.get(step.number)
    right = marked or _right_by_verdict(step, annotations)
    was_right, is_right = (agree(each, right, request) for each in (before, answer.action))
    change: Change
    if was_right != is_right and not answer.unread:
        change = "fixed" if is_right else "broken"
    elif marked and not (is_right or answer.unread):
        change = "still_wrong"
    elif before is None and answer.action is None:
        alike = bool(old and old.problem) == bool(answer.problem) and not answer.unread
        change = "same" if alike else "changed"
    else:
        change = "same" if agree(before, answer.action, request) else "changed"
    before, right = (each and located(each, request) for each in (before, right))
    passes = is_right if marked else change != "broken"
    return RecheckedStep(step.number, step.started.screen, change, before, right, answer, passes)


def _right_by_verdict(step: Step, annotations: Annotations) -> Action | None:
    passed = annotations.verdict and annotations.verdict.passed
    # An action that was dropped had no part in the success.
    return chosen_action(step) if passed and actions_of(step) else None
