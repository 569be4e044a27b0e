"""An experiment's folder: its plan, and a session and a result for each episode."""

import glob
import json
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import file_error, home, write_whole
from mobile_explorer_core._evaluation.episode import Episode, Result
from mobile_explorer_core._evaluation.suite import Suite, load_suite
from mobile_explorer_core._evaluation.variants import Variant
from mobile_explorer_core._settings.settings import Settings

MAX_EPISODES = 100_000
_PLAN = "plan.json"
#: The parts of a task that may hold a password.
_TYPED_FROM = ("goal", "params", "setup", "checks")
#: What a system puts into a folder that its owner sees as empty, besides hidden files.
_CLUTTER = ("thumbs.db", "desktop.ini", "icon\r", "lost+found", "__macosx", "@eadir")
#: The first release's defaults, and a setting that its plans are known by lacking.
_FORMER, _ADDED_SINCE = {"hint_tokens": 120}, "reply_tokens"


class Plan(BaseModel, frozen=True):
    format: Literal[1] = 1
    kind: Literal["eval", "tune"] = "eval"
    suite: Suite
    variants: tuple[Variant, ...] = Field(min_length=1)
    seeds: tuple[int, ...]
    wall_clock: bool = False

    @property
    def size(self) -> int:
        return len(self.variants) * len(self.suite.tasks) * len(self.seeds)

    @property
    def masked(self) -> bool:
        """Whether a password or a command was taken out, so that it cannot be run as it is."""
        return MASK in self.suite.model_dump_json() or any(each.command for each in self.variants)

    def resumed_by(self, plan: "Plan") -> "Plan | None":
        """What to go on with, if this stored plan is that one but for what is masked."""
        # One that was begun before a default changed keeps the old value, so its episodes compare.
        candidates = [plan]
        if _ADDED_SINCE not in self.variants[0].settings.model_fields_set:
            candidates.append(plan.model_copy(update={"variants": (*map(_former, plan.variants),)}))
        stored = self.model_dump(mode="json")
        return next((x for x in candidates if _fits(stored, x.model_dump(mode="json"))), None)

    def episodes(self) -> Iterator[tuple[str, Episode]]:
        """With their file names. Pairs are neighbours, so that a partial result compares."""
        for task in self.suite.tasks:
            for seed in self.seeds:
                for row, variant in enumerate(self.variants, 1):
                    slug = re.sub(r"[^\w.]+", "-", variant.name)[:60]
                    episode = Episode(
                        variant=variant, task=task, seed=seed, wall_clock=self.wall_clock
                    )
                    yield f"{task.id}_{seed}_{row}-{slug}", episode


@dataclass(frozen=True)
class Experiment:
    folder: Path
    plan: Plan

    @classmethod
    def open(cls, folder: Path) -> "Experiment":
        try:
            return cls(folder, Plan.model_validate_json((folder / _PLAN).read_bytes()))
        except (OSError, ValidationError) as error:
            raise UsageError(
                f"{folder} is not an experiment that this release can read."
            ) from error

    @classmethod
    def stored(cls) -> Iterator["Experiment"]:
        """Those in the data folder, newest first."""
        for path in sorted((home() / "experiments").glob(f"*/{_PLAN}"), reverse=True):
            try:
                yield cls.open(path.parent)
            except UsageError:
                continue

    @classmethod
    def begin(cls, plan: Plan, folder: Path | None = None) -> "Experiment":
        """A new one, or the unfinished one with the same plan."""
        if plan.size > MAX_EPISODES:
            raise UsageError(f"That is {plan.size:,} episodes; the limit is {MAX_EPISODES:,}.")
        try:
            if folder is None:
                for earlier in cls.stored():
                    if not earlier.finished and (resumed := earlier.plan.resumed_by(plan)):
                        return cls(earlier.folder, resumed)
                parent = home() / "experiments"
                parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder = Path(tempfile.mkdtemp("", time.strftime("%Y-%m-%d_%H%M%S_"), parent))
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if all(_is_clutter(each.name) for each in folder.iterdir()):
                write_whole(folder / _PLAN, plan.model_dump_json(indent=1).encode())
            elif (folder / _PLAN).exists() and (resumed := cls.open(folder).plan.resumed_by(plan)):
                plan = resumed
            else:
                raise UsageError(f"{folder} holds something else. Choose an empty --output folder.")
            (folder / "episodes").mkdir(exist_ok=True)
        except OSError as error:
            raise file_error("write to", folder or home(), error) from error
        return cls(folder, plan)

    @property
    def finished(self) -> bool:
        return (self.folder / "results.json").exists()

    def session_path(self, name: str) -> Path:
        return self.folder / "episodes" / f"{Path(name).name.removesuffix('.mxs')}.mxs"

    def result(self, name: str) -> Result | None:
        try:
            return Result.model_validate_json(
                self.session_path(name).with_suffix(".json").read_bytes()
            )
        except (OSError, ValidationError):
            return None

    def results(self) -> list[Result]:
        return [result for name, _ in self.plan.episodes() if (result := self.result(name))]

    def conceal(self, passwords: set[str]) -> None:
        """Mask them in the stored copy of the tasks. The built-in suite's are no secret."""
        if not passwords:
            return
        from mobile_explorer_sessions._secrets.masking import Masker

        stored = Experiment.open(self.folder).plan
        public, mask = load_suite("builtin").tasks, Masker(passwords).text
        plan = stored.model_dump(mode="json", exclude_unset=True)
        for task, fields in zip(stored.suite.tasks, plan["suite"]["tasks"], strict=True):
            if not any((task.goal, task.params) == (each.goal, each.params) for each in public):
                fields.update({name: _masked(fields[name], mask) for name in _TYPED_FROM})
        write_whole(self.folder / _PLAN, json.dumps(plan, indent=1, ensure_ascii=False).encode())

    def keep(self, name: str, result: Result, session: bytes) -> None:
        """The result is written last, since it marks the episode as done."""
        path = self.session_path(name)
        if session:
            write_whole(path, session)
            result = result.model_copy(update={"session": path.name})
        write_whole(path.with_suffix(".json"), result.model_dump_json().encode())


def _former(variant: Variant) -> Variant:
    now = variant.settings
    former = {x: was for x, was in _FORMER.items() if getattr(now, x) == getattr(Settings(), x)}
    return variant.model_copy(update={"settings": now.changed(**former)})


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def _masked(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _masked(each, mask) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each, mask) for each in value]
    # A PIN may be written as a number.
    masked = mask(str(value))
    return value if masked == str(value) else masked


def _fits(stored: Any, given: Any) -> bool:
    if isinstance(stored, dict) and isinstance(given, dict):
        return stored.keys() == given.keys() and all(_fits(stored[k], given[k]) for k in stored)
    if isinstance(stored, list) and isinstance(given, list):
        return len(stored) == len(given) and all(map(_fits, stored, given))
    if isinstance(stored, str) and MASK in stored:
        return fnmatchcase(str(given), glob.escape(stored).replace(MASK, "*"))
    return bool(stored == given)
