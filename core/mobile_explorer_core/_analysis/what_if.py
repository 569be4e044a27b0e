"""What other values of d, λ and δ would have changed in a recorded run.

Only what the record settles is worked out. Past the first divergence, the run would have met
other screens, so the counts are of recorded choices and say nothing of how it would have ended.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from sys import intern
from typing import Any

from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import CANDIDATES, OUTLINE, Candidate
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import Probe, RunState
from mobile_explorer_core._screens.verdict import Verdict


@dataclass(frozen=True, slots=True)
class Effect:
    """What one setting would have changed."""

    setting: str
    summary: str
    divergence: int | None = None
    """The `seq` of the first event that would have been another."""
    first: str = ""
    """What would have happened there."""
    unknown_from: int | None = None
    """The `seq` from which only a new run can tell, though nothing recorded changes."""


@dataclass(frozen=True, slots=True)
class Distribution:
    """How often each distance was recorded, by what the tree and pixel tests said."""

    same: Counter[int] = field(default_factory=Counter)
    different: Counter[int] = field(default_factory=Counter)
    untested: Counter[int] = field(default_factory=Counter)
    misjudged: set[int] = field(default_factory=set)
    """The distances at which δ alone rejected a screen that both other tests accepted."""

    def add(self, verdict: Verdict) -> None:
        groups = {True: self.same, False: self.different, None: self.untested}
        groups[other_tests(verdict)][verdict.distance] += 1
        if other_tests(verdict) and verdict.distance > verdict.delta:
            self.misjudged.add(verdict.distance)

    def largest(self) -> int:
        return max((*self.same, *self.different, *self.untested), default=0)

    def suggestion(self) -> int | None:
        """The least δ that mends what δ decided wrongly. None if it decided nothing wrongly.

        A screen that δ lets through is still rejected if its tree or its pixels differ.
        """
        return max(self.misjudged, default=None)


def other_tests(verdict: Verdict) -> bool | None:
    """Whether the tree and pixel tests found the screens the same; None if neither ran."""
    results = [result for result in (verdict.tree, verdict.pixels) if result is not None]
    return all(results) if results else None


def same_under(verdict: Verdict, delta: int) -> bool:
    passes = verdict.distance <= delta
    if passes == (verdict.distance <= verdict.delta):
        return verdict.same
    return passes and other_tests(verdict) is not False


def priority_under(candidate: Candidate, penalty: float) -> float:
    return round(candidate.worth - penalty * candidate.probed_before, 6)


@dataclass(frozen=True, slots=True)
class _Contest:
    """λ moves all repeats alike, so only the best repeat and the best new control can swap."""

    seq: int
    chosen: str
    rival: str
    repeated: bool
    """Whether the repeat was chosen."""
    tie: float
    """The λ at which the two tie."""


class WhatIf:
    """Reads a run's details once, which takes a while; each question after that is quick."""

    def __init__(self, state: RunState, blobs: Blobs) -> None:
        self.recorded: dict[str, Any] = state.settings_at(len(state.events))
        self.distribution = Distribution()
        #: Checks that any δ decides alike, in the order of their first showing.
        self._checks: dict[object, list[ev.ScreenChecked]] = defaultdict(list)
        for check in state.checks:
            self.distribution.add(verdict := check.verdict)
            alike = verdict.distance, verdict.delta, verdict.same, other_tests(verdict)
            self._checks[alike].append(check)
        self._probes = [*state.crawl, *state.probes()]
        self._choices = 0
        #: Each probe's hops, with how deep they went as counted against d.
        self._hops = _counted_hops(state, self._probes)
        self._reaches = [max(taps for taps, _ in hops) for hops in self._hops]
        self._contests: list[_Contest] = []
        self._hint_depths: Counter[int] = Counter()
        for step in state.steps:
            for ranking in step.rankings:
                self._read_ranking(ranking, blobs, state)
            if step.hints and step.hints.hints:
                hints = OUTLINE.load(blobs, step.hints.guidance).hints
                self._hint_depths.update(each.depth for each in hints if not each.rejected)

    def effects(self, values: Mapping[str, Any]) -> list[Effect]:
        """Those of the values that differ from the run's last, the earliest divergence first."""
        asked = {"depth": self._depth, "revisit_penalty": self._penalty, "delta": self._delta}
        found = [
            effect(values[name])
            for name, effect in asked.items()
            if isinstance(self.recorded.get(name), int | float)
            and values[name] != self.recorded[name]
        ]
        return sorted(found, key=lambda each: (each.divergence is None, each.divergence or 0))

    def _read_ranking(self, ranking: ev.CandidatesRanked, blobs: Blobs, state: RunState) -> None:
        if ranking.chosen is None:
            return
        self._choices += 1
        allowed = [each for each in CANDIDATES.load(blobs, ranking.candidates) if not each.skipped]
        chosen = next((each for each in allowed if each.element == ranking.chosen), None)
        switches = state.settings_at(ranking.seq).get("switches")
        at_random = isinstance(switches, dict) and switches.get("ranked_probing") is False
        if chosen is None or at_random:
            return
        if rivals := [each for each in allowed if each.probed_before != chosen.probed_before]:
            rival = max(rivals, key=lambda each: priority_under(each, 0))
            lead = priority_under(chosen, 0) - priority_under(rival, 0)
            tie = round(lead if chosen.probed_before else -lead, 6)
            labels = intern(chosen.label), intern(rival.label)
            self._contests.append(_Contest(ranking.seq, *labels, chosen.probed_before, tie))

    def _delta(self, delta: int) -> Effect:
        changed = [
            alike
            for alike in self._checks.values()
            if same_under(alike[0].verdict, delta) != alike[0].verdict.same
        ]
        count, total = (sum(map(len, each)) for each in (changed, self._checks.values()))
        summary = f"{count} of {total} screen checks change"
        if not changed:
            return Effect("delta", summary)
        verdict = changed[0][0].verdict
        result = "rejected" if verdict.same else "accepted"
        first = f"a screen at distance {verdict.distance} is {result}"
        return Effect("delta", summary, changed[0][0].seq, first)

    def _penalty(self, penalty: float) -> Effect:
        changed = [
            contest
            for contest in self._contests
            if (penalty > contest.tie if contest.repeated else penalty < contest.tie)
        ]
        summary = f"{len(changed)} of {self._choices} choices change"
        if not changed:
            return Effect("revisit_penalty", summary)
        first = f"'{changed[0].rival}' is probed instead of '{changed[0].chosen}'"
        return Effect("revisit_penalty", summary, changed[0].seq, first)

    def _depth(self, depth: int) -> Effect:
        if depth > self.recorded["depth"]:
            limit = self.recorded["depth"]
            stopped = (hops[0][1].seq for hops in self._hops if hops[-1][0] >= limit)
            summary = "deeper screens were never seen, so only a new run can tell"
            return Effect("depth", summary, unknown_from=next(stopped, 0))
        reaches = zip(self._reaches, self._hops, strict=True)
        cut = [hops for reach, hops in reaches if reach > depth or not depth]
        lost = sum(count for seen_at, count in self._hint_depths.items() if seen_at > depth)
        summary = (
            f"{len(cut)} of {len(self._probes)} probes are cut short, "
            f"{lost} of {self._hint_depths.total()} hints lost"
        )
        if not cut:
            return Effect("depth", summary)
        first = next(hop for taps, hop in cut[0] if taps > depth or not depth)
        return Effect("depth", summary, first.seq, f"there is no {first.action.describe()}")


def _counted_hops(state: RunState, probes: list[Probe]) -> list[list[tuple[int, ev.InputStarted]]]:
    taps: dict[int, int | None] = {}
    latest = None
    for event in state.events:
        if isinstance(event, ev.CandidatesRanked):
            latest = event.taps
        elif isinstance(event, ev.InputStarted) and event.role == "probe":
            taps[event.seq], latest = latest, None
    return [
        [
            (at if (counted := taps.get(hop.started.seq)) is None else counted, hop.started)
            for at, hop in enumerate(probe.hops, 1)
        ]
        for probe in probes
        if probe.hops
    ]
