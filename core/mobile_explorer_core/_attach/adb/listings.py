"""adb's lists of phones, cut down to the one that the agent may see."""

import io
import re
from collections.abc import Iterator

from mobile_explorer_core._devices.adb_server import wire

#: Begins each phone in the binary form, and the serial within it.
_FIRST_FIELD = b"\n"


def only_of(serial: str, listing: str, verb: str = "devices") -> str:
    """`verb` is the request that it answers."""
    if verb.endswith("-proto-binary"):
        entries = _fields(listing.encode(errors="surrogateescape"))
        ours = (whole for whole, phone in entries if next(_fields(phone))[1] == serial.encode())
        return b"".join(ours).decode(errors="surrogateescape")
    if verb.endswith("-proto-text"):
        phones = re.findall(r"^device \{\n.*?^\}\n?", listing, re.DOTALL | re.MULTILINE)
        return "".join(phone for phone in phones if f'serial: "{serial}"\n' in phone)
    rows = listing.splitlines(keepends=True)
    return "".join(row for row in rows if re.match(rf"{re.escape(serial)}\s", row))


def _fields(message: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each first field that a protocol buffer begins with, whole and as its value. Then a blank."""
    stream = io.BytesIO(message)
    while stream.read(1) == _FIRST_FIELD:
        start, length, shift, byte = stream.tell() - 1, 0, 0, 0x80
        while byte & 0x80:
            byte = wire.read_exactly(stream, 1)[0]
            length, shift = length | (byte & 0x7F) << shift, shift + 7
        value = stream.read(length)
        yield message[start : stream.tell()], value
    yield b"", b""
