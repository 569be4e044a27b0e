"""Lets any Python agent log its own run."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, Self

from PIL import Image

from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._basics.errors import ExplorerError, InputRefusedError, UsageError
from mobile_explorer_core._control.debugger import PausePoint
from mobile_explorer_core._control.early_exits import Stop
from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._record.annotations import RunVerdict
from mobile_explorer_core._record.events import DeviceInfo, Outcome, RunFinished, RunStarted
from mobile_explorer_core._record.request import Message, ModelInfo, Usage
from mobile_explorer_core._screens.actions import Action, ActionKind, Point
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import area, parse_hierarchy
from mobile_explorer_core._wire.apis.chat import chat_message, chat_request
from mobile_explorer_sessions._importers.run_builder import RunBuilder, check_points, checked_frame
from mobile_explorer_sessions._scripts.chat_objects import are_messages, read_messages, read_reply
from mobile_explorer_sessions._scripts.driver import ScriptRunBuilder
from mobile_explorer_sessions._scripts.steering import Steering
from mobile_explorer_sessions._secrets.masking import Masker
from mobile_explorer_sessions._store import annotations
from mobile_explorer_sessions._store.creation import new_session_path
from mobile_explorer_sessions._store.database import refusing
from mobile_explorer_sessions._store.editing import annotate
from mobile_explorer_sessions._store.event_checks import MAX_SECONDS
from mobile_explorer_sessions._store.writer import SessionWriter

Picture = bytes | bytearray | str | os.PathLike[str] | Image.Image

_STOPPED = "The run was stopped from the workbench's window."


class Recorder:
    """Records an agent of your own as a session, to replay and compare.

    For each step call `screen`, then `model_call` and `action`. Use it in a `with` block, which
    records an exception as the outcome. Without a `path`, the session goes to the library.

    A window that has the session open can hold the script within `screen` and `action`, and stop
    it, which raises SystemExit there. If `paused`, the first `screen` waits for a window.
    Unless `approve_all`, `action` waits for the window's yes to a payment, a deletion or a message
    on a real phone, and raises InputRefusedError for a no.
    """

    def __init__(
        self,
        goal: str,
        path: str | os.PathLike[str] | None = None,
        *,
        agent: str = "custom",
        model: str = "unknown",
        device: str = "unknown",
        settings: Mapping[str, Any] | None = None,
        simulated: bool = False,
        overwrite: bool = False,
        tags: Iterable[str] = (),
        task: str = "",
        paused: bool = False,
        approve_all: bool = True,
    ) -> None:
        labels = [*map(annotations.tag_row, annotations.as_tags(tags))]
        labels += [annotations.task_row(str(task))] if task else []
        started = RunStarted(
            goal=str(goal),
            settings={**(settings or {}), "agent": agent},
            device=DeviceInfo(str(device), real=not simulated),
            model=ModelInfo(str(model), dialect="", takes_routes=False),
        )
        self._writer = SessionWriter(path or new_session_path(), overwrite)
        self.path = self._writer.path
        self._time = WorkingTime(WallClock())
        self._finished = False
        self._approve_all = approve_all
        try:
            self._builder = ScriptRunBuilder(self._writer, started, time.time())
            self._writer.annotate(*labels)
            self._steering = Steering(self.path, self._builder.run, paused)
        except ExplorerError:
            self._writer.close()
            self.path.unlink()
            raise
        self._builder.before_input = partial(self._hold, "action")
        self._run = self._builder.run

    def screen(self, picture: Picture, xml: str | None = None) -> None:
        """Begin a step, with a screenshot (PNG or JPEG) and perhaps uiautomator's dump of it."""
        windows = parse_hierarchy(xml) if xml else ()
        largest = max(windows, key=lambda window: area(window.bounds), default=None)
        package = largest.package if largest else ""
        screen, builder = Screen(_frame(picture), windows, package), self._now()
        if self._run.control.breakpoints.loop:
            builder.screen(screen, starts_step=False)
            self._run.loops.check(screen)
        builder.screen(screen)
        self._run.phone.see(screen)
        self._hold("step")

    def model_call(
        self,
        prompt: str | Sequence[object],
        reply: object,
        *,
        seconds: float | None = None,
        prompt_tokens: int | None = None,
        reply_tokens: int | None = None,
        system: str = "",
        pictures: Sequence[Picture] = (),
    ) -> None:
        """Log a call that has just returned. By default it took all the time since the last log.

        `prompt` is a text, or OpenAI-style messages. `reply` is a text, a chat completion, its
        message, or the list of a stream's chunks. Dictionaries and the client's objects both do.
        `system` and `pictures` are the rest of what the model was sent, for a recheck to send.
        """
        messages = [Message("system", (str(system),))] if system else []
        frames = tuple(map(_frame, pictures))
        conversation = None
        if are_messages(prompt):
            shown = [chat_message(Message("user", frames))] if frames else []
            chat = [*map(chat_message, messages), *read_messages(prompt), *shown]
            conversation = chat_request({"messages": chat})
            self._builder.calls.pictures.next_prompt()
            messages = list(self._builder.calls.messages(conversation))
        else:
            messages.append(Message("user", (str(prompt), *frames)))
        text, usage = (reply, Usage()) if isinstance(reply, str) else read_reply(reply)
        usage = replace(
            usage,
            prompt_tokens=usage.prompt_tokens if prompt_tokens is None else prompt_tokens,
            reply_tokens=usage.reply_tokens if reply_tokens is None else reply_tokens,
        )
        before = self._builder.time
        builder = self._now()
        passed = builder.time - before
        # A run that is logged afterwards states more time than passes here.
        extra = (
            seconds - passed if isinstance(seconds, Real) and passed < seconds < MAX_SECONDS else 0
        )
        builder.time += extra
        try:
            took = passed if seconds is None else seconds
            builder.model_call(messages, text, took, usage=usage, conversation=conversation)
        except UsageError:
            builder.time = before
            raise
        with self._time.clock.skipping():
            self._time.clock.sleep(extra)

    def action(
        self,
        kind: ActionKind,
        point: Sequence[float] | None = None,
        end: Sequence[float] | None = None,
        *,
        text: str = "",
        secret: bool = False,
    ) -> None:
        """Log what the agent does next. Points are in the screenshot's pixels.

        Text that is `secret`, or typed into a password field, is masked in the whole session.
        """
        action = Action(kind, _pixel(point), _pixel(end), text)
        check_points(action)
        self._now().action(action, secret=secret)

    def verdict(self, passed: bool, reason: str = "") -> None:
        """Say whether your own check found the goal reached. It may also come after `finish`."""
        if passed not in (True, False):
            raise UsageError(f"A verdict is True or False, not {passed!r}.")
        row = annotations.verdict_row(RunVerdict(bool(passed), str(reason), "recorder"))
        if self._finished:
            kind, key, payload = row
            annotate(
                self.path, (kind, key, Masker(self._writer.secrets).document(payload or "", {}))
            )
        else:
            self._writer.annotate(row)

    def finish(self, outcome: Outcome = "done", answer: str = "", error: str | None = None) -> None:
        """Record how the run ended, and close the file."""
        if self._finished and self._steering.stopped:
            return  # The script is tidying up on its way out.
        self._now().finish(RunFinished(outcome=outcome, answer=answer, error=error))
        self._finished = True
        self._writer.close()
        if failure := self._run.journal.failure:
            raise failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        with self._writer:
            if self._finished:
                return
            last = self._builder.last_action
            if isinstance(error, Exception):
                self.finish("error", error=f"{type(error).__name__}: {error}")
            elif error is None and last and last.kind in ("finish", "answer"):
                self.finish("done", answer=last.text)
            else:
                self.finish("stopped")

    def _now(self) -> RunBuilder:
        if self._finished and self._steering.stopped:
            raise SystemExit(_STOPPED)
        if self._finished:
            raise UsageError("This run has finished. Make a new Recorder for the next.")
        self._steering.listen()
        self._builder.time = self._time.now()
        return self._builder

    def _hold(self, point: PausePoint, pending: Action | None = None) -> None:
        phone, screen = self._run.phone, self._builder.current_screen()
        try:
            with self._time.held():
                phone.hold(point, pending)
                if pending and not (self._approve_all or phone.allows(pending, screen)):
                    raise InputRefusedError("The person did not allow it, so do not send it.")
        except Stop:
            self.finish("stopped")
            # An agent's `except Exception` must not take this for a failure, and try again.
            raise SystemExit(_STOPPED) from None


def _frame(picture: Picture) -> Frame:
    if isinstance(picture, Image.Image):
        picture = Frame.from_image(picture).data
    elif not isinstance(picture, bytes | bytearray):
        with refusing(file := Path(picture).expanduser()):
            picture = file.read_bytes()
    return checked_frame(bytes(picture), "Cannot record the screen")


def _pixel(point: Sequence[float] | None) -> Point | None:
    if point is None:
        return None
    try:
        x, y = point
        return round(float(x)), round(float(y))
    except (TypeError, ValueError, OverflowError):
        raise UsageError(f"A point is two numbers, not {point!r}.") from None
