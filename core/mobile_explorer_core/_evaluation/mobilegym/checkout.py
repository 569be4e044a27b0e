"""The Python code in a checkout of MobileGym."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._evaluation.suite_tasks import OutsideTask

_PACKAGE = "bench_env"


def is_checkout(folder: Path) -> bool:
    return (folder.expanduser() / _PACKAGE / "task" / "registry.py").is_file()


def module_in(checkout: Path, name: str) -> ModuleType:
    """A module of its `bench_env` package, such as "task.judge"."""
    if not is_checkout(checkout):
        raise UsageError(
            f"{checkout} is not a checkout of MobileGym. Name the folder that holds {_PACKAGE}."
        )
    places = [str(checkout.expanduser().resolve() / _PACKAGE)]
    if list(getattr(sys.modules.get(_PACKAGE), "__path__", ())) != places:
        for loaded in [each for each in sys.modules if each.partition(".")[0] == _PACKAGE]:
            del sys.modules[loaded]
        # Without its `__init__`, which imports its own agents and their model clients.
        spec = ModuleSpec(_PACKAGE, None, is_package=True)
        spec.submodule_search_locations = places
        sys.modules[_PACKAGE] = module_from_spec(spec)
    try:
        return import_module(f"{_PACKAGE}.{name}")
    except Exception as error:
        raise _unusable(checkout, error) from error


def tasks_in(checkout: Path) -> tuple[OutsideTask, ...]:
    """Each with the number of steps that MobileGym allows it."""
    budgets = module_in(checkout, "config").DIFFICULTY_MAX_STEPS
    return tuple(
        OutsideTask(
            benchmark="mobilegym",
            id=task.id,
            category=task.suite,
            max_steps=task.max_steps or budgets[task.difficulty],
            checkout=str(checkout.expanduser().resolve()),
        )
        for task in _load(checkout, None, 0)
    )


def instance_of(task: OutsideTask, seed: int) -> Any:
    """With the parameters that MobileGym draws for this `--sample-seed`."""
    for each in _load(Path(task.checkout), task.category, seed):
        if each.id == task.id:
            return each
    raise UsageError(f"{task.checkout} no longer has the task {task.id}.")


def _load(checkout: Path, suite: str | None, seed: int) -> list[Any]:
    registry = module_in(checkout, "task.registry")
    try:
        return list(registry.load_tasks(suite, seed=seed))
    except Exception as error:
        raise _unusable(checkout, error) from error


def _unusable(checkout: Path, error: Exception) -> UsageError:
    cause = f"{type(error).__name__}: {error}".splitlines()[0]
    remedy = "Check out its release v0.1.0, whole."
    if isinstance(error, ImportError) and not (error.name or "").startswith(_PACKAGE):
        remedy = (
            "In the project's folder, run: python3 packaging/start.py add mobilegym "
            '(or, in an environment of your own: pip install ".[mobilegym]").'
        )
    return UsageError(f"MobileGym's code in {checkout} does not load ({cause}). {remedy}")
