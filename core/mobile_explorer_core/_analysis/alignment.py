"""Lines up two sequences, so that what is alike shares a row."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")

#: Longer sequences are aligned a window at a time, so that time grows only with their length.
_WINDOW = 100


def aligned(
    left: Sequence[T], right: Sequence[T], score: Callable[[T, T], float]
) -> Iterator[tuple[T | None, T | None]]:
    """Keeps their order. Those between two matches stand side by side, as far as both go."""
    a = b = 0
    while a < len(left) or b < len(right):
        ours, theirs = left[a : a + _WINDOW], right[b : b + _WINDOW]
        matches = _best_matches(ours, theirs, score)
        last = a + _WINDOW >= len(left) and b + _WINDOW >= len(right)
        # A match near a window's far edge might give way to a better one beyond it.
        kept = matches if last else matches[: max(1, len(matches) // 2)]
        i = j = 0
        for at, other in kept:
            yield from zip_longest(ours[i:at], theirs[j:other])
            yield ours[at], theirs[other]
            i, j = at + 1, other + 1
        if last or max(i, j) < _WINDOW // 4:
            ends = (
                (len(ours), len(theirs)) if last else (max(i, _WINDOW // 4), max(j, _WINDOW // 4))
            )
            yield from zip_longest(ours[i : ends[0]], theirs[j : ends[1]])
            i, j = ends
        a, b = a + i, b + j


def _best_matches(
    left: Sequence[T], right: Sequence[T], score: Callable[[T, T], float]
) -> list[tuple[int, int]]:
    """The positions of the pairs whose scores add up to the most."""
    best = [[0.0] * (len(right) + 1) for _ in range(len(left) + 1)]
    scores = [[score(ours, theirs) for theirs in right] for ours in left]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + scores[i][j])
    matches, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if scores[i][j] > 0 and best[i][j] == best[i + 1][j + 1] + scores[i][j]:
            matches.append((i, j))
            i, j = i + 1, j + 1
        elif best[i][j] == best[i + 1][j]:
            i += 1
        else:
            j += 1
    return matches
