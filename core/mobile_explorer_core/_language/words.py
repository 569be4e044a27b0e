"""Words in any script: for reading a label, and for matching it with a goal."""

import unicodedata
from functools import lru_cache

import regex

#: Scripts that put no space between words. Korean joins its particles to them.
_UNSPACED = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar")
_SCRIPTS = [rf"\p{{scx={script}}}" for script in _UNSPACED]
_LETTER = r"[\p{L}\p{M}\p{N}]"
_ANY_UNSPACED = rf"[{_LETTER}&&[{''.join(_SCRIPTS)}]]"
_SPACED_WORD = rf"[{_LETTER}--{_ANY_UNSPACED}]+"
_RUN = regex.compile(
    "|".join([_SPACED_WORD, *(f"[{_LETTER}&&{script}]+" for script in _SCRIPTS)]), regex.V1
)
_UNIT = regex.compile(f"{_ANY_UNSPACED}|{_SPACED_WORD}", regex.V1)
_STARTS_UNSPACED = regex.compile(_ANY_UNSPACED, regex.V1)
_TRIMMED = regex.compile(rf"[\p{{L}}\p{{N}}](?:.*{_LETTER})?", regex.V1 | regex.DOTALL)
#: What a writer may put in or leave out: soft hyphens and joiners, Arabic's vowel marks, hamza and
#: stretching, and the nukta of Hindi.
_OPTIONAL = regex.compile(r"[\p{Cf}\u0640\u064b-\u0655\u0670\u093c]")
#: Spellings of one letter. A Turkish capital I stands for ı, and the language is not known.
_VARIANTS = str.maketrans("ıёأإآ\u0901", "iеااا\u0902")
_FILLER = regex.compile(
    "an?|and|for|in|is|my|of|on|the|to|with|"
    "das|de[lnrs]?|di|die|d[ou]|e[lnt]?|il|l[aeo]s?|para|por|und|y|[виск]|на"
)


@lru_cache(maxsize=20_000)
def normalised(label: str) -> str:
    """Lower case, without the icons and punctuation around it."""
    found = _TRIMMED.search(unicodedata.normalize("NFKC", label).replace("İ", "i").lower())
    return found[0].rstrip("\ufe0f") if found else ""


def is_unspaced(word: str) -> bool:
    return bool(_STARTS_UNSPACED.match(word))


def runs(text: str) -> list[str]:
    """Its words or, where there are no spaces, its stretches of one script."""
    return list(_RUN.findall(text))


@lru_cache(maxsize=20_000)
def units(text: str) -> tuple[str, ...]:
    """Its words or, where there are no spaces, its characters."""
    plain = _OPTIONAL.sub("", normalised(text).casefold()).translate(_VARIANTS)
    return tuple(_UNIT.findall(plain))


def length_in_words(text: str) -> float:
    """Where there are no spaces, a word has about three characters."""
    return sum(1 / 3 if is_unspaced(unit) else 1 for unit in units(text))


@lru_cache(maxsize=20_000)
def stems(text: str) -> frozenset[str]:
    """Pieces that stay the same when a label is inflected, or set into a sentence.

    Each is a part of `text.casefold()`, so an index of plain text can be searched for it.
    """
    words = [word for word in runs(text.casefold()) if not _FILLER.fullmatch(word)]
    pieces = frozenset(piece for word in words for piece in _pieces(word) if piece)
    return pieces or frozenset(filter(is_unspaced, words))


def _pieces(word: str) -> list[str]:
    if not is_unspaced(word):
        # Arabic joins its article to the word. Five letters drop most endings.
        return [word.removeprefix("ال")[:5].rstrip("s")]
    # A syllable is one character in East Asia, and two or three in Thai and its neighbours.
    size = 2 if unicodedata.east_asian_width(word[0]) in "WH" else 3
    return [word[at : at + size] for at in range(len(word) - size + 1)]
