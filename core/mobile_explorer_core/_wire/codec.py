"""What a model API's codec must say, and what follows from that for every API."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from mobile_explorer_core._record.inline_pictures import InlinePictures
from mobile_explorer_core._record.request import Message, Role
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._wire.loose_json import Body, copied, parsed
from mobile_explorer_core._wire.said import Said, read_text

JSON, EVENT_STREAM = "application/json", "text/event-stream"

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
}


@dataclass(frozen=True, slots=True)
class Text:
    """A text in a request that a person may edit: `holder[key]`."""

    holder: Any
    key: str | int


@dataclass(frozen=True, slots=True)
class Picture:
    written: object
    """Its address, or its bytes in base64."""


#: A plain string is shown, but cannot be edited.
Part = Text | Picture | str
Turn = tuple[Role, Iterable[Part]]


@dataclass(frozen=True, slots=True)
class Heard:
    """What one event of a stream added."""

    words: str = ""
    thinking: str = ""
    arguments: str = ""
    ends: bool = False
    """It tells the client that the reply is whole."""


class Codec(ABC):
    """No method fails on odd JSON, and only those that say so change what they are given."""

    name: ClassVar[str]
    """As sessions store it."""
    path: ClassVar[re.Pattern[str]]
    """Found in the path of its calls."""
    conversation_keys: ClassVar[tuple[str, ...]]
    """The keys of a request that hold its messages. The first is a list."""
    version_in_base: ClassVar[bool] = False
    """Whether the base URL that its clients are given ends in /v1."""
    kept_headers: ClassVar[tuple[str, ...]] = ()
    """Those of a request that bear on its answer."""
    stream_type: ClassVar[str] = EVENT_STREAM
    keep_alive: ClassVar[bytes] = b": held\n\n"
    """What its clients pass over between the events of a stream."""

    @abstractmethod
    def turns(self, request: Body) -> Iterator[Turn]:
        """The instructions and the messages, in order."""

    @abstractmethod
    def add_text(self, request: Body, text: str) -> None:
        """Change the request, so that this is the last thing that the user says."""

    @abstractmethod
    def set_instructions(self, request: Body, text: str) -> None:
        """Change the request, so that this stands in place of all its instructions."""

    @abstractmethod
    def tools(self, request: Body) -> list[Body]:
        """The functions on offer, each with its `name`, `description` and `parameters`."""

    @abstractmethod
    def gather(self, reply: Body, event: Body) -> Heard:
        """Change `reply`, which starts empty, by one event. A whole reply is an event too."""

    @abstractmethod
    def said(self, reply: Body) -> Said: ...

    @abstractmethod
    def saying(self, reply: Body, said: Said) -> Body:
        """A whole reply that says this, with the ids and figures of `reply`, which may be empty."""

    @abstractmethod
    def events(self, reply: Body) -> Iterable[Body]:
        """A stream that gathers into this reply."""

    def check(self, request: Body) -> None:
        """Raises ValueError, with words for the agent, if it holds no conversation."""
        turns = request.get(key := self.conversation_keys[0])
        if not isinstance(turns, list) or not all(isinstance(each, dict) for each in turns):
            raise ValueError(f"The request needs '{key}', a list of objects.")

    def streams(self, path: str, request: Body) -> bool:
        return bool(request.get("stream"))

    def framed(self, event: Body) -> bytes:
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n".encode()

    def failure(self, reason: str) -> Body:
        return {"error": {"message": reason, "type": "proxy_error"}}

    def key_headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    def model(self, path: str, request: Body) -> str:
        return str(request.get("model") or "")

    def for_model(self, path: str, request: Body, model: str) -> tuple[str, Body]:
        return path, {**request, "model": model}

    def encoded(self, reply: Body, path: str, request: Body) -> tuple[str, bytes]:
        """The content type and the bytes that answer this request with this reply."""
        if not self.streams(path, request):
            return JSON, json.dumps(reply).encode()
        return self.stream_type, b"".join(map(self.framed, self.events(reply)))

    def parse(self, data: bytes) -> Body:
        """Raises ValueError, with words for the agent, if this is no request of this API."""
        if not isinstance(request := parsed(data), dict):
            raise ValueError("The request is not a JSON object.")
        self.check(request)
        return request

    def options(self, request: Body) -> Body:
        """All that a request holds besides its conversation, such as its model and its tools."""
        return {key: each for key, each in request.items() if key not in self.conversation_keys}

    def messages(
        self, request: Body, pictures: InlinePictures | None = None
    ) -> tuple[Message, ...]:
        known = pictures or InlinePictures()
        return tuple(
            Message(role, tuple(_shown(part, known) for part in parts))
            for role, parts in self.turns(request)
        )

    def with_text_added(self, request: Body, text: str) -> Body:
        return _changed(request, lambda copy: self.add_text(copy, text))

    def with_instructions(self, request: Body, text: str) -> Body:
        return _changed(request, lambda copy: self.set_instructions(copy, text))

    def with_texts_replaced(self, request: Body, texts: Mapping[int, str]) -> Body:
        """`texts` go by position among all the parts of `messages`."""

        def change(copy: Body) -> None:
            for at, part in enumerate([part for _, parts in self.turns(copy) for part in parts]):
                if isinstance(part, Text) and at in texts:
                    part.holder[part.key] = texts[at]

        return _changed(request, change)

    def with_reply(self, reply: Body | None, text: str, request: Body | None = None) -> Body:
        """A whole reply of this text. Thinking and calls go where the server would put them."""
        before, request = self.said(reply or {}), request or {}
        in_words = "<tool_call>" in before.words
        calls_apart = bool(before.calls or (request.get("tools") and not in_words))
        start = reply or ({"model": request["model"]} if "model" in request else {})
        return self.saying(copied(start), read_text(text, bool(before.thinking), calls_apart))


def role_of(message: Body) -> Role:
    return _ROLES.get(str(message.get("role")), "user")


def text_at(holder: Any, key: str | int) -> list[Part]:
    """The text there, if there is one."""
    value = holder.get(key) if isinstance(holder, dict) else holder[key]
    return [Text(holder, key)] if isinstance(value, str) else []


def content_of(holder: Body, key: str, read: Callable[[Body], Iterable[Part]]) -> Iterator[Part]:
    """The parts of what is a text, or a list of texts and of objects that `read` knows."""
    yield from text_at(holder, key)
    content = holder.get(key)
    for at, part in enumerate(content if isinstance(content, list) else ()):
        if isinstance(part, dict):
            yield from text_at(part, "text") or read(part)
        else:
            yield from text_at(content, at)


def unknown(kind: object) -> list[Part]:
    return [f"[a part of the type {str(kind)[:40]}]"]


def add_to_content(message: Body, text: str, kind: str = "text") -> None:
    """As a part of its own in a message that has parts, as it may hold nothing but a picture."""
    content = message.get("content")
    if isinstance(content, list):
        content.append({"type": kind, "text": text})
    else:
        # Not every server takes a list of parts in a message without pictures.
        message["content"] = f"{content}\n\n{text}" if content else text


def _changed(request: Body, change: Callable[[Body], None]) -> Body:
    copy: Body = copied(request)
    change(copy)
    return copy


def _shown(part: Part, pictures: InlinePictures) -> str | Frame:
    if isinstance(part, Text):
        return str(part.holder[part.key])
    if isinstance(part, str):
        return part
    written = part.written if isinstance(part.written, str) else ""
    if picture := pictures.read(written):
        return picture.frame
    if not written or re.match(r"[\w+]{1,20}://", written):
        return "[a picture, given by its address]"
    return "[a picture that is not a whole PNG or JPEG]"
