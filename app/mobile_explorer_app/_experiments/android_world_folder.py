"""The folders that `android-world` wrote in the first release. Their episodes stay in place.

Each agent had a folder, with `settings.json`, `episodes/TASK_N.json` and `sessions/`.
"""

import math
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from mobile_explorer_app._experiments.plan import Plan
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._evaluation.episode import Result
from mobile_explorer_core._evaluation.suite import OutsideSuite
from mobile_explorer_core._evaluation.suite_tasks import OutsideTask
from mobile_explorer_core._evaluation.variants import Variant
from mobile_explorer_core._settings.settings import Settings

ANDROID_WORLD = "AndroidWorld"
#: These were not measured there, and were written as zeros.
_UNKNOWN = dict.fromkeys(("false_restores", "cpu_seconds", "peak_megabytes"))


class _Harness(BaseModel):
    is_successful: float


class _Episode(BaseModel):
    harness: _Harness
    result: Result


class _Report(BaseModel):
    baseline: str


def android_world_suite(tasks: Iterable[str]) -> OutsideSuite:
    listed = (OutsideTask(benchmark="android-world", id=x, category=ANDROID_WORLD) for x in tasks)
    return OutsideSuite(name=ANDROID_WORLD, tasks=tuple(listed))


def holds_agents(folder: Path) -> bool:
    return any(each.with_name("episodes").is_dir() for each in folder.glob("*/settings.json"))


def plan_in(folder: Path) -> Plan | None:
    """None if it holds no episode. Raises OSError or ValidationError."""
    variants, results = [], []
    for settings in sorted(folder.glob("*/settings.json")):
        if found := [_read(each) for each in settings.parent.glob("episodes/[!.]*.json")]:
            stored = Settings.model_validate_json(settings.read_bytes())
            variants.append(Variant(name=found[0].agent, settings=stored))
            results += found
    if not results:
        return None
    report = folder / "results.json"
    return Plan(
        suite=android_world_suite(sorted({each.task for each in results})),
        variants=tuple(variants),
        seeds=tuple(sorted({each.seed for each in results})),
        baseline=_Report.model_validate_json(report.read_bytes()).baseline
        if report.exists()
        else "",
    )


def result_in(folder: Path, agent: str, task: str, seed: int) -> Result | None:
    path = folder / agent.replace(":", "_") / "episodes" / f"{task}_{seed}.json"
    return _read(path) if path.is_file() else None


def session_in(folder: Path, name: str) -> Path | None:
    return next(filter(Path.is_file, (each / name for each in folder.glob("*/sessions"))), None)


def _read(path: Path) -> Result:
    try:
        episode = _Episode.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise UsageError(f"{path} is damaged. Delete it to run that task again.") from error
    score = episode.harness.is_successful
    known = {"score": None if math.isnan(score) else score}
    return episode.result.model_copy(update=known | _UNKNOWN)
