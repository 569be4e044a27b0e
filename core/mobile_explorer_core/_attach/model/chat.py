"""Another agent's chat requests and replies: how they are recorded, and how they are changed."""

import base64
import binascii
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal

from mobile_explorer_core._attach.heard.looks import whole_picture
from mobile_explorer_core._reasoners.interface.backend import Completion
from mobile_explorer_core._reasoners.served.wire import GatheredReply, StreamError
from mobile_explorer_core._record.request import Message, Usage
from mobile_explorer_core._screens.frame import Frame

Body = dict[str, Any]

_ROLES: dict[str, Literal["system", "assistant"]] = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
}
_TOOL_CALL = re.compile(r"\s*<tool_call>(.*?)</tool_call>", re.S)
_THINKING = re.compile(r"<think>(.*?)</think>\n?", re.S)


def parse_request(data: bytes) -> Body:
    """Raises ValueError, with words for the agent, if this is no chat request."""
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        raise ValueError("The request is not JSON.") from None
    messages = body.get("messages") if isinstance(body, dict) else None
    if not isinstance(messages, list) or not all(isinstance(each, dict) for each in messages):
        raise ValueError("The request needs 'messages', a list of objects.")
    return dict(body)


class PromptReader:
    """Agents send their earlier pictures again with each prompt, so the latest are remembered."""

    def __init__(self) -> None:
        self._pictures: dict[str, Frame | None] = {}

    def messages(self, body: Body) -> tuple[Message, ...]:
        """A message here has the parts that the agent's has, in their order, then its calls."""
        earlier, self._pictures = self._pictures, {}
        return tuple(
            Message(
                _ROLES.get(str(message.get("role")), "user"),
                (*(self._part(part, earlier) for part in _parts(message)), *_calls(message)),
            )
            for message in body["messages"]
        )

    def _part(self, part: Any, earlier: dict[str, Frame | None]) -> str | Frame:
        if (text := _text_of(part)) is not None:
            return text
        kind = part.get("type") if isinstance(part, dict) else None
        if kind != "image_url":
            return f"[a part of the type {str(kind)[:40]}]"
        address = part.get("image_url")
        address = str(address.get("url") if isinstance(address, dict) else address)
        if not address.startswith("data:"):
            return "[a picture, given by its address]"
        if address not in self._pictures:
            self._pictures[address] = earlier.get(address) or _decoded(address)
        return self._pictures[address] or "[a picture that is not a whole PNG or JPEG]"


def options_of(body: Body) -> str:
    """All that a request holds besides its messages, such as the model's name and its tools."""
    return json.dumps({key: body[key] for key in body if key != "messages"}, ensure_ascii=False)


def with_text_added(body: Body, text: str) -> Body:
    """As a part of its own in the last message, which may hold nothing but a picture."""
    *earlier, last = body["messages"] or [{}]
    if last.get("role") != "user":
        earlier, last = body["messages"], {"role": "user"}
    content = last.get("content")
    if isinstance(content, str):
        # Not every server takes a list of parts in a message without pictures.
        added: object = f"{content}\n\n{text}"
    else:
        added = [*_parts(last), {"type": "text", "text": text}]
    return {**body, "messages": [*earlier, {**last, "content": added}]}


def with_texts_replaced(body: Body, texts: dict[int, str]) -> Body:
    """`texts` go by position among all the recorded parts. Only the agent's text can change."""
    messages, position = [], 0
    for message in body["messages"]:
        parts = list(_parts(message))
        for at, part in enumerate(parts):
            text = texts.get(position + at)
            if text is not None and _text_of(part) is not None:
                parts[at] = {**part, "text": text} if isinstance(part, dict) else text
        position += len(parts) + len(list(_calls(message)))
        plain = isinstance(message.get("content"), str)
        messages.append({**message, "content": parts[0] if plain else parts} if parts else message)
    return {**body, "messages": messages}


