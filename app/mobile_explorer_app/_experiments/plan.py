"""What an experiment runs: agents × tasks × seeds."""

import glob
import re
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase
from typing import Any, Literal

from pydantic import BaseModel, Field

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.registry import is_simulated
from mobile_explorer_core._evaluation.episode import Episode
from mobile_explorer_core._evaluation.suite import OutsideSuite, Suite
from mobile_explorer_core._evaluation.variants import Variant
from mobile_explorer_core._settings.settings import Settings

#: The first release's defaults, and a setting that its plans are known by lacking.
_FORMER, _ADDED_SINCE = {"hint_tokens": 120}, "reply_tokens"


class Plan(BaseModel, frozen=True):
    format: Literal[1, 2] = 2
    """Format 2 adds the suites of outside benchmarks, and `baseline`."""
    kind: Literal["eval", "tune"] = "eval"
    suite: Suite | OutsideSuite
    variants: tuple[Variant, ...] = Field(min_length=1)
    seeds: tuple[int, ...]
    wall_clock: bool = False
    baseline: str = ""
    """The row that the others are compared with, if not the usual one."""

    @property
    def size(self) -> int:
        return len(self.variants) * len(self.suite.tasks) * len(self.seeds)

    @property
    def self_contained(self) -> bool:
        """Whether it can be run as stored: no password was taken out, and it runs nobody's code."""
        outside = isinstance(self.suite, OutsideSuite) or any(x.command for x in self.variants)
        return not (outside or MASK in self.suite.model_dump_json())

    def on_virtual_clock(self, variant: Variant) -> bool:
        return is_simulated(variant.settings.device) and not (self.wall_clock or variant.command)

    def resumed_by(self, plan: "Plan") -> "Plan | None":
        """What to go on with, if this stored plan is that one but for what is masked."""
        # One that was begun before a default changed keeps the old value, so its episodes compare.
        candidates = [plan]
        if _ADDED_SINCE not in self.variants[0].settings.model_fields_set:
            candidates.append(plan.model_copy(update={"variants": (*map(_former, plan.variants),)}))
        if self.format == 1 and any(each.command for each in self.variants):
            candidates += [each.model_copy(update={"wall_clock": False}) for each in candidates]
        stored = self.model_dump(mode="json") | {"format": plan.format}
        return next((x for x in candidates if _fits(stored, x.model_dump(mode="json"))), None)

    def extended_by(self, plan: "Plan", have_run: Container[str]) -> "Plan":
        """With the agents, tasks and seeds of both. Rows keep their places, and so their names."""
        variants = {each.name: each for each in self.variants}
        for each in plan.variants:
            stored = variants.get(each.name, each)
            if each.name in have_run and not _fits(
                *(x.model_dump(mode="json") for x in (stored, each))
            ):
                raise UsageError(f"{each.name} was run there with other settings. Change --output.")
            variants[each.name] = each
        tasks = {each.id: each for each in (*self.suite.tasks, *plan.suite.tasks)}
        both = {
            "suite": plan.suite.model_copy(update={"tasks": tuple(tasks.values())}),
            "variants": tuple(variants.values()),
            "seeds": tuple(sorted({*self.seeds, *plan.seeds})),
        }
        return plan.model_copy(update=both)

    def episodes(self) -> Iterator[tuple[str, Episode]]:
        """With their file names. Pairs are neighbours, so that a partial result compares."""
        for task in self.suite.tasks:
            for seed in self.seeds:
                for variant in self.variants:
                    episode = Episode(
                        variant=variant, task=task, seed=seed, wall_clock=self.wall_clock
                    )
                    yield self.name_of(variant.name, task.id, seed), episode

    def in_turns(self) -> Iterator[tuple[str, Episode]]:
        """Each row goes first in turn, as later ones may gain from a server's prompt cache."""
        episodes, rows = list(self.episodes()), len(self.variants)
        for number, start in enumerate(range(0, len(episodes), rows)):
            group, first = episodes[start : start + rows], number % rows
            yield from group[first:] + group[:first]

    def name_of(self, agent: str, task: str, seed: int) -> str:
        """An episode's files are called this."""
        row = 1 + [each.name for each in self.variants].index(agent)
        slug = re.sub(r"[^\w.]+", "-", agent)[:60]
        return f"{task}_{seed}_{row}-{slug}"


def _former(variant: Variant) -> Variant:
    now = variant.settings
    former = {x: was for x, was in _FORMER.items() if getattr(now, x) == getattr(Settings(), x)}
    return variant.model_copy(update={"settings": now.changed(**former)})


def _fits(stored: Any, given: Any) -> bool:
    if isinstance(stored, dict) and isinstance(given, dict):
        return stored.keys() == given.keys() and all(_fits(stored[k], given[k]) for k in stored)
    if isinstance(stored, list) and isinstance(given, list):
        return len(stored) == len(given) and all(map(_fits, stored, given))
    if isinstance(stored, str) and MASK in stored:
        return fnmatchcase(str(given), glob.escape(stored).replace(MASK, "*"))
    return bool(stored == given)
