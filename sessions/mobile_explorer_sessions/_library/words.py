"""Cuts text of any script into the words that the index holds."""

import re
import unicodedata

# Thai, Lao, Tibetan, Burmese, Khmer, kana, Han and Hangul: spaces do not part their words, or not
# from their endings. Each character counts as a word, and a search looks for them in a row.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_QUOTES = '"“”„«»「」'
_TERM = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|([^\s{_QUOTES}]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
#: A shorter beginning stands for so many words that it is slow, and finds every run.
_SHORTEST_PREFIX = 3


def folded(text: str) -> str:
    """Equal for texts that differ only in letter case, accents, width or spacing."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(unicodedata.normalize("NFC", bare).replace("’", "'").replace("ı", "i").split())


def indexed(text: str) -> str:
    """`ReadTimeout` is there both whole and in its parts, so that `timeout` finds it."""
    humped = {word for word in set(re.findall("[A-Za-z]+", text)) if _HUMP.search(word)}
    return " ".join(_words(" ".join((text, *(_HUMP.sub(" ", word) for word in humped)))))


def terms(search: str) -> list[str]:
    """Its words, and its phrases in quotes, folded."""
    found = (folded(phrase or word) for phrase, word in _TERM.findall(search))
    return list(dict.fromkeys(filter(None, found)))


def query(term: str) -> str:
    """For FTS5, with nothing in it that FTS5 would obey. Empty if the term holds no word."""
    if not (words := _words(term)):
        return ""
    begun = len(words[-1]) >= _SHORTEST_PREFIX and not words[-1].isdecimal()
    return f'"{" ".join(words)}"' + ("*" if begun else "")


def _words(text: str) -> list[str]:
    return _WORD.findall(folded(text))
