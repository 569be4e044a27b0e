"""One string, in every language, out of an app's `resources.arsc`.

The libraries for this format decode a whole table, which runs to tens of megabytes. This goes
straight to the entry. The layout is that of Android's `ResourceTypes.h`.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress

_STRING_POOL, _PACKAGE, _TYPE = 0x0001, 0x0200, 0x0201
_SPARSE, _SHORT_OFFSETS = 0x01, 0x02
_COMPLEX, _COMPACT = 0x01, 0x08
_REFERENCE, _STRING = 0x01, 0x03
_UTF8 = 0x100
# A label may refer to another string. Longer chains are loops.
_MOST_REFERENCES = 4


def read_strings(table: bytes, resource: int) -> dict[str, str]:
    """By locale, such as "zh-CN", "de" or "" for the default. A damaged table gives fewer."""
    found: dict[str, str] = {}
    wanted = {resource}
    with suppress(struct.error, IndexError, StopIteration):
        pool = next(_chunks(table, 0, _STRING_POOL))
        for _ in range(_MOST_REFERENCES):
            values = [value for each in wanted for value in _values(table, each)]
            for locale, kind, data in values:
                if kind == _STRING:
                    found.setdefault(locale, _string(table, pool, data))
            wanted = {data for _, kind, data in values if kind == _REFERENCE}
    return found


def _chunks(table: bytes, parent: int, wanted: int) -> Iterator[int]:
    """Where each chunk of one kind starts, among those inside another."""
    header, size = struct.unpack_from("<HI", table, parent + 2)
    at = parent + header
    while at < parent + size:
        kind, _, length = struct.unpack_from("<HHI", table, at)
        if length < 8:
            return
        if kind == wanted:
            yield at
        at += length


def _values(table: bytes, resource: int) -> Iterator[tuple[str, int, int]]:
    """The locale, the type and the data of each of a resource's values."""
    for package in _chunks(table, 0, _PACKAGE):
        if table[package + 8] != resource >> 24:
            continue
        for chunk in _chunks(table, package, _TYPE):
            if table[chunk + 8] != resource >> 16 & 0xFF:
                continue
            if (entry := _entry(table, chunk, resource & 0xFFFF)) is None:
                continue
            parts = (table[at : at + 2].strip(b"\0") for at in (chunk + 28, chunk + 30))
            locale = b"-".join(filter(None, parts)).decode("latin-1")
            size, flags, data = struct.unpack_from("<HHI", table, entry)
            if flags & _COMPACT:
                yield locale, flags >> 8, data
            elif not flags & _COMPLEX:
                kind, data = struct.unpack_from("<BI", table, entry + size + 3)
                yield locale, kind, data


def _entry(table: bytes, chunk: int, index: int) -> int | None:
    header, _, _, flags, _, count, entries = struct.unpack_from("<HIBBHII", table, chunk + 2)
    offsets, start = chunk + header, chunk + int(entries)
    if flags & _SPARSE:
        pairs = struct.iter_unpack("<HH", table[offsets : offsets + 4 * count])
        return next((start + 4 * offset for each, offset in pairs if each == index), None)
    if index >= count:
        return None
    if flags & _SHORT_OFFSETS:
        [offset] = struct.unpack_from("<H", table, offsets + 2 * index)
        return None if offset == 0xFFFF else start + 4 * int(offset)
    [offset] = struct.unpack_from("<I", table, offsets + 4 * index)
    return None if offset == 0xFFFFFFFF else start + int(offset)


def _string(table: bytes, pool: int, index: int) -> str:
    header, _, _, _, flags, strings = struct.unpack_from("<HIIIII", table, pool + 2)
    at = pool + strings + struct.unpack_from("<I", table, pool + header + 4 * index)[0]
    if not flags & _UTF8:
        [length] = struct.unpack_from("<H", table, at)
        return table[at + 2 : at + 2 + 2 * length].decode("utf-16-le", "replace")
    # Its length in characters and then in bytes, each in two bytes if the top bit is set.
    for _ in range(2):
        length, at = table[at], at + 1
        if length & 0x80:
            length, at = (length & 0x7F) << 8 | table[at], at + 1
    return table[at : at + length].decode("utf-8", "replace")
