"""Screens that an agent took for the one that it wanted, which the record shows they were not."""

from collections.abc import Iterator

from mobile_explorer_core._analysis.problems import Problem
from mobile_explorer_core._analysis.views import UNRELATED_BITS, has_elements
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._screens.element import Element


def false_restores(state: RunState, blobs: Blobs | None = None) -> Iterator[Problem]:
    """Without `blobs`, only another screen is noticed, and not a switch that stands otherwise."""
    doubtful = [x for x in state.checks if x.verdict.same and x.verdict.tree is None]
    looks = (ev.StepStarted, ev.InputFinished, ev.CandidatesRanked)
    screens = (x.screen for x in state.events if isinstance(x, looks)) if doubtful else ()
    known = {screen.frame: screen for screen in screens if screen}
    for check in doubtful:
        wanted, found = known.get(check.expected), known.get(check.actual)
        difference = _difference(wanted, found, blobs) if wanted and found else ""
        if not difference and check.verdict.distance > UNRELATED_BITS:
            listed = wanted and found and has_elements(wanted) and has_elements(found)
            difference = "" if listed else "the pictures have little in common"
        if difference:
            passed = f"{check.verdict.distance} bits passed for δ = {check.verdict.delta}"
            message = f"A distance of {passed}, but {difference}."
            yield Problem(check.seq, check.step, "false_restore", message)


def _difference(wanted: ev.ScreenRef, found: ev.ScreenRef, blobs: Blobs | None) -> str:
    listed = has_elements(wanted) and has_elements(found)
    if wanted.package != found.package or (listed and wanted.key != found.key):
        here, there = (each.title or each.package for each in (found, wanted))
        return f"it was on '{here}', not '{there}'" if here != there else "the controls differ"
    if blobs is None or not listed or wanted.elements == found.elements:
        return ""
    pairs = zip(*(ELEMENTS.load(blobs, each.elements) for each in (wanted, found)), strict=False)
    changed = (was.label for was, now in pairs if _state(was) != _state(now))
    return next((f"'{label}' had changed" for label in changed), "")


def _state(element: Element) -> tuple[object, ...]:
    return element.checked, element.value if element.role == "input" else ""
