"""The values that a run typed, chose and answered, and where it first came by them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

from mobile_explorer_core._analysis.causes.admissions import setback_of
from mobile_explorer_core._analysis.reasoning import reasoning_of
from mobile_explorer_core._analysis.step_actions import actions_of
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_core._record.state import Step

Verb = Literal["typed", "chose", "answered", "asked"]

_VERBS: dict[str, Verb] = {"type": "typed", "tap": "chose", "answer": "answered", "ask": "asked"}
#: An address, a file's name or an amount is one token, and so is a Chinese character.
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:[.@][^\W\u3400-\u9fff]+)*")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NUMBER = re.compile(r"0*(\d+?)(?:\.0+|(\.\d*?)0*|st|nd|rd|th)?")
#: The table of runs keeps these for every run.
_MOST_VALUES, _LONGEST_VALUE = 60, 400
_QUOTED = 60
_SHORT = 8
#: A shorter figure is in two texts by chance too often.
TELLING_FIGURE = 3


@dataclass(frozen=True, slots=True)
class Value:
    step: int
    verb: Verb
    text: str
    origins: dict[str, int] = field(default_factory=dict)
    """For each figure in it, the earlier step whose reasoning first had it."""
    setback: bool = False
    """The next step says that it was refused, or found nothing."""

    @property
    def short(self) -> bool:
        """A bare value, such as a date or an amount, and no prose."""
        return len(tokens(self.text)) <= _SHORT

    @property
    def deed(self) -> str:
        return f"{self.verb} {quoted(self.text)}"


def tokens(text: str) -> list[str]:
    """Equal however a value is capitalised, and however a number is padded."""
    found = _TOKEN.findall(_THOUSANDS.sub("", unicodedata.normalize("NFKC", text).casefold()))
    return [_plain_number(token) for token in found]


def is_figure(token: str) -> bool:
    """A number, a code or an address, which unlike a word cannot be put another way."""
    return "@" in token or any(map(str.isdigit, token))


def holds(whole: Sequence[str], part: Sequence[str]) -> bool:
    return bool(part) and f" {' '.join(part)} " in f" {' '.join(whole)} "


def quoted(text: str, longest: int = _QUOTED) -> str:
    text = " ".join(text.split())
    return f"'{text}'" if len(text) <= longest else f"'{text[: longest - 1].rstrip()}…'"


def blamed(value: Value, figures: set[str], why: str) -> Cause:
    """A wrong figure is the fault of the step that first read it or worked it out."""
    # A small number is in most reasoning, and tells only beside another in a bare value.
    together = value.short and len(figures) > 1
    telling = {each for each in figures if together or len(each) >= TELLING_FIGURE}
    step = min((value.origins.get(each, value.step) for each in telling), default=value.step)
    origin = f" Its reasoning first has that at step {step}." if step < value.step else ""
    return Cause("wrong_value", step, f"Step {value.step} {value.deed}, {why}.{origin}")


def values_of(steps: Sequence[Step]) -> tuple[Value, ...]:
    """Each text once, at the first step that gave it."""
    found: dict[tuple[str, str], Value] = {}
    first_thought: dict[str, int] = {}
    for step, after in zip_longest(steps, steps[1:]):
        for action in actions_of(step):
            verb = _VERBS.get(action.kind)
            text = (action.label if verb == "chose" else action.text)[:_LONGEST_VALUE].strip()
            if verb and text:
                origins = {x: first_thought[x] for x in tokens(text) if x in first_thought}
                lost = verb == "typed" and after is not None and bool(setback_of(after))
                found.setdefault((verb, text), Value(step.number, verb, text, origins, lost))
        for token in filter(is_figure, tokens(reasoning_of(step))):
            first_thought.setdefault(token, step.number)
    # Where there are too many, what was written matters more than what was tapped.
    kept = sorted(found.values(), key=lambda value: value.verb == "chose")[:_MOST_VALUES]
    return tuple(sorted(kept, key=lambda value: value.step))


def _plain_number(token: str) -> str:
    number = _NUMBER.fullmatch(token) if token[0].isdigit() and len(token) < 30 else None
    return number[1] + (number[2] or "") if number else token
