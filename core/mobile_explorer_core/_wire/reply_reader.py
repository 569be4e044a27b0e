"""Puts a reply together from the events that a server made of it."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mobile_explorer_core._wire.codec import Codec, Heard
from mobile_explorer_core._wire.loose_json import Body, copied, first, obj, parsed
from mobile_explorer_core._wire.said import Said
from mobile_explorer_core._wire.stream import DONE

#: A stream spends some 300 bytes on each token, so this is about 200,000 of them.
MAX_REPLY_BYTES = 64_000_000
NO_REPLY = "it sent something other than a model's reply"

_BAD_KEY = re.compile(
    r"(invalid|incorrect|missing|expired|wrong)\W{0,2}_?(x-)?(api[ _-]?)?key|unauthori[sz]ed|"
    r"api[ _-]?key (is |has )?(not valid|invalid|expired)|authentication[ _](error|fail)",
    re.IGNORECASE,
)
#: These spell the text out token by token, so that no password could be masked in them.
_TOKEN_LISTS = frozenset({"logprobs", "logprobsResult", "token_ids", "prompt_token_ids"})


class StreamError(Exception):
    """The server began with 200, and then reported a failure or broke off."""

    def __init__(self, failure: object) -> None:
        """`failure` is the server's account of it, or ours."""
        super().__init__(error_message(failure) or "the connection broke")
        self.body = failure
        codes = (str(obj(failure).get(key)) for key in ("code", "status", "status_code"))
        implied = 401 if _BAD_KEY.search(str(failure)[:4000]) else None
        self.status_code = next((int(c) for c in codes if re.fullmatch(r"[45]\d\d", c)), implied)
        """What it would have answered, had it known in time."""


class ReplyReader:
    def __init__(self, codec: Codec, on_text: Callable[[str], None] = lambda _: None) -> None:
        self.ending = False
        """Whether the server has said that the reply is whole."""
        self.done = False
        """Whether it has said that nothing more will come."""
        self.characters = 0
        self.summed_up = False
        """The latest event added no words, but gave the reply's tokens."""
        self._codec = codec
        self._on_text = on_text
        self._reply: Body = {}
        self._thinking = self._spoken = False
        self._asked = time.monotonic()
        self._first_text: float | None = None
        self._ended: float | None = None

    def feed(self, data: bytes) -> None:
        """Take in one event's data, or a whole body. Raises StreamError."""
        if data.startswith(DONE):
            self.ending = self.done = True
        elif data:
            value = parsed(data)
            for event in value if isinstance(value, list) and value else [value]:
                self.take(event)

    def take(self, event: object) -> None:
        if not isinstance(event, dict):
            raise StreamError(NO_REPLY)
        if failure := _failure_in(event):
            raise StreamError(failure)
        try:
            heard = self._codec.gather(self._reply, event)
        except RecursionError:
            raise StreamError(NO_REPLY) from None
        self.ending |= heard.ends
        self.characters += len(heard.words) + len(heard.thinking) + len(heard.arguments)
        self.summed_up = heard == Heard() and bool(self._codec.said(event).usage.reply_tokens)
        self._show(heard)

    def stop_clock(self) -> None:
        """The reply is over, however much later it is asked for."""
        self._ended = time.monotonic()

    def reply(self) -> Body:
        """As the API gives it when it does not stream."""
        try:
            return obj(_without_token_lists(copied(self._reply)))
        except RecursionError:
            return {}

    def said(self) -> Said:
        """With our own timings, where the server gives none."""
        said, ended = self._codec.said(self.reply()), self._ended or time.monotonic()
        usage, began = said.usage, self._first_text or ended
        if usage.prefill_seconds is None:
            usage = replace(usage, prefill_seconds=began - self._asked)
        if usage.decode_seconds is None:
            usage = replace(usage, decode_seconds=ended - began)
        return replace(said, usage=usage)

    def _show(self, heard: Heard) -> None:
        if heard.words or heard.thinking or heard.arguments:
            self._first_text = self._first_text or time.monotonic()
        if heard.thinking and not self._spoken:
            self._on_text(heard.thinking if self._thinking else f"<think>{heard.thinking}")
            self._thinking = True
        if heard.words.strip() or (heard.words and not self._thinking):
            self._on_text(f"</think>\n{heard.words}" if self._thinking else heard.words)
            self._thinking, self._spoken = False, self._spoken or bool(heard.words.strip())


def error_message(body: object) -> str:
    """The words of a server's error, on one line."""
    body = first(body) or body
    for key in ("error", "detail", "message"):
        if isinstance(body, dict) and body.get(key) and (key == "message" or "message" not in body):
            body = body[key]
    return " ".join("".join(c if c.isprintable() else " " for c in str(body)[:4000]).split())


def _failure_in(event: Body) -> object:
    told = event.get("error") or event.get("detail") or obj(event.get("response")).get("error")
    if told or "error" in (event.get("object"), event.get("type")):
        return told or event
    ended_so = first(event.get("choices")).get("finish_reason") == "error"
    return "the reply ended in an error" if ended_so else None


def _without_token_lists(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_token_lists(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: ([] if isinstance(each, list) else None)
        if key in _TOKEN_LISTS
        else _without_token_lists(each)
        for key, each in value.items()
    }
