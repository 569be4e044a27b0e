"""A run's cause, written on a page."""

from collections.abc import Sequence

from mobile_explorer_app._window.widgets.marks import COLOURS
from mobile_explorer_app._window.widgets.page import Page
from mobile_explorer_core._analysis.causes.kinds import cause_heading
from mobile_explorer_core._record.annotations import Cause

#: In letters. More of a goal or a verdict would push the cause beneath it out of sight.
LONGEST_PREAMBLE = 160


def write_cause(page: Page, cause: Cause | None, opinions: Sequence[Cause], failed: bool) -> None:
    if cause:
        colour = COLOURS["person" if cause.source == "person" else "failure"]
        page.lead(f"{cause_heading(cause)}.", cause.evidence, colour)
    elif failed:
        page.aside("The record shows no cause. Read the steps, or have your model explain it.")
    for opinion in opinions:
        page.lead(f"{cause_heading(opinion)}.", opinion.evidence, COLOURS["model"])
