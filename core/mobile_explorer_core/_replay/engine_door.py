"""The doors through which our own agent is replayed, on a live phone or on a taped one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mobile_explorer_core._agent.door import EngineDoor
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._control.consent import RECALLED_AS, Consent
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._devices.interface.device import App
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.tape import recalled
from mobile_explorer_core._replay.moments import Moments
from mobile_explorer_core._replay.scenes import Scene
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._replay.taped_phone import SessionPhone
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

_AGENTS_OWN = ("action", "route")


class EnginesPhone(SessionPhone):
    """The recorded phone as the agent knew it. It shows where a probe goes that is not taped."""

    def __init__(self, tape: Tape, clock: Clock) -> None:
        super().__init__(tape, clock)
        self.tape = tape
        # The gate was as strict as that.
        self.info = replace(self.info, real=tape.started.device.real)

    def apps(self) -> tuple[App, ...]:
        for names in recalled(self.tape.state.events, self.tape.blobs, "apps", dict[str, str]):
            return tuple(App(name, package) for package, name in names.items())
        return super().apps()

    def show(self, screen: ev.ScreenRef) -> None:
        """As far as the tape has a scene for it."""
        if scene := self._scenes.get(screen) or self._scenes.get(screen.key):
            self._position.move(scene)
            self._arrived = None

    @cached_property
    def _scenes(self) -> dict[object, Scene]:
        seen = [scene for scene in self.tape.scenes if scene.seen]
        return {name: scene for scene in seen for name in (scene.screen, scene.screen.key)}


@dataclass(frozen=True)
class _Answer:
    package: str
    agreed: bool
    asked: bool


class TapedConsent(Consent):
    """Each answer is the recorded one, and comes when it did."""

    def __init__(self, phone: Phone, tape: Tape) -> None:
        super().__init__(phone, phone.control, bool)
        answers = recalled(tape.state.events, tape.blobs, RECALLED_AS, _Answer)
        self._taped = {each.package: each for each in answers}

    @property
    def needed(self) -> bool:
        return bool(self._taped)

    def _known(self, package: str) -> bool | None:
        answer = self._taped.get(package)
        return answer.agreed if answer and not answer.asked else None

    def _asked(self, package: str) -> bool:
        return package in self._taped and self._taped[package].agreed


class VettingDoor(EngineDoor):
    vet: Callable[[Action], None]
    """Gets each of the agent's own inputs before it is sent, and may end the run."""

    def _record_start(self, action: Action, role: ev.InputRole, shown: Frame | None = None) -> None:
        if role in (*_AGENTS_OWN, "person"):
            self.vet(action)
        self._sending(action, role)
        super()._record_start(action, role, shown)

    def _sending(self, action: Action, role: ev.InputRole) -> None:
        pass


class TapedDoor(VettingDoor):
    """Gives the recorded looks while the inputs are the recorded ones, and else the device's."""

    device: EnginesPhone

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.first_astray: int | None = None
        """The step in which a probe first left the recording."""
        self.consent = TapedConsent(self, self.device.tape)
        self._moments = Moments(self.device.tape.state, self.time)
        #: A probe has left the recording, and the agent has not acted since.
        self._astray = False
        self._shown: ev.ScreenRef | None = None
        self._outcome: ev.InputFinished | None = None
        self.journal.listeners.append(self._hear)

    def begin_step(self, recorded: ev.StepStarted) -> None:
        self._moments.reach(recorded)
        self._shown, self._astray = recorded.screen, False

    def before_asking(self) -> None:
        if asked := self._moments.in_step(ev.ModelAsked):
            self._moments.reach(asked)

    def allows(
        self, action: Action, seen: Screen, thought: str = "", also: Sequence[Action] = ()
    ) -> bool:
        """Nothing is at stake, so nobody is asked. What a person declined is declined again."""
        if self.device.info.real:
            self.notice_language(seen)
        coming, events = self._moments.next, self.device.tape.state.events
        for at in reversed(range(coming.seq if coming else len(events))):
            if isinstance(event := events[at], ev.PersonIntervened) and event.what == "declined":
                self.journal.emit(event)
                return False
            if isinstance(event, (*ev.MOMENTS, ev.ModelAnswered, ev.StepStarted)):
                break
        return True

    def fresh_screen(self) -> Screen:
        if self._astray:
            return super().fresh_screen()
        return self._look("refresh", self.look) if self._taped_look("refresh") else self.screen

    def _look(self, kind: ev.LookKind, look: Callable[[], Screen]) -> Screen:
        return super()._look(kind, look if self._astray else lambda: self._from_tape(kind))

    def _from_tape(self, kind: ev.LookKind) -> Screen:
        coming = self._moments.next
        taken: ev.Looked | ev.InputFinished | None = self._outcome or self._taped_look(kind)
        self._outcome = None
        if taken:
            self._moments.reach(taken)
            self._shown = taken.screen or self._shown
        elif isinstance(coming, ev.StepStarted) and kind == "settle":
            self._shown = coming.screen  # An older session has no other looks.
        # It knows already which of its windows last.
        screen = self.device.tape.screen(self._shown or self.device.tape.scenes[0].screen)
        if self._screen is not None:
            screen.reuse(self._screen)
        self._screen, self._looked = screen, self.clock.now()
        self._watcher.frame(screen.frame)
        return screen

    def _taped_look(self, kind: ev.LookKind) -> ev.Looked | None:
        return self._moments.find(
            ev.Looked, lambda each: isinstance(each, ev.Looked), lambda each: each.kind == kind
        )

    def _sending(self, action: Action, role: ev.InputRole) -> None:
        def is_this(each: ev.InputStarted) -> bool:
            # The referee has judged the agent's own input, by rules that allow another point.
            return each.role in _AGENTS_OWN if own else (each.role, each.action) == (role, action)

        def may_pass(each: ev.Event) -> bool:
            return not isinstance(each, ev.StepStarted) if own else isinstance(each, ev.Looked)

        own = role in (*_AGENTS_OWN, "person")
        taped = (
            self._moments.find(ev.InputStarted, may_pass, is_this)
            if own or not self._astray
            else None
        )
        if taped:
            self._moments.reach(taped)
        elif not self._astray and self._shown:
            self.device.show(self._shown)
            self.first_astray = self.first_astray or self.journal.step
        self._astray = taped is None

    def _perform(self, deliver: Callable[[Action], None], action: Action) -> ev.InputFinished:
        if self._astray or not isinstance(done := self._moments.next, ev.InputFinished):
            self._astray = True
            return super()._perform(deliver, action)
        if done.status in ("ok", "unknown"):
            self._outcome = done
        else:
            self._moments.reach(done)
        return ev.InputFinished(status=done.status, message=done.message)

    def _hear(self, event: ev.Event) -> None:
        if isinstance(event, ev.ModelAnswered) and (answer := self._moments.in_step(type(event))):
            self._moments.reach(answer)
        elif isinstance(event, ev.Looked | ev.InputFinished | ev.ModelAsked) and not self._astray:
            self._moments.go_on()
