"""Finds where a recorded run went round in circles, with or without screenshots."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

from mobile_explorer_core._analysis.same_action import SAME_SPOT, intent
from mobile_explorer_core._analysis.step_actions import actions_of
from mobile_explorer_core._analysis.views import Views, has_elements, is_blank
from mobile_explorer_core._record.state import RunState, Step
from mobile_explorer_core._safety.wording import goes_back
from mobile_explorer_core._screens.actions import Action

#: Twice may be a second try, or the same work on a second item.
_ROUNDS = 3
#: Two rounds of a longer cycle would use up most of a run's 30 steps.
LONGEST_CYCLE = 12
#: Repeated work, such as filling in a second form, brings something new sooner than this.
_NOTHING_NEW = 8
#: How many different moves a step is held against, so that a long run takes linear time.
_REMEMBERED = 50
_EDITS = ("swipe", "type", "enter", "long_press")


@dataclass(frozen=True, slots=True)
class Cycle:
    first: Step
    last: Step
    message: str
    length: int
    """The steps in one round. 0 if they come in no fixed order."""


@dataclass(frozen=True, slots=True)
class _Move:
    step: Step
    actions: list[Action]
    intents: list[object]
    blind: bool
    """Its screen is not in the record."""

    @property
    def idle(self) -> bool:
        """Scrolling or waiting again and again is only known to be in vain from the screen."""
        return all(each.kind in ("swipe", "wait") for each in self.actions)

    @property
    def leaves(self) -> bool:
        return all(
            x.kind in ("back", "home", "open_app") or goes_back(x.label) for x in self.actions
        )

    @property
    def waits(self) -> bool:
        return all(each.kind in ("wait", "ask") for each in self.actions)


def cycles(state: RunState, views: Views) -> list[Cycle]:
    """In order, and none overlapping another."""
    moves = [
        _Move(step, actions, [*map(intent, actions)], is_blank(step.started.screen, state))
        for step in state.steps
        if (actions := actions_of(step))
    ]
    firsts = _first_occurrences(moves, views)
    found = [
        *_repeats(moves, firsts),
        *_retracing(moves, firsts),
        *_shuttling(moves, views),
        *_looking_in(moves),
    ]
    kept: list[Cycle] = []
    for cycle in sorted(found, key=lambda each: (each.first.number, -each.last.number)):
        if not kept or cycle.first.number > kept[-1].last.number:
            kept.append(cycle)
    return kept


def _first_occurrences(moves: list[_Move], views: Views) -> list[int]:
    """For each move, where the same was first done on the same screen."""
    firsts: list[int] = []
    recent: list[int] = []
    for position, move in enumerate(moves):
        first = next((at for at in recent if _same(moves[at], move, views)), position)
        recent = [first, *(at for at in recent[:_REMEMBERED] if at != first)]
        firsts.append(first)
    return firsts


def _same(one: _Move, other: _Move, views: Views) -> bool:
    here, there = one.step.started.screen, other.step.started.screen
    return (
        one.intents == other.intents
        and all(map(_same_aim, one.actions, other.actions, repeat(here.size[0])))
        and views.same(here, there) is not False
    )


def _same_aim(one: Action, other: Action, width: int) -> bool:
    if one.kind == "swipe" or one.point is None or other.point is None:
        return True
    if one.element is not None and other.element is not None:
        return one.element == other.element
    return math.dist(one.point, other.point) <= SAME_SPOT * width


def _repeats(moves: list[_Move], firsts: list[int]) -> Iterator[Cycle]:
    for length in range(1, LONGEST_CYCLE + 1):
        again = [at >= length and first == firsts[at - length] for at, first in enumerate(firsts)]
        for start, end in _stretches(again):
            turn, rounds = moves[start - length : start], (end - start) // length + 1
            if all(move.waits or (move.blind and move.idle) for move in turn):
                continue
            # Screens that come back as they were prove it a round sooner.
            proven = length > 1 and not any(move.blind for move in turn)
            if rounds >= _ROUNDS - proven:
                yield _repeated(turn, moves[end - 1], rounds)


def _retracing(moves: list[_Move], firsts: list[int]) -> Iterator[Cycle]:
    inputs = [(move, firsts[at] < at) for at, move in enumerate(moves) if not move.idle]
    for start, end in _stretches([known for _, known in inputs]):
        if end - start >= _NOTHING_NEW:
            what = f"{end - start} actions in a row that it had all tried before"
            yield _cycle(inputs[start][0], inputs[end - 1][0], what, 0)


def _shuttling(moves: list[_Move], views: Views) -> Iterator[Cycle]:
    """The same screens in the same order, whichever actions lead from one to the next."""
    screens = [move.step.started.screen for move in moves]
    for length in range(2, LONGEST_CYCLE + 1):
        again = [
            at >= length and bool(views.same(screen, screens[at - length]))
            for at, screen in enumerate(screens)
        ]
        for start, end in _stretches(again):
            rounds, turn = (end - start) // length + 1, screens[start - length : start]
            if rounds >= _ROUNDS and not all(views.same(turn[0], each) for each in turn):
                what = f"the same {length} screens, {rounds} times running"
                yield _cycle(moves[start - length], moves[end - 1], what, length)


def _looking_in(moves: list[_Move]) -> Iterator[Cycle]:
    """Going in and straight out again does no work, whatever has ticked or moved meanwhile."""
    visits = [
        (screen.package, screen.title, *(each.describe() for each in move.actions))
        for move in moves
        for screen in [move.step.started.screen]
    ]
    plain = [
        has_elements(move.step.started.screen)
        and all(x.label if x.kind == "tap" else x.kind not in _EDITS for x in move.actions)
        for move in moves
    ]
    for length in range(2, LONGEST_CYCLE + 1):
        again = [
            at >= length and plain[at] and x == visits[at - length] for at, x in enumerate(visits)
        ]
        for start, end in _stretches(again):
            turn = moves[start - length : start]
            # Back after Back may be the way out of nested pages that look alike.
            if end - start >= length and length / 2 <= sum(move.leaves for move in turn) < length:
                yield _repeated(turn, moves[end - 1], (end - start) // length + 1)


def _stretches(flags: list[bool]) -> Iterator[tuple[int, int]]:
    """Where each unbroken row of true flags starts and stops."""
    start = 0
    for position, flag in enumerate([*flags, False]):
        if not flag:
            if position > start:
                yield start, position
            start = position + 1


def _repeated(turn: list[_Move], last: _Move, rounds: int) -> Cycle:
    deeds = [action.describe() for move in turn for action in move.actions]
    # A switch comes back as it was at every second tap.
    if len(set(deeds)) == 1:
        deeds, rounds = deeds[:1], rounds * len(deeds)
    what = ", ".join(deeds)
    return _cycle(turn[0], last, f"{what}, {rounds} times running", len(turn))


def _cycle(first: _Move, last: _Move, what: str, length: int) -> Cycle:
    message = f"Steps {first.step.number} to {last.step.number}: {what}."
    return Cycle(first.step, last.step, message, length)
