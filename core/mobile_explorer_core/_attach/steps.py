"""Turns what the proxies hear into steps, on the run's thread.

A step begins when the agent asks its model about a new look at the phone.
"""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import cast

from PIL import Image

from mobile_explorer_core._attach.adb.offer import Offer
from mobile_explorer_core._attach.calls import Call, Calls
from mobile_explorer_core._attach.door import AttachedPhone
from mobile_explorer_core._attach.exploring import Exploring, announced
from mobile_explorer_core._attach.heard.answers import Answer
from mobile_explorer_core._attach.heard.inbox import Inbox, Remark
from mobile_explorer_core._attach.heard.looks import Output
from mobile_explorer_core._attach.inputs import Inputs
from mobile_explorer_core._attach.model.exchange import Exchange, Over
from mobile_explorer_core._attach.pauses import AgentEnded, Pauses
from mobile_explorer_core._attach.presets import Preset
from mobile_explorer_core._attach.silence import SilenceWatch
from mobile_explorer_core._basics.errors import DeviceError
from mobile_explorer_core._control.debugger import PausePoint
from mobile_explorer_core._control.early_exits import LookAfresh
from mobile_explorer_core._exploration.outline import with_own_hints
from mobile_explorer_core._record.details import Outline
from mobile_explorer_core._record.events import NoteKind
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen

_POLL_SECONDS = 0.02
#: Decoding a prompt's pictures at once would slow the proxy, which is still sending them on.
_HEAD_START_SECONDS = 0.03
#: Pause waits this long for a call or an input to hold, and then pauses with neither.
_IDLE_PAUSE_SECONDS = 1.0

NO_TEXT = "The agent has not read the accessibility tree, so no text is known. --explore reads it."


def _blank() -> Frame:
    return Frame.from_image(Image.new("RGB", (1080, 2400)))


@dataclass
class _Step:
    screen: Screen
    seen_at: float | None
    """When the agent took the look that it goes by; None if it acts without one."""
    call: Call | None = None
    """The one that began it."""
    outline: Outline = field(default_factory=Outline)
    outline_text: str = ""
    acted: bool = False


