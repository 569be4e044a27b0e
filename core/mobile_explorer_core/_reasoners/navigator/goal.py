"""What the navigator reads out of an English goal."""

import re
from dataclasses import dataclass

from mobile_explorer_core._language.words import stems

_QUOTE = re.compile(r"\"([^\"]+)\"|“([^”]+)”|‘([^’]+)’|(?<!\w)'(.+?)'(?!\w)")
_NEXT_PART = re.compile(r",? (?:and )?then |,? and (?=(?:turn|switch|enable|disable)\b)", re.I)
_ON = re.compile(r"\b(?:turn|switch)\b.*\bon\b|\b(?:enable|activate)\b", re.I)
_OFF = re.compile(r"\b(?:turn|switch)\b.*\boff\b|\b(?:disable|deactivate)\b", re.I)
_QUESTION = re.compile(r"^(?:what|which|when|where|who|how|tell me|find out)\b|\?", re.I)
_VISIT = re.compile(r"^(?:open|go to|show|view|see|find|look at|check)\b", re.I)
_NAMES_NEW_TEXT = re.compile(
    r"(?:called|named|titled|to|saying|says|type|text|for|with|as|is|:) *$", re.I
)
_MAKES = re.compile(r"\b(?:create|add|new|write|make|save|send|text|type|search|start)\b", re.I)
_EMPTY_WORDS = stems(
    "open go show view see find look check at page screen app me please it set change turn"
)


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    lead_in: str
    """The words just before it, which tell which field it is for."""
    to_type: bool
    """False if it more likely names something that is there already."""


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    quotes: tuple[Quote, ...]
    words: frozenset[str]
    switch_to: bool | None
    question: bool
    visit: bool
    """It asks only to get somewhere."""


def parts_of(goal: str) -> list[Part]:
    blanked = _blank(goal)
    cuts = [0, *(at for found in _NEXT_PART.finditer(blanked) for at in found.span()), len(goal)]
    return [_part(goal[start:end]) for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _blank(text: str) -> str:
    return _QUOTE.sub(lambda found: "_" * len(found[0]), text)


def _part(text: str) -> Part:
    plain = _blank(text).strip()
    quotes = []
    for found in _QUOTE.finditer(text):
        before = _blank(text)[: found.start()]
        lead_in = " ".join(before.rpartition("_")[2].split()[-3:])
        last = not _QUOTE.search(text, found.end())
        to_type = bool(_MAKES.search(before) or (last and _NAMES_NEW_TEXT.search(before)))
        quotes.append(Quote(next(group for group in found.groups() if group), lead_in, to_type))
    question = bool(_QUESTION.search(plain))
    switch_to = (
        None if question else False if _OFF.search(plain) else True if _ON.search(plain) else None
    )
    visit = bool(_VISIT.match(plain)) and " and " not in plain
    return Part(text, tuple(quotes), stems(text) - _EMPTY_WORDS, switch_to, question, visit)
