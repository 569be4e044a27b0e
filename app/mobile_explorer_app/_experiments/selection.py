"""Which of a suite's tasks an experiment runs."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._evaluation.mobilegym.checkout import is_checkout, tasks_in
from mobile_explorer_core._evaluation.suite import OutsideSuite, Suite, load_suite


def chosen_tasks(name: str, patterns: Sequence[str] | None) -> Suite | OutsideSuite:
    suite = _named_suite(name)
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


def _named_suite(name: str) -> Suite | OutsideSuite:
    kind, _, folder = (part.strip() for part in name.partition(":"))
    if is_checkout(Path(name)):
        folder = name
    elif kind.lower() != "mobilegym":
        return load_suite(name)
    if not folder or "://" in folder:
        raise UsageError(
            "Name your checkout of MobileGym, as in: eval mobilegym:FOLDER --device mobilegym:URL"
        )
    return OutsideSuite(name="MobileGym", tasks=tasks_in(Path(folder)))
