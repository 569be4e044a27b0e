"""What an agent writes to a stream that stays open, let through a whole request at a time."""

import io
import re
import struct
from collections.abc import Callable
from contextlib import suppress

from mobile_explorer_core._attach.adb.link import Refusal
from mobile_explorer_core._devices.adb_server import wire

#: A shell's commands are a line each, and adb's own limit for one is this.
_MAX_LINE_BYTES = wire.MAX_MESSAGE
_NAMING_A_PATH = (b"STAT", b"STA2", b"LST2", b"LIST", b"LIS2", b"RECV", b"SEND")
_FRAME_HEAD = struct.Struct("<4sI")


class TypedLines:
    """For an open shell. `vet` gives the lines to run in place of those that came together."""

    def __init__(self, v2: bool, vet: Callable[[list[str]], list[str]]) -> None:
        self._v2 = v2
        self._vet = vet
        self._unread = self._unfinished = b""

    def __call__(self, data: bytes) -> bytes:
        if not self._v2:
            return self._lines(data)
        stream, passed = io.BytesIO(self._unread + data), []
        self._unread = stream.getvalue()
        try:
            with suppress(EOFError):
                while True:
                    kind, content = wire.read_packet(stream)
                    self._unread = stream.getvalue()[stream.tell() :]
                    if kind == wire.CLOSE_STDIN and self._unfinished:
                        passed.append(wire.packet(wire.STDIN, self._lines(b"\n")))
                    if kind != wire.STDIN or (content := self._lines(content)):
                        passed.append(wire.packet(kind, content))
        except wire.ProtocolError as error:
            raise Refusal(str(error)) from error
        return b"".join(passed)

    def _lines(self, data: bytes) -> bytes:
        *lines, self._unfinished = re.split(rb"\r\n?|\n", self._unfinished + data)
        if len(self._unfinished) > _MAX_LINE_BYTES:
            raise Refusal("the line is too long")
        texts = self._vet([line.decode(errors="surrogateescape") for line in lines])
        return "".join(f"{text}\n" for text in texts).encode(errors="surrogateescape")


class SyncRequests:
    """For file transfers. `notice` gets each request's tag and path, and may raise Refusal."""

    def __init__(self, notice: Callable[[bytes, str], None]) -> None:
        self._notice = notice
        self._unread = b""

    def __call__(self, data: bytes) -> bytes:
        data, at = self._unread + data, 0
        while len(data) - at >= _FRAME_HEAD.size:
            tag, length = _FRAME_HEAD.unpack_from(data, at)
            start = at + _FRAME_HEAD.size
            end = start if tag in (b"DONE", b"QUIT") else start + length
            if end > start and (
                tag not in (*_NAMING_A_PATH, b"DATA") or length > wire.MAX_SYNC_DATA
            ):
                raise Refusal("this file transfer cannot be read")
            if end > len(data):
                break
            if tag in _NAMING_A_PATH:
                self._notice(tag, data[start:end].decode(errors="replace"))
            at = end
        self._unread = data[at:]
        return data[:at]
