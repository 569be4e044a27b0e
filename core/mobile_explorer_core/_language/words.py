"""Words in any script, and the one way to fold the differences that do not count."""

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
_QUOTE = regex.compile(r"""[\p{Pi}\p{Pf}"`´ʹʺʻʼʽˈ׳״‚„′″‴‵‶「」『』〝〞〟＂｀｢｣]""")
_DASH = regex.compile(r"[\p{Pd}−⁃˗]")
#: Joiners, variation selectors, fillers and Arabic's stretching change only how neighbours look.
_UNSEEN = regex.compile(r"[\p{Cf}\p{Cc}\p{Co}\u034f\u0640\u115f\u1160\u3164\uffa0\ufe00-\ufe0f]")
_ACCENT = regex.compile("[\u0300-\u036f]")
#: What a writer may put in or leave out: Arabic's vowel marks and hamza, and the nukta of Hindi.
_OPTIONAL = regex.compile(r"[\u064b-\u0655\u0670\u093c]")
#: Spellings of one letter.
_VARIANTS = str.maketrans("ёأإآ\u0901", "еااا\u0902")
_FILLER = regex.compile(
    "an?|and|for|in|is|my|of|on|the|to|with|"
    "das|de[lnrs]?|di|die|d[ou]|e[lnt]?|il|l[aeo]s?|para|por|und|y|[виск]|на"
)


def folded(text: str) -> str:
    """Without what a person cannot see or would not type: case, width, spacing, kinds of dash."""
    typed = _DASH.sub("-", _QUOTE.sub("'", _UNSEEN.sub("", " ".join(text.split()))))
    # Turkish pairs I with ı and İ with i, and the language is not known.
    lower = (
        unicodedata.normalize("NFKC", typed).casefold().replace("ı", "i").replace("i\u0307", "i")
    )
    return " ".join(unicodedata.normalize("NFKC", lower).split())


def unaccented(text: str) -> str:
    """Folded, and without accents too, as a search has it."""
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", folded(text))))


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


def cut(text: str) -> list[str]:
    """The words of a folded text or, where there are no spaces, its characters."""
    return list(_UNIT.findall(_OPTIONAL.sub("", text).translate(_VARIANTS)))


@lru_cache(maxsize=20_000)
def units(label: str) -> tuple[str, ...]:
    return tuple(cut(folded(label)))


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
