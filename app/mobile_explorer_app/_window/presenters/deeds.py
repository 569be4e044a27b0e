"""What was done in a step, and by whom."""

from collections.abc import Iterator
from dataclasses import dataclass

from mobile_explorer_app._window.presenters.event_categories import Category, overruled
from mobile_explorer_app._window.presenters.event_text import OUTCOMES, counted
from mobile_explorer_app._window.presenters.probe_tree import hop_name
from mobile_explorer_core._analysis.searches import describe_search
from mobile_explorer_core._analysis.step_actions import (
    calls_saved,
    describe_step,
    followed_through,
    is_planned,
)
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
    # A small tree has room for the first two only.
    remarks = (
        "you stepped in" * by_person,
        OUTCOMES[ending.outcome] if ending else "",
        *remarks_on(step),
    )
    return Deed(words, "person" if by_person else "action", tuple(filter(None, remarks)))


def remarks_on(step: Step) -> tuple[str, ...]:
    """On the calls that it saved, its plan, and what it was told."""
    return tuple(filter(None, (_saving(step), *_reply_remarks(step), outline_remark(step))))


def outline_remark(step: Step) -> str:
    """How much the model was told of what lies ahead."""
    told = step.hints
    if told is None or not (told.routes or told.hints):
        return ""
    return f"saw {counted(told.routes, 'route') if told.routes else counted(told.hints, 'hint')}"


def _saving(step: Step) -> str:
    if search := describe_search(step):
        return search
    if walked := followed_through(step):
        return f"followed through: {' › '.join(hop_name(each.action) for each in walked)}"
    if is_planned(step):
        return "planned, no call"
    return f"{counted(saved, 'call')} saved" if (saved := calls_saved(step)) else ""


def _reply_remarks(step: Step) -> Iterator[str]:
    answers = [call.answered for call in step.calls if call.answered]
    yield from (f"plans {len(each.then)} more" for each in answers[-1:] if each.then)
    yield from (f"note: {each.note}" for each in answers if each.note)
