"""Experiments with made-up results, for testing what shows them."""

from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_app._experiments.plan import Plan
from mobile_explorer_app._experiments.report import write_report
from mobile_explorer_app._experiments.selection import chosen_tasks
from mobile_explorer_app._experiments.tuning import tuning_plan
from mobile_explorer_core._evaluation.episode import Result
from mobile_explorer_core._evaluation.variants import parse_variant
from mobile_explorer_core._settings.settings import Settings

TASKS = ("dark-theme", "new-note")


def comparison(names=("explorer", "sequential"), session=b"", **fields):
    variants = [parse_variant("explorer", Settings()).model_copy(update={"name": n}) for n in names]
    plan = Plan(suite=chosen_tasks("builtin", TASKS), variants=variants, seeds=[0])
    return _filled(plan, session, lambda settings: {"success": True, "seconds": 100, **fields})


def sweep():
    """Deeper is faster, but depth 3 does harm. So the best is depth 2 at the usual λ and δ."""
    plan = tuning_plan(chosen_tasks("builtin", TASKS), parse_variant("explorer", Settings()), [0])

    def figures(settings):
        seconds = 200 - 30 * settings.depth + abs(settings.delta - 8)
        return {"success": True, "seconds": seconds, "side_effects": int(settings.depth == 3)}

    return _filled(plan, b"", figures)


def _filled(plan, session, figures):
    experiment = Experiment.begin(plan)
    for name, episode in plan.episodes():
        made_up = {"outcome": "done", "steps": 4, **figures(episode.variant.settings)}
        experiment.keep(name, Result.of(episode).model_copy(update=made_up), session)
    write_report(experiment)
    return experiment
