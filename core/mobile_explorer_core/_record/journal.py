"""Stamps events and hands them, with their blobs, to a sink."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from operator import is_
from typing import TypeVar
from weakref import WeakKeyDictionary

from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._record.details import (
    ELEMENTS,
    PROMPT,
    Detail,
    PromptPart,
    RecordedPrompt,
    RecordedRequest,
    RecordedTurn,
)
from mobile_explorer_core._record.events import Event, Noted, NoteKind, RunFinished, ScreenRef
from mobile_explorer_core._record.request import Prompt, Request, Turn
from mobile_explorer_core._record.sink import Sink
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

T = TypeVar("T")


class Journal:
    def __init__(self, sink: Sink, now: Callable[[], float], outlive_failure: bool = False) -> None:
        """With `outlive_failure`, a sink's error is kept in `failure` rather than raised."""
        self.failure: ExplorerError | None = None
        self._outlive_failure = outlive_failure
        self.step = 0
        self.listeners: list[Callable[[Event], None]] = []
        self.secrets: set[str] = set()
        """What has been concealed, for whoever stores anything besides the record."""
        self._sink = sink
        self._now = now
        self._seq = 0
        self._kept: set[str] = set()
        self._history: tuple[Turn, ...] = ()
        self._refs: WeakKeyDictionary[Screen, ScreenRef] = WeakKeyDictionary()

    @property
    def next_seq(self) -> int:
        return self._seq

    def emit(self, event: Event) -> None:
        self.copy(replace(event, seq=self._seq, step=self.step, time=self._now(), wall=time.time()))

    def copy(self, event: Event) -> None:
        """Record an event that has its stamps already."""
        # Once nothing can be kept, listeners hear only how the run ended.
        if self._write(self._sink.append, event) or isinstance(event, RunFinished):
            self._seq += 1
            for listener in self.listeners:
                listener(event)

    def note(self, kind: NoteKind, message: str) -> None:
        self.emit(Noted(kind=kind, message=message))

    def conceal(self, secret: str) -> None:
        self.secrets.add(secret)
        self._write(self._sink.conceal, secret)

    def frame(self, frame: Frame) -> str:
        return self.keep(frame.sha, frame.data)

    def detail(self, kind: Detail[T], value: T) -> str:
        data = kind.dump(value)
        return self.keep(hashlib.sha256(data).hexdigest(), data)

    def screen(self, screen: Screen) -> ScreenRef:
        if screen not in self._refs:
            self._refs[screen] = ScreenRef(
                frame=self.frame(screen.frame),
                elements=self.detail(ELEMENTS, screen.elements),
                key=screen.key,
                title=screen.title,
                package=screen.package,
                size=screen.size,
                phash=screen.frame.phash,
                controls=sum(element.tappable for element in screen.elements),
                protected=screen.frame.black,
            )
        return self._refs[screen]

    def prompt(self, prompt: Prompt, request: Request | None = None) -> str:
        parts, made_from = self.prompt_parts(prompt), self._request(request) if request else None
        return self.detail(PROMPT, RecordedPrompt(parts, prompt.grammar, made_from=made_from))

    def prompt_parts(self, prompt: Prompt) -> tuple[PromptPart, ...]:
        return tuple(
            PromptPart(message.role, text=part, message=position)
            if isinstance(part, str)
            else PromptPart(message.role, image=self.frame(part), message=position)
            for position, message in enumerate(prompt.messages)
            for part in message.parts
        )

    def _request(self, request: Request) -> RecordedRequest:
        shared = sum(takewhile(bool, map(is_, self._history, request.history)))
        self._history = request.history
        turns = tuple(
            RecordedTurn(
                replace(turn, frame=None, result=""),
                self.frame(turn.frame) if turn.frame else "",
                turn.result,
            )
            for turn in request.history[shared:]
        )
        bare = replace(request, frame=Frame(b""), history=())
        return RecordedRequest(bare, self.frame(request.frame), shared, turns)

    def keep(self, sha: str, data: bytes) -> str:
        if sha not in self._kept:
            self._write(self._sink.put, sha, data)
            self._kept.add(sha)
        return sha

    def _write(self, write: Callable[..., None], *arguments: object) -> bool:
        if self.failure is None:
            try:
                write(*arguments)
            except ExplorerError as error:
                if not self._outlive_failure:
                    raise
                self.failure = error
        return self.failure is None
