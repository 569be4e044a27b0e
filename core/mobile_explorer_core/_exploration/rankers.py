"""Which controls are worth a probe, and in which order."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import ClassVar

from mobile_explorer_core._app_map.place import Control, Place
from mobile_explorer_core._exploration.app_choice import likely_apps
from mobile_explorer_core._exploration.findings import controls_ahead
from mobile_explorer_core._exploration.gate import Gate
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.ranking import own_scores, plain_relevance, rank, weigh_ahead
from mobile_explorer_core._exploration.scoring import GoalScorer, NameScorer
from mobile_explorer_core._exploration.usefulness import useless_controls
from mobile_explorer_core._record.details import Candidate
from mobile_explorer_core._safety.wording import closes_screen, plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen

#: Behind one control. More would be out of reach within a step, and slow to score.
_MOST_PLACES = 12
#: What is unknown nearby comes before a somewhat likelier guess that has to be walked to.
_COST_OF_A_HOP, _COST_OF_A_SCROLL = 0.15, 0.02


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

    def rank(self, screen: Screen, arrival: Move | None, taps_left: int) -> list[Candidate]:
        """Best first, with a reason to skip each whose probe could not help."""
        controls = self._controls(screen)
        relevance = plain_relevance(self.scorer, controls)
        return self._ordered(screen, controls, relevance, [None] * len(controls), {})

    def rule_out(self, screen: Screen) -> None:
        """Note that nothing on this screen may be probed."""

    def has_enough(self, start: Screen) -> bool:
        """Whether more probes are unlikely to help."""
        return False

    @contextmanager
    def aimed_at(self, name: str) -> Iterator[None]:
        """Within this block, rank for a control of that name rather than for the goal."""
        usual, self.scorer = self.scorer, NameScorer(name, self.scorer)
        try:
            yield
        finally:
            self.scorer = usual

    def _ordered(
        self,
        screen: Screen,
        controls: Sequence[Element],
        relevance: Sequence[float],
        ahead: Sequence[float | None],
        frontiers: Mapping[int, float],
    ) -> list[Candidate]:
        tried = self.memory.tried.on(screen)
        candidates = rank(controls, relevance, ahead, tried, self.revisit_penalty, frontiers)
        if self.chance:
            self.chance.shuffle(candidates)
        return candidates

    def _controls(self, screen: Screen) -> list[Element]:
        return [e for e in screen.elements if e.tappable or (e.role == "list" and self.scrolls)]


@dataclass
class LookAheadRanker(Ranker):
    """Ours: also by what the map knows to lie behind each. Every probe is a small risk."""

    revisits = True

    gate: Gate
    app_names: Mapping[str, str]
    #: For each place ranked in this run, the keys of the controls that may be probed.
    _open: dict[str | None, set[str]] = field(default_factory=dict)

    def rank(self, screen: Screen, arrival: Move | None, taps_left: int) -> list[Candidate]:
        memory, controls, node = self.memory, self._controls(screen), self.memory.locate(screen)
        own, ahead = weigh_ahead(screen, controls, memory.map, self.scorer, memory.tried.on(screen))
        worth = {e: max(a, b or 0.0) for e, a, b in zip(controls, own, ahead, strict=True)}
        reasons = useless_controls(memory, self.scorer, self.gate, screen, worth, arrival)
        if memory.is_launcher(screen):
            apps = likely_apps(worth, self.scorer, self.app_names)
            own = [apps.get(each.index, score) for each, score in zip(controls, own, strict=True)]
            unlikely = (each.index for each in controls if each.index not in apps)
            reasons = dict.fromkeys(unlikely, "the goal has no bearing on it")
        allowed = [
            e for e in controls if e.index not in reasons and not self.gate.refusal(screen, e)
        ]
        self._open[node] = set() if self.gate.obstacle(screen) else {each.key for each in allowed}
        frontiers = {}
        for each in (each for each in allowed if node and memory.map.link(node, each.key)):
            if unknown := list(self._frontier(node or "", each, taps_left, {node})):
                frontiers[each.index] = round(max(unknown) - _cost_of(each), 3)
            else:
                reasons[each.index] = "the map already has what lies behind it"
        candidates = self._ordered(screen, controls, own, ahead, frontiers)
        return [replace(each, skipped=reasons.get(each.element, "")) for each in candidates]

    def rule_out(self, screen: Screen) -> None:
        self._open[self.memory.locate(screen)] = set()

    def has_enough(self, start: Screen) -> bool:
        if isinstance(self.scorer, NameScorer):
            return False  # The search itself says when its control is found.
        if (flipped := self.memory.just_flipped) and not self.scorer.names(flipped.label):
            # The goal puts it in other words, so words cannot tell whether anything is left.
            return True
        ahead = controls_ahead(self.memory.map, Place.of(start), self.scorer)
        in_view = (each for each in start.elements if not self.gate.is_allowed_by_rule(start, each))
        return self.scorer.is_met_by([*in_view, *(each for _, found in ahead for each in found)])

    def _frontier(
        self, node: str, used: Control | Element, taps_left: int, met: set[str | None]
    ) -> Iterator[float]:
        """The scores of the controls with an unknown outcome that lie within reach behind one."""
        app_map = self.memory.map
        place, link = app_map.place(node), app_map.link(node, used.key)
        at_home = self.memory.is_launcher(place)
        taps_left -= used.role != "list" and not at_home
        if link is None or taps_left < 0 or not link.navigates or link.target in met:
            return
        target = app_map.place(link.target)
        ends_there = target.package != place.package and self.gate.strict and not at_home
        if ends_there or len(met) > _MOST_PLACES:
            return
        met.add(link.target)
        hard_to_undo = app_map.notes(target.package).hard_to_undo
        may_probe = self._open.get(link.target)
        earlier = place.by_key if used.role == "list" else {}
        controls = [each for each in target.controls if each.role != "text"]
        for each, score in zip(controls, own_scores(self.scorer, controls), strict=True):
            if may_probe is None:
                # The gate needs the screen itself, so this is a guess until the run gets there.
                is_open = each.role == "list" or (each.key not in earlier and _may_navigate(each))
            else:
                is_open = each.key in may_probe
            if not is_open or each.key in hard_to_undo:
                continue
            if app_map.link(link.target, each.key):
                further = self._frontier(link.target, each, taps_left, met)
                yield from (score - _cost_of(each) for score in further)
            elif taps_left or each.role == "list":
                yield score


def _cost_of(hop: Control | Element) -> float:
    """A scroll stays on the page, and so is no guess at where to look."""
    return _COST_OF_A_SCROLL if hop.role == "list" else _COST_OF_A_HOP


def _may_navigate(control: Control) -> bool:
    element = Element(0, control.role, control.label, (0, 0, 0, 0))
    is_act = plainly_commits(element) or closes_screen(control.label)
    return control.role in ("button", "tab") and not is_act
