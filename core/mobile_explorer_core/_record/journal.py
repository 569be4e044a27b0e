"""Stamps events and hands them, with their blobs, to a sink."""

import hashlib
import json
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from operator import is_
from typing import TypeVar
from weakref import WeakKeyDictionary

from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._basics.password_words import passwords_in
from mobile_explorer_core._record.details import (
    ELEMENTS,
    OUTLINE,
    OUTPUT,
    PROMPT,
    RECALLED,
    TREE,
    Detail,
    Known,
    Outline,
    PhoneOutput,
    PromptPart,
    RecordedPrompt,
    RecordedRequest,
    RecordedTurn,
)
from mobile_explorer_core._record.events import (
    Event,
    HintsChosen,
    Noted,
    NoteKind,
    PhoneAnswered,
    Recalled,
    RunFinished,
    ScreenRef,
    StepStarted,
)
from mobile_explorer_core._record.named_blobs import named_blobs
from mobile_explorer_core._record.pieces import ITEMS, PIECE, has_pieces, named_in
from mobile_explorer_core._record.request import Prompt, Request, Turn
from mobile_explorer_core._record.shown_passwords import (
    Box,
    boxes_showing,
    is_password,
    painted_over,
)
from mobile_explorer_core._record.sink import Blobs, Sink
from mobile_explorer_core._record.tape import recorded_tree
from mobile_explorer_core._screens.frame import Frame, hamming
from mobile_explorer_core._screens.screen import Screen

T = TypeVar("T")

