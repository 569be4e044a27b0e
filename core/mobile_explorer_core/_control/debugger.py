"""Pausing, stepping and stopping, on the engine's thread."""

import queue
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from mobile_explorer_core._actions import INPUT_KINDS, Action
from mobile_explorer_core._control import run_control as commands
from mobile_explorer_core._control.breakpoints import hit_by_event, hits_by_screen
from mobile_explorer_core._control.early_exits import Abort, LookAfresh, Stop
from mobile_explorer_core._control.run_control import Command, RunControl, Stride
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._record.events import Event, Paused, PersonIntervened, Resumed
from mobile_explorer_core._screens.comparison import same_layout

#: Where the engine stands: at a step's start, before a probe, the action or any one input, or
#: waiting for the model.
Point = Literal["step", "probe", "action", "operation", "waiting"]

_PAUSES_AT: dict[Stride | None, tuple[Point, ...]] = {
    None: (),
    "step": ("action",),
    "probe": ("action", "probe"),
    "operation": ("action", "operation"),
}
_BEFORE = {"probe": "Before a probe", "action": "Before the action", "operation": "Before an input"}
_MIRROR_SECONDS = 0.08


class Debugger:
    def __init__(self, context: Context, control: RunControl) -> None:
        self.pending: Action | None = None
        """The action that waits to be carried out, which a person may change."""
        self.edited_hints: tuple[str, ...] | None = None
        self.on_stop: Callable[[], None] = lambda: None
        self.probe_for_person: Callable[[int], None] = lambda index: None
        self._context = context
        self._control = control
        self._stride: Stride | None = None
        self._until_step: int | None = None
        self._hit = ""
        self._screen_hits: set[str] = set()
        self._paused = self._probing = self._finishing = self._announced = False
        self._early: list[Command] = []
        context.journal.listeners.append(self._hear)
        context.phone.before_input = lambda: self.gate("operation")
        context.phone.while_waiting = self.poll

    def poll(self, urgent: bool = True) -> None:
        """Raise if the run is to end. A rollback is let finish, unless it is aborted."""
        if self._control.stop_wanted.is_set() or self._context.journal.failure:
            self.on_stop()
            if self._control.abort_wanted.is_set():
                raise Abort
            if urgent and not self._finishing:
                raise Stop

    def gate(self, point: Point) -> None:
        """Pause here if a person or a breakpoint wants it."""
        self.poll()
        if self._paused or self._ending():
            return
        self._take_early_commands()
        # A pause before a probe or an action stands for the one before its first input.
        announced, self._announced = self._announced and point == "operation", False
        if reason := self._reason(point, announced):
            self._announced = point in ("probe", "action")
            self.pause(reason)

    def pause(self, reason: str, question: str = "") -> bool:
        """Serve the person until they go on. True if they answered the question with yes."""
        context = self._context
        # The stride stays until another is given, so that an approval does not end the stepping.
        self._hit = ""
        if self._until_step and context.journal.step >= self._until_step:
            self._until_step = None
        self._control.pause_wanted.clear()
        left, seen = context.phone.inputs_by_person, context.phone.screen
        with context.time.held():
            context.journal.emit(Paused(reason=reason, pending=self.pending, question=question))
            self._paused = True
            try:
                yes = self._serve(bool(question))
            finally:
                self._paused = False
                context.journal.emit(Resumed())
            moved = context.phone.inputs_by_person != left
            if (
                not moved
                and not context.time.clock.virtual
                and not self._control.abort_wanted.is_set()
            ):
                moved = not same_layout(seen, context.phone.settle())
                if moved:
                    context.verifier.check(seen, "resume")
        if moved:
            raise LookAfresh("The phone was moved on during the pause.")
        self.poll()
        return yes

    @contextmanager
    def probing(self) -> Iterator[None]:
        self._probing = True
        try:
            yield
        finally:
            self._probing = False

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Within this block a Stop waits."""
        self._finishing = True
        try:
            yield
        finally:
            self._finishing = False

    @contextmanager
    def deaf(self) -> Iterator[None]:
        """Events within this block hit no breakpoint."""
        yield
        self._hit = ""

    def _ending(self) -> bool:
        return self._control.stop_wanted.is_set() or self._context.journal.failure is not None

    def _hear(self, event: Event) -> None:
        if not self._paused:
            self._hit = self._hit or hit_by_event(self._control.breakpoints, event)

    def _reason(self, point: Point, announced: bool) -> str:
        context, points = self._context, self._control.breakpoints
        if points.app or points.text:
            screen = context.phone.screen
            hits = hits_by_screen(points, screen, context.app_name(screen))
            self._hit = self._hit or min(hits - self._screen_hits, default="")
            self._screen_hits = hits
        if self._hit:
            return self._hit
        if point == "step" and self._until_step and context.journal.step >= self._until_step:
            return f"Reached step {context.journal.step}"
        marked = {"action": points.before_action, "probe": points.before_probe}.get(point)
        if marked or (point in _PAUSES_AT[self._stride] and not announced):
            return _BEFORE[point]
        return "Paused" if self._control.pause_wanted.is_set() else ""

    def _take_early_commands(self) -> None:
        """Those sent while running: a stride takes effect, and a person's input forces a pause."""
        while not self._control.commands.empty():
            match command := self._control.commands.get():
                case commands.Resume():
                    self._stride, self._until_step = command.stride, command.until_step
                case commands.Perform():
                    self._early.append(command)
                    self._control.pause()

    def _serve(self, asked: bool) -> bool:
        while not self._ending():
            command = self._early.pop(0) if self._early else None
            with suppress(queue.Empty):
                command = command or self._control.commands.get(timeout=0.02)
            match command:
                case None:
                    self._context.phone.mirror(_MIRROR_SECONDS)
                case commands.Decide() if asked:
                    return command.yes
                # Going on is no answer, unless the action asked about has been put aside.
                case commands.Resume() if not asked or self.pending is None:
                    self._stride, self._until_step = command.stride, command.until_step
                    self._control.pause_wanted.clear()
                    break
                case commands.HandBack() if not asked:
                    self._stride = self._stride or command.stride
                    self._control.pause_wanted.clear()
                    break
                case _:
                    self._intervene(command)
                    if asked and isinstance(command, commands.ChangeAction):
                        break
        return False

    def _intervene(self, command: Command) -> None:
        context = self._context
        match command:
            case commands.ChangeAction() if self.pending is not None:
                self.pending = command.action
                if command.action is None:
                    context.journal.emit(PersonIntervened(what="skipped_action"))
                else:
                    context.phone.keep_secret(command.action, context.phone.screen)
                    changed = PersonIntervened(what="changed_action", action=command.action)
                    context.journal.emit(changed)
            case commands.EditHints():
                self.edited_hints = command.lines
                context.journal.emit(PersonIntervened(what="edited_hints"))
            case commands.ProbeElement() if self._probing:
                context.journal.note("info", "A probe is under way. Step to its end first.")
            case commands.ProbeElement():
                self.probe_for_person(command.index)
            case commands.Perform() if command.action.kind in INPUT_KINDS:
                context.carry_out(command.action, "person", command.shown)
