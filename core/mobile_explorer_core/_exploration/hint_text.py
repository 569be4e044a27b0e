"""A screen's words within a hint."""

import re

from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen

_LONGEST_LABEL = 60
_LINE_BREAKS = re.compile(r"[ \x00-\x1f\x85\u2028\u2029]+")
#: A hint's own punctuation, and what stands in for it in a label.
_RESERVED = str.maketrans("›>[];", "»»(),")


def clipped(label: str) -> str:
    """One short line, so that a screen's text can pose neither as a line nor as a route."""
    line = _LINE_BREAKS.sub(" ", label).strip().translate(_RESERVED)
    return line if len(line) <= _LONGEST_LABEL else f"{line[: _LONGEST_LABEL - 1]}…"


def in_quotes(label: str) -> str:
    return "'" + clipped(label).replace("'", "’") + "'"


def tokens_of(text: str) -> int:
    """About four bytes a token in English, and one a character in Chinese."""
    return sum(1 if character.isascii() else 4 for character in text) // 4


def whereabouts(element: Element, screen: Screen) -> str:
    (x, y), (width, height) = element.centre, screen.size
    row = ("top", "middle", "bottom")[min(2, max(0, 3 * y // height))]
    return f"at the {row}{(' left', '', ' right')[min(2, max(0, 3 * x // width))]}"
