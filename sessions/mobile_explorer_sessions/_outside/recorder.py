"""Lets any Python agent log its own run."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from PIL import Image

from mobile_explorer_core._actions import Action, ActionKind, Point
from mobile_explorer_core._devices.device import DeviceInfo
from mobile_explorer_core._errors import UsageError
from mobile_explorer_core._reasoners.reasoner import ModelInfo
from mobile_explorer_core._reasoners.request import Message, Usage
from mobile_explorer_core._record.events import Outcome, RunFinished, RunStarted
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import area, parse_hierarchy
from mobile_explorer_sessions._outside.transcript import Transcript
from mobile_explorer_sessions._store.creation import new_session_path
from mobile_explorer_sessions._store.writer import SessionWriter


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
        self._transcript = Transcript(self._writer, started, time.time())
        self._finished = False

    def screen(
        self, picture: bytes | str | os.PathLike[str] | Image.Image, xml: str | None = None
    ) -> None:
        """Begin a step, with a screenshot (PNG or JPEG) and perhaps uiautomator's dump of it."""
        windows = parse_hierarchy(xml) if xml else ()
        largest = max(windows, key=lambda window: area(window.bounds), default=None)
        package = largest.package if largest else ""
        self._now().screen(Screen(Frame(_encoded(picture)), windows, package))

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
        action = Action(kind, _pixel(point), _pixel(end), text)
        self._now().action(action, secret=secret)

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


def _encoded(picture: bytes | str | os.PathLike[str] | Image.Image) -> bytes:
    if isinstance(picture, Image.Image):
        return Frame.from_image(picture).data
    return picture if isinstance(picture, bytes) else Path(picture).read_bytes()


def _pixel(point: Sequence[float] | None) -> Point | None:
    if point is None:
        return None
    x, y = point
    return round(float(x)), round(float(y))
