"""Prompts and replies in the chat-completions format."""

import base64
import json
import re
import time
from collections.abc import Callable
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError, field_validator

from mobile_explorer_core._reasoners.interface.backend import Completion
from mobile_explorer_core._reasoners.prompting.reply_text import MAX_CHARACTERS_WITH_THINKING
from mobile_explorer_core._record.request import Message, Usage
from mobile_explorer_core._screens.frame import Frame

_CUT_SHORT = ("length", "max_tokens", "model_length", "content_filter", "abort")
_FIGURES = ("prompt_tokens", "reply_tokens", "cached_tokens", "prefill_ms", "decode_ms")
_BAD_KEY = re.compile(
    r"(invalid|incorrect|missing|expired|wrong)\W{0,2}_?(x-)?(api[ _-]?)?key|unauthori[sz]ed|"
    r"api[ _-]?key (is |has )?(not valid|invalid|expired)|authentication[ _](error|fail)",
    re.IGNORECASE,
)
_ACTION_LINE = re.compile(r"^Action[:：].+(\nThen[:：].+)*", re.MULTILINE)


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


class _ToolCall(BaseModel):
    index: int | None = None
    name: str | None = _at("function", "name")
    arguments: Any = _at("function", "arguments")


class _Said(BaseModel):
    """A whole message, or the next piece of one. Servers name the thinking differently."""

    content: Any = None
    reasoning_content: Any = None
    reasoning: Any = None
    thinking: Any = None
    tool_calls: list[_ToolCall] | None = None
    function_call: Any = None


class _Chunk(BaseModel, allow_inf_nan=False):
    delta: _Said | None = _at("choices", 0, "delta")
    message: _Said | None = _at("choices", 0, "message")
    finish_reason: str | None = _at("choices", 0, "finish_reason")
    prompt_tokens: int | None = _at("usage", "prompt_tokens")
    reply_tokens: int | None = _at("usage", "completion_tokens")
    cached_tokens: int | None = _at("usage", "prompt_tokens_details", "cached_tokens")
    prefill_ms: float | None = _at("timings", "prompt_ms")
    decode_ms: float | None = _at("timings", "predicted_ms")
    error: Any = Field(None, validation_alias=AliasChoices("error", "detail"))

    @field_validator(*_FIGURES, mode="wrap")
    @classmethod
    def _if_readable(cls, figure: Any, read: Callable[[Any], Any]) -> Any:
        """An odd figure must not cost the reply."""
        try:
            return read(figure)
        except ValidationError:
            return None


class StreamError(Exception):
    """The server began with 200, and then reported a failure or broke off."""

    def __init__(self, failure: object) -> None:
        """`failure` is the server's account of it, or ours."""
        super().__init__(error_message(failure) or "the connection broke")
        fields = failure if isinstance(failure, dict) else {}
        codes = (str(fields.get(key)) for key in ("code", "status", "status_code"))
        implied = 401 if _BAD_KEY.search(str(failure)[:4000]) else None
        self.status_code = next((int(c) for c in codes if re.fullmatch(r"[45]\d\d", c)), implied)
        """What it would have answered, had it known in time."""


