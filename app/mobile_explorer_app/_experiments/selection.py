"""Which of a suite's tasks an experiment runs."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._evaluation.suite import Suite, load_suite


def chosen_tasks(name: str, patterns: Sequence[str] | None) -> Suite:
    suite = load_suite(name)
    wanted: set[str] = set()
    for pattern in patterns or ["*"]:
        found = {
            task.id
            for task in suite.tasks
            if any(
                fnmatchcase(text.casefold(), pattern.casefold())
                for text in (task.id, task.category)
            )
        }
        if not found:
            raise UsageError(f"No task of '{suite.name}' has the id or category '{pattern}'.")
        wanted |= found
    return suite.model_copy(update={"tasks": tuple(t for t in suite.tasks if t.id in wanted)})
