"""What a model's own reasoning admits: that something led nowhere, or that it lacks a fact."""

import re

from mobile_explorer_core._analysis.reasoning import sentences_of
from mobile_explorer_core._record.state import Step

_REFUSED = (
    r"\b(?:refused|error|invalid|no (?:internet|connection)|(?:can't|cannot) be reached"
    r"|failed to load|404)\b|错误|无法(?:访问|连接)"
)
_EMPTY = (
    r"\b(?:not found|no (?:results?|match(?:es)?)|(?:shows?|found|returned) nothing)\b"
    r"|没有(?:找到|结果)|未找到"
)
_SETBACK = re.compile(f"{_REFUSED}|{_EMPTY}", re.IGNORECASE)
_LACK = re.compile(
    r"\b(?:did|does|do|has|have)(?:n't| not) (?:specif(?:y|ied)|tell me|told me)"
    r"|\b(?:was|is|were|are)(?:n't| not) (?:specified|given|provided)"
    r"|\bI (?:don't|do not) (?:have|know) (?:\w+'s|his|her|their|which)\b"
    r"|(?:没有?|未)(?:指定|告诉)",
    re.IGNORECASE,
)


def setback_of(step: Step) -> str:
    """The sentence that tells of one, if any."""
    return next(filter(_SETBACK.search, sentences_of(step)), "")


def tells_of_refusal(setback: str) -> bool:
    return bool(re.search(_REFUSED, setback, re.IGNORECASE))


def lack_of(step: Step) -> str:
    """The sentence which says that it was not told something, if any."""
    return next((x for x in sentences_of(step) if _LACK.search(x.replace("’", "'"))), "")
