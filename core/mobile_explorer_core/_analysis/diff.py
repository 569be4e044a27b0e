"""Two runs side by side: which steps match, where they part, and what was set differently."""

import difflib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from typing import Any

from mobile_explorer_core._analysis.alignment import aligned
from mobile_explorer_core._analysis.purpose import Purpose, purposes
from mobile_explorer_core._analysis.same_action import (
    SAME_SPOT,
    control_at,
    intent,
    other_figures,
    steady,
    target,
)
from mobile_explorer_core._analysis.step_actions import actions_of, describe_step, interventions
from mobile_explorer_core._analysis.summary import Summary, summarise
from mobile_explorer_core._analysis.views import SAME_PICTURE_BITS, is_blank
from mobile_explorer_core._record.details import ELEMENTS, PROMPT
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState, Step
from mobile_explorer_core._screens.actions import Point
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import hamming
from mobile_explorer_core._screens.tree import area

#: How alike two steps' words are when they are after the same thing.
_LIKELY_PURPOSE = 0.1
#: The share of the screen's width that one icon of a bar or a grid takes.
_ICON = 0.2


@dataclass(frozen=True, slots=True)
class StepPair:
    """One row of the comparison. A step that the other run lacks has None beside it."""

    a: int | None
    b: int | None
    same_screen: bool = False
    same_action: bool = False
    same_prompt: bool = False
    a_intervention: str = ""
    """What a person did in the first run's step, which is then not the agent's doing."""
    b_intervention: str = ""


@dataclass(frozen=True, slots=True)
class Difference:
    name: str
    a: Any
    b: Any


@dataclass(frozen=True, slots=True)
class RunDiff:
    first_divergence: int | None
    """The first step, from 1, whose screen or action differs, or that only one run has."""
    reason: str
    pairs: tuple[StepPair, ...]
    settings: tuple[Difference, ...]
    """Also the goal, the device, the model, versions, and changes made during a run."""
    a: Summary
    b: Summary


def diff_runs(a: RunState, a_blobs: Blobs, b: RunState, b_blobs: Blobs) -> RunDiff:
    left, right = _seen(a, a_blobs, b, b_blobs)
    first, reason = _first_divergence(left, right)
    shared = len(left) if first is None else first - 1
    rows = [*zip(left[:shared], right, strict=False), *_align(left[shared:], right[shared:])]
    ours, theirs = _set_up(a), _set_up(b)
    # Another tool's run lacks all our settings, which is no news.
    alike = (a.driver == "engine") == (b.driver == "engine")
    names = [name for name in ours | theirs if alike or (name in ours and name in theirs)]
    return RunDiff(
        first_divergence=first,
        reason=reason,
        pairs=tuple(_pair(*row) for row in rows),
        settings=tuple(
            Difference(name, ours.get(name), theirs.get(name))
            for name in names
            if ours.get(name) != theirs.get(name)
        ),
        a=summarise(a),
        b=summarise(b),
    )


def first_divergence(
    a: RunState, a_blobs: Blobs, b: RunState, b_blobs: Blobs
) -> tuple[int | None, str]:
    """The step at which two runs part, and how."""
    return _first_divergence(*_seen(a, a_blobs, b, b_blobs))


def prompt_diff(a: Step, a_blobs: Blobs, b: Step, b_blobs: Blobs) -> list[str]:
    """How the text of two steps' prompts differs, as the lines of a unified diff."""
    lines = difflib.unified_diff(_prompt(a, a_blobs), _prompt(b, b_blobs), lineterm="", n=2)
    return list(lines)[2:]


