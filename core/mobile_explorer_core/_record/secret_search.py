"""Finds secrets in text: as they are, escaped any number of times, or cut short."""

import html
import json
import operator
import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from urllib.parse import quote, quote_plus

from mobile_explorer_core._basics.credentials import MASK

#: Labels and prompts cut long text short, so this much of its beginning counts as the text.
_HEAD = 16
#: Where a text ends or trails off, as a streamed reply may, this much is enough.
_STUB = 4
_HEX = "[0-9a-fA-F]"
# A reply escapes the secret, and a prompt that quotes the reply escapes it again.
_ESCAPE = re.compile(
    rf"\\++(?:u(?P<high>[dD][89abAB]{_HEX}{{2}})\\++u(?P<low>{_HEX}{{4}})"
    rf"|[ux](?P<code>(?<=u){_HEX}{{4}}|(?<=x){_HEX}{{2}})"
    rf"|(?:u{_HEX}{{0,3}})?\Z|(?P<letter>[ntr])|)"
    r"|(?P<entity>&#?\w{1,8};)"
)
_IN_ADDRESSES = ((quote, "/"), (quote, ""), (quote_plus, ""))
_LETTERS = {"n": "\n", "t": "\t", "r": "\r"}


class SecretSearch:
    def __init__(self, secrets: set[str], any_case: bool = False) -> None:
        forms = secrets | {" ".join(secret.split()) for secret in secrets}
        forms |= {json.dumps(form)[1:-1] for form in forms}
        forms |= {_ESCAPE.sub(_unescaped, secret) for secret in secrets}
        # An address bar or an HTTP client's error shows it percent-encoded.
        raw = [secret.encode(errors="replace") for secret in secrets]
        forms |= {spell(each, safe=safe) for each in raw for spell, safe in _IN_ADDRESSES}
        self._fold: Callable[[str], str] = _lower if any_case else str
        forms = set(map(self._fold, forms)) - {""}
        self._stubs = {form[:n] for form in forms for n in range(_STUB, min(len(form), _HEAD))}
        self._forms: dict[str, list[str]] = {}
        for form in forms | {f"{stub}…" for stub in self._stubs}:
            self._forms.setdefault(form[:_HEAD], []).append(form)
        heads = sorted(self._forms, key=len, reverse=True)
        self._heads = re.compile("|".join(map(re.escape, heads)) or "(?!)")
        self._starts = {form[:_STUB] for form in forms}

    def may_be_in(self, text: str) -> bool:
        """A quick test, which is never false for JSON that has a text to mask."""
        spellings = map(self._fold, (text, _ESCAPE.sub(_unescaped, text)))
        plain = all(start.isalnum() for start in self._starts)
        return not plain or any(start in each for each in spellings for start in self._starts)

    def mask(self, text: str) -> str:
        spans = list(self._spans(text))
        if _ESCAPE.search(text):
            plain, places = _with_places(text)
            spans += [(places[start], places[end]) for start, end in self._spans(plain)]
        pieces, done = [], 0
        for start, end in sorted(spans):
            if start >= done:
                pieces += [text[done:start], MASK]
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        text, end = self._fold(text), 0
        while found := self._heads.search(text, end):
            start = found.start()
            end = start + max(
                sum(takewhile(bool, map(operator.eq, form, text[start : start + len(form)])))
                for form in self._forms[found[0]]
            )
            yield start, end
        for start in range(max(end, len(text) - _HEAD), len(text)):
            if text[start:] in self._stubs:
                yield start, len(text)


def _unescaped(escape: re.Match[str]) -> str:
    """What an escape stands for. A backslash by itself stands for nothing."""
    if escape["high"]:
        return bytes.fromhex(escape["high"] + escape["low"]).decode("utf-16-be", "replace")
    if escape["code"]:
        return chr(int(escape["code"], 16))
    return html.unescape(escape["entity"] or _LETTERS.get(escape["letter"], ""))


def _with_places(text: str) -> tuple[str, list[int]]:
    """The text without its escapes, and where each of its characters, and its end, came from."""
    pieces: list[str] = []
    places, done = [0], 0
    for escape in _ESCAPE.finditer(text):
        meant = _unescaped(escape)
        pieces += [text[done : escape.start()], meant]
        places += [*range(done + 1, escape.start() + 1), *[escape.end()] * len(meant)]
        done = escape.end()
    return "".join(pieces) + text[done:], [*places, *range(done + 1, len(text) + 1)]


def _lower(text: str) -> str:
    """Keeps every letter in its place: the one capital that would become two goes first."""
    return text.replace("İ", "i").lower().replace("ς", "σ")
