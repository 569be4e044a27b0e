"""An experiment's folder: its plan, and a session and a result for each episode."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mobile_explorer_app._experiments import android_world_folder
from mobile_explorer_app._experiments.plan import Plan
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import file_error, home, write_whole
from mobile_explorer_core._evaluation.episode import Episode, Result
from mobile_explorer_core._evaluation.suite import Suite, load_suite

MAX_EPISODES = 100_000
_PLAN = "plan.json"
#: Written when the last episode has been run.
_REPORTS = ("episodes.csv", "report.html", "results.json")
_EARLIER = "earlier"
#: The parts of a task that may hold a password.
_TYPED_FROM = ("goal", "params", "setup", "checks")
#: What a system puts into a folder that its owner sees as empty, besides hidden files.
_CLUTTER = ("thumbs.db", "desktop.ini", "icon\r", "lost+found", "__macosx", "@eadir")


@dataclass(frozen=True)
class Experiment:
    folder: Path
    plan: Plan

    @classmethod
    def open(cls, folder: Path) -> "Experiment":
        try:
            if not (folder / _PLAN).exists() and (plan := android_world_folder.plan_in(folder)):
                return cls(folder, plan)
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
                    resumed = None if earlier.finished else earlier.plan.resumed_by(plan)
                    if resumed:
                        return cls(earlier.folder, resumed)
                parent = home() / "experiments"
                parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder = _new_folder(parent)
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

    @classmethod
    def extend(cls, plan: Plan, folder: Path) -> "Experiment":
        """As `begin`, but a folder of the same benchmark takes further agents, tasks and seeds."""
        held = (folder / _PLAN).exists() or android_world_folder.holds_agents(folder)
        if not held:
            return cls.begin(plan, folder)
        if (folder / _PLAN).exists() or android_world_folder.plan_in(folder):
            earlier = cls.open(folder)
            if earlier.plan.suite.name != plan.suite.name:
                raise UsageError(f"{folder} holds something else. Choose an empty --output folder.")
            plan = earlier.plan.extended_by(plan, {each.agent for each in earlier.results()})
        write_whole(folder / _PLAN, plan.model_dump_json(indent=1).encode())
        return cls.begin(plan, folder)

    @property
    def finished(self) -> bool:
        return (self.folder / "results.json").exists()

    @property
    def ran_to_its_end(self) -> bool:
        """Otherwise it was stopped, or is yet to begin."""
        reported = any((self.folder / name).exists() for name in _REPORTS)
        return reported or all(self.result(name) for name, _ in self.plan.episodes())

    def set_aside(self) -> Path:
        """Move its results into an experiment of their own, so that every episode is run anew."""
        try:
            (self.folder / _EARLIER).mkdir(exist_ok=True)
            kept = _new_folder(self.folder / _EARLIER)
            write_whole(kept / _PLAN, (self.folder / _PLAN).read_bytes())
            # The episodes first: if this is cut short, the reports still say that it had ended.
            for name in ("episodes", *_REPORTS):
                with suppress(FileNotFoundError):
                    (self.folder / name).rename(kept / name)
        except OSError as error:
            raise file_error("write to", self.folder, error) from error
        return kept

    def session_path(self, name: str) -> Path:
        path = self.folder / "episodes" / f"{Path(name).name.removesuffix('.mxs')}.mxs"
        if self._of_android_world and not path.exists():
            return android_world_folder.session_in(self.folder, path.name) or path
        return path

    def result(self, name: str) -> Result | None:
        try:
            return Result.model_validate_json(self._result_path(name).read_bytes())
        except (OSError, ValidationError):
            return None

    def results(self) -> list[Result]:
        found = (self.result(name) or self._former(each) for name, each in self.plan.episodes())
        return [result for result in found if result]

    def conceal(self, passwords: set[str]) -> None:
        """Mask them in the stored copy of the tasks. The built-in suite's are no secret."""
        stored = Experiment.open(self.folder).plan if passwords else None
        if stored is None or not isinstance(stored.suite, Suite):
            return
        from mobile_explorer_sessions._secrets.masking import Masker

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
        write_whole(self._result_path(name), result.model_dump_json().encode())

    def _result_path(self, name: str) -> Path:
        return self.folder / "episodes" / f"{name}.json"

    @property
    def _of_android_world(self) -> bool:
        suite = self.plan.suite
        return not isinstance(suite, Suite) and suite.name == android_world_folder.ANDROID_WORLD

    def _former(self, episode: Episode) -> Result | None:
        if not self._of_android_world:
            return None
        which = episode.variant.name, episode.task.id, episode.seed
        return android_world_folder.result_in(self.folder, *which)


def _new_folder(parent: Path) -> Path:
    return Path(tempfile.mkdtemp("", time.strftime("%Y-%m-%d_%H%M%S_"), parent))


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
