"""The hints and routes that go into a step's prompt."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._exploration.findings import (
    LEAST_SCORE,
    Finding,
    best_behind,
    choose_routes,
    unconfirmed,
)
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.ranking import plain_relevance
from mobile_explorer_core._exploration.useful_findings import GoalScorer, useful_findings
from mobile_explorer_core._record.details import Alignment, Outline, WeighedHint
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.request import Hint, Route
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import hamming
from mobile_explorer_core._screens.screen import Screen

#: The paper gives a few short lines.
_MOST_HINTS = 3
#: The runners-up are recorded too, for the inspector.
_MOST_WEIGHED = 10
_LONGEST_LABEL = 60


@dataclass
class Outliner:
    journal: Journal
    memory: Memory
    scorer: GoalScorer
    looks_ahead: bool
    """Hints come from the map. If not, as in the paper, from the last step's observations."""
    aligns: bool
    offers_routes: bool
    alignment_delta: int
    tokens: int
    findings: dict[Route, Finding] = field(default_factory=dict)
    """What each route in the latest outline leads to."""
    _previous: Screen | None = None

    def outline(self, screen: Screen) -> Outline:
        memory, previous, self._previous = self.memory, self._previous, screen
        if screen.tree_problem or is_interrupted(screen):
            return Outline()
        alignment = tuple(
            Alignment(
                self.journal.frame(seen.screen.frame),
                distance := hamming(seen.screen.frame.phash, screen.frame.phash),
                kept=distance <= self.alignment_delta or not self.aligns,
            )
            for seen in memory.observations
        )
        found = []
        if self.looks_ahead or self.offers_routes:
            memory.shown.add(memory.locate(screen) or memory.map.visit(Place.of(screen)))
            found = useful_findings(memory.map, Place.of(screen), self.scorer, memory.shown)
        if not self.looks_ahead:
            hints = self._observed(screen, alignment)
        elif self.aligns:
            hints = self._ahead(screen, found)
        else:
            unaligned = useful_findings(memory.map, Place.of(previous or screen), self.scorer)
            hints = self._ahead(screen, unaligned)
        self.findings = {
            Route(first.index, each.names, each.control.checked): each
            for each in (choose_routes(found) if self.offers_routes else [])
            if (first := screen.find(each.path[0].control.key))
        }
        return Outline(_within_budget(hints, self.tokens), tuple(self.findings), alignment)

    def _observed(self, screen: Screen, alignment: tuple[Alignment, ...]) -> list[WeighedHint]:
        """The paper's: the most relevant elements of the observations that resemble this screen."""
        best: dict[str, WeighedHint] = {}
        for seen, aligned in zip(self.memory.observations, alignment, strict=True):
            elements = [each for each in seen.screen.elements if each.tappable and each.label]
            if not aligned.kept:
                continue
            scores = plain_relevance(self.scorer, elements)
            for element, score in zip(elements, scores, strict=True):
                here = screen.find(element.key)
                text = (
                    f"{_quoted(element.label)} is a {element.role} {_where(element, seen.screen)}"
                )
                hint = Hint(text, here.index if here else None, element.label)
                best.setdefault(element.label, WeighedHint(hint, score, seen.depth))
        return list(best.values())

    def _ahead(self, screen: Screen, found: list[Finding]) -> list[WeighedHint]:
        depths = {
            self.memory.locate(seen.screen): seen.depth
            for seen in reversed(self.memory.observations)
        }
        hints = []
        for key, finding in best_behind(found).items():
            here = screen.find(key)
            way = " › ".join(_clipped(name) for name in finding.names[:-1])
            # A value from an earlier run may be out of date, and a model would repeat it as true.
            fresh = finding.path[-1].target in self.memory.map.seen
            detail = finding.control.detail if fresh else ""
            hint = Hint(
                f"{way} has {_quoted(finding.control.label)}"
                + (f": {_quoted(detail)}" if detail else ""),
                here.index if here else None,
                finding.control.label,
                scroll=finding.path[0].control.role == "list",
            )
            hints.append(WeighedHint(hint, finding.score, depths.get(finding.path[-1].target, 0)))
        if pending := unconfirmed(screen, self.memory.tried.on(screen), self.scorer):
            choice, button = _quoted(pending.choice.label), _quoted(pending.button.label)
            text = f"{choice} may take effect only after {button}"
            hints.append(WeighedHint(Hint(text, pending.button.index), pending.score, 0))
        return hints


def with_own_hints(outline: Outline, lines: Iterable[str]) -> Outline:
    """A person's hints. A line that they left alone keeps pointing at its element."""
    known = {each.hint.text: each for each in outline.hints}
    hints = tuple(
        replace(known[line], rejected="") if line in known else WeighedHint(Hint(line), depth=0)
        for line in map(str.strip, lines)
        if line
    )
    return replace(outline, hints=hints)


def _within_budget(hints: list[WeighedHint], tokens: int) -> tuple[WeighedHint, ...]:
    def judged() -> Iterator[WeighedHint]:
        given, left = 0, tokens
        for each in sorted(hints, key=lambda weighed: -weighed.score)[:_MOST_WEIGHED]:
            # About four bytes a token in English, and one a character in Chinese.
            cost = sum(1 if character.isascii() else 4 for character in each.hint.text) // 4 + 4
            if each.score < LEAST_SCORE:
                yield replace(each, rejected="it has too little to do with the goal")
            elif given == _MOST_HINTS:
                yield replace(each, rejected="others were better")
            elif cost > left:
                yield replace(each, rejected="it is over the token budget")
            else:
                given, left = given + 1, left - cost
                yield each

    return tuple(judged())


def _clipped(label: str) -> str:
    """One short line, so that a screen's text cannot pose as a line of the prompt."""
    line = " ".join(label.split()).replace("›", ">")
    return line if len(line) <= _LONGEST_LABEL else f"{line[: _LONGEST_LABEL - 1]}…"


def _quoted(label: str) -> str:
    return "'" + _clipped(label).replace("'", "’") + "'"


def _where(element: Element, screen: Screen) -> str:
    (x, y), (width, height) = element.centre, screen.size
    row = ("top", "middle", "bottom")[min(2, max(0, 3 * y // height))]
    return f"at the {row}{(' left', '', ' right')[min(2, max(0, 3 * x // width))]}"
