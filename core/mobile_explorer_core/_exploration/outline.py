"""What the model is told of what lies ahead."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from mobile_explorer_core._app_map.app_map import Link
from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._exploration.findings import Finding, best_behind, findings, unconfirmed
from mobile_explorer_core._exploration.hint_text import clipped, in_quotes, tokens_of, whereabouts
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.outline_lines import can_take, route_to, write_lines
from mobile_explorer_core._exploration.ranking import plain_relevance
from mobile_explorer_core._exploration.scoring import GoalScorer, NameScorer
from mobile_explorer_core._record.details import Alignment, Outline, WeighedHint
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.request import Hint, Route
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.frame import hamming
from mobile_explorer_core._screens.screen import Screen

#: The paper gives a few short lines.
_MOST_HINTS = 3
#: The runners-up are recorded too, for the inspector.
_MOST_WEIGHED = 10
#: Unrelated labels score below this. A hint about one costs time, and may mislead.
_LEAST_HINT = 0.3
#: A route that may save a whole call is worth its few tokens on a fainter chance.
_LEAST_ROUTE = 0.1
#: What scores this much less than the best is unlikely to be wanted instead.
_SPREAD = 0.45
#: A way is followed through if it scores this much, and this much more than any that parts from it.
_CONVINCING, _CLEAR_LEAD = 0.45, 0.08
#: Every byte costs a local model time. With the goal's own switch found, these few will do.
_MOST_ONCE_FOUND = 3
#: Until then the best findings are guesses, so only the first of them come before the doors.
_MOST_GUESSES, _GUESSES_BEFORE_DOORS = 8, 4
#: The multilingual model ranks less well, so with it a longer list pays.
_MOST_MULTILINGUAL_GUESSES = 24
_MOST_UNOPENED = 12
_UNRELATED, _OVER_BUDGET = "it has too little to do with the goal", "it is over the token budget"


@dataclass
class Outliner:
    journal: Journal
    memory: Memory
    scorer: GoalScorer
    looks_ahead: bool
    """Hints come from the map. If not, as in the paper, from the last step's observations."""
    in_full: bool
    """All that fits the budget is shown. If not, only the best finding behind three controls."""
    aligns: bool
    offers_routes: bool
    alignment_delta: int
    tokens: int
    routes: list[Finding] = field(default_factory=list)
    """What each route in the latest outline leads to."""
    _found: list[Finding] = field(default_factory=list)
    _previous: Screen | None = None

    def outline(self, screen: Screen) -> Outline:
        memory, previous, self._previous = self.memory, self._previous, screen
        self._found, self.routes = [], []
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
        if self.looks_ahead or self.offers_routes:
            memory.shown.add(memory.map.visit(Place.of(screen)))
            about = screen if self.aligns else previous or screen
            self._found = findings(memory.map, Place.of(about), self.scorer, memory.shown)
        hints = self._ahead(screen, self._worth_showing(screen, self._least))
        if not self.looks_ahead:
            hints = _best_few(self._observed(screen, alignment), self.tokens)
        return Outline(hints, self._offered(screen), alignment)

    def for_search(
        self, screen: Screen, usual: Outline, name: str, fitting: Container[str]
    ) -> Outline:
        """For a model whose plan names a control that is not known for sure. Call after `outline`.

        It gets the controls whose labels are `fitting`, or else the pages that nobody has opened.
        """
        if not (self._found and self.looks_ahead and self.in_full and self.offers_routes):
            return usual
        app_map = self.memory.map
        found = findings(
            app_map, Place.of(screen), NameScorer(name, self.scorer), self.memory.shown
        )
        known = [each for each in found if screen.find(each.path[0].control.key)]
        fits = [each for each in known if each.control.label in fitting]
        unopened = [
            each
            for each in known
            if each.control.role in ("button", "tab")
            and not app_map.link(each.path[-1].target, each.control.key)
        ]
        likely = [
            *known[:_MOST_ONCE_FOUND],
            *self._doors(screen, known),
            *unopened[:_MOST_UNOPENED],
        ]
        shown = fits if len(fits) > 1 else [*dict.fromkeys([*fits, *likely])]
        return replace(usual, hints=self._ahead(screen, shown), routes=self._offered(screen))

    def _offered(self, screen: Screen) -> tuple[Route, ...]:
        return tuple(
            route_to(each, first.index, self.memory.map)
            for each in self.routes
            if (first := screen.find(each.path[0].control.key))
        )

    def way_on(self, key: str) -> tuple[Link, ...]:
        """The navigating hops of the clearly best known way, if it starts with this control."""
        found = [each for each in self._found if can_take(each)]
        if not found or found[0].score < _CONVINCING or found[0].path[0].control.key != key:
            return ()
        way = found[0].path
        rivals = [each.path for each in found if each.score > found[0].score - _CLEAR_LEAD]
        for hops, link in enumerate(way):
            # The first hop is the model's own choice.
            agreed = all(
                link in path[hops : hops + 1] or path[:hops] != way[:hops] for path in rivals
            )
            if hops and not (link.replayable and agreed):
                return way[:hops]
        return way

    @property
    def _least(self) -> float:
        """The score that a finding needs."""
        least = _LEAST_ROUTE if self.offers_routes and self.in_full else _LEAST_HINT
        return max([least, *(each.score - _SPREAD for each in self._found[:1])])

    def _ahead(self, screen: Screen, found: Sequence[Finding]) -> tuple[WeighedHint, ...]:
        reminders = self._reminders(screen)
        tokens = self.tokens - sum(tokens_of(each.hint.text) for each in reminders)
        # A model that cannot take routes saves no call by reading on.
        tokens = tokens if self.offers_routes else tokens // 6
        lines, self.routes = write_lines(found, self.memory.map, tokens, self.offers_routes)
        depths = {self.memory.locate(e.screen): e.depth for e in reversed(self.memory.observations)}
        hints = (
            WeighedHint(
                Hint(
                    line.text,
                    first.index,
                    best.control.label,
                    first.role == "list",
                    (*line.routes,),
                ),
                best.score,
                depths.get(best.path[-1].target, 0),
            )
            for line in lines
            for best in [line.best]
            if (first := screen.find(best.path[0].control.key))
        )
        shown = {line.best.path[-1].target for line in lines}
        left_out = (
            WeighedHint(
                Hint(" > ".join(map(clipped, each.names))),
                each.score,
                rejected=_OVER_BUDGET if each.score >= self._least else _UNRELATED,
            )
            for each in self._found
            if each.path[-1].target not in shown
        )
        return (*hints, *reminders, *islice(left_out, _MOST_WEIGHED))

    def _worth_showing(self, screen: Screen, least: float) -> list[Finding]:
        """The findings for the outline, in the order in which they get its tokens."""
        known = [each for each in self._found if screen.find(each.path[0].control.key)]
        found = [e for e in known if e.score >= least or self.scorer.names(e.control.label)]
        if not self.in_full:
            return [*best_behind(found).values()][:_MOST_HINTS]
        if self.scorer.is_met_by(screen.elements):
            return []
        named = [each for each in found if self.scorer.names(each.control.label)]
        if flipped := self.memory.just_flipped:
            # A further part of the goal would bear on it about as much as this switch did.
            least = max(_CONVINCING, self.scorer.scores([flipped])[0] - _CLEAR_LEAD)
            return [
                *dict.fromkeys([*(e for e in found[:_MOST_ONCE_FOUND] if e.score >= least), *named])
            ]
        if self.scorer.is_met_by(each.control for each in found):
            return [*dict.fromkeys([*found[:_MOST_ONCE_FOUND], *named])]
        if not self.offers_routes:
            return found
        first, doors = found[:_GUESSES_BEFORE_DOORS], self._doors(screen, known)
        most = _MOST_MULTILINGUAL_GUESSES if self.scorer.is_multilingual else _MOST_GUESSES
        return [*dict.fromkeys([*first, *doors, *found[:most]])]

    def _doors(self, screen: Screen, known: Sequence[Finding]) -> list[Finding]:
        """The buttons that lie only below the fold, or on the likeliest app's first page.

        The model knows better than an embedding what a page holds, so it gets these at any score.
        """
        at_home = self.memory.is_launcher(screen)
        return [
            each
            for each in known
            if each.control.role == "button"
            and (not at_home or each.path[0] == known[0].path[0])
            and all(link.control.role == "list" for link in each.path[at_home:])
        ]

    def _reminders(self, screen: Screen) -> tuple[WeighedHint, ...]:
        pending = unconfirmed(screen, self.memory.tried.on(screen), self.scorer)
        if pending is None or pending.score < _LEAST_HINT:
            return ()
        choice, button = in_quotes(pending.choice.label), in_quotes(pending.button.label)
        hint = Hint(f"{choice} may take effect only after {button}", pending.button.index)
        return (WeighedHint(hint, pending.score, 0),) if tokens_of(hint.text) <= self.tokens else ()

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
                where = whereabouts(element, seen.screen)
                text = f"{in_quotes(element.label)} is a {element.role} {where}"
                hint = Hint(text, here.index if here else None, element.label)
                best.setdefault(element.label, WeighedHint(hint, score, seen.depth))
        return list(best.values())


def with_own_hints(outline: Outline, lines: Iterable[str]) -> Outline:
    """A person's hints. A line that they left alone keeps pointing at its element."""
    known = {each.hint.text: each for each in outline.hints}
    hints = tuple(
        replace(known[line], rejected="") if line in known else WeighedHint(Hint(line), depth=0)
        for line in map(str.strip, lines)
        if line
    )
    return replace(outline, hints=hints)


def _best_few(hints: list[WeighedHint], tokens: int) -> tuple[WeighedHint, ...]:
    def judged() -> Iterator[WeighedHint]:
        given, left = 0, tokens
        for each in sorted(hints, key=lambda weighed: -weighed.score)[:_MOST_WEIGHED]:
            cost = tokens_of(each.hint.text) + 4
            if each.score < _LEAST_HINT:
                yield replace(each, rejected=_UNRELATED)
            elif given == _MOST_HINTS:
                yield replace(each, rejected="others were better")
            elif cost > left:
                yield replace(each, rejected=_OVER_BUDGET)
            else:
                given, left = given + 1, left - cost
                yield each

    return tuple(judged())
