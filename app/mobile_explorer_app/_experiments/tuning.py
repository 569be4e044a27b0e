"""A sweep over depth, λ and δ, and the point to choose from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from mobile_explorer_app._experiments.plan import Plan
from mobile_explorer_core._evaluation.suite import OutsideSuite, Suite
from mobile_explorer_core._evaluation.variants import Variant, sweep
from mobile_explorer_core._settings.settings import Settings

DEPTHS = (1, 2, 3)
PENALTIES = (0.0, 0.3, 0.6)
DELTAS = (4, 8, 16)
TASKS = 8


@dataclass(frozen=True, slots=True)
class Point:
    name: str
    depth: int
    revisit_penalty: float
    delta: int
    success_rate: float
    seconds: float
    side_effects: int
    false_restores: int
    pareto: bool = False
    """No other point is as good on success, time and harm, and better on one."""

    @property
    def costs(self) -> tuple[float, float, float]:
        return -self.success_rate, self.side_effects + self.false_restores, self.seconds

    def applied_to(self, settings: Settings) -> Settings:
        return settings.changed(
            depth=self.depth, revisit_penalty=self.revisit_penalty, delta=self.delta
        )


def tuning_plan(
    suite: Suite | OutsideSuite,
    variant: Variant,
    seeds: Sequence[int],
    depths: Sequence[int] = DEPTHS,
    penalties: Sequence[float] = PENALTIES,
    deltas: Sequence[int] = DELTAS,
) -> Plan:
    variants = sweep([variant], depth=depths, revisit_penalty=penalties, delta=deltas)
    return Plan(kind="tune", suite=suite, variants=tuple(variants), seeds=tuple(seeds))


def spread(suite: Suite | OutsideSuite, count: int) -> Suite | OutsideSuite:
    """So many of its tasks, taken evenly from first to last."""
    total = len(suite.tasks)
    count = min(count, total)
    return suite.model_copy(
        update={"tasks": tuple(suite.tasks[n * total // count] for n in range(count))}
    )


def points(plan: Plan, rows: dict[str, dict[str, Any]]) -> list[Point]:
    """Best first: by success, then harm, then time, and then nearness to the defaults."""
    usual = Settings()
    found = [
        Point(
            each.name,
            each.settings.depth,
            each.settings.revisit_penalty,
            each.settings.delta,
            row["success_rate"],
            row["seconds"],
            row["side_effects"] or 0,
            row["false_restores"] or 0,
        )
        for each in plan.variants
        if (row := rows.get(each.name)) and row["seconds"] is not None
    ]
    found.sort(
        key=lambda p: (
            p.costs,
            abs(p.depth - usual.depth),
            abs(p.revisit_penalty - usual.revisit_penalty),
            abs(p.delta - usual.delta),
        )
    )
    return [replace(each, pareto=not any(_beats(other, each) for other in found)) for each in found]


def heat_maps(found: Sequence[Point]) -> dict[float, dict[int, dict[int, Point]]]:
    """By λ, then depth, then δ."""
    maps: dict[float, dict[int, dict[int, Point]]] = {}
    for point in sorted(found, key=lambda each: (each.revisit_penalty, each.depth, each.delta)):
        maps.setdefault(point.revisit_penalty, {}).setdefault(point.depth, {})[point.delta] = point
    return maps


def merit(point: Point, measure: str, found: Sequence[Point]) -> float:
    """From 0 for the worst point by this measure to 1 for the best."""
    values = [getattr(each, measure) for each in found]
    if max(values) == min(values):
        return 0.5
    share: float = (getattr(point, measure) - min(values)) / (max(values) - min(values))
    return share if measure == "success_rate" else 1 - share


def _beats(first: Point, second: Point) -> bool:
    return first.costs != second.costs and all(
        a <= b for a, b in zip(first.costs, second.costs, strict=True)
    )