class Steps:
    def __init__(
        self, run: Run, inbox: Inbox, calls: Calls, preset: Preset, agent_ended: Callable[[], bool]
    ) -> None:
        self._run = run
        self._phone = phone = cast(AttachedPhone, run.phone)
        self._journal = run.journal
        self._inbox = inbox
        self._calls = calls
        self._exploring = Exploring(run, inbox) if inbox.explores else None
        self._agent_ended = agent_ended
        self._inputs = Inputs(phone, inbox.slot)
        self._silence = SilenceWatch(inbox, phone.journal, preset)
        self._step: _Step | None = None
        self._looked_at: float | None = None
        #: When the phone was last left somewhere that the agent does not expect.
        self._moved_at = 0.0
        self._unpaused_at = time.monotonic()
        self._pauses = pauses = Pauses(
            inbox, phone.journal, calls, self._inputs, preset, self._take_news, agent_ended
        )
        phone.describe_pause, phone.attend = pauses.describe, pauses.attend
        phone.on_move = self._observe

    def follow(self) -> None:
        """Until the agent has ended."""
        while not self._inbox.closed.is_set():
            if self._agent_ended():
                self._inbox.closed.set()
            self._phone.stop.poll()
            self._silence.check(ended=False)
            item = self._pauses.next_item(_POLL_SECONDS)
            try:
                with self._offering_probes():
                    self._handle(item)
                    self._release_replies()
            except LookAfresh as moved:
                self._moved_at = time.monotonic()
                self._observe(*moved.moves)
                self._phone.outdated = True
                # With no input held, none is lost until the agent sends one.
                lost = isinstance(item, Offer) and not item.decided
                kind: NoteKind = "dropped" if lost else "info"
                self._journal.note(
                    kind, f"{moved} Inputs meant for the old screen are dropped.", moved.by_person
                )
            except AgentEnded:
                pass
            if isinstance(item, Offer):
                item.decide(passes=False)

    def finish(self, agent_ended: bool) -> None:
        """Record what is left, once nothing more can pass."""
        while item := self._pauses.next_item(0):
            if isinstance(item, Exchange) and item.attempt:
                with suppress(DeviceError):
                    self._record_call(self._calls.read(item))
            else:
                self._take_news(item)
        self._silence.check(agent_ended)
        self._phone.end_typing()
        screen = None
        if self._phone.input_unfinished and not self._phone.stop.wanted:
            with suppress(DeviceError):
                screen = self._phone.last_look()
        self._phone.finish_input(screen)

    def _handle(self, item: object) -> None:
        if isinstance(item, Exchange):
            self._take_call(item)
        elif isinstance(item, Offer):
            self._take_offer(item)
        else:
            self._take_news(item)
            # A reply that has just come is held at a point of its own.
            if self._is_pause_overdue() or (item is None and self._calls.held):
                self._hold("waiting")

    def _is_pause_overdue(self) -> bool:
        now = time.monotonic()
        if not self._phone.control.pause_wanted.is_set():
            self._unpaused_at = now
        return now - self._unpaused_at > _IDLE_PAUSE_SECONDS

    def _take_news(self, item: object) -> None:
        """What needs no decision."""
        match item:
            case Remark():
                self._journal.note(item.kind, self._calls.scrubbed(item.message))
            case Output():
                self._phone.looks.add(item)
                self._looked_at = item.made
                self._silence.looked(item)
            case Answer():
                self._journal.phone_answered(item.command, item.text(), item.exit_code)
            case Over():
                call, step = self._calls.record_answer(item), self._step
                if step and call is step.call and not item.attempt.problem:
                    self._run.latencies.add(item.attempt.seconds or 0.0)

    def _take_call(self, exchange: Exchange) -> None:
        if exchange.attempt and not self._phone.debugger.may_pause:
            exchange.spoken.wait(_HEAD_START_SECONDS)
        call = self._calls.read(exchange)
        self._record_call(call)
        if (step := self._step) is None:
            return
        with self._offering_probes():
            self._hold("step" if step.call is call else "waiting")
            if self._exploring and self._is_about(step, call) and not self._is_stale(step):
                self._exploring.explore(step.screen, call, self._agent_ended)

    def _record_call(self, call: Call) -> None:
        self._phone.end_typing()
        if self._begins_step(call):
            step = self._begin_step(self._looked_at or call.exchange.made, call)
            if self._exploring:
                step.outline = self._exploring.outline(step.screen, call)
                step.outline_text = announced(step.outline, self._journal)
        now = self._step
        self._calls.ask(call, now.outline_text if now and self._is_about(now, call) else "")

    def _begins_step(self, call: Call) -> bool:
        """Some calls are errands, such as a greeting or looking up an app's package."""
        step, looked, picture = self._step, self._looked_at is not None, call.picture
        if step is None:
            return looked or picture is not None
        if step.call is None:
            return looked or picture is not None or step.acted
        main = picture is not None or call.opening == step.call.opening
        if step.acted:
            return looked or main
        return (looked and main) or (picture is not None and picture != step.call.picture)

    def _is_about(self, step: _Step, call: Call) -> bool:
        """Whether the call is to choose what to do on the step's screen."""
        first = step.call
        return not step.acted and bool(first and (call.picture or call.opening == first.opening))

    def _begin_step(self, seen_at: float | None, call: Call | None = None) -> _Step:
        phone, screen = self._phone, self._catch_up(call.picture if call else None)
        phone.finish_input(screen)
        if phone.control.breakpoints.loop:
            self._run.loops.check(screen)
        self._journal.begin_step(screen)
        if phone.control.breakpoints.text and not screen.elements:
            self._inbox.remark("warning", f"The breakpoint on text cannot be hit. {NO_TEXT}")
        self._step, self._looked_at = _Step(screen, seen_at, call), None
        return self._step

    def _catch_up(self, picture: Frame | None = None) -> Screen:
        try:
            return self._phone.catch_up()
        except DeviceError as error:
            # The agent may get by where we cannot, and it is not ours to stop for that.
            self._inbox.remark("warning", f"A step is recorded without its screen. {error}")
            return self._phone.see(Screen(picture or _blank(), tree_problem=str(error)))

    def _take_offer(self, offer: Offer) -> None:
        phone, step = self._phone, self._step
        if not self._is_stale(step, offer):
            self._inputs.hurry(offer, step.screen if step else None)
        self._silence.heard(offer)
        looked = self._looked_at is not None
        began = step is None or (step.call is None and step.acted and looked)
        if step is None or began:
            step = self._begin_step(self._looked_at)
        elif phone.looks or (phone.outdated and not phone.listened_to):
            phone.finish_input(screen := self._catch_up())
            # A picture alone does not outdate the tree that approvals go by.
            step.screen = screen if screen.elements else step.screen
        step.acted, self._looked_at = True, None
        if not offer.decided and self._is_stale(step, offer):
            self._journal.note(
                "dropped", "An input meant for an earlier screen was not sent.", intended=True
            )
            return
        with self._inputs.holding(offer):
            if began and not offer.decided:
                self._hold("step")
            self._inputs.take(offer, step.screen)

    def _is_stale(self, step: _Step | None, offer: Offer | None = None) -> bool:
        """Whether the phone has been moved since the agent looked."""
        blind = offer.made if offer else float("inf")
        return ((step and step.seen_at) or blind) < self._moved_at

    def _release_replies(self) -> None:
        for call in list(self._calls.open):
            exchange = call.exchange
            if call.answered and not (call.shown or exchange.closed or exchange.released):
                call.shown = True
                self._hold("reply")
            if call.answered or exchange.closed or exchange.replacement is not None:
                self._calls.release(call)

    def _hold(self, point: PausePoint) -> None:
        if not self._phone.debugger.may_pause or self._inbox.closed.is_set():
            return
        hints, step, call = self._phone.hold(point).hints, self._step, self._calls.held
        if hints is not None and step and call:
            step.outline = with_own_hints(step.outline, hints)
            step.outline_text = text = announced(step.outline, self._journal)
            self._calls.ask_again(call.with_outline(text))

    def _offering_probes(self) -> AbstractContextManager[None]:
        if self._exploring is None or self._step is None:
            return nullcontext()
        return self._phone.offering_probes(self._step.screen, self._exploring.probe)

    def _observe(self, *moves: Move) -> None:
        if self._exploring:
            self._exploring.observe(*moves)
