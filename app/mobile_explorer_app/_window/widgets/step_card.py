"""A step of a transcript, as a card."""

from collections.abc import Sequence

from mobile_explorer_app._window.presenters.deeds import remarks_on
from mobile_explorer_app._window.presenters.event_categories import Category
from mobile_explorer_app._window.widgets.card import Card, Picture
from mobile_explorer_app._window.widgets.marks import COLOURS
from mobile_explorer_app._window.widgets.page import Page
from mobile_explorer_app._window.widgets.theme import colours
from mobile_explorer_core._analysis.abridging import cut
from mobile_explorer_core._analysis.causes.kinds import cause_title
from mobile_explorer_core._analysis.problems import Problem
from mobile_explorer_core._analysis.step_actions import chosen_action
from mobile_explorer_core._analysis.transcript import transcript_step
from mobile_explorer_core._analysis.views import has_picture
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState, Step

#: Laying out more would hold up the window. A copy has it all.
LONGEST_SHOWN = 20_000
#: A line of its own above the step's words, such as that it is the first wrong step.
Flag = tuple[Category, str]


def wrong_step_flag(cause: Cause | None, step: int) -> list[Flag]:
    if cause is None or cause.step != step:
        return []
    return [("failure", f"First wrong step: {cause_title(cause.kind)}")]


def step_card(
    state: RunState,
    blobs: Blobs,
    step: Step,
    problems: Sequence[Problem] = (),
    flags: Sequence[Flag] = (),
    longest: int = LONGEST_SHOWN,
    difference: str = "",
) -> Card:
    told, page = transcript_step(state, step, problems), Page()
    if told.intervention:
        flags = [*flags, ("person", told.intervention)]
    facts = f"Step {told.step}", told.screen, difference, *remarks_on(step)
    page.aside(" · ".join(filter(None, facts)))
    for category, words in flags:
        page.coloured(words, COLOURS[category], strong=True)
    if told.reasoning:
        page.text(cut(told.reasoning, longest))
    action = f"▸ {cut(told.action, LONGEST_SHOWN)}"
    if told.worded:
        page.stressed(action)
    else:
        page.text(action, strong=True)
    for line in told.result:
        page.coloured(cut(line, longest), colours().muted)
    for line in told.problems:
        page.coloured(cut(line, longest), COLOURS["failure"])
    screen, chosen = step.started.screen, chosen_action(step)
    touch = chosen.point if chosen else None
    picture = Picture(blobs, screen, touch) if has_picture(screen, state) else None
    edge: Category | None = flags[0][0] if flags else "note" if difference else None
    return Card(page, "\n".join(told.lines()), picture, edge)
