"""Turns screens, model calls and actions into the events that our own engine would leave."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, TypeVar, cast

from pydantic import ValidationError

from mobile_explorer_core._basics.errors import CaptureError, UsageError
from mobile_explorer_core._basics.password_words import may_be_the_password
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import TapedRequest
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.request import Message, Prompt, Usage
from mobile_explorer_core._record.sink import ReadableSink
from mobile_explorer_core._screens.actions import INPUT_KINDS, Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._wire.recording import CallRecorder
from mobile_explorer_sessions._store import payloads
from mobile_explorer_sessions._store.annotations import storable
from mobile_explorer_sessions._store.event_checks import MAX_SECONDS, check_values
from mobile_explorer_sessions._store.schema import MAX_EVENT_BYTES
from mobile_explorer_sessions._store.writer import SessionWriter

E = TypeVar("E", bound=ev.Event)


class RunBuilder:
    """Its user moves `time` on. An answer waits for its action, and an input for its screen."""

    def __init__(self, writer: SessionWriter, started: ev.RunStarted, wall: float) -> None:
        self.time = 0.0
        self.last_action: Action | None = None
        self.before_input: Callable[[Action], None] = lambda _: None
        """Called once an action's answer is recorded, and before its input is."""
        self.stamp = 0.0
        """The time of the latest event, which may be earlier than `time`."""
        self._screen: Screen | None = None
        self._answer: ev.ModelAnswered | None = None
        #: The last two replies: one taps a field, and the next types into it.
        self._said: deque[str] = deque(maxlen=2)
        self._input: ev.InputFinished | None = None
        self.journal = self._begin(_Dated(writer, wall), _checked(started))
        self.calls = CallRecorder(self.journal, storable)

    def screen(self, screen: Screen, starts_step: bool = True) -> None:
        step = _checked(ev.StepStarted(screen=self.journal.screen(screen)))
        self._settle(step.screen)
        self._screen = screen
        if starts_step:
            self.journal.step += 1
            self._emit(step)

    def model_call(
        self,
        messages: Sequence[Message],
        reply: str,
        seconds: float,
        thought: str = "",
        usage: Usage | None = None,
        problem: str = "",
        conversation: TapedRequest | None = None,
    ) -> None:
        """A call that has just ended. `problem` is why its reply could not be used."""
        self.current_screen()
        answer = ev.ModelAnswered(
            time=self.time, raw=reply, action=None, seconds=seconds, thought=thought, usage=usage
        )
        answer = _checked(replace(answer, problem=problem))
        self._settle()
        prompt = self.journal.prompt(Prompt(tuple(messages)))
        taped = self.calls.request(conversation) if conversation else ""
        self._emit(ev.ModelAsked(prompt=prompt, conversation=taped), at=self.time - seconds)
        self._answer = answer
        self._said.append(f"{thought} {reply}")

    def action(self, action: Action, failure: str = "", secret: bool = False) -> None:
        screen = self.current_screen()
        sent = _checked(
            ev.InputStarted(role="action", action=action, frame=self.journal.frame(screen.frame))
        )
        action = sent.action
        target = screen.element_at(action.point) if action.point else None
        if target and action.kind != "swipe":
            action = replace(action, element=target.index, label=action.label or target.label)
        if action.kind == "type" and (secret or self._on_password(action, screen)):
            self.conceal(action.text)
        if self._answer:
            self._answer = replace(self._answer, action=action)
        self._settle()
        self.before_input(action)
        self.last_action = action
        if action.kind in INPUT_KINDS:
            self._emit(replace(sent, action=action, element_key=target.key if target else ""))
            status: Literal["refused", "ok"] = "refused" if failure else "ok"
            self._input = ev.InputFinished(status=status, message=failure)

    def note(self, message: str) -> None:
        self._emit(_checked(ev.Noted(kind="info", message=message)), at=self.stamp)

    def conceal(self, secret: str) -> None:
        self.journal.conceal(secret)

    def finish(self, finished: ev.RunFinished | None) -> None:
        """With None, the run stays as one that was interrupted."""
        finished = finished and _checked(finished)
        self._settle()
        if finished:
            self._stamp(self.time)
            self._end(finished)

    def current_screen(self) -> Screen:
        if self._screen is None:
            raise UsageError("Record a screen first: each step begins with one.")
        return self._screen

    def _begin(self, sink: ReadableSink, started: ev.RunStarted) -> Journal:
        journal = Journal(sink, lambda: self.stamp)
        journal.emit(started)
        return journal

    def _end(self, finished: ev.RunFinished) -> None:
        self.journal.emit(finished)

    def _on_password(self, action: Action, screen: Screen) -> bool:
        """A tap earlier in the step may have moved the focus since the screen was seen."""
        if not any(each.password for each in screen.elements):
            return may_be_the_password(action.text, " ".join(self._said))
        point = action.point or (self.last_action and self.last_action.point)
        return any(
            each.password
            and ((each.focused and not action.point) or (point and each.contains(point)))
            for each in screen.elements
        )

    def _settle(self, led_to: ev.ScreenRef | None = None) -> None:
        if self._input:
            self._emit(replace(self._input, screen=led_to), at=None if led_to else self.stamp)
        if self._answer:
            self._emit(self._answer, at=self._answer.time)
        self._input = self._answer = None

    def _emit(self, event: ev.Event, at: float | None = None) -> None:
        self._stamp(self.time if at is None else at)
        self.journal.emit(event)
        if self.journal.failure:
            raise self.journal.failure

    def _stamp(self, time: float) -> None:
        self.stamp = max(self.stamp, time)
        if self.stamp >= MAX_SECONDS:
            raise UsageError("Cannot record what has an impossible time.")


class _Dated:
    """Dates events from when their run began, which for an import is not now."""

    def __init__(self, writer: SessionWriter, wall: float) -> None:
        self._writer, self._wall = writer, wall
        self.put, self.blob, self.conceal = writer.put, writer.blob, writer.conceal
        self.paint_over = writer.paint_over

    def append(self, event: ev.Event) -> None:
        self._writer.append(replace(event, wall=self._wall + event.time))


def check_points(action: Action) -> None:
    if action.kind in ("tap", "long_press") and action.point is None:
        raise UsageError(f"A {action.kind.replace('_', ' ')} needs a point.")
    if action.kind == "swipe" and (action.point is None or action.end is None):
        raise UsageError("A swipe needs a point and an end.")


def checked_frame(data: bytes, where: str) -> Frame:
    """Raises UsageError, which begins with `where`, if it is no whole picture within the limits."""
    frame = Frame(data)
    try:
        _ = frame.sketch
    except CaptureError as error:
        raise UsageError(f"{where}: {error}") from error
    return frame


def _checked(event: E) -> E:
    """As a reader will see it. One wrong value would otherwise make the whole file unreadable."""
    try:
        if len(payload := payloads.dump(event)) > MAX_EVENT_BYTES:
            raise ValueError(f"is over {MAX_EVENT_BYTES // 10**6} MB")
        read = payloads.load(payload)
        check_values(read)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"][1:]))
        raise UsageError(f"Cannot record {name}: {first['msg']}.") from None
    except ValueError as error:
        raise UsageError(f"Cannot record what {error}.") from None
    return cast(E, read)
