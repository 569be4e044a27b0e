"""Whether a prompt is one that was recorded, and if not, how it differs."""

import difflib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, takewhile, zip_longest
from operator import eq, itemgetter
from typing import Any

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record.request import Message
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._replay.clocks import Period
from mobile_explorer_core._replay.screen_check import picture_difference
from mobile_explorer_core._replay.volatile import Bindings, Volatile
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import centre

#: They say how the reply is to be sent, or who pays for it, and do not change what it says.
_NOT_CONTENT = {"stream", "stream_options", "user", "metadata", "store", "keep_alive"}
_NOT_CONTENT |= {"prompt_cache_key", "safety_identifier"}
_PICTURE = "[a picture]"
_MOST_DIFF_LINES = 40
_LINE_WIDTH = 160
_LEAD_IN = 8


@dataclass(frozen=True, slots=True)
class StoredPicture:
    sha: str


@dataclass(frozen=True, slots=True)
class Content:
    """A request, whatever its API."""

    parts: tuple[tuple[str, str | Frame | StoredPicture], ...]
    """Each with its message's role."""
    options: str
    """The rest, as JSON."""
    period: Period

    @classmethod
    def of(cls, messages: Iterable[Message], options: str, period: Period) -> "Content":
        parts = tuple((message.role, part) for message in messages for part in message.parts)
        return cls(parts, options, period)

    def texts(self) -> Iterator[tuple[str, str]]:
        for role, parts in groupby(self.parts, key=itemgetter(0)):
            texts = [part if isinstance(part, str) else _PICTURE for _, part in parts]
            # Some clients quote a reply in the pieces in which it was streamed.
            if role == "assistant":
                texts = ["".join(texts).replace("</think><think>", "")]
            yield from ((role, text) for text in texts)
        yield "options", "\n".join(_option_lines(self.options))


class PromptMatcher:
    """A live phone's pictures never repeat, so its screen is checked in their place."""

    def __init__(self, volatile: Volatile, blobs: Blobs, same_pictures: bool) -> None:
        self._volatile = volatile
        self._blobs = blobs
        self._same_pictures = same_pictures
        #: An agent sends its earlier pictures again with each prompt.
        self._matched: set[tuple[str, str]] = set()

    def match(self, old: Content, new: Content, known: Bindings) -> Bindings | None:
        """What is `known`, and what this adds to it."""
        found = Bindings(dict(known.names))
        # An import does not know the rest of the request.
        new = new if old.options else replace(new, options="")
        for (role, was), (other_role, has) in zip_longest(
            old.texts(), new.texts(), fillvalue=("", "")
        ):
            if role != other_role or not self._text_matches(was, old, has, new, found):
                return None
        return None if self._picture_difference(old, new) else found

    def explain(self, old: Content, new: Content, found: Bindings) -> list[str]:
        """The lines of a diff. What may change is not marked, and passwords go to `found`."""
        was, has = _lines(old), _lines(new if old.options else replace(new, options=""))
        for masked in dict.fromkeys(line for line in was if MASK in line and line.strip(MASK)):
            has = [self._volatile.masked_like(masked, line, found) for line in has]
            found.passwords.update(_likely_passwords(masked, has))
        shape = self._volatile.shape
        shapes = [shape(found.renamed(line)) for line in was], [shape(line) for line in has]
        shown: list[str] = []
        for tag, start, end, new_start, new_end in difflib.SequenceMatcher(
            None, *shapes
        ).get_opcodes():
            gone, come = was[start:end], has[new_start:new_end]
            if tag != "equal":
                shown += _hunk(was[max(0, start - 1) : start], gone, come)
                continue
            for one, other in zip(gone, come, strict=True):
                if not self._volatile.matches(one, other, old.period, new.period, found):
                    shown += _hunk([], [one], [other])
        if len(shown) > _MOST_DIFF_LINES:
            shown[_MOST_DIFF_LINES:] = [f"… and {len(shown) - _MOST_DIFF_LINES} more lines"]
        return shown or [self._picture_difference(old, new) or "Its text is parted differently."]

    def _text_matches(
        self, was: str, old: Content, has: str, new: Content, found: Bindings
    ) -> bool:
        if was == has:
            return True
        lines, new_lines = was.split("\n"), has.split("\n")
        return len(lines) == len(new_lines) and all(
            self._volatile.matches(one, other, old.period, new.period, found)
            for one, other in zip(lines, new_lines, strict=True)
        )

    def _picture_difference(self, old: Content, new: Content) -> str:
        for number, (was, has) in enumerate(zip(_pictures(old), _pictures(new), strict=False), 1):
            if was.sha == has.sha or (was.sha, has.sha) in self._matched:
                continue
            one, other = self._screen(was), self._screen(has)
            if one.size != other.size:
                return "Picture {} is {}×{}, and was {}×{}.".format(number, *other.size, *one.size)
            if self._same_pictures and (region := picture_difference(one, other, [])):
                return f"Picture {number} differs near {centre(region)}."
            self._matched.add((was.sha, has.sha))
        return ""

    def _screen(self, picture: Frame | StoredPicture) -> Screen:
        return Screen(
            picture if isinstance(picture, Frame) else Frame(self._blobs.blob(picture.sha))
        )


def _pictures(content: Content) -> Iterator[Frame | StoredPicture]:
    return (part for _, part in content.parts if not isinstance(part, str))


def _option_lines(options: str) -> Iterable[str]:
    try:
        parsed: Any = json.loads(options or "{}")
        kept = {name: parsed[name] for name in parsed if name not in _NOT_CONTENT}
        return json.dumps(kept, indent=1, sort_keys=True, ensure_ascii=False).split("\n")[1:-1]
    except (ValueError, TypeError, RecursionError):
        return [options]


def _likely_passwords(masked: str, lines: list[str]) -> Iterator[str]:
    """In a line that has changed elsewhere too: the word after what came before a mask."""
    for before in {piece[-_LEAD_IN:] for piece in masked.split(MASK)[:-1] if piece.strip()}:
        word = re.compile(rf"""{re.escape(before)}([^\s"'•]{{4,}})""")
        yield from (each.rstrip(".,;") or each for line in lines for each in word.findall(line))


def _lines(content: Content) -> list[str]:
    lines, last = [], ""
    for role, text in content.texts():
        lines += [f"[{role}]"] * (role != last) + text.split("\n")
        last = role
    return lines


def _hunk(context: list[str], gone: list[str], come: list[str]) -> list[str]:
    """A long line is shown from just before its first difference."""
    starts = [sum(takewhile(bool, map(eq, *pair))) for pair in zip(gone, come, strict=False)]

    def signed(sign: str, lines: list[str], starts: list[int]) -> Iterator[str]:
        for line, start in zip(lines, [*starts, *[0] * len(lines)], strict=False):
            cut = start - _LINE_WIDTH // 4 if start > _LINE_WIDTH // 2 else 0
            more = "…" if len(line) > cut + _LINE_WIDTH else ""
            yield f"{sign} {'…' if cut else ''}{line[cut : cut + _LINE_WIDTH]}{more}"

    return [*signed(" ", context, []), *signed("-", gone, starts), *signed("+", come, starts)]
