"""Small plans for experiments."""

from mobile_explorer_app._experiments.plan import Plan
from mobile_explorer_core._evaluation.suite import Suite
from mobile_explorer_core._evaluation.suite_tasks import Task
from mobile_explorer_core._evaluation.variants import parse_variant, sweep
from mobile_explorer_core._settings.settings import Settings


def plan_for(goal="Turn on dark theme", agent="sequential", models=(), **settings):
    task = Task(id="one", goal=goal, checks=({"app": "Settings"},))
    variants = sweep([parse_variant(agent, Settings(**settings))], model=models)
    return Plan(suite=Suite(name="Mine", tasks=(task,)), variants=variants, seeds=(0,))
