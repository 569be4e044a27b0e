"""Replies written like Python calls, with the slips that models make in them.

A model that thinks in Chinese may go on in full-width punctuation.
"""

import re

from mobile_explorer_core._reasoners.prompting.reply_text import WRAPPER, BadReplyError

_KEY = re.compile(r"\s*+(\w++)\s*+[=＝]\s*+")
_CLOSE = re.compile(r"\s*+[)）]")
_COMMA = re.compile(r"\s*+[,，]")
# Models leave quotes unescaped, so a quote ends a text only where the call could go on or end.
_AFTER_TEXT = rf"\s*+(?:[,，]\s*+\w++\s*+[=＝]|,?\s*+[)）][ \t.;。]*+(?:\n|\Z|{WRAPPER}|\w++\()|\Z)"
_TEXT = re.compile(
    rf"""(?:(['"])|[‘“])((?:\\.|[^\\])*?)(?(1)\1|[’”])(?={_AFTER_TEXT})""", re.DOTALL
)
_BARE = re.compile(
    r"[\[［【][^\]］】]*+[\]］】]|[(（][^)）]*+[)）]|<[\w|]++>[^<]*+<[\w|/]++>|[\w.]++(?=\s*[,，)）])"
)
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


def read_arguments(text: str, start: int) -> dict[str, str]:
    """The keyword arguments that begin at `start`, just after an opening parenthesis."""
    arguments: dict[str, str] = {}
    position = start
    while key := _KEY.match(text, position):
        if value := _TEXT.match(text, key.end()):
            arguments[key[1]] = re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[0]), value[2])
        elif value := _BARE.match(text, key.end()):
            arguments[key[1]] = value[0]
        else:
            break
        position = value.end()
        # A whole value at the very end lacks only its closing parenthesis.
        if not text[position:].strip():
            return arguments
        if comma := _COMMA.match(text, position):
            position = comma.end()
    if not _CLOSE.match(text, position):
        raise BadReplyError("The action is cut short, or its arguments are not name=value.")
    return arguments
