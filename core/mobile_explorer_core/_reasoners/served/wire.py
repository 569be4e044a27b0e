"""Prompts and replies in the chat-completions format."""

import base64
import time
from collections.abc import Callable
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from mobile_explorer_core._reasoners.backend import Completion
from mobile_explorer_core._reasoners.prompting.reading import MAX_REPLY_CHARACTERS
from mobile_explorer_core._reasoners.request import Message, Usage
from mobile_explorer_core._screens.frame import Frame


def chat_message(message: Message) -> dict[str, Any]:
    texts = [part for part in message.parts if isinstance(part, str)]
    # Not every server takes a list of parts in a message without pictures.
    if len(texts) == len(message.parts):
        return {"role": message.role, "content": "".join(texts)}
    return {"role": message.role, "content": [_part(part) for part in message.parts]}


def _part(part: str | Frame) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    kind = "png" if part.data.startswith(b"\x89PNG") else "jpeg"
    url = f"data:image/{kind};base64,{base64.b64encode(part.data).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _at(key: str, *path: str | int) -> Any:
    return Field(None, validation_alias=AliasPath(key, *path))


def _in_delta(*names: str) -> Any:
    paths = (AliasPath("choices", 0, "delta", name) for name in names)
    return Field(None, validation_alias=AliasChoices(*paths))


class _Chunk(BaseModel, allow_inf_nan=False):
    content: str | None = _in_delta("content")
    reasoning: str | None = _in_delta("reasoning_content", "reasoning")
    finish_reason: str | None = _at("choices", 0, "finish_reason")
    prompt_tokens: int | None = _at("usage", "prompt_tokens")
    reply_tokens: int | None = _at("usage", "completion_tokens")
    cached_tokens: int | None = _at("usage", "prompt_tokens_details", "cached_tokens")
    prefill_ms: float | None = _at("timings", "prompt_ms")
    decode_ms: float | None = _at("timings", "predicted_ms")
    error: Any = None


class StreamError(Exception):
    """The server reported a failure within its stream, or ended the stream early."""


class ReplyStream:
    """Gathers a reply from the lines of a server-sent event stream."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._text = ""
        self._thinking = False
        self._facts: dict[str, Any] = {}
        self._asked = time.monotonic()
        self._first_text: float | None = None
        self.over = False

    def feed(self, line: str) -> None:
        if not line.startswith("data:"):
            return
        if (data := line.removeprefix("data:").strip()) == "[DONE]":
            self.over = True
            return
        try:
            chunk = _Chunk.model_validate_json(data)
        except ValidationError:
            raise StreamError("it sent something other than a chat completion") from None
        if chunk.error:
            raise StreamError(error_message(chunk.error))
        self._facts |= chunk.model_dump(exclude_none=True)
        # Some servers take the thinking out of the reply. The dialects expect it in place.
        if chunk.reasoning and (self._thinking or not self._text):
            self._add(chunk.reasoning if self._thinking else f"<think>{chunk.reasoning}")
            self._thinking = True
        if chunk.content:
            self._add(f"</think>\n{chunk.content}" if self._thinking else chunk.content)
            self._thinking = False
        if len(self._text) > MAX_REPLY_CHARACTERS:
            self._facts["finish_reason"], self.over = "length", True

    def completion(self) -> Completion:
        facts, now = self._facts, time.monotonic()
        if not self.over and "finish_reason" not in facts:
            raise StreamError("its stream ended before the reply did")
        first = self._first_text or now
        usage = Usage(
            prompt_tokens=facts.get("prompt_tokens"),
            cached_tokens=facts.get("cached_tokens"),
            reply_tokens=facts.get("reply_tokens"),
            prefill_seconds=facts.get("prefill_ms", 1000 * (first - self._asked)) / 1000,
            decode_seconds=facts.get("decode_ms", 1000 * (now - first)) / 1000,
        )
        cut_short = facts.get("finish_reason") in ("length", "content_filter", "abort")
        return Completion(self._text, usage, cut_short)

    def _add(self, text: str) -> None:
        self._first_text = self._first_text or time.monotonic()
        self._text += text
        self._on_text(text)


def error_message(body: object) -> str:
    """The words of a server's error, on one line."""
    message = body.get("message", body) if isinstance(body, dict) else body
    return " ".join("".join(c if c.isprintable() else " " for c in str(message)[:4000]).split())
