"""The hints and routes that go into a step's prompt."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.findings import (
    LEAST_SCORE,
    Finding,
    best_behind,
    choose_routes,
    unconfirmed,
)
from mobile_explorer_core._exploration.prospects import prospects
from mobile_explorer_core._exploration.ranking import plain_relevance
from mobile_explorer_core._record.details import Alignment, Guidance, WeighedHint
from mobile_explorer_core._record.request import Hint, Route
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import hamming
from mobile_explorer_core._screens.screen import Screen

_MOST_HINTS = 3
_MOST_WEIGHED = 10
_LONGEST_LABEL = 60


@dataclass(frozen=True, slots=True)
class Advice:
    guidance: Guidance
    ways: tuple[Finding, ...] = ()
    """What each route in `guidance` stands for."""


def advise(context: Context, screen: Screen, previous: Screen | None, takes_routes: bool) -> Advice:
    agent, memory = context.agent, context.memory
    if screen.tree_problem or is_interrupted(screen):
        return Advice(Guidance())
    alignment = tuple(
        Alignment(
            context.journal.frame(seen.screen.frame),
            distance := hamming(seen.screen.frame.phash, screen.frame.phash),
            kept=distance <= context.settings.alignment_delta or not agent.alignment,
        )
        for seen in memory.observations
    )
    found = []
    if agent.look_ahead or agent.routes:
        memory.shown.add(memory.locate(screen) or memory.map.visit(Place.of(screen)))
        found = prospects(memory.map, Place.of(screen), context.scorer, memory.shown)
    if not agent.look_ahead:
        hints = _observed(context, screen, alignment)
    elif agent.alignment:
        hints = _ahead(context, screen, found)
    else:
        unaligned = prospects(memory.map, Place.of(previous or screen), context.scorer)
        hints = _ahead(context, screen, unaligned)
    ways = choose_routes(found) if agent.routes and takes_routes else []
    routes = tuple(
        Route(first.index, way.names, way.control.checked)
        for way in ways
        if (first := screen.find(way.path[0].control.key))
    )
    weighed = _within_budget(hints, context.settings.hint_tokens)
    return Advice(Guidance(weighed, routes, alignment), tuple(ways))


def with_own_hints(advice: Advice, lines: Iterable[str]) -> Advice:
    """A person's hints. A line that they left alone keeps pointing at its element."""
    known = {each.hint.text: each for each in advice.guidance.hints}
    hints = tuple(
        replace(known[line], rejected="") if line in known else WeighedHint(Hint(line), depth=0)
        for line in map(str.strip, lines)
        if line
    )
    return replace(advice, guidance=replace(advice.guidance, hints=hints))


def _observed(
    context: Context, screen: Screen, alignment: tuple[Alignment, ...]
) -> list[WeighedHint]:
    """The paper's: the most relevant elements of the observations that resemble this screen."""
    best: dict[str, WeighedHint] = {}
    for seen, aligned in zip(context.memory.observations, alignment, strict=True):
        elements = [each for each in seen.screen.elements if each.tappable and each.label]
        if not aligned.kept:
            continue
        scores = plain_relevance(context.goal, elements, context.embedder)
        for element, score in zip(elements, scores, strict=True):
            here = screen.find(element.key)
            text = f"{_quoted(element.label)} is a {element.role} {_where(element, seen.screen)}"
            hint = Hint(text, here.index if here else None, element.label)
            best.setdefault(element.label, WeighedHint(hint, score, seen.depth))
    return list(best.values())


def _ahead(context: Context, screen: Screen, found: list[Finding]) -> list[WeighedHint]:
    depths = {
        context.memory.locate(seen.screen): seen.depth
        for seen in reversed(context.memory.observations)
    }
    hints = []
    for key, finding in best_behind(found).items():
        here = screen.find(key)
        way = " › ".join(_clipped(name) for name in finding.names[:-1])
        # A value from an earlier run may be out of date, and a model would repeat it as true.
        fresh = finding.path[-1].target in context.memory.map.seen
        detail = finding.control.detail if fresh else ""
        hint = Hint(
            f"{way} has {_quoted(finding.control.label)}"
            + (f": {_quoted(detail)}" if detail else ""),
            here.index if here else None,
            finding.control.label,
            scroll=finding.path[0].control.role == "list",
        )
        hints.append(WeighedHint(hint, finding.score, depths.get(finding.path[-1].target, 0)))
    if pending := unconfirmed(screen, context.memory.tried.on(screen), context.scorer):
        choice, button = _quoted(pending.choice.label), _quoted(pending.button.label)
        text = f"{choice} may take effect only after {button}"
        hints.append(WeighedHint(Hint(text, pending.button.index), pending.score, 0))
    return hints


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
