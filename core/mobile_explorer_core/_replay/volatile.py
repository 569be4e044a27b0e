"""Whether two texts are the same but for what changes from one run to the next."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._replay.clocks import CLOCK, DATE, TIME, Period

#: A `name` is bound to its new value. A `stamp` is ignored, and a `clock` only if it tells the
#: time: a goal may name an hour or a day too.
Kind = Literal["name", "stamp", "clock"]

_HEX = "[0-9a-fA-F]"
_UUID = rf"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}|{_HEX}{{32}}(?!{_HEX})"
_TEMPORARY = (
    r"(?:(?:/private)?/(?:tmp|var/tmp|var/folders)/|Temp\\+)[\w./\\-]*\w|tmp[a-z0-9_]{8}(?![a-z0-9])"
    rf"|0x{_HEX}{{9,16}}\b|127\.0\.0\.1:\d+"
)
_ZONE = r"(?:[.,]\d+)?(?:Z\b| ?[+-]\d\d:?\d\d)?"
_STAMP = (
    rf"(?:{DATE})(?:T|,? |,? at ){TIME}{_ZONE}(?:(?: [A-Z]{{2,5}}| [+-]\d\d)? \d{{4}}\b)?"
    r"|20\d\d[-_]?[01]\d[-_]?[0-3]\d[T_-]?[0-2]\d[-_:]?[0-5]\d[-_:]?[0-5]\d(?:[._]?\d+)?"
    rf"|\d\d?:\d\d:\d\d{_ZONE}(?:\s?[AaPp][Mm]\b)?"
)
_BUILT_IN = re.compile(
    rf"(?<![0-9A-Za-z])(?:(?P<name>{_UUID}|{_TEMPORARY})|(?P<stamp>{_STAMP})|(?P<clock>{CLOCK}))"
)
_KINDS: tuple[Kind, ...] = ("name", "stamp", "clock")
_LONGEST_PASSWORD = 200
_GAP = "\0"


@dataclass(slots=True)
class Bindings:
    """What a comparison has found to stand where the recording had something else."""

    names: dict[str, str] = field(default_factory=dict)
    """New values by old ones."""
    passwords: set[str] = field(default_factory=set)
    """What stood where the recording has a mask."""

    def renamed(self, text: str) -> str:
        present = sorted((old for old in self.names if old in text), key=len, reverse=True)
        if not present:
            return text
        # After a backslash, a letter is part of an escape, such as \n.
        alone = rf"(?:(?<![0-9A-Za-z])|(?<=\\[nrt]))(?:{'|'.join(map(re.escape, present))})"
        return re.sub(rf"{alone}(?![0-9A-Za-z])", lambda found: self.names[found[0]], text)


class Volatile:
    """UUIDs, times and temporary names, and whatever the user's own patterns match."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        """In a pattern with a group, only the first group's text may change. Raises UsageError."""
        self._patterns = [_compiled(each) for each in patterns]

    def shape(self, text: str) -> str:
        """Equal for texts that may match, unless one holds a masked password."""
        return self._split(text)[0]

    def matches(self, old: str, new: str, then: Period, now: Period, found: Bindings) -> bool:
        """For one line. Adds to `found`, whose names may stand anywhere once they are bound."""
        if old == new or self._matches(old, new, then, now, found):
            return True
        renamed = found.renamed(old)
        return renamed != old and self._matches(renamed, new, then, now, found)

    def _matches(self, old: str, new: str, then: Period, now: Period, found: Bindings) -> bool:
        if MASK in old:
            new = self.masked_like(old, new, found)
        (shape, was), (other_shape, has) = self._split(old), self._split(new)
        if shape != other_shape or len(was) != len(has):
            return False
        for (kind, one), (_, other) in zip(was, has, strict=True):
            if one == other:
                continue
            if kind == "name":
                found.names[one] = other
            elif kind == "clock" and not (then.is_told_by(one) or now.is_told_by(other)):
                return False
        return True

    def masked_like(self, old: str, new: str, found: Bindings) -> str:
        """`new`, with a mask for each password that it has where `old` has a mask."""
        first, *pieces = self.shape(old).split(MASK)
        shape, values = self._split(new)
        if not shape.startswith(first):
            return new
        at, hidden = len(first), []
        for position, piece in enumerate(pieces, 1):
            is_last = position == len(pieces)
            end = len(shape) - len(piece) if is_last else shape.find(piece, at + 1)
            if not at < end <= at + _LONGEST_PASSWORD or not shape.startswith(piece, end):
                return new
            own = iter(values[shape.count(_GAP, 0, at) :])
            hidden.append("".join(next(own)[1] if x == _GAP else x for x in shape[at:end]))
            at = end + len(piece)
        # Dots with something added are a change, and no password.
        for password in sorted({each for each in hidden if MASK[0] not in each}, key=len)[::-1]:
            found.passwords.add(password)
            new = new.replace(password, MASK)
        return new

    def _split(self, text: str) -> tuple[str, list[tuple[Kind, str]]]:
        """The text with a gap for each value that may change, and those values."""
        text = text.replace(_GAP, " ")
        fixed, values, done = [], [], 0
        for start, end, kind in sorted(self._spans(text), key=lambda span: (span[0], -span[1])):
            if done <= start < end:
                fixed.append(text[done:start])
                values.append((kind, text[start:end]))
                done = end
        return _GAP.join([*fixed, text[done:]]), values

    def _spans(self, text: str) -> Iterator[tuple[int, int, Kind]]:
        for pattern in self._patterns:
            for found in pattern.finditer(text):
                yield *found.span(min(pattern.groups, 1)), "name"
        for found in _BUILT_IN.finditer(text):
            yield *found.span(), next(kind for kind in _KINDS if found[kind])


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise UsageError(f"--ignore {pattern!r} is no regular expression: {error}.") from error
    if compiled.fullmatch(""):
        raise UsageError(f"--ignore {pattern!r} matches an empty text. Use + rather than *.")
    return compiled
