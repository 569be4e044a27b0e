"""What was done in a step, and by whom."""

from dataclasses import dataclass

from mobile_explorer_app._window.presenters.event_categories import Category, overruled
from mobile_explorer_app._window.presenters.event_text import OUTCOMES
from mobile_explorer_core._analysis.step_actions import describe_step
from mobile_explorer_core._record.state import RunState, Step


@dataclass(frozen=True, slots=True)
class Deed:
    words: str
    """Empty while nothing has been chosen."""
    category: Category
    remarks: tuple[str, ...]


def deed_of(state: RunState, step: Step) -> Deed:
    last = step is state.steps[-1]
    ending = state.finished if last else None
    took_over = any(each.started.role == "person" for each in step.inputs)
    by_person = took_over or overruled(state, step, len(state.events))
    if last and not (ending or took_over):
        words = step.action.describe() if step.action else ""
    else:
        words = describe_step(step)
    remarks = "you stepped in" * by_person, OUTCOMES[ending.outcome] if ending else ""
    return Deed(words, "person" if by_person else "action", tuple(filter(None, remarks)))
