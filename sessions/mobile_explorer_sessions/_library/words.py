"""Cuts text of any script into the words that the index holds."""

import re

from mobile_explorer_core._language.words import cut, unaccented

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_QUOTES = '"“”„«»「」'
_TERM = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|([^\s{_QUOTES}]+)")
#: A shorter beginning stands for so many words that it is slow, and finds every run.
_SHORTEST_PREFIX = 3


def indexed(text: str) -> str:
    """`ReadTimeout` is there both whole and in its parts, so that `timeout` finds it."""
    humped = {word for word in set(re.findall("[A-Za-z]+", text)) if _HUMP.search(word)}
    return " ".join(_words(" ".join((text, *(_HUMP.sub(" ", word) for word in humped)))))


def terms(search: str) -> list[str]:
    """Its words, and its phrases in quotes, folded."""
    found = (unaccented(phrase or word) for phrase, word in _TERM.findall(search))
    return list(dict.fromkeys(filter(None, found)))


def query(term: str) -> str:
    """For FTS5, with nothing in it that FTS5 would obey. Empty if the term holds no word."""
    if not (words := _words(term)):
        return ""
    begun = len(words[-1]) >= _SHORTEST_PREFIX and not words[-1].isdecimal()
    return f'"{" ".join(words)}"' + ("*" if begun else "")


def _words(text: str) -> list[str]:
    return cut(unaccented(text))
