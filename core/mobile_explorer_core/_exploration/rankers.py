"""Which controls are worth a probe, and in which order."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from mobile_explorer_core._exploration.gate import Gate
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.ranking import plain_relevance, rank, weigh_ahead
from mobile_explorer_core._exploration.useful_findings import GoalScorer
from mobile_explorer_core._exploration.usefulness import useless_controls
from mobile_explorer_core._record.details import Candidate
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen


@dataclass
class Ranker:
    """The paper's: by each control's own relevance."""

    revisits: ClassVar[bool] = False
    """Whether a control is worth another probe in the same step, while probes teach something."""

    memory: Memory
    scorer: GoalScorer
    revisit_penalty: float
    scrolls: bool
    chance: random.Random | None
    """If given, the order is random."""

    def rank(self, screen: Screen) -> list[Candidate]:
        controls, tried = self._controls(screen), self.memory.tried.on(screen)
        candidates = rank(controls, *self._weigh(screen, controls), tried, self.revisit_penalty)
        if self.chance:
            self.chance.shuffle(candidates)
        return candidates

    def useless(self, screen: Screen, arrival: Move | None, hops_left: int) -> dict[int, str]:
        """By index, the controls whose probe could not help. Every probe is a small risk."""
        return {}

    def note_hop(self, hop: Move, hops_left: int) -> None:
        """Called for each hop of a probe that has come back, the deepest first."""

    def _weigh(
        self, screen: Screen, controls: Sequence[Element]
    ) -> tuple[list[float], list[float | None]]:
        return plain_relevance(self.scorer, controls), [None] * len(controls)

    def _controls(self, screen: Screen) -> list[Element]:
        return [e for e in screen.elements if e.tappable or (e.role == "list" and self.scrolls)]


@dataclass
class LookAheadRanker(Ranker):
    """Ours: also by what the map knows to lie behind each."""

    revisits = True

    gate: Gate
    #: Places behind which nothing is left to learn, and down to how many hops.
    _exhausted: dict[str, int] = field(default_factory=dict)

    def useless(self, screen: Screen, arrival: Move | None, hops_left: int) -> dict[int, str]:
        controls, node = self._controls(screen), self.memory.locate(screen)
        known = {
            each.index: "the map already has what lies behind it"
            for each in controls
            if self._is_known(screen, node, each, hops_left)
        }
        ranked = self.chance is None
        return known | useless_controls(self.memory, self.scorer, screen, controls, arrival, ranked)

    def note_hop(self, hop: Move, hops_left: int) -> None:
        screen = hop.after
        # Scored now, while there is time, for the next step's hints.
        self.scorer.scores(screen.elements)
        if not hops_left or (node := self.memory.locate(screen)) is None:
            return
        hard_to_undo = self.memory.map.notes(screen.package).hard_to_undo
        useless = self.useless(screen, hop, hops_left - 1)
        if self.gate.obstacle(screen) or all(
            each.index in useless or self.gate.refusal(screen, each) or each.key in hard_to_undo
            for each in self._controls(screen)
        ):
            self._exhausted[node] = max(self._exhausted.get(node, 0), hops_left)

    def _weigh(
        self, screen: Screen, controls: Sequence[Element]
    ) -> tuple[list[float], list[float | None]]:
        memory = self.memory
        return weigh_ahead(screen, controls, memory.map, self.scorer, memory.tried.on(screen))

    def _is_known(self, screen: Screen, node: str | None, element: Element, hops_left: int) -> bool:
        if (link := self.memory.map.link(node, element.key)) is None:
            return False
        leaves_app = self.memory.map.place(link.target).package != screen.package
        ends_there = leaves_app and self.gate.strict and not self.memory.is_launcher(screen)
        return ends_there or not link.navigates or self._exhausted.get(link.target, 0) >= hops_left
