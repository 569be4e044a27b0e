"""Which control to probe next."""

import random
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace

from mobile_explorer_core._engine.context import Context
from mobile_explorer_core._engine.memory import Move
from mobile_explorer_core._engine.verified_rollback import resembles
from mobile_explorer_core._map.place import Place
from mobile_explorer_core._map.ranking import plain_relevance, rank, weigh_ahead
from mobile_explorer_core._record.details import CANDIDATES
from mobile_explorer_core._record.events import CandidatesRanked
from mobile_explorer_core._safety.gate import denies_app, is_interrupted, leaving_loses
from mobile_explorer_core._safety.surroundings import shows_a_value
from mobile_explorer_core._safety.wording import closes_screen, names_a_place
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen

#: From the launcher, only the apps likeliest to be the task's are opened.
_APPS_OPENED = 2
#: Below this, a row of content is not worth the risk of opening.
_LEAST_RELEVANCE = 0.12
_ITEMS_OPENED = 3

Shape = tuple[str, str, int]


class Chooser:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._chance = random.Random(context.settings.seed)
        #: Places behind which nothing is left to learn, and down to how many hops.
        self._exhausted: dict[str | None, int] = {}

    def obstacle(self, screen: Screen) -> str:
        """Why no probe may start from, or go on from, this screen."""
        context = self._context
        if screen.tree_problem or not screen.elements:
            return "its accessibility tree cannot be trusted"
        if screen.frame.black:
            return "the picture is black, so a rollback could not be verified"
        if denies_app(context.settings, screen.package):
            return "a deny rule covers this app"
        if context.guarded and is_interrupted(screen):
            return "a pop-up covers it"
        return leaving_loses(screen) if context.guarded else ""

    def choose(
        self,
        start: Screen,
        trail: Sequence[Move],
        limit: int,
        spent: Container[str],
        room: float,
    ) -> Element | None:
        """Rank the controls where `trail` ends, record the table, and return the best to probe.

        `spent` has the keys of those done with, and `room` the seconds left for the whole probe.
        """
        context, agent = self._context, self._context.agent
        screen, depth = trail[-1].after if trail else start, len(trail) + 1
        elements = self._controls(screen)
        tried = context.memory.tried.on(screen)
        ahead: list[float | None] = [None] * len(elements)
        if agent.look_ahead:
            relevance, ahead = weigh_ahead(
                screen, elements, context.memory.map, context.scorer, tried
            )
        else:
            relevance = plain_relevance(context.goal, elements, context.embedder)
        candidates = rank(elements, relevance, ahead, tried, context.settings.revisit_penalty)
        if not agent.ranked_probing:
            self._chance.shuffle(candidates)
        node = context.memory.locate(screen) if context.charts else None
        way_back = (
            context.memory.way_back(start)
            if agent.verified_rollback and agent.two_level_rollback
            else None
        )
        useless = self._useless(screen, trail[-1] if trail else None)
        table = []
        for candidate in candidates:
            element = screen.elements[candidate.element]
            reason = (
                context.refusal(screen, element)
                or self._undoes_last_action(screen, element)
                or ("it has been probed in this step" if element.key in spent else "")
                or self._no_way_back(screen, element, way_back, depth, room)
                or useless.get(element.index, "")
                or self._nothing_new(screen, node, element, limit - depth)
            )
            table.append(replace(candidate, skipped=reason) if reason else candidate)
        chosen = next((each.element for each in table if not each.skipped), None)
        context.journal.emit(
            CandidatesRanked(
                depth=depth,
                screen=context.journal.screen(screen),
                candidates=context.journal.detail(CANDIDATES, tuple(table)),
                chosen=chosen,
            )
        )
        return None if chosen is None else screen.elements[chosen]

    def note_frontier(self, hop: Move, hops_left: int) -> None:
        """Remember whether a deeper probe through this hop could still learn anything."""
        context, screen = self._context, hop.after
        if not context.agent.look_ahead or (node := context.memory.locate(screen)) is None:
            return
        undoable = context.memory.map.notes(screen.package).hard_to_undo
        useless = self._useless(screen, hop)
        open_ends = not self.obstacle(screen) and any(
            each.index not in useless
            and not context.refusal(screen, each)
            and each.key not in undoable
            and not self._nothing_new(screen, node, each, hops_left - 1)
            for each in self._controls(screen)
        )
        if not open_ends:
            self._exhausted[node] = max(self._exhausted.get(node, 0), hops_left)

    def _controls(self, screen: Screen) -> list[Element]:
        scrolls = self._context.agent.scroll_probes
        return [
            each for each in screen.elements if each.tappable or (each.role == "list" and scrolls)
        ]

    def _undoes_last_action(self, screen: Screen, element: Element) -> str:
        """A "Follow" that the model has just tapped turns into its opposite, in any wording."""
        trunk = self._context.memory.trunk
        last = trunk[-1] if trunk and self._context.guarded else None
        if last is None or last.element is None or last.in_place:
            return ""
        replaced = element.bounds == last.element.bounds and element.key != last.element.key
        same_page = resembles(last.before, screen)
        return "it took the place of the control just used" if replaced and same_page else ""

    def _useless(self, screen: Screen, arrival: Move | None) -> dict[int, str]:
        """By index, the controls whose probe could not help. Every probe is a small risk."""
        context = self._context
        if not context.agent.look_ahead:
            return {}
        controls = self._controls(screen)
        own, ahead = weigh_ahead(screen, controls, context.memory.map, context.scorer, ())
        worth = [max(score, behind or 0.0) for score, behind in zip(own, ahead, strict=True)]
        launcher = context.memory.is_launcher(screen)
        best_apps = sorted(worth, reverse=True)[:_APPS_OPENED]
        same_page = arrival.before if arrival and arrival.in_place else None
        well_known = self._well_known_shapes(screen, controls)
        reasons = {}
        for each, score in zip(controls, worth, strict=True):
            if each.role == "tab" and each.selected:
                reasons[each.index] = "it is the open tab"
            elif closes_screen(each.label) and each.role != "tab":
                reasons[each.index] = "it only leads back"
            elif shows_a_value(each, screen) and not context.scorer.mentions(each.label):
                reasons[each.index] = "a tap may change its value, and the goal is not about it"
            elif same_page and each.tappable and same_page.find(each.key):
                reasons[each.index] = "it was in view a hop earlier"
            elif _shape(each) in well_known and not context.scorer.mentions(each.label):
                reasons[each.index] = "the items like it all led to the same kind of page"
            elif launcher and context.agent.ranked_probing and score < best_apps[-1]:
                reasons[each.index] = "other apps are likelier to be the task's"
            elif (
                each.role == "button" and score < _LEAST_RELEVANCE and not names_a_place(each.label)
            ):
                reasons[each.index] = "it has too little to do with the goal"
        return reasons

    def _well_known_shapes(self, screen: Screen, controls: Sequence[Element]) -> set[Shape]:
        """The kinds of item on this screen of which enough have been opened to know the rest."""
        app_map = self._context.memory.map
        targets = {
            link.control.key: app_map.place(link.target)
            for link in app_map.links(self._context.memory.locate(screen))
        }
        pages: dict[Shape, list[Place]] = defaultdict(list)
        for each in controls:
            if each.role == "button" and each.key in targets:
                pages[_shape(each)].append(targets[each.key])
        return {
            shape
            for shape, (first, *rest) in pages.items()
            if len(rest) + 1 >= _ITEMS_OPENED and all(first.overlap(e) >= 0.5 for e in rest)
        }

    def _no_way_back(
        self, screen: Screen, element: Element, way_back: int | None, depth: int, room: float
    ) -> str:
        context = self._context
        if not context.agent.verified_rollback:
            return ""
        closes = closes_screen(element.label) and element.role != "tab"
        failed = element.key in context.memory.map.notes(screen.package).hard_to_undo
        if not closes and not failed and not screen.layers.floating:
            return ""
        if closes and depth > 1:
            return "it only leads back"
        if screen.layers.floating and depth > 1 and not failed:
            return ""
        what = "Back did not undo it before" if failed else "it closes the screen"
        if way_back is None:
            return f"{what}, and no safe route leads back here"
        if context.agent.adaptive_budget and context.pace.cost(1, depth + way_back) > room:
            return f"{what}, and there is no time for Level 2"
        return ""

    def _nothing_new(
        self, screen: Screen, node: str | None, element: Element, hops_left: int
    ) -> str:
        context = self._context
        link = context.memory.map.link(node, element.key) if context.agent.look_ahead else None
        if link is None:
            return ""
        leaves_app = context.memory.map.place(link.target).package != screen.package
        ends_there = leaves_app and context.guarded and not context.memory.is_launcher(screen)
        spent = not link.navigates or self._exhausted.get(link.target, 0) >= hops_left
        if spent or ends_there:
            return "the map already has what lies behind it"
        return ""


def _shape(element: Element) -> Shape:
    return element.role, element.resource_id, element.bounds[2] - element.bounds[0]
