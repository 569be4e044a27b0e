"""Which control to probe next."""

import random
from collections.abc import Container, Sequence
from dataclasses import replace

from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.memory import Move
from mobile_explorer_core._exploration.ranking import plain_relevance, rank, weigh_ahead
from mobile_explorer_core._exploration.usefulness import useless_controls
from mobile_explorer_core._exploration.verified_rollback import resembles
from mobile_explorer_core._record.details import CANDIDATES
from mobile_explorer_core._record.events import CandidatesRanked
from mobile_explorer_core._safety.gate import obstacle
from mobile_explorer_core._safety.rules import denies_app
from mobile_explorer_core._safety.wording import closes_screen
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen


class Chooser:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._chance = random.Random(context.settings.seed)
        #: Places behind which nothing is left to learn, and down to how many hops.
        self._exhausted: dict[str | None, int] = {}

    def obstacle(self, screen: Screen) -> str:
        context = self._context
        if denies_app(context.settings, screen.package, context.app_name(screen)):
            return "a deny rule covers this app"
        return obstacle(screen, context.guarded)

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
        useless = useless_controls(context, screen, elements, trail[-1] if trail else None)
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
        useless = useless_controls(context, screen, self._controls(screen), hop)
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