class GatheredReply:
    """Puts a reply back as the model wrote it, from the pieces that a server made of it."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._text = ""
        self._thinking = False
        self._call: _ToolCall | None = None
        self._facts: dict[str, Any] = {}
        self._asked = time.monotonic()
        self._first_text: float | None = None
        self._summed_up = False
        self.overlong = False

    def feed(self, data: object) -> None:
        """Take in one event of a stream, or a whole JSON body."""
        if isinstance(data, dict) and data.get("object") == "error":
            raise StreamError(data)
        try:
            chunk = _Chunk.model_validate(data)
        except ValidationError:
            raise StreamError("it sent something other than a chat completion") from None
        if chunk.error or chunk.finish_reason == "error":
            raise StreamError(chunk.error or "the reply ended in an error")
        facts = chunk.model_dump(exclude={"delta", "message"}, exclude_none=True)
        self._facts |= {name: value for name, value in facts.items() if value != ""}
        # Some streams repeat the whole message at their end.
        if said := chunk.delta or (None if self._text or self._call else chunk.message):
            self._hear(said)
        self._summed_up = not (chunk.delta or chunk.message) and bool(chunk.reply_tokens)
        length = len(self._text) + len(self._call.arguments if self._call else "")
        self.overlong = length > MAX_CHARACTERS_WITH_THINKING

    def completion(self, marked_whole: bool) -> Completion:
        facts, now = self._facts, time.monotonic()
        if not (marked_whole or self.overlong or "finish_reason" in facts or self._is_whole()):
            raise StreamError("its stream ended before the reply did")
        if call := self._call:
            name = f'"name": {json.dumps(call.name)}, ' if call.name else ""
            gap = "\n" if self._text and not (self._thinking or self._text.endswith("\n")) else ""
            self._say(f'{gap}<tool_call>\n{{{name}"arguments": {call.arguments}}}\n</tool_call>')
        first = self._first_text or now
        usage = Usage(
            prompt_tokens=facts.get("prompt_tokens"),
            cached_tokens=facts.get("cached_tokens"),
            reply_tokens=facts.get("reply_tokens"),
            prefill_seconds=facts.get("prefill_ms", 1000 * (first - self._asked)) / 1000,
            decode_seconds=facts.get("decode_ms", 1000 * (now - first)) / 1000,
        )
        cut_short = self.overlong or facts.get("finish_reason", "").lower() in _CUT_SHORT
        # A server may send an emoji's two halves apart.
        text = self._text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        # A server that expects thinking files all of a reply under it, if the model writes none.
        if self._thinking and facts.get("finish_reason") == "stop" and _ends_on_its_action(text):
            text = text.removeprefix("<think>")
        return Completion(text, usage, cut_short)

    def _is_whole(self) -> bool:
        """Without an end marker it takes proof, since "tap 1" may be the start of "tap 12"."""
        if self._call:
            return is_json(self._call.arguments)
        closed = self._summed_up or self._text.rstrip().endswith("</tool_call>")
        return closed and not self._thinking

    def _hear(self, said: _Said) -> None:
        self._think(_words(said.reasoning_content or said.reasoning or said.thinking))
        for part in said.content if isinstance(said.content, list) else [said.content]:
            if isinstance(part, dict) and part.get("type") in ("thinking", "reasoning"):
                self._think(_words(part.get(part["type"]) or part))
            else:
                self._say(_words(part))
        if said.function_call and not said.tool_calls:
            self._gather(_ToolCall.model_validate({"function": said.function_call}))
        for piece in said.tool_calls or ():
            self._gather(piece)

    def _gather(self, piece: _ToolCall) -> None:
        """Only the first call counts, as the rest assume screens not yet seen."""
        call = self._call = self._call or piece.model_copy(update={"arguments": ""})
        # Ollama has sent several whole calls under one index.
        another = piece.name and call.arguments.endswith("}") and is_json(call.arguments)
        if piece.index in (call.index, None) and not another:
            call.name = call.name or piece.name
            more = piece.arguments or ""
            call.arguments += more if isinstance(more, str) else json.dumps(more)

    def _think(self, text: str) -> None:
        if text and (self._thinking or not self._text.strip()):
            self._add(text if self._thinking else f"<think>{text}")
            self._thinking = True

    def _say(self, text: str) -> None:
        if text.strip() or (text and not self._thinking):
            self._add(f"</think>\n{text}" if self._thinking else text)
            self._thinking = False

    def _add(self, text: str) -> None:
        self._first_text = self._first_text or time.monotonic()
        self._text += text
        self._on_text(text)


def _ends_on_its_action(thinking: str) -> bool:
    """An action that is followed by more words, or is one of several, was only considered."""
    text = thinking.removeprefix("<think>").strip()
    if "<tool_call>" in text or '{"' in text:
        return text.count("<tool_call>") == 1 and text.endswith("</tool_call>")
    first = _ACTION_LINE.search(text)
    return first is not None and first.end() == len(text)


def _words(content: object) -> str:
    """The text of a string, a part or a list of parts."""
    if isinstance(content, list):
        return "".join(map(_words, content))
    if isinstance(content, dict):
        return _words(content.get("text"))
    return content if isinstance(content, str) else ""


def is_json(text: str | bytes) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def error_message(body: object) -> str:
    """The words of a server's error, on one line."""
    for key in ("error", "detail", "message"):
        if isinstance(body, dict) and body.get(key) and (key == "message" or "message" not in body):
            body = body[key]
    return " ".join("".join(c if c.isprintable() else " " for c in str(body)[:4000]).split())
