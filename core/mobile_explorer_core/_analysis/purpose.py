"""What a step is for, as far as its model's own words tell."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mobile_explorer_core._analysis.causes.values import tokens
from mobile_explorer_core._analysis.reasoning import sentences_of
from mobile_explorer_core._analysis.step_actions import actions_of
from mobile_explorer_core._record.state import Step

#: Reasoning describes the screen first, and ends with what it will do.
_CLOSING = 2
#: Something in quotes, a file's name, or a capitalised word within a sentence.
_NAME = re.compile(
    r"""["“「`]([^"”」`]{1,60})["”」`]|(?<!\w)'([^']{1,60})'(?!\w)"""
    r"|\b(\w{1,60}\.[a-z]\w{1,3})\b|(?<=\w )([A-Z]\w+)"
)


@dataclass(frozen=True, slots=True)
class Purpose:
    words: dict[str, float]
    """With weights whose squares add up to 1."""
    names: frozenset[str]
    """The words of what it names last."""

    def likeness(self, other: "Purpose") -> float:
        """From 0 to 1."""
        return sum(self.words[x] * other.words[x] for x in self.words.keys() & other.words.keys())

    def same_target(self, other: "Purpose") -> bool | None:
        """None if their names do not tell."""
        if not (self.names and other.names):
            return None
        if self.names <= other.names or other.names <= self.names:
            return True
        return None if self.names & other.names else False


def purposes(steps: Sequence[Step]) -> list[Purpose]:
    """A word counts for more, the fewer of these steps use it."""
    closings = [sentences_of(step)[-_CLOSING:] for step in steps]
    words = [
        set(tokens(" ".join((*closing, *(f"{x.label} {x.text}" for x in actions_of(step))))))
        for step, closing in zip(steps, closings, strict=True)
    ]
    uses = Counter(word for each in words for word in each)
    weighed = ({x: math.log(1 + len(steps) / uses[x]) ** 2 for x in each} for each in words)
    return list(map(Purpose, map(_of_unit_length, weighed), map(_names, closings)))


def _names(sentences: list[str]) -> frozenset[str]:
    found = (" ".join(map("".join, _NAME.findall(each))) for each in reversed(sentences))
    return frozenset(tokens(next(filter(None, found), "")))


def _of_unit_length(weights: dict[str, float]) -> dict[str, float]:
    length = math.hypot(*weights.values())
    return {word: weight / length for word, weight in weights.items()}
