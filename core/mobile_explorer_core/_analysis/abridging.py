"""Makes a transcript fit a given room, by cutting its longest texts first."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

from mobile_explorer_core._analysis.transcript import TranscriptStep

Steps = Sequence[TranscriptStep]

_GAP = " […] "
#: What was typed or answered is often the very mistake, so an action is cut last.
_ACTION_KEPT, _RESULT_KEPT = 120, 60
_MOST_LINES = 3


def abridged(steps: Steps, fits: Callable[[Steps], bool]) -> list[TranscriptStep]:
    """As much of each step as `fits`. If that is nothing, it gives the least that it can."""
    if fits(steps):
        return list(steps)
    longest = max((len(each.reasoning) + len(each.action) for each in steps), default=0)
    too_long = bisect_right(range(longest), False, key=lambda n: not fits(_within(steps, n)))
    return _within(steps, max(too_long - 1, 0))


def cut(text: str, longest: int) -> str:
    """From the middle, since a model says what it sees first and what it will do last."""
    if len(text) <= longest:
        return text
    if (kept := longest - len(_GAP)) < len(_GAP):
        return _GAP.strip()
    return text[: kept // 2] + _GAP + text[len(text) - (kept - kept // 2) :]


def _within(steps: Steps, longest: int) -> list[TranscriptStep]:
    def lines(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(cut(each, max(longest, _RESULT_KEPT)) for each in texts[:_MOST_LINES])

    return [
        replace(
            step,
            screen=cut(step.screen, _RESULT_KEPT),
            reasoning=cut(step.reasoning, longest),
            action=cut(step.action, max(longest, _ACTION_KEPT)),
            intervention=cut(step.intervention, max(longest, _ACTION_KEPT)),
            result=lines(step.result),
            problems=lines(step.problems),
        )
        for step in steps
    ]
