"""The explorer: it probes out and back while something else is awaited, and tells what it saw."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from mobile_explorer_core._app_map.place import SCROLL
from mobile_explorer_core._control.early_exits import Abort, LookAfresh, Stop
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._errors import DeviceError
from mobile_explorer_core._exploration.gate import Gate
from mobile_explorer_core._exploration.memory import Memory, Observation
from mobile_explorer_core._exploration.outline import Outliner
from mobile_explorer_core._exploration.pace import Deadline, Pace, Until
from mobile_explorer_core._exploration.rankers import Ranker
from mobile_explorer_core._exploration.rollback import Result, Rollback
from mobile_explorer_core._record.details import CANDIDATES, Outline
from mobile_explorer_core._record.events import CandidatesRanked, ProbeFinished, ProbeStarted
from mobile_explorer_core._safety.wording import plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, use
from mobile_explorer_core._screens.screen import Screen


@dataclass
class Explorer:
    """`assembly.build_explorer` chooses its parts."""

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
    keeps_probe: bool
    _just_failed: bool = False

    def explore(self, start: Screen, until: Until) -> Result:
        """Probe until the wait is over, time runs out, or nothing is left to try."""
        if not self.depth:
            return "unchanged"
        if reason := self._reason_to_rest(start, until):
            self.phone.journal.note("not_probing", f"Not probing: {reason}.")
            return "unchanged"
        self.memory.visit(start)
        spent: set[str] = set()
        while not until.done() and until.seconds_left() > self.pace.cost(1):
            if (first := self._choose(start, (), until, spent)) is None:
                break
            self.phone.hold("probe")
            if until.done() or not self._still_on(start):
                break
            links = self.memory.map.graph.number_of_edges()
            result = self._probe(start, first, until)
            self._just_failed = result == "failed"
            if result in ("kept", "failed"):
                return result
            if not self.ranker.revisits or self.memory.map.graph.number_of_edges() <= links:
                spent.add(first.key)
        return "restored"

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

    def outline(self, screen: Screen) -> Outline:
        """What is known to lie ahead. Ask once for each step."""
        outline = self.outliner.outline(screen)
        self.memory.observations.clear()
        return outline

    def chart(self, move: Move) -> None:
        """Put a move on the map, though its effect may not stay."""
        if self.charts:
            allowed = move.element is not None and not self.gate.refusal(move.before, move.element)
            self.memory.chart(move, allowed)

    def _reason_to_rest(self, start: Screen, until: Until) -> str:
        verifier = self.phone.verifier
        just_failed, self._just_failed = self._just_failed, False
        if just_failed and self.rollback.verified:
            return "the last rollback failed, and this action should not be lost too"
        if reason := self.gate.obstacle(start):
            return reason
        needed = self.pace.cost(1) + verifier.watch_seconds(start)
        if until.done() or until.seconds_left() <= needed:
            return "the model answers too soon to leave room"
        return "" if verifier.watch(start) else "the screen changed by itself"

    def _choose(
        self, start: Screen, trail: Sequence[Move], until: Until, spent: Container[str] = ()
    ) -> Element | None:
        """Rank the controls where `trail` ends, record the table, and return the best to probe."""
        screen, journal = trail[-1].after if trail else start, self.phone.journal
        candidates = self.ranker.rank(screen)
        doubts = self.rollback.doubts(start, trail, until.seconds_left())
        hops_left = self.depth - len(trail) - 1
        useless = self.ranker.useless(screen, trail[-1] if trail else None, hops_left)

        def reason_to_skip(element: Element) -> str:
            return (
                self.gate.refusal(screen, element)
                or self.gate.undoes_last_action(screen, element)
                or ("it has been probed in this step" if element.key in spent else "")
                or doubts.get(element.index)
                or useless.get(element.index, "")
            )

        table = tuple(
            replace(each, skipped=reason_to_skip(screen.elements[each.element]))
            for each in candidates
        )
        chosen = next((each.element for each in table if not each.skipped), None)
        journal.emit(
            CandidatesRanked(
                depth=len(trail) + 1,
                screen=journal.screen(screen),
                candidates=journal.detail(CANDIDATES, table),
                chosen=chosen,
            )
        )
        return None if chosen is None else screen.elements[chosen]

    def _probe(
        self, start: Screen, first: Element, until: Until, by_person: bool = False
    ) -> Result:
        phone = self.phone
        label = SCROLL if first.role == "list" else first.label
        phone.journal.emit(ProbeStarted(label=label, by_person=by_person))
        try:
            with phone.offering_probes(start, None):
                result = self._out_and_back(start, first, until)
        except (Abort, LookAfresh, DeviceError):
            phone.journal.emit(ProbeFinished(result="abandoned"))
            raise
        phone.journal.emit(ProbeFinished(result=result))
        phone.stop.poll()
        return result

    def _out_and_back(self, start: Screen, first: Element, until: Until) -> Result:
        trail: list[Move] = []
        try:
            arrived = self._descend(start, first, until, trail)
            stands_on_tap = arrived and len(trail) == 1 and first.tappable
            if self.keeps_probe and stands_on_tap and until.wants(first):
                self.memory.follow(trail[0])
                return "kept"
        except Stop:
            pass  # It is raised again once the phone is back.
        with self.phone.stop.deferred():
            result = self.rollback.run(start, trail) if trail else "unchanged"
        for position in reversed(range(len(trail))):
            self.ranker.note_hop(trail[position], max(0, self.depth - position - 1))
        return result

    def _descend(self, start: Screen, first: Element, until: Until, trail: list[Move]) -> bool:
        """False if the last hop may or may not have reached the phone."""
        phone, screen = self.phone, start
        element: Element | None = first
        while element is not None:
            began, action = phone.time.now(), use(element)
            self.memory.tried.on(screen).add(element.key)
            sent = phone.send(action, "probe", settle=self.rollback.verified)
            if sent.status in ("refused", "not_recorded"):
                break
            trail.append(Move(screen, action, element, sent.screen))
            self.memory.observations.append(Observation(sent.screen, len(trail)))
            if sent.status == "unknown":
                return False
            self.pace.observe("hop", phone.time.now() - began)
            self.chart(trail[-1])
            if len(trail) >= self.depth or until.done() or not self._may_go_on(trail, until):
                break
            screen, element = sent.screen, self._choose(start, trail, until)
        return True

    def _may_go_on(self, trail: list[Move], until: Until) -> bool:
        hop = trail[-1]
        # The launcher's icons are the way into the task's own app.
        left_app = hop.after.package != hop.before.package
        if self.gate.strict and left_app and not self.memory.is_launcher(hop.before):
            return False
        in_time = until.seconds_left() > self.pace.cost(len(trail) + 1)
        return self.rollback.can_go_past(hop) and not self.gate.obstacle(hop.after) and in_time

    def _still_on(self, start: Screen) -> bool:
        verifier = self.phone.verifier
        if not self.gate.strict or verifier.judge(start, self.phone.fresh_screen()).same:
            return True
        return verifier.check(start, "before_action").same
