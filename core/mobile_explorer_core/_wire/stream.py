"""Cuts a reply's bytes into events, for every API."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from typing import Literal

from mobile_explorer_core._wire.loose_json import parsed

DONE = b"[DONE]"

_BLANK = BOM_UTF8 + b" \t\r\n"
_LINE = re.compile(rb"[^\n]*\n")


@dataclass(frozen=True, slots=True)
class StreamEvent:
    raw: bytes
    """As it came. All of them together are the whole body."""
    data: bytes = b""
    """Empty for a comment or a ping."""


class EventSplitter:
    """Takes server-sent events, JSON on each line, or one JSON document.

    A body's first character tells its shape more surely than its content type does.
    """

    def __init__(self) -> None:
        self.is_document = False
        """Once it has ended: the body was one whole JSON value."""
        self._shape: Literal["", "events", "lines", "document"] = ""
        self._unread = bytearray()
        self._lines: list[bytes] = []
        self._values = 0

    def feed(self, data: bytes) -> list[StreamEvent]:
        self._unread += data
        if b"\n" not in data:
            return []
        end = self._unread.rfind(b"\n") + 1
        lines = _LINE.findall(bytes(self._unread[:end]))
        del self._unread[:end]
        return [event for line in lines if (event := self._take(line))]

    def end(self) -> list[StreamEvent]:
        last = self._take(bytes(self._unread)) if self._unread else None
        events = [last] if last else []
        if self._shape == "document":
            raw = b"".join(self._lines)
            self.is_document = parsed(raw.lstrip(_BLANK)) is not None
            return [StreamEvent(raw, raw.lstrip(_BLANK))]
        self.is_document = self._shape == "lines" and self._values == 1
        return [*events, self._event()] if self._lines else events

    def _take(self, line: bytes) -> StreamEvent | None:
        self._lines.append(line)
        content = line.strip(_BLANK[3:]).removeprefix(BOM_UTF8)
        if content and not self._shape:
            if content.startswith((b"{", b"[", b"<")):
                self._shape = "document" if parsed(content) is None else "lines"
            else:
                self._shape = "events"
        if self._shape == "lines" and content:
            self._values += 1
            raw, self._lines = b"".join(self._lines), []
            return StreamEvent(raw, content)
        return self._event() if self._shape == "events" and not content else None

    def _event(self) -> StreamEvent:
        raw, self._lines = b"".join(self._lines), []
        fields = [line.partition(b":") for line in raw.lstrip(_BLANK).splitlines()]
        if any(name == b"event" and value.strip() == b"ping" for name, _, value in fields):
            return StreamEvent(raw)
        data = (value.strip() for name, _, value in fields if name == b"data")
        return StreamEvent(raw, b"\n".join(data).strip())
