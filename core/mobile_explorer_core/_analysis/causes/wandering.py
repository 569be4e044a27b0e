"""Where a run lost its way: by scrolling, by repeating itself, at a dead end or on a guess."""

from collections.abc import Sequence
from itertools import accumulate, groupby

from mobile_explorer_core._analysis.causes.admissions import lack_of, setback_of, tells_of_refusal
from mobile_explorer_core._analysis.causes.values import Value, quoted
from mobile_explorer_core._analysis.cycles import Cycle
from mobile_explorer_core._analysis.same_action import same_action
from mobile_explorer_core._analysis.step_actions import actions_of
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_core._record.state import Step
from mobile_explorer_core._screens.actions import Action

#: Reading a long list takes a dozen swipes, and the first few are a fair look for anything.
_LONG_SCROLL, _FAIR_LOOK = 15, 2
#: The share of the steps ahead that a habit must fill to be what ended a run.
_HABIT = 0.65
_NEAR_STEPS, _IN_A_ROW, _SHORT_ROUND = 10, 3, 2
#: How many different actions a step is held against, so that a long run takes linear time.
_REMEMBERED = 50
#: A model tells of an error within so many steps of what caused it.
_SOON = 3


def only_scrolled(steps: Sequence[Step], values: Sequence[Value]) -> Cause | None:
    scrolls = [_scrolls(step) for step in steps]
    at, left = 0, sum(scrolls)
    for scrolling, group in groupby(scrolls):
        length, rest = len(list(group)), len(steps) - at
        if scrolling and length > 2 * _FAIR_LOOK and left >= max(_LONG_SCROLL, _HABIT * rest):
            typed = any(value.verb == "typed" for value in values)
            told = f"From step {at + 1} on, it scrolled {left} times in {rest} steps"
            evidence = f"{told}." if typed else f"{told}, and it never searched."
            return Cause("only_scrolled", at + 1 + _FAIR_LOOK, evidence)
        at, left = at + length, left - length * scrolling
    return None


def stuck(steps: Sequence[Step], loops: Sequence[Cycle]) -> Cause | None:
    """Names a repeat, since the first try may have been right."""
    again = _repeats(steps) if loops else []
    before = [0, *accumulate(again)]

    def habit(start: int, end: int) -> bool:
        return before[end] - before[start] >= _HABIT * (end - start)

    for at in range(len(again)):
        # One repeat by itself is a second try, and a few swipes are how a page is read.
        if (
            all(again[at : at + _IN_A_ROW])
            and not all(map(_scrolls, steps[at : at + _IN_A_ROW]))
            and habit(at, min(at + _NEAR_STEPS, len(again)))
            and habit(at, len(again))
        ):
            loop = next((each for each in loops if each.last.number > at), None)
            if loop is None:
                return None
            count, rest = before[-1] - before[at], len(again) - at
            most = "every step repeats" if count == rest else f"{count} of its {rest} steps repeat"
            told = f"From step {at + 1} on, {most} an earlier one."
            # Of a longer routine, nothing tells which step sends it back to the start.
            step = at + 1 if loop.length <= _SHORT_ROUND else None
            return Cause("stuck", step, f"{told} {loop.message}")
    return None


def dead_end(steps: Sequence[Step], values: Sequence[Value]) -> Cause | None:
    """By its own account, something that it typed led nowhere, and it did not get over that."""
    setbacks = {step.number: said for step in steps if (said := setback_of(step))}
    last = max(setbacks, default=0)
    for value in (each for each in values if each.verb == "typed"):
        soon = range(value.step + 1, value.step + 1 + _SOON)
        at = next((number for number in soon if number in setbacks), None)
        if at and (last > at + _SOON or len(steps) <= at + _SOON):
            said = f"At step {at} it says {quoted(setbacks[at], 120)}"
            # A search may find nothing because it was made in the wrong place, steps earlier.
            sure = len(steps) <= at + _SOON or tells_of_refusal(setbacks[at])
            step = value.step if sure else None
            return Cause("dead_end", step, f"Step {value.step} {value.deed}. {said}")
    return None


def admitted_guess(steps: Sequence[Step]) -> Cause | None:
    """For a run that never asked. It may weigh the gap for a while, and guesses the last time."""
    for step in reversed(steps):
        if step.inputs and (said := lack_of(step)):
            told = f"Step {step.number} says {quoted(said, 160)}, and it went on without asking."
            return Cause("did_not_ask", step.number, told)
    return None


def _scrolls(step: Step) -> bool:
    actions = actions_of(step)
    return bool(actions) and all(action.kind == "swipe" for action in actions)


def _repeats(steps: Sequence[Step]) -> list[bool]:
    """For each step, whether an earlier one took the same actions."""
    recent: list[list[Action]] = []
    again = []
    for step in steps:
        actions, width = actions_of(step), step.started.screen.size[0]
        earlier = next((each for each in recent if _alike(each, actions, width)), None)
        again.append(earlier is not None)
        recent = [actions, *(each for each in recent[:_REMEMBERED] if each is not earlier)]
    return again


def _alike(ours: list[Action], theirs: list[Action], width: int) -> bool:
    return len(ours) == len(theirs) and all(
        one.label == other.label and same_action(one, other, width)
        for one, other in zip(ours, theirs, strict=True)
    )
