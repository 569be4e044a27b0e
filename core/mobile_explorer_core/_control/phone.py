"""The door: every input passes it, to be held by the debugger, approved and recorded."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

from mobile_explorer_core._basics.errors import (
    DisconnectedError,
    InputRefusedError,
    NotRecordedError,
)
from mobile_explorer_core._control import run_control as commands
from mobile_explorer_core._control.approvals import Approvals
from mobile_explorer_core._control.consent import Consent
from mobile_explorer_core._control.debugger import Debugger, Decision, PausePoint
from mobile_explorer_core._control.early_exits import LookAfresh, StopCheck
from mobile_explorer_core._control.run_control import Command, RunControl
from mobile_explorer_core._control.verifier import Verifier
from mobile_explorer_core._control.viewer import Viewer
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._record.events import (
    MOMENTS,
    Event,
    InputFinished,
    InputRole,
    InputStarted,
    Paused,
)
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._screens.actions import INPUT_KINDS, Action
from mobile_explorer_core._screens.comparison import same_layout
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import own_words
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.gestures import Move, single_inputs, used_element
from mobile_explorer_core._screens.screen import Screen, is_unlisted

#: The paper's agent sleeps this long after an input, where ours watches.
_FIXED_WAIT = 0.8
#: About twelve pictures a second during a pause, when nothing else needs the phone.
_MIRROR_SECONDS = 0.08
#: The hops of the last few steps' probes. Each holds a screenshot.
_MOST_ARRIVALS = 32

#: Probes an element for a person, and says whether the phone is back.
Prober = Callable[[Element], bool]


@dataclass(frozen=True, slots=True)
class Sent:
    screen: Screen
    status: Literal["ok", "not_recorded", "refused", "unknown", "declined"] = "ok"
    message: str = ""
    moves: tuple[Move, ...] = ()
    """The inputs that are known to have arrived."""
    seconds: float = 0.0
    """From the start of the last input until its effect was seen."""


class Phone(Viewer):
    def __init__(
        self,
        device: Device,
        time: WorkingTime,
        journal: Journal,
        control: RunControl,
        watcher: Watcher,
        multilingual_model: str | None = None,
    ) -> None:
        super().__init__(device, time, journal, watcher, StopCheck(control, journal))
        self.control = control
        self.moment = 0.0
        """The time of the latest of `MOMENTS`. Decide by this, and a replay decides alike."""
        journal.listeners.append(self._note_moment)
        self.embedder = Embedder(multilingual_model, lambda text: journal.note("warning", text))
        self.verifier = Verifier(self)
        self.debugger = Debugger(control, journal, self.stop)
        self._approvals = Approvals(journal, self.pause, control)
        self.consent = Consent(self, control, self._asks_for_consent)
        #: These two are for a driver that holds more than an input. The second gets each command
        #: of a pause, or None while idle, and says whether it has dealt with it.
        self.describe_pause: Callable[[Paused], Paused] = lambda paused: paused
        self.attend: Callable[[Command | None], bool] = lambda command: False
        self._probes_from: tuple[Screen, Prober] | None = None
        #: Where probes came to rest, by the keys of the screen and the control that they used.
        self._arrivals: dict[tuple[str, str], Screen] = {}
        #: "Show password" takes the mark off a field.
        self._password_fields: set[tuple[str, str, str]] = set()

    @property
    def asks(self) -> bool:
        """Whether anything could have to wait for a person's approval."""
        return self.device.info.real and not self.control.approve_all

    def allows_risk(self, risk: str) -> bool:
        return not self.device.info.real or self._approvals.allow_risk(risk)

    def allows(
        self, action: Action, seen: Screen, thought: str = "", also: Sequence[Action] = ()
    ) -> bool:
        """On a real phone, whether the action needs no approval or has got it."""
        if not self.device.info.real:
            return True
        self.notice_language(seen)
        redrawn = bool(action.point and self._trees.doubts(seen, action.point))
        return self._approvals.allow(action, seen, thought, self.embedder, also, redrawn)

    def notice_language(self, screen: Screen) -> None:
        """Change to the multilingual model if this screen needs it. Loading is not working time."""
        with self.time.held():
            self.embedder.notice_screen(own_words(screen.elements), screen.package, self.progress)

    def progress(self, what: str, fraction: float | None) -> None:
        self.stop.poll()
        self._watcher.progress(what, fraction)

    def act(
        self,
        action: Action,
        role: InputRole,
        *,
        seen: Screen | None = None,
        thought: str = "",
        shown: Frame | None = None,
    ) -> Sent:
        """Send an action whose effect is meant to stay, as one input or several.

        A model's action needs approval, going by the screen that it has `seen` and its `thought`.
        """
        self.keep_secret(action, self.screen)
        if seen and not self.allows(action, seen, thought):
            return Sent(self.screen, "declined", "the person did not allow it")
        moves: tuple[Move, ...] = ()
        for single in single_inputs(action, self.screen):
            sent = self.send(single, role, shown=shown)
            moves, shown = moves + sent.moves, None
            if sent.status != "ok":
                break
        return replace(sent, moves=moves)

    def send(
        self,
        action: Action,
        role: InputRole,
        *,
        settle: bool = True,
        expected: Callable[[Screen], bool] | None = None,
        shown: Frame | None = None,
    ) -> Sent:
        """Send one input, once, and look at where it led. Seeing the `expected` ends the wait."""
        self.hold("operation")
        before = self.screen
        self.keep_secret(action, before)
        self._record_start(action, role, shown)
        began, used = self.moment, used_element(action, before)
        done, after = self._perform(self.device.perform, action), before
        if done.status in ("ok", "unknown"):
            expected = expected or self._as_when_probed(before, used)
            after = self.settle(before, expected) if settle else self._look_later()
        if role == "probe" and settle and used and after.key != before.key:
            self._arrivals[before.key, used.key] = after
            self._arrivals = dict([*self._arrivals.items()][-_MOST_ARRIVALS:])
        self.journal.emit(replace(done, screen=self.journal.screen(after)))
        arrived = (Move(before, action, used, after),) if done.status == "ok" else ()
        return Sent(after, done.status, done.message, arrived, self.moment - began)

    def hold(self, point: PausePoint, pending: Action | None = None) -> Decision:
        """Pause here if a person or a breakpoint wants it."""
        self.stop.poll()
        reason = self.debugger.reason_to_pause(point, self.screen, self.app_name(self.screen))
        decision = self.pause(reason, pending) if reason else Decision(pending)
        return decision if point in ("probe", "operation") else self.debugger.with_hints(decision)

    def pause(self, reason: str, pending: Action | None = None, question: str = "") -> Decision:
        """Serve the person until they go on. Raises LookAfresh if the phone is then elsewhere."""
        seen, moves, moved = self.screen, list[Move](), False

        def attend(command: Command | None) -> None:
            nonlocal moved
            if self.attend(command):
                return
            match command:
                case None:
                    self.mirror(_MIRROR_SECONDS)
                case commands.ChangeAction() if command.action is not None:
                    self.keep_secret(command.action, self.screen)
                case commands.ProbeElement():
                    moved |= not self._probe_for_person(command.index)
                case commands.Perform() if command.action.kind in INPUT_KINDS:
                    moved = True
                    moves.extend(self.act(command.action, "person", shown=command.shown).moves)

        with self.time.held():
            paused = self.describe_pause(Paused(reason=reason, pending=pending, question=question))
            decision = self.debugger.pause(paused, attend)
            # The person may also have touched the phone itself.
            could_differ = not (moved or self.clock.virtual or self.control.abort_wanted.is_set())
            if could_differ and (moved := self._has_left(seen)):
                self.verifier.check(seen, "resume")
        if moved:
            raise LookAfresh("The phone was moved on during the pause.", moves, by_person=True)
        self.stop.poll()
        return decision

    @contextmanager
    def offering_probes(self, start: Screen, prober: Prober | None) -> Iterator[None]:
        """At a pause in this block, a person may probe an element of `start`; with None, not."""
        outer, self._probes_from = self._probes_from, (start, prober) if prober else None
        try:
            yield
        finally:
            self._probes_from = outer

    def keep_secret(self, action: Action, screen: Screen) -> None:
        """Keep out of the record text that is about to go into what may be a password field."""
        if action.kind == "type" and action.text and self._may_be_password(action, screen):
            self.journal.conceal(action.text)

    def _asks_for_consent(self, question: str) -> bool:
        return self.pause("Waiting for consent to probe", question=question).yes

    def _note_moment(self, event: Event) -> None:
        if isinstance(event, MOMENTS):
            self.moment = event.time

    def _as_when_probed(
        self, before: Screen, used: Element | None
    ) -> Callable[[Screen], bool] | None:
        """A screen that is just as a probe saw it at rest needs no second look."""
        if (known := self._arrivals.get((before.key, used.key)) if used else None) is None:
            return None

        def has_arrived(seen: Screen) -> bool:
            seen.reuse(known)
            return seen.key == known.key and self.verifier.judge(known, seen).same

        return has_arrived

    def _may_be_password(self, action: Action, screen: Screen) -> bool:
        fields = [each for each in screen.elements if each.role == "input"]
        aimed = [each for each in fields if action.point and each.contains(action.point)]
        meant = aimed or [each for each in fields if each.focused] or fields
        if meant:
            return any(x.password or _name(x, screen) in self._password_fields for x in meant)
        # A list of suggestions hides the page, whose field keeps the focus.
        nodes = (node for window in screen.windows for node in window.walk())
        return is_unlisted(screen) or any(node.password for node in nodes)

    def _has_left(self, seen: Screen) -> bool:
        return not same_layout(seen, self.settle())

    def _record_start(self, action: Action, role: InputRole, shown: Frame | None = None) -> None:
        before = self.screen
        self._password_fields.update(_name(x, before) for x in before.elements if x.password)
        target = (
            before.element_at(action.point) if action.point and action.kind != "swipe" else None
        )
        frame = self.journal.frame(shown or before.frame)
        self.journal.emit(
            InputStarted(
                role=role, action=action, frame=frame, element_key=target.key if target else ""
            )
        )

    def _probe_for_person(self, index: int) -> bool:
        if self._probes_from is None:
            self.journal.note("info", "A probe is under way. Step to its end first.")
            return True
        start, prober = self._probes_from
        if self.look().key != start.key:
            self.journal.note("info", "Nothing was probed: the phone has left this step's screen.")
            return True
        return not 0 <= index < len(start.elements) or prober(self.screen.elements[index])

    def _perform(self, deliver: Callable[[Action], None], action: Action) -> InputFinished:
        try:
            deliver(action)
        except NotRecordedError as error:
            return InputFinished(status="not_recorded", message=str(error))
        except InputRefusedError as error:
            return InputFinished(status="refused", message=str(error))
        except DisconnectedError as error:
            self.reconnect(error)
            message = "the connection dropped, so it may not have arrived"
            return InputFinished(status="unknown", message=message)
        return InputFinished()

    def _look_later(self) -> Screen:
        self.clock.sleep(_FIXED_WAIT)
        return self.look()


def _name(field: Element, screen: Screen) -> tuple[str, str, str]:
    return screen.package, screen.title, field.key
