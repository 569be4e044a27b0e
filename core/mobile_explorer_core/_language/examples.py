"""Labels whose meaning is known, in many languages."""

import hashlib
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from mobile_explorer_core._language.words import is_unspaced, units
from mobile_explorer_resources import ROOT

FOLDER = ROOT / "wording"

#: Acts that wait for approval.
GRAVE = frozenset({"pay", "delete", "send"})
#: `confirm` and `cancel` answer a question, `close` also means "turn off" in many languages, and
#: `act` is any other control that changes something.
ACTS = GRAVE | {"act", "confirm", "cancel", "close"}
#: What only leads somewhere. The last four also say what a screen is about.
PLACES = frozenset({"place", "search", "settings", "conversations", "media", "connections"})
#: Single words to look for, which teach the classifier nothing: those that goals use, those with
#: which a title asks for one of a list, and those with which a control starts making something.
CUES = frozenset({"goal", "choose", "make"})
# The other kinds are `back`, `busy` (something is under way) and `ringing`.

#: No example that is worth finding inside a label has more words or characters.
_LONGEST_PHRASE = 12
#: In letters.
_SHORTEST_STEM, _ENDING = 3, 2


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

    def english_kinds(self, label: str) -> set[str]:
        """Of the English examples that are this very label."""
        return self._english.get(units(label), set())

    def within(self, label: str, at_an_end: bool = False) -> set[str]:
        """Of the examples that are part of it. A verb stands at one end, in most languages."""
        found = (self._kinds.get(phrase, ()) for phrase in _phrases(units(label), at_an_end))
        return self.kinds(label).union(*found)

    def inflected(self, text: str) -> set[str]:
        """Of the grave verbs that one of its words may be a form of."""
        return {kind for stem, kind in self._stems for word in units(text) if word.startswith(stem)}

    @cached_property
    def _stems(self) -> set[tuple[str, str]]:
        verbs = ((words[0], kinds) for words, kinds in self._kinds.items() if len(words) == 1)
        return {
            (verb[: max(_SHORTEST_STEM, len(verb) - _ENDING)], kind)
            for verb, kinds in verbs
            for kind in kinds & GRAVE
            if len(verb) >= _SHORTEST_STEM
        }

    @cached_property
    def _kinds(self) -> dict[tuple[str, ...], set[str]]:
        return _by_label(each for each in self.every if each.language != "en")

    @cached_property
    def _english(self) -> dict[tuple[str, ...], set[str]]:
        return _by_label(each for each in self.every if each.language == "en")


@cache
def all_examples() -> Examples:
    return Examples(read_examples("english.toml", "other-languages.toml"))


def read_examples(*files: str) -> Iterator[Example]:
    return (
        Example(language, kind, " ".join(label.split()))
        for name in files
        for language, table in tomllib.loads((FOLDER / name).read_text(encoding="utf-8")).items()
        for kind, labels in table.items()
        for label in labels.split(",")
    )


def _by_label(examples: Iterable[Example]) -> dict[tuple[str, ...], set[str]]:
    kinds: dict[tuple[str, ...], set[str]] = {}
    for _, kind, label in examples:
        kinds.setdefault(units(label), set()).add(kind)
    return kinds


def _phrases(parts: tuple[str, ...], at_an_end: bool) -> Iterator[tuple[str, ...]]:
    for start, first in enumerate(parts):
        # One character is a part of too many other words.
        shortest = 2 if is_unspaced(first) else 1
        for end in range(start + shortest, min(start + _LONGEST_PHRASE, len(parts)) + 1):
            if not at_an_end or start == 0 or end == len(parts):
                yield parts[start:end]
