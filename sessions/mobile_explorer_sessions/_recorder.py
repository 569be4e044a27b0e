"""Lets any Python agent log its own run."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, Self

from PIL import Image

from mobile_explorer_core._actions import Action, ActionKind, Point
from mobile_explorer_core._errors import ExplorerError, UsageError
from mobile_explorer_core._record.annotations import RunVerdict
from mobile_explorer_core._record.events import DeviceInfo, Outcome, RunFinished, RunStarted
from mobile_explorer_core._record.request import Message, ModelInfo, Usage
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import area, parse_hierarchy
from mobile_explorer_sessions._importers.transcript import Transcript, check_points, checked_frame
from mobile_explorer_sessions._secrets.masking import Masker
from mobile_explorer_sessions._store import annotations
from mobile_explorer_sessions._store.creation import new_session_path
from mobile_explorer_sessions._store.database import refusing
from mobile_explorer_sessions._store.editing import annotate
from mobile_explorer_sessions._store.event_checks import MAX_SECONDS
from mobile_explorer_sessions._store.writer import SessionWriter

Picture = bytes | bytearray | str | os.PathLike[str] | Image.Image


class Recorder:
    """Records an agent of your own as a session, to replay and compare.

    For each step call `screen`, then `model_call` and `action`. Use it in a `with` block, which
    records an exception as the outcome. Without a `path`, the session goes to the library.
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
    ) -> None:
        labels = [*map(annotations.tag_row, annotations.as_tags(tags))]
        labels += [annotations.task_row(str(task))] if task else []
        started = RunStarted(
            goal=str(goal),
            settings={**(settings or {}), "agent": agent},
            device=DeviceInfo(str(device), real=not simulated),
            model=ModelInfo(str(model), dialect="", takes_routes=False),
            versions={},
        )
        self._writer = SessionWriter(path or new_session_path(), overwrite)
        self.path = self._writer.path
        self._origin = time.monotonic()
        self._finished = False
        try:
            self._transcript = Transcript(self._writer, started, time.time())
            self._writer.annotate(*labels)
        except ExplorerError:
            self._writer.close()
            self.path.unlink()
            raise

    def screen(self, picture: Picture, xml: str | None = None) -> None:
        """Begin a step, with a screenshot (PNG or JPEG) and perhaps uiautomator's dump of it."""
        windows = parse_hierarchy(xml) if xml else ()
        largest = max(windows, key=lambda window: area(window.bounds), default=None)
        package = largest.package if largest else ""
        self._now().screen(Screen(_frame(picture), windows, package))

    def model_call(
        self,
        prompt: str,
        reply: str,
        *,
        seconds: float | None = None,
        prompt_tokens: int | None = None,
        reply_tokens: int | None = None,
        system: str = "",
        pictures: Sequence[Picture] = (),
    ) -> None:
        """Log a call that has just returned. By default it took all the time since the last log.

        `system` and `pictures` are the rest of what the model was sent, for a recheck to send.
        """
        messages = [Message("system", (str(system),))] if system else []
        messages.append(Message("user", (str(prompt), *map(_frame, pictures))))
        before = self._transcript.time
        transcript = self._now()
        passed = transcript.time - before
        # A run that is logged afterwards states more time than passes here.
        extra = (
            seconds - passed if isinstance(seconds, Real) and passed < seconds < MAX_SECONDS else 0
        )
        transcript.time += extra
        try:
            transcript.model_call(
                messages,
                reply,
                passed if seconds is None else seconds,
                usage=Usage(prompt_tokens=prompt_tokens, reply_tokens=reply_tokens),
            )
        except UsageError:
            transcript.time = before
            raise
        self._origin -= extra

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
        self._now().finish(RunFinished(outcome=outcome, answer=answer, error=error))
        self._finished = True
        self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        with self._writer:
            if self._finished:
                return
            last = self._transcript.last_action
            if isinstance(error, Exception):
                self.finish("error", error=f"{type(error).__name__}: {error}")
            elif error is None and last and last.kind in ("finish", "answer"):
                self.finish("done", answer=last.text)
            else:
                self.finish("stopped")

    def _now(self) -> Transcript:
        if self._finished:
            raise UsageError("This run has finished. Make a new Recorder for the next.")
        self._transcript.time = time.monotonic() - self._origin
        return self._transcript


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
