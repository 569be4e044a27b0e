"""Probes: out, and back, while the model thinks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, Protocol

from mobile_explorer_core._control.debugger import Debugger
from mobile_explorer_core._control.early_exits import Abort, LookAfresh, Stop
from mobile_explorer_core._errors import DeviceError
from mobile_explorer_core._exploration.blind_rollback import BlindRollback
from mobile_explorer_core._exploration.candidates import Chooser
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.memory import Move, Observation
from mobile_explorer_core._exploration.side_effects import (
    came_back_changed,
    report_changes_on_the_way,
    report_side_effect,
)
from mobile_explorer_core._exploration.verified_rollback import VerifiedRollback, resembles
from mobile_explorer_core._record.events import (
    ProbeFinished,
    ProbeStarted,
    RollbackFinished,
    RollbackStarted,
)
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._safety.wording import closes_screen
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import use
from mobile_explorer_core._screens.screen import Screen

Result = Literal["restored", "unchanged", "kept", "failed"]

#: A look older than this is not trusted to aim a tap by.
FRESH_SECONDS = 0.3


class Errand(Protocol):
    """What probing fills the time for."""

    def done(self) -> bool: ...

    def seconds_left(self) -> float: ...

    def wants(self, element: Element) -> bool:
        """Whether the model's action is a tap on this element of the start screen."""


class Untimed:
    """For probes that no model is waiting on."""

    def __init__(self, seconds_left: Callable[[], float] = lambda: float("inf")) -> None:
        self.seconds_left = seconds_left

    def done(self) -> bool:
        return False

    def wants(self, element: Element) -> bool:
        return False


