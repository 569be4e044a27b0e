"""How well a control's label fits the name that a model gave it, in any script."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from enum import IntEnum

from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import is_unspaced, length_in_words, units

#: What a label may put around its subject and mean the same, and what turns it into its opposite.
#: The embedding model carries these into other words and other languages.
_IDLE_WORDS = ("use", "show", "enable", "allow", "get", "turn on", "your", "my", "the")
_OPPOSING_WORDS = ("don't", "not", "no", "never", "without", "hide", "block", "disable", "mute")
#: Cosines: of a word with its translation, with a word of its kind, and of two wordings of a name.
_SAME_WORD, _SAME_KIND, _SAME_NAME = 0.85, 0.5, 0.8
#: The multilingual model gives unrelated labels 0.8 often enough.
_SAME_NAME_IN_ANY_LANGUAGE = 0.93


class Fit(IntEnum):
    NONE = 0
    MEANING = 1
    """Other words for it, if the embedding model is right: "Text size" for "Font size"."""
    PART = 2
    """The label says more, which may or may not make it another: "Get SMS delivery reports"."""
    NEAR = 3
    """They differ by a plural or by idle words: "Orders" for "Your orders"."""
    SAME = 4
    """They differ in spaces and punctuation: "Wifi" for "Wi-Fi"."""
    VERBATIM = 5


def fit_by_words(name: str, label: str, embedder: Embedder) -> Fit:
    """Only what is left over around their shared words is embedded, so most labels cost little."""
    if name.strip().casefold() == label.strip().casefold():
        return Fit.VERBATIM if name.strip() else Fit.NONE
    if not units(name) or not units(label):
        return Fit.NONE
    if _spelling(name) == _spelling(label):
        return Fit.SAME
    said, shown = _singular(units(name)), _singular(units(label))
    if set(said).isdisjoint(shown):
        return Fit.NONE
    in_name, in_label, size = SequenceMatcher(None, said, shown, False).find_longest_match()
    shared = length_in_words(_joined(said[in_name : in_name + size]))
    unshown, unsaid = _around(name, in_name, size), _around(label, in_label, size)
    if any(sum(map(length_in_words, rest)) > shared + 1 for rest in (unshown, unsaid)):
        return Fit.NONE
    if not all(_is_idle(each, embedder) for each in unshown):
        return Fit.NONE
    if all(_is_idle(each, embedder) for each in unsaid):
        return Fit.NEAR
    return Fit.NONE if any(_opposes(each, embedder) for each in unsaid) else Fit.PART


def same_in_meaning(name: str, labels: Iterable[str], embedder: Embedder) -> set[str]:
    """Numbers mean little to an embedding, and everything in "Alarm 7:30"."""
    labels = [each for each in labels if units(each) and _numbers(each) == _numbers(name)]
    cosines = embedder.relevance(name, labels) if labels else []
    least = _SAME_NAME_IN_ANY_LANGUAGE if embedder.multilingual else _SAME_NAME
    return {label for label, cosine in zip(labels, cosines, strict=True) if cosine >= least}


def _spelling(text: str) -> str:
    """A mark between two digits stays: 1.5 is not 15."""
    return "".join(f"{each} " if each[-1].isdigit() else each for each in units(text))


def _singular(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(each.removesuffix("s") if len(each) > 3 else each for each in words)


def _around(text: str, start: int, size: int) -> list[str]:
    ends = units(text)[:start], units(text)[start + size :]
    return [_joined(each) for each in ends if each]


def _joined(words: tuple[str, ...]) -> str:
    return "".join(each if is_unspaced(each) else f" {each} " for each in words).strip()


def _numbers(text: str) -> list[str]:
    return [each for each in units(text) if any(map(str.isdigit, each))]


def _is_idle(words: str, embedder: Embedder) -> bool:
    idle = max(embedder.relevance(words, _IDLE_WORDS))
    return idle >= _SAME_WORD and not _opposes(words, embedder)


def _opposes(words: str, embedder: Embedder) -> bool:
    return any(
        max(embedder.relevance(each, _OPPOSING_WORDS))
        >= max(_SAME_KIND, *embedder.relevance(each, _IDLE_WORDS))
        for each in {words, *words.split()}
    )
