"""The calls on a tape, found again by what they asked."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import PROMPT, TapedReply, TapedRequest
from mobile_explorer_core._record.tape import reply_of, request_of
from mobile_explorer_core._replay.expected_pictures import ExpectedPictures
from mobile_explorer_core._replay.prompt_match import Content, PromptMatcher, StoredPicture
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._replay.volatile import Bindings
from mobile_explorer_core._wire.catalogue import CODECS
from mobile_explorer_core._wire.codec import Codec

#: An agent has asked each of its models by then.
_CALLS_NAMED = 20
_CALLS_KEPT = 8


@dataclass(eq=False, slots=True)
class TapedCall:
    asked: ev.ModelAsked
    text: str | None = None
    """What the agent was told; None if no reply reached it."""
    received: str = ""
    """The same as it came, where the session has that."""


class TapedModel:
    """Each call answers once, and only near its own step: calls may overlap, or swap places.

    Any thread may use it.
    """

    def __init__(self, tape: Tape, matcher: PromptMatcher) -> None:
        self._tape = tape
        self._matcher = matcher
        self._unused: dict[int, list[TapedCall]] = {}
        for call in taped_calls(tape):
            self._unused.setdefault(call.asked.step, []).append(call)
        self._openers = {step: calls[0] for step, calls in self._unused.items() if step}
        self.pictures = ExpectedPictures(tape.blobs)
        self._lock = threading.RLock()
        self._content = lru_cache(_CALLS_KEPT)(self._read_content)
        self._reply = lru_cache(_CALLS_KEPT)(partial(reply_of, tape.blobs))

    def read_ahead(self, step: int) -> None:
        """So that the next answer waits for no file."""
        for call in [x for x in self._near(step) if x.asked.step >= step][:2]:
            parts = self._content(call).parts
            self.pictures.expect([x.sha for _, x in parts if isinstance(x, StoredPicture)])
            if call.received:
                self._reply(call.received)

    def take(
        self, request: Content, step: int, known: Bindings, plain: bool = False
    ) -> tuple[TapedCall, Bindings] | None:
        """If `plain`, only a call that had a reply, and whose match shows no password."""
        with self._lock:
            # A call that got no reply was sent again, or was the last.
            for call in sorted(self._near(step), key=lambda each: each.text is None):
                if found := self._matcher.match(self._content(call), request, known):
                    if plain and (found.passwords or call.text is None):
                        return None
                    self._unused[call.asked.step].remove(call)
                    return call, found
        return None

    def explain(self, request: Content, step: int, found: Bindings) -> tuple[int, list[str]] | None:
        """The step of the most alike call that is left, and how it differs."""
        calls = self._unused.get(step) or []
        calls = [*calls, *(x for x in self._near(step) if x.asked.step < step)]
        lines = _line_set(request)
        nearest = max(calls, key=lambda x: len(lines & _line_set(self._content(x))), default=None)
        if nearest is None:
            return None
        return nearest.asked.step, self._matcher.explain(self._content(nearest), request, found)

    def names(self) -> list[str]:
        """Of the models that were asked."""
        events = self._tape.state.events
        sent = [each.sent for each in events if isinstance(each, ev.ModelAsked) and each.sent]
        requests = (request_of(self._tape.blobs, x, pictures=False) for x in sent[:_CALLS_NAMED])
        return list(dict.fromkeys(_codec(x).model(x.path, x.body) for x in requests))

    def has_more(self, step: int) -> bool:
        return any(call.text is not None for call in self._unused.get(step, ()))

    def first_unasked(self, step: int) -> int | None:
        """The first step from this one on whose opening call was never made."""
        unasked = (
            number
            for number, call in self._openers.items()
            if number >= step and call.text is not None and call in self._unused[number]
        )
        return min(unasked, default=None)

    def reply(
        self, call: TapedCall, request: TapedRequest, change: Callable[[str], str]
    ) -> TapedReply:
        """With each text in it changed."""
        if not call.received:
            text = change(call.text or "")
            return TapedReply(200, _codec(request).with_reply(None, text, request.body))
        reply = self._reply(call.received)
        return TapedReply(reply.status, _changed(reply.body, change))

    def _near(self, step: int) -> list[TapedCall]:
        with self._lock:
            return [x for each in (step, step - 1, step + 1) for x in self._unused.get(each, ())]

    def _read_content(self, call: TapedCall) -> Content:
        blobs, asked, period = self._tape.blobs, call.asked, self._tape.period(call.asked)
        if asked.own:
            own = request_of(blobs, asked.own)
            return Content.of(_codec(own).messages(own.body), options_of(own), period)
        prompt = PROMPT.load(blobs, asked.prompt)
        parts = ((x.role, StoredPicture(x.image) if x.image else x.text) for x in prompt.parts)
        options = prompt.options
        if asked.sent and '"model": ' not in options:
            options = options_of(request_of(blobs, asked.sent, pictures=False))
        return Content(tuple(parts), options, period)


def options_of(request: TapedRequest) -> str:
    """With the model's name, which some APIs have in the path."""
    codec = _codec(request)
    model = codec.model(request.path, request.body)
    return json.dumps(codec.options(request.body) | ({"model": model} if model else {}))


def taped_calls(tape: Tape) -> list[TapedCall]:
    """As the agent made them. One that a person had asked again has its last reply."""
    calls: list[TapedCall] = []
    by_seq: dict[int, TapedCall] = {}
    again = False
    for event in tape.state.events:
        match event:
            case ev.ModelAsked():
                if not (again and calls):
                    calls.append(TapedCall(event))
                by_seq[event.seq], again = calls[-1], False
            case ev.ModelAnswered() if calls and (event.received or not event.problem):
                call = calls[-1] if event.asked is None else by_seq.get(event.asked, calls[-1])
                call.text, call.received = event.raw, event.received
            case ev.PersonIntervened(what="edited_reply") if calls:
                calls[-1].text, calls[-1].received = event.text, event.received
            case ev.PersonIntervened(what="edited_prompt" | "edited_hints"):
                again = True
            case ev.StepStarted():
                again = False
    return calls


def _codec(request: TapedRequest) -> Codec:
    if request.api not in CODECS or not isinstance(request.body, dict):
        raise UsageError("This session has a call of a model API that is not known here.")
    return CODECS[request.api]


def _line_set(content: Content) -> set[str]:
    return {line for _, text in content.texts() for line in text.split("\n")}


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _changed(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_changed(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
