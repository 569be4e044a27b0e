"""When a run pauses, and what the person decides there."""

import queue
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from mobile_explorer_core._control import run_control as commands
from mobile_explorer_core._control.breakpoints import hit_by_event, hits_by_screen
from mobile_explorer_core._control.early_exits import StopCheck
from mobile_explorer_core._control.run_control import Breakpoints, Command, RunControl, Stride
from mobile_explorer_core._record.events import ON_REQUEST, Event, Paused, PersonIntervened, Resumed
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.screen import Screen

#: Where the engine stands: at a step's start, before a probe, the action or any one input, or
#: waiting for the model. An outside agent is also held before it gets the model's reply.
PausePoint = Literal["step", "probe", "action", "operation", "waiting", "reply"]

_PAUSES_AT: dict[Stride | None, tuple[PausePoint, ...]] = {
    None: (),
    "step": ("action",),
    "probe": ("action", "probe"),
    "operation": ("action", "operation"),
}
_BEFORE = {"probe": "Before a probe", "action": "Before the action", "operation": "Before an input"}


@dataclass(frozen=True, slots=True)
class Decision:
    action: Action | None = None
    """The pending action, or the one that the person put in its place. None if they skipped it."""
    hints: tuple[str, ...] | None = None
    """The person's own hints, with which the model is to be asked again."""
    yes: bool = False
    """Their answer, if there was a question."""


class Debugger:
    def __init__(self, control: RunControl, journal: Journal, stop: StopCheck) -> None:
        self._control = control
        self._journal = journal
        self._stop = stop
        self._stride: Stride | None = None
        self._until_step: int | None = None
        self._hit = ""
        self._screen_hits: set[str] = set()
        self._paused = self._announced = False
        self._early: list[Command] = []
        self._hints_by_step: dict[int, tuple[str, ...]] = {}
        journal.listeners.append(self._hear)

    @property
    def hints_edited(self) -> bool:
        """Whether the next decision outside a probe will bring new hints."""
        return self._journal.step in self._hints_by_step

    @property
    def may_pause(self) -> bool:
        """Whether anything is set that could lead to a pause. Any thread may ask."""
        control = self._control
        stepping = self._stride or self._until_step or not control.commands.empty()
        wanted = self._paused or self._hit or control.pause_wanted.is_set()
        return bool(stepping or wanted or control.breakpoints != Breakpoints())

    def reason_to_pause(self, point: PausePoint, screen: Screen, app_name: str) -> str:
        """Empty unless a person or a breakpoint wants a pause here."""
        if self._paused or self._stop.wanted:
            return ""
        self._take_early_commands()
        self._check_screen(screen, app_name)
        # A pause before a probe or an action stands for the one before its first input.
        reason = self._reason(point, announced=self._announced and point == "operation")
        self._announced = bool(reason) and point in ("probe", "action")
        return reason

    def pause(self, paused: Paused, attend: Callable[[Command | None], None]) -> Decision:
        """Wait until the person goes on. `attend` gets each command, and None while idle."""
        # The stride stays until another is given, so that an approval does not end the stepping.
        self._hit = ""
        if self._until_step and self._journal.step >= self._until_step:
            self._until_step = None
        self._paused = True
        self._control.pause_wanted.clear()
        self._journal.emit(paused)
        try:
            return self._serve(Decision(paused.pending), bool(paused.question), attend)
        finally:
            self._paused = False
            self._journal.emit(Resumed())

    def with_hints(self, decision: Decision) -> Decision:
        """Hints can be edited at any pause, but must wait for a probe to come back."""
        return replace(decision, hints=self._hints_by_step.pop(self._journal.step, None))

    def forget_breakpoint_hit(self) -> None:
        self._hit = ""

    def _hear(self, event: Event) -> None:
        if not self._paused:
            self._hit = self._hit or hit_by_event(self._control.breakpoints, event)

    def _check_screen(self, screen: Screen, app_name: str) -> None:
        if self._control.breakpoints.app or self._control.breakpoints.text:
            hits = hits_by_screen(self._control.breakpoints, screen, app_name)
            self._hit = self._hit or min(hits - self._screen_hits, default="")
            self._screen_hits = hits

    def _reason(self, point: PausePoint, announced: bool) -> str:
        points, step = self._control.breakpoints, self._journal.step
        if self._hit:
            return self._hit
        if point == "step" and self._until_step and step >= self._until_step:
            return f"Reached step {step}"
        if point == "reply" and points.before_reply:
            return "Before the reply"
        marked = {"action": points.before_action, "probe": points.before_probe}.get(point)
        if marked or (point in _PAUSES_AT[self._stride] and not announced):
            return _BEFORE[point]
        return ON_REQUEST if self._control.pause_wanted.is_set() else ""

    def _take_early_commands(self) -> None:
        """Those sent while running: a stride takes effect, and a person's input forces a pause."""
        while not self._control.commands.empty():
            match command := self._control.commands.get():
                case commands.Resume():
                    self._stride, self._until_step = command.stride, command.until_step
                case commands.Perform():
                    self._early.append(command)
                    self._control.pause()

    def _serve(
        self, decision: Decision, asked: bool, attend: Callable[[Command | None], None]
    ) -> Decision:
        while not self._stop.wanted:
            command = self._early.pop(0) if self._early else None
            with suppress(queue.Empty):
                command = command or self._control.commands.get(timeout=0.02)
            attend(command)
            match command:
                case commands.Decide() if asked:
                    return replace(decision, yes=command.yes)
                # Going on is no answer to a question about an action.
                case commands.Resume() if not asked or decision.action is None:
                    self._stride, self._until_step = command.stride, command.until_step
                    self._control.pause_wanted.clear()
                    break
                case commands.HandBack() if not asked:
                    self._stride = self._stride or command.stride
                    self._control.pause_wanted.clear()
                    break
                case commands.ChangeAction() if decision.action is not None:
                    decision = Decision(changed := command.action)
                    self._journal.emit(
                        PersonIntervened(
                            what="changed_action" if changed else "skipped_action", action=changed
                        )
                    )
                    if asked:
                        break
                case commands.EditHints():
                    self._hints_by_step[self._journal.step] = command.lines
                    self._journal.emit(PersonIntervened(what="edited_hints"))
        return decision
