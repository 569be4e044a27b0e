"""The bytes that pass between an adb client and its server."""

import re
import socket
import struct
import time
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedIOBase

#: A client that hears any other number sends `host:kill`.
VERSION = 41
#: Each further feature changes the wire format.
FEATURES = ("shell_v2", "cmd", "stat_v2")

OKAY = b"OKAY"
#: The ids of shell v2 packets.
STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN = range(5)

#: Four hexadecimal digits can count no further.
MAX_MESSAGE = 0xFFFF
#: adb's own limits.
MAX_PACKET = 1 << 20
MAX_SYNC_DATA = 1 << 16
MAX_SYNC_PATH = 1024

_DRAIN_SECONDS = 1.0
#: In these frames the number is a time, or nothing, and no bytes follow.
_BARE_SYNC_TAGS = (b"DONE", b"QUIT", b"OKAY")
_HOST = re.compile(
    r"host(?:-usb|-local|-transport-id:\d+|-serial:(?P<serial>(?:\[.+?\]|.+?)(?::\d+)?))?"
    r":(?P<verb>[a-z][a-z-]*)(?::(?P<argument>.*))?",
    re.DOTALL,
)


class ProtocolError(Exception):
    """The other side sent something malformed or oversize. The message can be sent to it."""


@dataclass(frozen=True, slots=True)
class HostRequest:
    """A request to the server itself, such as `host:version` or `host-serial:S:features`."""

    verb: str
    argument: str = ""
    serial: str = ""
    """The phone that it names, if it names one."""

    @property
    def switches(self) -> bool:
        """Whether the socket leads to the phone afterwards."""
        return self.verb == "tport" or self.verb.startswith("transport")


@dataclass(frozen=True, slots=True)
class ShellRequest:
    line: str
    """Empty for an interactive shell."""
    v2: bool = False
    """The answer comes in packets, and ends with the exit status."""


def parse_host(request: str) -> HostRequest | None:
    if not (found := _HOST.fullmatch(request)):
        return None
    verb, argument, serial = found["verb"], found["argument"] or "", found["serial"] or ""
    if verb == "transport" or (verb == "tport" and argument.startswith("serial:")):
        serial = argument.removeprefix("serial:")
    return HostRequest(verb, argument, serial)


def parse_shell(request: str) -> ShellRequest | None:
    """Reads `shell:`, `shell,v2,…:` and `exec:`."""
    service, colon, line = request.partition(":")
    name, *options = service.split(",")
    return ShellRequest(line, "v2" in options) if colon and name in ("shell", "exec") else None


def read_exactly(stream: BufferedIOBase, count: int) -> bytes:
    """Raises EOFError if the other side hangs up first."""
    if len(data := stream.read(count)) < count:
        raise EOFError
    return data


def read_message(stream: BufferedIOBase) -> str:
    """A request, or the text of a reply. `message` gives the very same bytes back."""
    length = read_exactly(stream, 4)
    if not re.fullmatch(rb"[0-9a-fA-F]{4}", length):
        raise ProtocolError("An adb request starts with its length, as four hexadecimal digits.")
    return read_exactly(stream, int(length, 16)).decode(errors="surrogateescape")


def message(text: str) -> bytes:
    data = text.encode(errors="surrogateescape")
    if len(data) > MAX_MESSAGE:
        raise ProtocolError(f"An adb message holds at most {MAX_MESSAGE} bytes.")
    return b"%04x%s" % (len(data), data)


def okay(text: str) -> bytes:
    return OKAY + message(text)


def fail(reason: str) -> bytes:
    # A reason may quote a request, and a character takes up to four bytes.
    return b"FAIL" + message(reason[: MAX_MESSAGE // 4])


def packet(kind: int, data: bytes = b"") -> bytes:
    return struct.pack("<BI", kind, len(data)) + data


def read_packet(stream: BufferedIOBase) -> tuple[int, bytes]:
    kind, length = struct.unpack("<BI", read_exactly(stream, 5))
    if length > MAX_PACKET:
        raise ProtocolError(f"A shell packet holds at most {MAX_PACKET} bytes.")
    return kind, read_exactly(stream, length)


def shell_answer(v2: bool, output: bytes = b"", errors: bytes = b"", status: int = 0) -> bytes:
    """All that follows the OKAY for a command."""
    if not v2:
        return output + errors
    packets = [packet(STDOUT, chunk) for chunk in chunks(output)]
    packets += [packet(STDERR, chunk) for chunk in chunks(errors)]
    return b"".join([*packets, packet(EXIT, bytes([status]))])


def sync_frame(tag: bytes, data: bytes = b"") -> bytes:
    return struct.pack("<4sI", tag, len(data)) + data


def read_sync_frame(stream: BufferedIOBase) -> tuple[bytes, bytes]:
    """Any frame from a client, or one of the answer to RECV or SEND."""
    tag, length = struct.unpack("<4sI", read_exactly(stream, 8))
    if tag in _BARE_SYNC_TAGS:
        return tag, b""
    if length > (limit := MAX_SYNC_DATA if tag in (b"DATA", b"FAIL") else MAX_SYNC_PATH):
        raise ProtocolError(f"This sync frame holds at most {limit} bytes.")
    return tag, read_exactly(stream, length)


def chunks(data: bytes) -> list[bytes]:
    return [data[start : start + MAX_SYNC_DATA] for start in range(0, len(data), MAX_SYNC_DATA)]


def hang_up(client: socket.socket) -> None:
    """Closing with bytes unread resets the connection, which loses the end of our answer."""
    deadline = time.monotonic() + _DRAIN_SECONDS
    with suppress(OSError):
        client.shutdown(socket.SHUT_WR)
        client.settimeout(_DRAIN_SECONDS)
        while client.recv(MAX_SYNC_DATA) and time.monotonic() < deadline:
            pass