class ReplyReader:
    """A reply as text, with its thinking and every one of its tool calls."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.problem = ""
        self.ending = False
        """Whether the model has said that it is finished."""
        self._gathered = GatheredReply(on_text)
        self._calls: list[Body] = []
        self._thinks_apart = ""
        self._envelope: Body = {}
        self._completion: Completion | None = None

    def feed(self, data: bytes) -> None:
        """Take in one event of a stream, or a whole body."""
        try:
            chunk = json.loads(data)
            self._envelope = {key: chunk[key] for key in ("id", "model") if key in chunk}
            for choice in (chunk.get("choices") or [])[:1]:
                self.ending |= bool(choice.get("finish_reason"))
                self._take_calls(choice.get("delta") or choice.get("message") or {})
            if not self._gathered.overlong:
                self._gathered.feed(chunk)
        except StreamError as error:
            self.problem = f"The model's server failed: {error}."
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            self.problem = "The model's server sent something other than a chat completion."

    def stop_clock(self) -> None:
        """The reply is over, however much later its result is asked for."""
        self._completion = self._gathered.completion(marked_whole=True)

    def result(self) -> tuple[str, Usage | None]:
        completion = self._completion or self._gathered.completion(marked_whole=True)
        text = completion.text
        if self._thinks_apart and text.startswith("<think>") and "</think>" not in text:
            text += "</think>"
        calls = _calls({"tool_calls": self._calls})
        return "\n".join(filter(None, (text, *calls))), completion.usage

    def rewritten(self, text: str, streamed: bool) -> bytes:
        """A body that says `text`, with its thinking and its calls where the server put them."""
        said: Body = {"role": "assistant"}
        if self._thinks_apart and (thinking := _THINKING.match(text)):
            said[self._thinks_apart], text = thinking[1], text[thinking.end() :]
        if self._calls:
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                if calls := [self._call(*each) for each in enumerate(_TOOL_CALL.findall(text))]:
                    said["tool_calls"], text = calls, _TOOL_CALL.sub("", text)
        said["content"] = text
        reason = "tool_calls" if "tool_calls" in said else "stop"
        usage = self.result()[1] or Usage()
        asked, replied = usage.prompt_tokens or 0, usage.reply_tokens or 0
        body = {
            **self._envelope,
            "object": "chat.completion.chunk" if streamed else "chat.completion",
            "created": int(time.time()),
            "choices": [
                {"index": 0, "delta" if streamed else "message": said, "finish_reason": reason}
            ],
            "usage": {
                "prompt_tokens": asked,
                "completion_tokens": replied,
                "total_tokens": asked + replied,
            },
        }
        data = json.dumps(body)
        return (f"data: {data}\n\ndata: [DONE]\n\n" if streamed else data).encode()

    def _call(self, index: int, written: str) -> Body:
        call = json.loads(written)
        known = self._calls[index].get("id") if index < len(self._calls) else None
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        return {"index": index, "id": known or f"call_{index}", "type": "function"} | {
            "function": function
        }

    def _take_calls(self, said: Body) -> None:
        """They are kept from `GatheredReply`, which takes only the first."""
        for name in ("reasoning_content", "reasoning"):
            self._thinks_apart = name if said.get(name) else self._thinks_apart
        for piece in said.pop("tool_calls", None) or ():
            function, index = piece.get("function") or {}, piece.get("index")
            call = next((each for each in reversed(self._calls) if each["index"] == index), None)
            if call is None or (function.get("name") and call["function"]["arguments"][-1:] == "}"):
                call = {"index": index, "id": piece.get("id"), "function": {"arguments": ""}}
                self._calls.append(call)
            more = function.get("arguments") or ""
            call["function"]["name"] = call["function"].get("name") or function.get("name")
            call["function"]["arguments"] += more if isinstance(more, str) else json.dumps(more)


def _parts(message: Body) -> list[Any]:
    content = message.get("content")
    return content if isinstance(content, list) else [] if content is None else [content]


def _text_of(part: Any) -> str | None:
    text = part.get("text") if isinstance(part, dict) else part
    return text if isinstance(text, str) else None


def _calls(message: Body) -> Iterator[str]:
    calls = message.get("tool_calls")
    for call in calls if isinstance(calls, list) else ():
        function = call.get("function") if isinstance(call, dict) else None
        if isinstance(function, dict):
            name, arguments = json.dumps(function.get("name")), function.get("arguments") or "{}"
            written = arguments if isinstance(arguments, str) else json.dumps(arguments)
            yield f'<tool_call>\n{{"name": {name}, "arguments": {written}}}\n</tool_call>'


def _decoded(address: str) -> Frame | None:
    try:
        return whole_picture(base64.b64decode(address.partition(",")[2]))
    except (binascii.Error, ValueError):
        return None