class Prober:
    def __init__(self, context: Context, debugger: Debugger) -> None:
        self.kept: Move | None = None
        """The hop that the last probe was left standing on."""
        self._context = context
        self._debugger = debugger
        self._chooser = Chooser(context)
        self._just_failed = False

    def explore(self, start: Screen, errand: Errand, depth: int) -> Result:
        """Probe until the answer comes, time runs out, or nothing is left to try."""
        context = self._context
        if not depth:
            return "unchanged"
        if reason := self._reason_to_rest(start, errand):
            context.journal.note("not_probing", f"Not probing: {reason}.")
            return "unchanged"
        if not context.verifier.watch(start):
            context.journal.note("not_probing", "Not probing: the screen changed by itself.")
            return "unchanged"
        if context.charts:
            context.memory.visit(start)
        spent: set[str] = set()
        while not errand.done() and self._fits(errand, 1):
            first = self._chooser.choose(start, (), depth, spent, errand.seconds_left())
            if first is None:
                break
            self._debugger.gate("probe")
            if errand.done() or not self._still_on(start):
                break
            links = context.memory.map.graph.number_of_edges()
            result = self.probe(start, first, errand, depth)
            self._just_failed = result == "failed"
            if result in ("kept", "failed"):
                return result
            # With a map, a control is worth another visit for as long as visits teach something.
            if not context.agent.look_ahead or context.memory.map.graph.number_of_edges() <= links:
                spent.add(first.key)
        return "restored"

    def probe(
        self, start: Screen, first: Element, errand: Errand, depth: int, by_person: bool = False
    ) -> Result:
        journal = self._context.journal
        label = "(scroll down)" if first.role == "list" else first.label
        journal.emit(ProbeStarted(label=label, by_person=by_person))
        trail: list[Move] = []
        try:
            with self._debugger.probing():
                result = self._out_and_back(start, first, errand, depth, trail)
        except (Abort, LookAfresh, DeviceError):
            journal.emit(ProbeFinished(result="abandoned"))
            raise
        journal.emit(ProbeFinished(result=result))
        self._debugger.poll()
        return result

    def _reason_to_rest(self, start: Screen, errand: Errand) -> str:
        context = self._context
        just_failed, self._just_failed = self._just_failed, False
        if just_failed and context.agent.verified_rollback:
            return "the last rollback failed, and this action should not be lost too"
        if reason := self._chooser.obstacle(start):
            return reason
        if errand.done() or not self._fits(errand, 1, context.verifier.watch_seconds(start)):
            return "the model answers too soon to leave room"
        return ""

    def _out_and_back(
        self, start: Screen, first: Element, errand: Errand, depth: int, trail: list[Move]
    ) -> Result:
        context = self._context
        try:
            arrived = self._descend(start, first, errand, depth, trail)
            stands_on_tap = arrived and len(trail) == 1 and first.tappable
            if context.agent.keep_probe and stands_on_tap and errand.wants(first):
                self.kept = trail[0]
                return "kept"
        except Stop:
            pass  # It is raised again once the phone is back.
        with self._debugger.finishing():
            result = self._roll_back(start, trail)
        for position in reversed(range(len(trail))):
            if hops_left := depth - position - 1:
                self._chooser.note_frontier(trail[position], hops_left)
        return result

    def _descend(
        self, start: Screen, first: Element, errand: Errand, depth: int, trail: list[Move]
    ) -> bool:
        """False if the last hop may or may not have reached the phone."""
        context, phone = self._context, self._context.phone
        element: Element | None = first
        screen = start
        while element is not None:
            began, action = context.time.now(), use(element)
            context.memory.tried.on(screen).add(element.key)
            sent = phone.send(action, "probe", settle=context.agent.verified_rollback)
            if sent.status in ("refused", "not_recorded"):
                break
            trail.append(Move(screen, action, element, sent.screen))
            context.memory.observations.append(Observation(sent.screen, len(trail)))
            if sent.status == "unknown":
                return False
            context.pace.observe("hop", context.time.now() - began)
            context.chart(trail[-1])
            if context.agent.look_ahead:
                # Scored now, while there is time, for the next step's hints.
                context.scorer.scores(sent.screen.elements)
            if len(trail) == depth or errand.done() or not self._may_go_on(trail, errand):
                break
            screen = sent.screen
            element = self._chooser.choose(start, trail, depth, (), errand.seconds_left())
        return True

    def _may_go_on(self, trail: list[Move], errand: Errand) -> bool:
        context, hop = self._context, trail[-1]
        # The launcher's icons are the way into the task's own app.
        left_app = hop.after.package != hop.before.package
        if context.guarded and left_app and not context.memory.is_launcher(hop.before):
            return False
        went_nowhere = hop.action.kind == "tap" and resembles(hop.before, hop.after)
        if context.agent.verified_rollback and (went_nowhere or closes_screen(hop.action.label)):
            return False
        return not self._chooser.obstacle(hop.after) and self._fits(errand, len(trail) + 1)

    def _fits(self, errand: Errand, depth: int, besides: float = 0.0) -> bool:
        """Whether there is time for one more hop and, if the budget adapts, for the way back."""
        needed = self._context.pace.cost(1, depth) if self._context.agent.adaptive_budget else 0
        return errand.seconds_left() > needed + besides

    def _still_on(self, start: Screen) -> bool:
        context = self._context
        phone = context.phone
        if not context.guarded:
            return True
        if phone.since_look > FRESH_SECONDS:
            phone.look()
        if context.verifier.judge(start, phone.screen).same:
            return True
        return context.verifier.check(start, "before_action").same

    def _roll_back(self, start: Screen, trail: list[Move]) -> Result:
        context, agent = self._context, self._context.agent
        if not trail:
            return "unchanged"
        rollback = VerifiedRollback(context) if agent.verified_rollback else BlindRollback(context)
        if agent.verified_rollback and is_interrupted(trail[-1].after):
            # Where the last tap led shows only once the pop-up has gone.
            context.phone.wait_out_pop_up()
            trail[-1] = replace(trail[-1], after=context.phone.screen)
        if agent.verified_rollback and context.verifier.judge(start, context.phone.screen).same:
            context.verifier.check(start)
            return "unchanged"
        problem = self._attempt(1, start, trail, lambda: rollback.level1(start, trail))
        if agent.side_effect_detection and isinstance(rollback, VerifiedRollback) and not problem:
            last = [(trail[-1], trail[-1].after)] if len(trail) > 1 else []
            report_changes_on_the_way(context, rollback.passed or last)
        if problem == "lost":
            if context.charts:
                context.memory.blame_level1(trail)
            if agent.two_level_rollback:
                problem = self._attempt(2, start, trail, lambda: rollback.level2(start, trail))
        return "failed" if problem else "restored"

    def _attempt(
        self, level: Literal[1, 2], start: Screen, trail: list[Move], run: Callable[[], str]
    ) -> Literal["", "lost", "changed"]:
        context = self._context
        context.journal.emit(RollbackStarted(level=level))
        reason = run()
        changed = (
            bool(reason)
            and context.agent.side_effect_detection
            and came_back_changed(context, start)
        )
        if changed and report_side_effect(context, start, trail, reason):
            reason = ""
        context.journal.emit(RollbackFinished(restored=not reason, reason=reason))
        return "" if not reason else "changed" if changed else "lost"
