"""JSON that is stored in pieces, so that what many prompts repeat is stored once.

A large value becomes a blob of its own, `{FIELD: value}`, and `{"$piece": SHA}` takes its place.
A long list is cut into runs where its items' checksums say, and `{"$items": SHA}` stands for a
run. Lists that share a stretch are thus cut alike there, wherever in them it lies.
"""

import json
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from mobile_explorer_core._record.sink import Blobs

PIECE, ITEMS = "$piece", "$items"

#: A smaller value takes less room where it stands than its name and its row would.
_SMALLEST_PIECE = 300
_LONGEST_RUN = 32
#: A few blobs that name each other can stand for more than any memory holds.
_MOST_JOINED_BYTES = 200_000_000
_MOST_REMEMBERED_BYTES = 16_000_000

_encoded = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Splitter:
    def __init__(self, keep: Callable[[bytes], str]) -> None:
        """`keep` stores a blob, and returns its name."""
        self._keep = keep

    def document(self, fields: dict[str, Any], shared: tuple[str, ...]) -> bytes:
        """The JSON of an object, whose `shared` fields are in pieces."""
        pairs = (
            f'"{name}":{self._split(value, name) if name in shared else _encoded(value)}'
            for name, value in fields.items()
        )
        return _as_bytes("{" + ",".join(pairs) + "}")

    def _split(self, value: Any, name: str) -> str:
        if isinstance(value, dict):
            pairs = [f"{_encoded(key)}:{self._split(each, name)}" for key, each in value.items()]
            text = "{" + ",".join(pairs) + "}"
        elif isinstance(value, list):
            items = self._in_runs([self._split(each, name) for each in value], name)
            # It is as small as it gets, and the next prompt's list would seldom be the same.
            return "[" + ",".join(items) + "]"
        else:
            # Under one name, a text is shared between the prompt and the request that held it.
            text, name = _encoded(value), "text"
        return text if len(text) < _SMALLEST_PIECE else self._apart(PIECE, name, text)

    def _in_runs(self, items: list[str], name: str) -> list[str]:
        runs: list[str] = []
        start = size = 0
        for end, item in enumerate(items, 1):
            size += len(item)
            may_end = size >= _SMALLEST_PIECE and end - start > 1
            if may_end and (zlib.crc32(_as_bytes(item)) % 2 or end - start >= _LONGEST_RUN):
                runs.append(self._apart(ITEMS, name, "[" + ",".join(items[start:end]) + "]"))
                start, size = end, 0
        return self._in_runs(runs, name) + items[start:] if runs else items

    def _apart(self, marker: str, name: str, text: str) -> str:
        sha = self._keep(_as_bytes(f'{{"{name}":{text}}}'))
        return f'{{"{marker}":"{sha}"}}'


@dataclass
class _Remembered:
    """A session's joined pieces, each with its size. Its prompts are mostly read in a row."""

    pieces: dict[str, tuple[Any, int]] = field(default_factory=dict)
    size: int = 0


_remembered: WeakKeyDictionary[Blobs, _Remembered] = WeakKeyDictionary()


def has_pieces(data: bytes) -> bool:
    return any(f'{{"{marker}":'.encode() in data for marker in (PIECE, ITEMS))


def joined(blobs: Blobs, data: bytes) -> Any:
    """The whole value, which is not to be changed. Raises ValueError if it is damaged."""
    remembered = _remembered.get(blobs)
    if remembered is None or remembered.size > _MOST_REMEMBERED_BYTES:
        remembered = _remembered[blobs] = _Remembered()
    size = 0

    def piece(sha: Any) -> Any:
        nonlocal size
        if sha in remembered.pieces:
            value, own = remembered.pieces[sha]
            size += own
        else:
            before, stored = size, blobs.blob(sha)
            size += len(stored)
            (value,) = json.loads(stored).values()
            value = join(value)
            remembered.pieces[sha] = value, size - before
            remembered.size += len(stored)
        if size > _MOST_JOINED_BYTES:
            raise ValueError("too large")
        return value

    def join(value: Any) -> Any:
        if isinstance(value, dict):
            return piece(value[PIECE]) if PIECE in value else {k: join(v) for k, v in value.items()}
        if not isinstance(value, list):
            return value
        items: list[Any] = []
        for each in value:
            items += (
                piece(each[ITEMS]) if isinstance(each, dict) and ITEMS in each else [join(each)]
            )
        return items

    try:
        return join(json.loads(data))
    except (TypeError, AttributeError, RecursionError) as error:
        raise ValueError("not made of pieces") from error


def named_in(value: Any, *markers: str) -> Iterator[str]:
    """The blobs that parsed JSON names by one of these keys."""
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), dict):
            yield from (each[key] for key in markers if isinstance(each.get(key), str))
            waiting += each.values()
        elif isinstance(each, list):
            waiting += each


def _as_bytes(text: str) -> bytes:
    """Half a surrogate pair, as in a reply that was cut short, has no UTF-8 form."""
    return text.encode(errors="replace")
