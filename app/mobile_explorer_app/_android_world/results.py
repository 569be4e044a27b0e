"""A comparison's folder: for each agent its settings, its sessions, and a JSON file an episode."""

import math
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import BaseModel, ValidationError

from mobile_explorer_app._experiments.tables import Table, shown
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._basics.paths import write_whole
from mobile_explorer_core._evaluation.episode import Result
from mobile_explorer_core._evaluation.statistics import figures, paired
from mobile_explorer_core._evaluation.variants import Variant
from mobile_explorer_core._record.annotations import RunVerdict
from mobile_explorer_sessions._store import annotations
from mobile_explorer_sessions._store.editing import annotate

#: What the harness reads back when it resumes.
_HARNESS_FIELDS = (
    "goal",
    "task_template",
    "instance_id",
    "is_successful",
    "episode_length",
    "run_time",
    "exception_info",
)


class _Kept(BaseModel, ser_json_inf_nan="constants"):
    harness: dict[str, Any]
    result: Result


class Checkpoints:
    """One agent's episodes, with the methods of AndroidWorld's `Checkpointer`.

    Its own checkpointer keeps pickles, which run code when they are read.
    """

    def __init__(self, output: Path, variant: Variant) -> None:
        self.variant = variant
        self.folder = output / variant.name.replace(":", "_")
        self._episodes = self.folder / "episodes"
        plan, path = variant.settings.model_dump_json(indent=1), self.folder / "settings.json"
        try:
            self._episodes.mkdir(mode=0o700, parents=True, exist_ok=True)
            if any(self._episodes.glob("[!.]*.json")) and path.read_bytes() != plan.encode():
                raise UsageError(f"{self.folder} was run with other settings. Change --output.")
        except OSError as error:
            raise UsageError(f"Cannot use {error.filename}: {error.strerror}.") from error
        write_whole(path, plan.encode())

    def save_episodes(self, task_episodes: list[dict[str, Any]], task_name: str) -> None:
        [episode] = task_episodes
        harness = {name: _plain(episode[name]) for name in _HARNESS_FIELDS}
        kept = _Kept(harness=harness, result=self._result(episode))
        if kept.result.session:
            self._label(kept.result, harness["is_successful"])
        write_whole(self._episodes / f"{task_name}.json", kept.model_dump_json(indent=1).encode())

    def load(self, fields: list[str] | None = None) -> list[dict[str, Any]]:
        return [
            {name: kept.harness.get(name) for name in fields or _HARNESS_FIELDS}
            for kept in self._kept()
        ]

    def results(self) -> list[Result]:
        return [kept.result for kept in self._kept()]

    def score(self) -> float | None:
        """AndroidWorld's own: the mean over tasks, with partial credit and without exceptions."""
        by_task: dict[str, list[float]] = {}
        for episode in self.load():
            if not math.isnan(score := episode["is_successful"]):
                by_task.setdefault(episode["task_template"], []).append(score)
        return fmean(map(fmean, by_task.values())) if by_task else None

    def _label(self, result: Result, score: float) -> None:
        """An agent is never told its score, so the session gets its verdict here."""
        verdict = RunVerdict(result.success, f"AndroidWorld scored it {score:g}.", "check")
        # A session that was moved away meanwhile must not cost the episode's result.
        with suppress(ExplorerError):
            annotate(
                self.folder / "sessions" / result.session,
                annotations.verdict_row(verdict),
                annotations.task_row(result.task),
                annotations.tag_row(result.agent[: annotations.MAX_TAG]),
            )

    def _kept(self) -> list[_Kept]:
        kept = []
        for path in sorted(self._episodes.glob("[!.]*.json")):
            try:
                kept.append(_Kept.model_validate_json(path.read_bytes()))
            except (OSError, ValidationError) as error:
                raise UsageError(f"{path} is damaged. Delete it to run that task again.") from error
        return kept

    def _result(self, episode: dict[str, Any]) -> Result:
        known = {
            "agent": self.variant.name,
            "task": episode["task_template"],
            "category": "AndroidWorld",
            "seed": episode["instance_id"],
        }
        if trace := episode["exception_info"]:
            return Result(**known, crashed=True, error=trace.strip().splitlines()[-1])
        steps = episode["episode_data"]
        summary = {**steps["summary"][-1], "rollbacks": {}}
        success, session = bool(episode["is_successful"] >= 1), Path(steps["session"][-1]).name
        return Result(**summary | known, success=success, session=session)


def compare(rows: list[Checkpoints]) -> dict[str, Any]:
    """Each agent's figures, and its differences from the last agent on the same tasks."""
    *others, baseline = rows
    return {
        "agents": {row.variant.name: _figures(row) for row in rows},
        "baseline": baseline.variant.name,
        "paired": {row.variant.name: paired(row.results(), baseline.results()) for row in others},
    }


def overview(report: dict[str, Any]) -> Table:
    return Table(
        "AndroidWorld: means per episode, with 95% intervals",
        ["Agent", "Episodes", "Errors", "Score", "Success", "Steps", "Model calls", "Time (s)"],
        [
            [
                name,
                str(row["episodes"]),
                str(row["outcomes"].get("error", 0)),
                shown(row["score"], ".1%"),
                shown(row["success_rate"], ".0%", row["intervals"]["success_rate"]),
                shown(row["steps"]),
                shown(row["model_calls"]),
                shown(row["seconds"], ".0f", row["intervals"]["seconds"]),
            ]
            for name, row in report["agents"].items()
        ],
    )


def _figures(row: Checkpoints) -> dict[str, Any]:
    """Without those that need the phone's true state or a meter, and would read as zeros."""
    unmeasured = ("false_restores", "rollbacks", "categories", "cpu_seconds", "peak_megabytes")
    measured = {k: v for k, v in figures(row.results()).items() if k not in unmeasured}
    return {"score": row.score(), **measured}


def _plain(value: Any) -> Any:
    """Some tasks score with a NumPy number."""
    return value.item() if hasattr(value, "item") else value
