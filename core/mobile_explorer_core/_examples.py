"""Labels whose meaning is known, in many languages."""

import hashlib
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from mobile_explorer_core._words import is_unspaced, units
from mobile_explorer_resources import ROOT

FOLDER = ROOT / "wording"

#: Acts that wait for approval.
GRAVE = frozenset({"pay", "delete", "send"})
#: `confirm` and `cancel` answer a question, `close` also means "turn off" in many languages, and
#: `act` is any other control that changes something.
ACTS = GRAVE | {"act", "confirm", "cancel", "close"}
#: What only leads somewhere. The last four also say what a screen is about.
PLACES = frozenset({"place", "search", "settings", "conversations", "media", "connections"})
# The other kinds are `back`, `busy` (something is under way), `ringing`, and words of a `goal`.

#: No example that is worth finding inside a label has more words or characters.
_LONGEST_PHRASE = 12


class Example(NamedTuple):
    language: str
    kind: str
    label: str


class Examples:
    """Looks labels up among those that are not English, which has a vocabulary of its own."""

    def __init__(self, every: Iterable[Example]) -> None:
        self.every = tuple(every)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.every).encode()).hexdigest()[:16]

    def kinds(self, label: str) -> set[str]:
        """Of the examples that are this very label."""
        return self._kinds.get(units(label), set())

    def within(self, label: str, at_an_end: bool = False) -> set[str]:
        """Of the examples that are part of it. A verb stands at one end, in most languages."""
        found = (self._kinds.get(phrase, ()) for phrase in _phrases(units(label), at_an_end))
        return self.kinds(label).union(*found)

    @cached_property
    def _kinds(self) -> dict[tuple[str, ...], set[str]]:
        kinds: dict[tuple[str, ...], set[str]] = {}
        for language, kind, label in self.every:
            if language != "en":
                kinds.setdefault(units(label), set()).add(kind)
        return kinds


@cache
def all_examples() -> Examples:
    return Examples(
        Example(language, kind, " ".join(label.split()))
        for name in ("english.toml", "other-languages.toml")
        for language, table in tomllib.loads((FOLDER / name).read_text(encoding="utf-8")).items()
        for kind, labels in table.items()
        for label in labels.split(",")
    )


def _phrases(parts: tuple[str, ...], at_an_end: bool) -> Iterator[tuple[str, ...]]:
    for start, first in enumerate(parts):
        # One character is a part of too many other words.
        shortest = 2 if is_unspaced(first) else 1
        for end in range(start + shortest, min(start + _LONGEST_PHRASE, len(parts)) + 1):
            if not at_an_end or start == 0 or end == len(parts):
                yield parts[start:end]