_MOST_OUTPUT_CHARACTERS = 200_000
_MOST_TREES_REMEMBERED = 32
#: A clock or a cursor changes no more of a pHash.
_SAME_LOOK_BITS = 4
#: The fields of events that hold somebody's own words.
_WORDS = ("goal", "raw", "thought", "note", "text", "message", "answer", "error")
#: Each costs a pass over the whole session.
_MOST_NAMED_SECRETS = 200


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
        self._latest: Screen | None = None
        self._shown: tuple[Box, ...] = ()
        #: The pictures of the latest look, if it had no tree.
        self._unchecked: list[str] = []
        self._painted: dict[str, str] = {}
        self._searched: set[int] = set()
        self._history: tuple[Turn, ...] = ()
        self._refs: WeakKeyDictionary[Screen, ScreenRef] = WeakKeyDictionary()
        self._trees: dict[str, tuple[tuple[object, ...], str]] = {}

    @property
    def next_seq(self) -> int:
        return self._seq

    def emit(self, event: Event) -> None:
        self.copy(replace(event, seq=self._seq, step=self.step, time=self._now(), wall=time.time()))

    def copy(self, event: Event) -> None:
        """Record an event that has its stamps already."""
        for name in _WORDS:
            self._conceal_named(getattr(event, name, None) or "")
        # Once nothing can be kept, listeners hear only how the run ended.
        if self._write(self._sink.append, event) or isinstance(event, RunFinished):
            self._seq += 1
            for listener in self.listeners:
                listener(event)

    def note(self, kind: NoteKind, message: str, intended: bool = False) -> None:
        self.emit(Noted(kind=kind, message=message, intended=intended))

    def begin_step(self, screen: Screen) -> None:
        self.step += 1
        self.emit(StepStarted(screen=self.screen(screen)))

    def announce(self, outline: Outline) -> None:
        blob = self.detail(OUTLINE, outline)
        self.emit(HintsChosen(guidance=blob, hints=len(outline.given), routes=len(outline.routes)))

    def phone_answered(self, command: str, output: str, exit_code: int = 0) -> None:
        text = output[:_MOST_OUTPUT_CHARACTERS].encode(errors="replace").decode()
        kept = self.detail(OUTPUT, PhoneOutput(text))
        self.emit(PhoneAnswered(command=command, output=kept, exit_code=exit_code))

    def recall(self, what: str, value: object) -> None:
        """Record something from before the run that its decisions hang on, as JSON."""
        self.emit(Recalled(what=what, known=self.detail(RECALLED, Known(value))))

    def copy_blobs(self, event: Event, source: Blobs) -> None:
        """Keep all that another session's event needs."""

        def copy(sha: str, in_pieces: bool) -> None:
            if sha not in self._kept:
                data = source.blob(sha)
                if in_pieces and has_pieces(data):
                    for piece in named_in(json.loads(data), PIECE, ITEMS):
                        copy(piece, in_pieces)
                self.keep(sha, data)

        for sha, kind in named_blobs(event, source):
            copy(sha, bool(kind and kind.shared))

    def conceal(self, secret: str) -> None:
        self.secrets.add(secret)
        self._write(self._sink.conceal, secret)
        self._shown = boxes_showing(self._latest, self.secrets) if self._latest else ()

    def conceal_named_in(self, prompt: Prompt) -> None:
        """For another agent's prompt. Ours holds only what has been recorded before."""
        for part in (part for message in prompt.messages for part in message.parts):
            if isinstance(part, str):
                self._conceal_named(part)

    def frame(self, frame: Frame) -> str:
        """While the latest screen shows a password, each new picture is taken to show it too."""
        if frame.sha in self._painted:
            return self._painted[frame.sha]
        if frame.sha not in self._kept and self._latest and not self._latest.windows:
            self._unchecked.append(frame.sha)
        if not self._shown or frame.sha in self._kept:
            return self.keep(frame.sha, frame.data)
        painted = painted_over(frame, self._shown)
        return self._painted.setdefault(frame.sha, self.keep(painted.sha, painted.data))

    def detail(self, kind: Detail[T], value: T) -> str:
        return kind.store(value, lambda data: self.keep(hashlib.sha256(data).hexdigest(), data))

    def notice(self, screen: Screen) -> None:
        """Take this for the latest screen. Its tree may tell what an earlier picture shows."""
        earlier, self._latest = self._latest, screen
        if not (earlier and self._unchecked and _looks_alike(earlier.frame, screen.frame)):
            self._unchecked = []
        self._shown = boxes_showing(screen, self.secrets)
        if screen not in self._refs:
            self._conceal_shown(screen)
        if self._shown and self._unchecked:
            self._write(self._sink.paint_over, self._unchecked, self._shown)
            self._unchecked = []

    def screen(self, screen: Screen) -> ScreenRef:
        self.notice(screen)
        if screen not in self._refs:
            elements = self.detail(ELEMENTS, screen.elements)
            self._refs[screen] = ScreenRef(
                frame=self.frame(screen.frame),
                elements=elements,
                key=screen.key,
                title=screen.title,
                package=screen.package,
                size=screen.size,
                phash=screen.frame.phash,
                controls=sum(element.tappable for element in screen.elements),
                protected=screen.frame.black,
                tree=self._tree(screen, elements),
            )
        return self._refs[screen]

    def prompt(self, prompt: Prompt, request: Request | None = None) -> str:
        if request is None:
            self.conceal_named_in(prompt)
        parts, made_from = self.prompt_parts(prompt), self._request(request) if request else None
        return self.detail(PROMPT, RecordedPrompt(parts, prompt.grammar, made_from=made_from))

    def prompt_parts(
        self, prompt: Prompt, fitted: Callable[[str], str] = str
    ) -> tuple[PromptPart, ...]:
        return tuple(
            PromptPart(message.role, text=fitted(part), message=position)
            if isinstance(part, str)
            else PromptPart(message.role, image=self.frame(part), message=position)
            for position, message in enumerate(prompt.messages)
            for part in message.parts
        )

    def _conceal_named(self, text: str) -> None:
        if hash(text) not in self._searched:
            self._searched.add(hash(text))
            for secret in passwords_in(text):
                if secret not in self.secrets and len(self.secrets) < _MOST_NAMED_SECRETS:
                    self.conceal(secret)

    def _conceal_shown(self, screen: Screen) -> None:
        for each in screen.elements:
            self._conceal_named(f"{each.label} {each.detail}")
            if each.password and is_password(each.value):
                self.conceal(each.value)

    def _tree(self, screen: Screen, elements: str) -> str:
        """Most looks repeat a recent one, and comparing trees is quicker than writing them."""
        seen = screen.windows, screen.activity, screen.tree_problem, screen.lasting, screen.dump
        earlier, sha = self._trees.get(elements, ((), ""))
        if earlier != seen:
            if len(self._trees) >= _MOST_TREES_REMEMBERED:
                del self._trees[next(iter(self._trees))]
            sha = self.detail(TREE, recorded_tree(screen))
            self._trees[elements] = seen, sha
        return sha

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


def _looks_alike(one: Frame, other: Frame) -> bool:
    return one.size == other.size and hamming(one.phash, other.phash) <= _SAME_LOOK_BITS
