"""One row of an experiment, with the methods of AndroidWorld's `Checkpointer`.

Its own checkpointer keeps pickles, which run code when they are read.
"""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

from mobile_explorer_app._experiments.android_world_folder import ANDROID_WORLD
from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_app._experiments.labels import labels_of
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._evaluation.episode import Result, noticed_side_effects
from mobile_explorer_sessions._store.editing import annotate


class Checkpoints:
    def __init__(self, experiment: Experiment, agent: str) -> None:
        self._experiment, self._agent = experiment, agent

    def save_episodes(self, task_episodes: list[dict[str, Any]], task_name: str) -> None:
        [episode] = task_episodes
        result, experiment = self._result(episode), self._experiment
        if result.session:
            # A session that was moved away meanwhile must not cost the episode's result.
            with suppress(ExplorerError):
                annotate(experiment.session_path(result.session), *labels_of(result))
        experiment.keep(experiment.plan.name_of(self._agent, result.task, result.seed), result, b"")

    def load(self, fields: list[str] | None = None) -> list[dict[str, Any]]:
        """What the harness needs to resume, and for the table that it prints."""
        episodes = [
            {
                "task_template": each.task,
                "instance_id": each.seed,
                "is_successful": math.nan if each.score is None else each.score,
                "episode_length": math.nan if each.crashed else each.steps,
                "run_time": each.seconds,
                "exception_info": each.error if each.crashed else None,
            }
            for each in self._experiment.results()
            if each.agent == self._agent
        ]
        return [{name: each.get(name) for name in fields or each} for each in episodes]

    def _result(self, episode: dict[str, Any]) -> Result:
        known = {
            "agent": self._agent,
            "task": episode["task_template"],
            "category": ANDROID_WORLD,
            "seed": episode["instance_id"],
        }
        if trace := episode["exception_info"]:
            return Result(**known, crashed=True, error=trace.strip().splitlines()[-1])
        steps, score = episode["episode_data"], float(episode["is_successful"])
        summary = steps["summary"][-1]
        variant = next(x for x in self._experiment.plan.variants if x.name == self._agent)
        result = Result(**summary | known | {"rollbacks": {}})
        judged = {
            "side_effects": noticed_side_effects(variant, result.probes, result.side_effects or 0),
            "success": score >= 1,
            "score": score,
            "reason": f"AndroidWorld scored it {score:g}.",
            "session": Path(steps["session"][-1]).name,
        }
        return result.model_copy(update=judged)
