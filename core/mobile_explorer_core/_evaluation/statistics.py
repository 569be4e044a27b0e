"""Means, intervals and paired differences over episodes.

Seeds of one task are alike, so the task is the unit: intervals are 95% t intervals over the means
of tasks, or over episodes when there is only one task.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import Any

from scipy.stats import t as student

from mobile_explorer_core._evaluation.episode import COMPLEXITY, Result

Interval = tuple[float, float] | None

#: The normal quantile for 95%.
_Z = 1.96
_MEANS = ("steps", "model_calls", "seconds", "probes", "crawl_seconds", "cpu_seconds")
_COMPARED = ("success", "steps", "model_calls", "seconds")


def interval(values: Iterable[tuple[str, float]]) -> Interval:
    """From (task, value) pairs. None if there are too few."""
    units = _units(values)
    if len(units) < 2:
        return None
    half = float(student.ppf(0.975, len(units) - 1)) * stdev(units) / len(units) ** 0.5
    return round(fmean(units) - half, 3), round(fmean(units) + half, 3)


def bounded_interval(values: Sequence[tuple[str, float]], lowest: float) -> Interval:
    """For a success rate, or a difference of two, which lies between `lowest` and 1.

    Where all units agree, a t interval has no width, though 0 of 3 proves little. Wilson's bound
    then gives the share of tasks that might still go another way.
    """
    if (spread := interval(values)) is None:
        return None
    low, high = spread
    if low == high:
        other = _Z**2 / (len(_units(values)) + _Z**2)
        low, high = low - other * (low - lowest), high + other * (1 - high)
    return round(max(low, lowest), 3), round(min(high, 1.0), 3)


def _units(values: Iterable[tuple[str, float]]) -> list[float]:
    by_task: dict[str, list[float]] = defaultdict(list)
    for task, value in values:
        by_task[task].append(value)
    groups = list(by_task.values())
    return [fmean(group) for group in groups] if len(groups) != 1 else groups[0]


def figures(results: Sequence[Result]) -> dict[str, Any]:
    """One row: means per episode, and totals for side effects and false restores."""
    episodes, results = results, [each for each in results if each.counts]
    ran = [each for each in results if not each.crashed]
    # Harm is done whether or not the episode counts.
    harms = [each.side_effects for each in episodes if not each.crashed]
    scores = [(each.task, each.score) for each in results if each.score is not None]
    success = bounded_interval([(each.task, each.success) for each in results], lowest=0)
    categories = sorted({each.category for each in results})
    return {
        "episodes": len(results),
        "not_counted": len(episodes) - len(results),
        "success_rate": _mean(each.success for each in results),
        "score": _mean(_units(scores)),
        **{name: _mean(_known(ran, name)) for name in _MEANS},
        "step_seconds": _share(sum(e.seconds for e in ran), sum(e.steps for e in ran)),
        "side_effects": None if None in harms else sum(filter(None, harms)),
        "false_restores": sum(false) if (false := _known(ran, "false_restores")) else None,
        "crashes": len(results) - len(ran),
        "outcomes": dict(sorted(Counter(each.outcome for each in results).items())),
        "hint_follow_rate": _share(
            sum(e.hints_followed for e in ran), sum(e.hints_given for e in ran)
        ),
        "rollback_wait_share": _share(
            sum(e.rollback_wait for e in ran), sum(e.seconds for e in ran)
        ),
        "rollbacks": {kind: _rollback_shares(ran, kind) for kind in COMPLEXITY},
        "categories": {
            name: _brief([e for e in results if e.category == name]) for name in categories
        },
        "peak_megabytes": max(_known(ran, "peak_megabytes"), default=None),
        "joules": _mean(_known(ran, "joules")),
        "intervals": {
            "success_rate": success,
            **{
                name: interval((each.task, getattr(each, name)) for each in ran)
                for name in _COMPARED[1:]
            },
        },
    }


def paired(
    results: Sequence[Result], baseline: Sequence[Result], same_clock: bool = True
) -> dict[str, Any]:
    """Each measure minus the baseline's, on the same task and seed. Times need the same clock."""
    results = [each for each in results if each.counts]
    theirs = {(each.task, each.seed): each for each in baseline if each.counts}
    pairs = [
        (each, theirs[each.task, each.seed]) for each in results if (each.task, each.seed) in theirs
    ]
    ran = [(ours, other) for ours, other in pairs if not ours.crashed and not other.crashed]
    solved = [(ours, other) for ours, other in ran if ours.success and other.success]
    comparison: dict[str, Any] = {"pairs": len(pairs), "pairs_both_solved": len(solved)}
    for name in _COMPARED:
        chosen = {"success": pairs, "seconds": ran * same_clock}.get(name, ran)
        differences = [(a.task, float(getattr(a, name) - getattr(b, name))) for a, b in chosen]
        comparison[name] = {
            "difference": _mean(value for _, value in differences),
            "interval": bounded_interval(differences, lowest=-1)
            if name == "success"
            else interval(differences),
        }
    for name, chosen in (("time_ratio", ran), ("time_ratio_both_solved", solved)):
        ratio = _share(sum(a.seconds for a, _ in chosen), sum(b.seconds for _, b in chosen))
        comparison[name] = ratio if same_clock else None
    return comparison


def _known(results: Sequence[Result], name: str) -> list[Any]:
    return [value for each in results if (value := getattr(each, name)) is not None]


def _brief(results: Sequence[Result]) -> dict[str, Any]:
    return {
        "episodes": len(results),
        "success_rate": _mean(each.success for each in results),
        "seconds": _mean(each.seconds for each in results if not each.crashed),
    }


def _rollback_shares(results: Sequence[Result], kind: str) -> dict[str, float | None]:
    counts = sum((Counter(each.rollbacks.get(kind, {})) for each in results), Counter[str]())
    shares = {end: _share(counts[end], counts.total()) for end in ("level1", "level2", "failed")}
    return {"count": counts.total(), **shares}


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return round(fmean(listed), 4) if listed else None


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None
