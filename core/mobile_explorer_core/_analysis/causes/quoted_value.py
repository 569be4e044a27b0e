"""Finds the step behind a value that a verdict's reason objects to."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mobile_explorer_core._analysis.causes.values import (
    TELLING_FIGURE,
    Value,
    blamed,
    holds,
    is_figure,
    quoted,
    tokens,
)
from mobile_explorer_core._analysis.reasoning import reasoning_of
from mobile_explorer_core._analysis.step_actions import actions_of, describe_step
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_core._record.state import Step

_LONGEST_REASON = 2000
#: What follows one of these is what the check wanted.
_VERSUS = r"!=|≠|\b(?:instead of|rather than|(?:does|did) not (?:contain|match|equal|include))\b"
_CLAUSE = re.compile(
    rf"[;()\n]|[,.]\s|\bbut\b|(?={_VERSUS}|\b(?:expected|got|actual|should)(?:\b|_))", re.IGNORECASE
)
_WANTED = re.compile(
    rf"{_VERSUS}|\b(?:expected|should|must|want(?:ed)?|required|missing|correct|no|not)(?:\b|_)",
    re.IGNORECASE,
)
_FOUND = re.compile(
    r"\b(?:wrong|incorrect|invalid|unexpected|mismatch|got|found|actual|current|was)(?:\b|_)",
    re.IGNORECASE,
)
_CONTRAST = re.compile(rf"{_VERSUS}|\b(?:expected|should)\b", re.IGNORECASE)
_FAULTED = re.compile(
    r"\b(?:(?:in)?correct|wrong) (\w{4,30})"
    r"|(?<!in the )\b(\w{4,30}) (?:(?:is|are|was) )?"
    r"(?:not (?:correct|mentioned|the same)|incorrect|wrong)",
    re.IGNORECASE,
)
#: As a slider or a picker gives it. A longer number is an identifier.
_LEVEL = re.compile(r"\d{1,4}(?:\.\d+)?")
_SIGNING_OFF = frozenset({"finished", "done", "complete", "completed", "success", "successfully"})
#: A shorter word is in both texts by chance too often.
_TELLING_WORD = 5


class Reason:
    """A verdict's reason, as clauses that tell what the check found and what it wanted."""

    def __init__(self, text: str) -> None:
        text = text[:_LONGEST_REASON]
        self._says = f"and the verdict says {quoted(text, 160)}"
        self._words = tokens(text)
        self._found: list[list[str]] = []
        self._wanted: list[list[str]] = []
        self._faulted = {"".join(each).casefold() for each in _FAULTED.findall(text)}
        contrasts = _CONTRAST.search(text)
        for clause in _CLAUSE.split(text):
            # "Mismatch: …" goes on with a value, whatever words that holds.
            heading, _, rest = clause.partition(": ")
            if _WANTED.search(heading):
                self._wanted.append(tokens(clause))
            elif contrasts or _FOUND.search(heading):
                self._found.append(tokens(rest or clause))

    def wrong_value(self, goal: str, values: Sequence[Value]) -> Cause | None:
        given = [value for value in values if value.verb != "asked"]
        right = {*tokens(goal), *(token for clause in self._wanted for token in clause)}
        wrong = {x for clause in self._found for x in clause if is_figure(x)} - right
        for value in given:
            own = tokens(value.text)
            figures = wrong.intersection(own)
            if self._objects_to(own) or any(len(each) >= TELLING_FIGURE for each in figures):
                return blamed(value, self._like_the_wanted(figures), self._says)
        answer = next(filter(self._faults_answer, given), None)
        return blamed(answer, set(), self._says) if answer else None

    def wrong_subject(
        self, goal: str, steps: Sequence[Step], values: Sequence[Value]
    ) -> Cause | None:
        """It faults something by name, such as the dates, and one step gave that its value."""
        if typed := [value for value in values if value.verb == "typed"]:
            return self._typed_subject(steps, typed)
        # With nothing typed, a figure that the check found can only have been set by touch.
        if not any(_LEVEL.fullmatch(token) for clause in self._found for token in clause):
            return None
        subjects = {x for x in tokens(goal) if len(x) >= _TELLING_WORD and x in self._words}
        for step in reversed(steps):
            if step.inputs and (
                subject := min(subjects.intersection(_spoken_of(step)), default="")
            ):
                deed = f"Step {step.number} ({describe_step(step)}) was its last on '{subject}'"
                return Cause("wrong_value", step.number, f"{deed}, {self._says}.")
        return None

    def _typed_subject(self, steps: Sequence[Step], typed: list[Value]) -> Cause | None:
        for value in reversed(typed):
            figures = set(filter(is_figure, tokens(value.text)))
            about = {*tokens(value.text), *_spoken_of(steps[value.step - 1])}
            composed = figures or not value.short
            if composed and self._faulted & about and not self._is_wanted(tokens(value.text)):
                cause = blamed(value, figures if value.short else set(), self._says)
                # Prose may only pass on a figure that was misread earlier, and nothing tells which.
                return cause if value.short or not value.origins else replace(cause, step=None)
        return None

    def _like_the_wanted(self, figures: set[str]) -> set[str]:
        """Of the figures in a text, those that could stand where the check wanted another."""
        lengths = {len(x) for clause in self._wanted for x in clause if x.isdigit()}
        return {x for x in figures if x.isdigit() and len(x) in lengths} or figures

    def _objects_to(self, value: list[str]) -> bool:
        # A word or two may be in a sentence by chance, unless it ends with them.
        found = any(
            holds(clause, value) and (len(value) > 2 or clause[-len(value) :] == value)
            for clause in self._found
        )
        return found and not self._is_wanted(value)

    def _is_wanted(self, value: list[str]) -> bool:
        return any(holds(clause, value) for clause in self._wanted)

    def _faults_answer(self, value: Value) -> bool:
        """The check may object to the answer without quoting it."""
        faulted = value.verb == "answered" and value.short and "answer" in self._words
        own = tokens(value.text)
        return faulted and _SIGNING_OFF.isdisjoint(own) and not self._is_wanted(own)


def _spoken_of(step: Step) -> list[str]:
    return tokens(" ".join((reasoning_of(step), *(each.label for each in actions_of(step)))))