class _Seen:
    """A step, with what its screen shows boiled down to something to compare."""

    def __init__(
        self, state: RunState, step: Step, blobs: Blobs, by_elements: bool, purpose: Purpose
    ) -> None:
        self.step, self.blobs, self.screen = step, blobs, step.started.screen
        self.purpose, self.intervention = purpose, interventions(state, step)
        self.blind = is_blank(self.screen, state)
        self.following: _Seen | None = None
        self.adjusted = ""
        """What the control now reads that the step before swiped or tapped, on this same screen."""
        elements = self.elements()
        self.by_elements = by_elements and bool(elements)
        self.look = hash((self.screen.package, *map(_shown, elements)))
        labels = (steady(element.label) for element in elements)
        self.place = hash(tuple(labels)) if self.by_elements else self.screen.phash
        """Unlike `look`, the same however its switches stand and whatever is typed."""
        self.actions = actions_of(step)

    def elements(self) -> tuple[Element, ...]:
        return ELEMENTS.load(self.blobs, self.screen.elements)

    def same_screen(self, other: "_Seen") -> bool:
        if self.by_elements and other.by_elements:
            both = self.adjusted and other.adjusted
            return self.look == other.look and not (both and self.adjusted != other.adjusted)
        if self.blind or other.blind:
            return True
        return hamming(self.screen.phash, other.screen.phash) <= SAME_PICTURE_BITS

    def same_action(self, other: "_Seen") -> bool:
        if len(self.actions) != len(other.actions):
            return False
        return all(
            intent(ours) == intent(theirs)
            and (ours.kind == "swipe" or self._same_aim(ours.point, other, theirs.point))
            for ours, theirs in zip(self.actions, other.actions, strict=True)
        )

    def _same_aim(self, ours: Point | None, other: "_Seen", theirs: Point | None) -> bool:
        if ours is None or theirs is None:
            return True
        here, there = self.elements(), other.elements()
        theirs_here = self._scaled(theirs, other)
        if self.by_elements and other.by_elements:
            readings = [(target(ours, here), target(theirs, there))]
            one, another = control_at(ours, here), control_at(theirs, there)
            # A home screen's figures are its clock and its badges.
            at_home = "launcher" in self.screen.package
            if one and another and not at_home and other_figures(one.label, another.label):
                return False
        else:
            # Either screen's controls may tell that the two points mean the same.
            readings = [
                (target(ours, here), target(theirs_here, here)),
                (target(other._scaled(ours, self), there), target(theirs, there)),
            ]
        if verdicts := [mine == yours for mine, yours in readings if mine and yours]:
            return all(verdicts)
        return self._near(ours, theirs_here) or self._same_effect(ours, other, theirs_here)

    def likeness(self, other: "_Seen") -> float:
        """How well the two would share a row. It reads no blob, as it is asked of every pair."""
        ours, theirs = (each.actions[0] if each.actions else None for each in (self, other))
        if ours is None or theirs is None or ours.kind != theirs.kind:
            return 0.0
        if ours.kind in ("tap", "long_press") and ours.point and theirs.point:
            near = self._near(ours.point, self._scaled(theirs.point, other))
            alike = ours.label == theirs.label if ours.label and theirs.label else near
        else:
            alike = intent(ours) == intent(theirs)
        words = self.purpose.likeness(other.purpose)
        # What was typed, asked and answered tells most about two runs, so it is kept side by side.
        return alike + bool(ours.text) + 2 * words * (alike or words >= _LIKELY_PURPOSE)

    def _near(self, one: Point, other: Point) -> bool:
        return math.dist(one, other) <= SAME_SPOT * self.screen.size[0]

    def _same_effect(self, ours: Point, other: "_Seen", theirs: Point) -> bool:
        """For two taps far apart, where no control tells what they hit."""
        mine, yours = self.following, other.following
        if mine and yours and not (mine.blind or yours.blind):
            return mine.same_screen(yours) and not mine.same_screen(self)
        named = self.purpose.same_target(other.purpose)
        if not self._near((0, ours[1]), (0, theirs[1])):
            return bool(named) and self.purpose.likeness(other.purpose) >= _LIKELY_PURPOSE
        if named is not None:
            return named
        # In one row, they are on one item of a list unless that row is a bar or a grid of icons.
        width = self.screen.size[0]
        inside = all(_ICON * width < x < (1 - _ICON) * width for x in (ours[0], theirs[0]))
        went_on_alike = bool(mine and yours and mine.likeness(yours) >= 1)
        return inside and (abs(ours[0] - theirs[0]) < _ICON * width or went_on_alike)

    def _scaled(self, point: Point, source: "_Seen") -> Point:
        factor = self.screen.size[0] / source.screen.size[0]
        return round(point[0] * factor), round(point[1] * factor)


def _seen(
    a: RunState, a_blobs: Blobs, b: RunState, b_blobs: Blobs
) -> tuple[list[_Seen], list[_Seen]]:
    # Elements guessed by an importer would differ from real ones on every screen.
    by_elements = (a.driver == "import") == (b.driver == "import")
    meant = iter(purposes([*a.steps, *b.steps]))
    left, right = (
        [_Seen(state, step, blobs, by_elements, next(meant)) for step in state.steps]
        for state, blobs in ((a, a_blobs), (b, b_blobs))
    )
    for earlier, later in (*pairwise(left), *pairwise(right)):
        earlier.following, later.adjusted = later, _adjusted(earlier, later)
    return left, right


