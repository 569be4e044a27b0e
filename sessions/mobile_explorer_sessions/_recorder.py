"""Lets any Python agent log its own run."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from PIL import Image

from mobile_explorer_core._actions import Action, ActionKind, Point
from mobile_explorer_core._errors import ExplorerError, UsageError
from mobile_explorer_core._record.events import DeviceInfo, Outcome, RunFinished, RunStarted
from mobile_explorer_core._record.request import Message, ModelInfo, Usage
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import area, parse_hierarchy
from mobile_explorer_sessions._importers.transcript import Transcript, checked_frame
from mobile_explorer_sessions._store.creation import new_session_path
from mobile_explorer_sessions._store.database import refusing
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
    ) -> None:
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
    ) -> None:
        """Log a call that has just returned. By default it took all the time since the last log."""
        before = self._transcript.time
        transcript = self._now()
        transcript.model_call(
            [Message("user", (str(prompt),))],
            reply,
            transcript.time - before if seconds is None else seconds,
            usage=Usage(prompt_tokens=prompt_tokens, reply_tokens=reply_tokens),
        )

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
        if kind in ("tap", "long_press") and point is None:
            raise UsageError(f"A {kind.replace('_', ' ')} needs a point.")
        if kind == "swipe" and (point is None or end is None):
            raise UsageError("A swipe needs a point and an end.")
        self._now().action(Action(kind, _pixel(point), _pixel(end), text), secret=secret)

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
