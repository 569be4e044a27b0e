"""Causes that show at a run's end: a failure around the model, giving up, an input that missed."""

import re
from collections.abc import Sequence

from mobile_explorer_core._analysis.causes.values import quoted
from mobile_explorer_core._analysis.problems import Problem
from mobile_explorer_core._analysis.step_actions import actions_of
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_core._record.state import RunState

_ADMISSION = re.compile(
    r"\b(?:task (?:has )?failed|infeasible|impossible|not possible|unable to|failed to"
    r"|(?:can|could)(?:'t|n't|not| not)|(?:was|were)(?:n't| not) able"
    r"|(?:does|do)(?:n't| not) (?:have|support|exist)|not (?:found|supported)"
    r"|no\b[^.]{0,60}\b(?:found|exists?))\b"
    r"|无法|未能|不能|不支持|没有找到|未找到|任务失败",
    re.IGNORECASE,
)
#: Later on, such words are more often a remark on work that it holds to be done.
_OPENING = 240
_LOST_TEXT = ("no_field", "refused")
_IN_VAIN = ("no_control", "no_change", *_LOST_TEXT)


def admits_failure(answer: str) -> bool:
    return bool(_ADMISSION.search(answer[:_OPENING].replace("’", "'")))


def gave_up(state: RunState, problems: Sequence[Problem]) -> Cause | None:
    if not (state.finished and state.steps and any(x.kind == "gave_up" for x in problems)):
        return None
    answer, step = state.finished.answer, len(state.steps)
    said = f", saying {quoted(answer, 160)}" if answer else "."
    return Cause("gave_up", step, f"It gave up at step {step}{said}")


def barely_began(state: RunState) -> Cause | None:
    """For a failed run that says that it is done."""
    inputs, last = sum(bool(step.inputs) for step in state.steps), len(state.steps)
    if inputs > 1 or not last:
        return None
    sent = "a single input" if inputs else "no input"
    return Cause("stopped_early", last, f"It said that it was done after {sent}.")


def broke_down(state: RunState) -> Cause | None:
    """A reply that came and could not be read is the model's doing. Any other error is not."""
    finished, step = state.finished, len(state.steps) or None
    if finished is None or finished.outcome != "error":
        return None
    calls = state.steps[-1].calls if state.steps else []
    answer = calls[-1].answered if calls else None
    # Older imports put the error where the reply would be.
    if answer and answer.problem and answer.raw.strip() not in ("", answer.problem):
        return Cause(
            "bad_reply", step, f"{answer.problem} It ends {quoted(answer.raw[-100:], 100)}"
        )
    return Cause("harness", step, finished.error or "The run ended in an error.")


def missed(state: RunState, problems: Sequence[Problem], failed: bool) -> Cause | None:
    """An input in vain that nothing made up for. One that the agent got over is no cause."""
    # A replay that leaves its recording has only come to its end.
    replay = bool(state.started and state.started.replay_of)
    kinds = _IN_VAIN if replay else (*_IN_VAIN, "not_recorded")
    vain = {x.step: x for x in reversed(problems) if x.kind in kinds}
    effective = [step for step in state.steps if step.inputs and step.number not in vain]
    last = effective[-1].number if effective else 0
    typed = {x.text: step.number for step in effective for x in actions_of(step) if x.text}
    for number, problem in sorted(vain.items()):
        if not 0 < number <= len(state.steps):
            continue
        texts = [x.text for x in actions_of(state.steps[number - 1]) if x.kind == "type"]
        lost = problem.kind in _LOST_TEXT and any(typed.get(x, 0) < number for x in texts)
        # A good run, too, may end on a tap whose effect does not show.
        if lost or (number > last and (failed or problem.kind != "no_change")):
            kind = "harness" if problem.kind == "not_recorded" else "missed"
            return Cause(kind, number, f"{problem.message} No later step made up for it.")
    return None