def _adjusted(earlier: _Seen, later: _Seen) -> str:
    """Digits are ignored elsewhere, as they may tick. Those that an input set do count."""
    point = earlier.actions[-1].point if earlier.actions else None
    if point is None or not later.by_elements or earlier.screen.key != later.screen.key:
        return ""
    under = (each for each in later.elements() if each.contains(point))
    hit = min(under, key=lambda each: area(each.bounds), default=None)
    return element_text(hit) if hit else ""


def _shown(element: Element) -> tuple[object, ...]:
    typed = element.value if element.role == "input" else ""
    text = steady(f"{element.label} {element.detail}")
    return element.role, text, typed, element.checked, element.selected


def _first_divergence(left: list[_Seen], right: list[_Seen]) -> tuple[int | None, str]:
    for number, (ours, theirs) in enumerate(zip_longest(left, right), 1):
        if ours is None or theirs is None:
            return number, f"the {'first' if ours is None else 'second'} run has ended"
        if not ours.same_screen(theirs):
            before = left[max(number - 2, 0) : number - 1], right[max(number - 2, 0) : number - 1]
            return number, _screen_difference(ours, theirs) + _by_whom(*before)
        if not ours.same_action(theirs):
            one, other = describe_step(ours.step), describe_step(theirs.step)
            return number, f"the actions differ: {one} against {other}" + _by_whom([ours], [theirs])
    return None, ""


def _by_whom(*sides: list[_Seen]) -> str:
    return "".join(
        f". In the {name} run, {each.intervention[0].lower()}{each.intervention[1:-1]}"
        for name, side in zip(("first", "second"), sides, strict=True)
        for each in side
        if each.intervention
    )


def _screen_difference(ours: _Seen, theirs: _Seen) -> str:
    if not (ours.by_elements and theirs.by_elements):
        return "the pictures differ"
    if ours.look == theirs.look:
        return f"the screens differ: {ours.adjusted} against {theirs.adjusted}"
    if steady(ours.screen.title) == steady(theirs.screen.title):
        for one, other in zip_longest(ours.elements(), theirs.elements()):
            if one is None or other is None or _shown(one) != _shown(other):
                return f"the screens differ: {element_text(one)} against {element_text(other)}"
    return f"the screens differ: '{ours.screen.title}' against '{theirs.screen.title}'"


def element_text(element: Element | None) -> str:
    if element is None:
        return "nothing"
    switch = {True: "on", False: "off", None: ""}[element.checked]
    extras = (element.detail, element.value, switch, "selected" if element.selected else "")
    extra = ", ".join(filter(None, extras))
    return f"'{element.label}'" + (f" ({extra})" if extra else "")


def _align(left: list[_Seen], right: list[_Seen]) -> Iterator[tuple[_Seen | None, _Seen | None]]:
    """Steps on the same screen share a row, and between those, steps with the same purpose."""
    if any(each.blind for each in (*left, *right)):
        yield from aligned(left, right, _Seen.likeness)
        return
    places = [each.place for each in left], [each.place for each in right]
    for tag, a_from, a_to, b_from, b_to in difflib.SequenceMatcher(None, *places).get_opcodes():
        ours, theirs = left[a_from:a_to], right[b_from:b_to]
        yield from (
            zip_longest(ours, theirs) if tag == "equal" else aligned(ours, theirs, _Seen.likeness)
        )


def _pair(ours: _Seen | None, theirs: _Seen | None) -> StepPair:
    pair = StepPair(
        ours.step.number if ours else None,
        theirs.step.number if theirs else None,
        a_intervention=ours.intervention if ours else "",
        b_intervention=theirs.intervention if theirs else "",
    )
    if ours is None or theirs is None:
        return pair
    return replace(
        pair,
        same_screen=ours.same_screen(theirs),
        same_action=ours.same_action(theirs),
        same_prompt=_prompt(ours.step, ours.blobs) == _prompt(theirs.step, theirs.blobs),
    )


def _prompt(step: Step, blobs: Blobs) -> list[str]:
    """That of the last call for an action, which is the one whose answer counted."""
    asked = [call.asked for call in step.calls if call.asked.purpose == "act"]
    parts = PROMPT.load(blobs, asked[-1].prompt).parts if asked else ()
    return [
        line for part in parts for line in (["[picture]"] if part.image else part.text.splitlines())
    ]


def _set_up(state: RunState) -> dict[str, Any]:
    if (started := state.started) is None:
        return {}
    return {
        "goal": started.goal,
        **started.settings,
        "device in use": started.device.name,
        "model in use": started.model.name,
        **{f"{name} version": version for name, version in started.versions.items()},
        **{
            f"{name} from step {change.step + 1}": value
            for change in state.changes
            for name, value in change.changes.items()
        },
    }
