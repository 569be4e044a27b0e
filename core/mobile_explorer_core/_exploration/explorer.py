"""The explorer: it probes out and back while something else is awaited, and tells what it saw."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from mobile_explorer_core._app_map.place import SCROLL
from mobile_explorer_core._basics.errors import DeviceError
from mobile_explorer_core._control.early_exits import Abort, LookAfresh, Stop
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._exploration.consenting import agreed_only, seek_consent
from mobile_explorer_core._exploration.gate import Gate
from mobile_explorer_core._exploration.memory import Memory, Observation
from mobile_explorer_core._exploration.outline import Outliner
from mobile_explorer_core._exploration.pace import Deadline, Pace, Until
from mobile_explorer_core._exploration.rankers import Ranker
from mobile_explorer_core._exploration.rollback import Result, Rollback
from mobile_explorer_core._record.details import CANDIDATES, Candidate, Outline
from mobile_explorer_core._record.events import CandidatesRanked, ProbeFinished, ProbeStarted
from mobile_explorer_core._safety.wording import plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, use
from mobile_explorer_core._screens.screen import Screen

Ending = TypeVar("Ending", Result, Literal["abandoned"])


@dataclass
class Explorer:
    """`assembly.build_explorer` chooses its parts, which only this folder uses."""

    phone: Phone
    memory: Memory
    gate: Gate
    ranker: Ranker
    rollback: Rollback
    outliner: Outliner
    pace: Pace
    depth: int
    charts: bool
    """Whether anything reads the map."""
    _just_failed: bool = False

    def explore(self, start: Screen, until: Until) -> Result:
        """Probe until the wait is over, time runs out, or nothing is left to try."""
        if not self.depth:
            return "unchanged"
        if reason := self._reason_to_rest(start, until) or self._lacks_consent(start, until):
            self.phone.journal.note("not_probing", f"Not probing: {reason}.")
            return "unchanged"
        self.memory.visit(start)
        return self._search(start, until)

    def probe(self, element: Element) -> bool:
        """One probe that a person asked for, from the latest screen. False if it is not back."""
        start = self.phone.screen
        if why := plainly_commits(element) or ("it is only text" if element.role == "text" else ""):
            self.phone.journal.note("info", f"'{element.label}' was not probed: {why}.")
            return True
        self.phone.verifier.watch(start)
        return self._probe(start, element, Deadline(), by_person=True) != "failed"

    def observe(self, *moves: Move) -> None:
        """Learn from inputs that somebody else chose."""
        for move in moves:
            self.memory.follow(move)
            self.chart(move)
            self.memory.forget_values(move, only_navigates=self._is_allowed(move))

    def outline(self, screen: Screen) -> Outline:
        """What is known to lie ahead. Ask once for each step."""
        outline = self.outliner.outline(screen)
        self.memory.observations.clear()
        return outline

    def refusal(self, screen: Screen, element: Element) -> str:
        """Why it would not use this control unasked; empty if it would."""
        return self.gate.refusal(screen, element)

    def chart(self, move: Move) -> None:
        """Put a move on the map, though its effect may not stay."""
        if self.charts:
            self.memory.chart(move, self._is_allowed(move))

    def _is_allowed(self, move: Move) -> bool:
        used = move.element
        return self.charts and used is not None and not self.gate.refusal(move.before, used)

    def _reason_to_rest(self, start: Screen, until: Until) -> str:
        verifier = self.phone.verifier
        just_failed, self._just_failed = self._just_failed, False
        if just_failed and self.rollback.verified:
            return "the last rollback failed, and this action should not be lost too"
        if reason := self.gate.obstacle(start):
            return reason
        if self.ranker.has_enough(start):
            return "what the goal asks for has been found"
        needed = self.pace.cost(1) + verifier.watch_seconds(start)
        if until.done() or until.seconds_left() <= needed:
            return "the model answers too soon to leave room"
        return "" if verifier.watch(start) else "the screen changed by itself"

    def _lacks_consent(self, start: Screen, until: Until) -> str:
        """Nobody is asked until there is something to probe."""
        if not self.phone.consent.needed:
            return ""
        table = self._ranked(start, (), until, self.depth)
        return seek_consent(table, start, self.phone, self.memory.is_launcher(start))

    def _search(self, start: Screen, until: Until) -> Result:
        """Each probe goes out from the start, and all the way back."""
        spent: set[str] = set()
        while not until.done() and until.seconds_left() > self.pace.cost(1):
            if (first := self._choose(start, (), until, spent)) is None:
                break
            self.phone.hold("probe")
            if until.done() or not self._still_on(start):
                break
            links = self.memory.map.graph.number_of_edges()
            result = self._probe(start, first, until)
            self.phone.stop.poll()
            self._just_failed = result == "failed"
            if result == "failed":
                return result
            if not self.ranker.revisits or self.memory.map.graph.number_of_edges() <= links:
                spent.add(first.key)
        return "restored"

    def _choose(
        self, start: Screen, trail: Sequence[Move], until: Until, spent: Container[str] = ()
    ) -> Element | None:
        """Rank the controls where `trail` ends, record the table, and return the best to probe."""
        screen = trail[-1].after if trail else start
        table = self._table(start, trail, until, self.depth - len(trail))
        return self._record_choice(screen, without(table, screen, spent), len(trail) + 1)

    def _table(
        self, start: Screen, trail: Sequence[Move], until: Until, taps_left: int
    ) -> list[Candidate]:
        screen = trail[-1].after if trail else start
        table = self._ranked(start, trail, until, taps_left)
        return agreed_only(table, screen, self.phone, self.memory.is_launcher(screen))

    def _ranked(
        self, start: Screen, trail: Sequence[Move], until: Until, taps_left: int
    ) -> list[Candidate]:
        screen = trail[-1].after if trail else start
        doubts = self.rollback.doubts(start, trail, until.seconds_left())

        def reason_to_skip(element: Element) -> str:
            return (
                self.gate.refusal(screen, element)
                or self.gate.undoes_last_action(screen, element)
                or doubts.get(element.index, "")
            )

        return [
            replace(each, skipped=reason_to_skip(screen.elements[each.element]) or each.skipped)
            for each in self.ranker.rank(screen, trail[-1] if trail else None, taps_left)
        ]

    def _record_choice(
        self, screen: Screen, table: Sequence[Candidate], depth: int, taps: int | None = None
    ) -> Element | None:
        journal = self.phone.journal
        chosen = next((each.element for each in table if not each.skipped), None)
        shown, blob = journal.screen(screen), journal.detail(CANDIDATES, tuple(table))
        journal.emit(
            CandidatesRanked(depth=depth, screen=shown, candidates=blob, chosen=chosen, taps=taps)
        )
        return None if chosen is None else screen.elements[chosen]

    def _probe(
        self, start: Screen, first: Element, until: Until, by_person: bool = False
    ) -> Result:
        trail: list[Move] = []
        with self._recorded_probe(start, first, by_person):
            # A Stop is raised again once the phone is back.
            with suppress(Stop):
                element: Element | None = first
                while element and self._hop(start, element, trail, len(trail) + 1):
                    deeper = len(trail) < self.depth and self._may_go_on(trail, until)
                    element = self._choose(start, trail, until) if deeper else None
            with self.phone.stop.deferred():
                result = self.rollback.run(start, trail) if trail else "unchanged"
            return self._finish(result)

    @contextmanager
    def _recorded_probe(self, start: Screen, first: Element, by_person: bool) -> Iterator[None]:
        label = SCROLL if first.role == "list" else first.label
        self.phone.journal.emit(ProbeStarted(label=label, by_person=by_person))
        try:
            with self.phone.offering_probes(start, None):
                yield
        except (Abort, LookAfresh, DeviceError):
            self._finish("abandoned")
            raise

    def _finish(self, result: Ending, depth: int = 0) -> Ending:
        self.phone.journal.emit(ProbeFinished(result=result, depth=depth))
        return result

    def _hop(self, start: Screen, element: Element, trail: list[Move], taps: int) -> bool:
        """Use an element where `trail` ends, and add that to it. False unless it surely arrived."""
        phone, screen = self.phone, trail[-1].after if trail else start
        action = use(element, screen)
        self.memory.tried.on(screen).add(element.key)
        sent = phone.send(action, "probe", settle=self.rollback.verified)
        if sent.status in ("ok", "unknown"):
            trail.append(Move(screen, action, element, sent.screen))
            self.memory.observations.append(Observation(sent.screen, taps))
        if sent.status == "ok":
            self.pace.observe("hop", sent.seconds)
            self.chart(trail[-1])
        return sent.status == "ok"

    def _may_go_on(self, trail: Sequence[Move], until: Until) -> bool:
        in_time = not until.done() and until.seconds_left() > self.pace.cost(len(trail) + 1)
        return in_time and self._leads_on(trail[-1])

    def _leads_on(self, hop: Move) -> bool:
        # The launcher's icons are the way into the task's own app.
        left_app = hop.after.package != hop.before.package
        if self.gate.strict and left_app and not self.memory.is_launcher(hop.before):
            return False
        if self.gate.obstacle(hop.after):
            self.ranker.rule_out(hop.after)
            return False
        return self.rollback.can_go_past(hop)

    def _still_on(self, start: Screen) -> bool:
        verifier = self.phone.verifier
        if not self.gate.strict or verifier.judge(start, self.phone.fresh_screen()).same:
            return True
        return verifier.check(start, "before_action").same


def without(table: Sequence[Candidate], screen: Screen, spent: Container[str]) -> list[Candidate]:
    return [
        replace(each, skipped=each.skipped or "it has been probed in this step")
        if screen.elements[each.element].key in spent
        else each
        for each in table
    ]
