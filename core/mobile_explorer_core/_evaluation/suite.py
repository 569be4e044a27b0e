"""Suites of tasks, and the TOML files that hold them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import InputRefusedError, UsageError
from mobile_explorer_core._devices.interface.app_names import find_package
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._evaluation.suite_checks import Table
from mobile_explorer_core._evaluation.suite_tasks import (
    OutsideTask,
    PlaceholderError,
    Task,
)
from mobile_explorer_core._settings.settings import read_toml
from mobile_explorer_resources import ROOT

MAX_TASKS = 2000
_BUILTIN = ROOT / "suites" / "builtin.toml"
_PROBLEMS = {
    "extra_forbidden": "there is no such field",
    "missing": "it is missing",
    "too_short": "it is empty",
    "string_pattern_mismatch": "it is empty",
    "tuple_type": "it should be a list, in square brackets",
    "list_type": "it should be a list, in square brackets",
    "dict_type": "it should be a table",
}


class Suite(Table):
    name: str
    tasks: tuple[Task, ...]


class OutsideSuite(Table):
    name: str
    tasks: tuple[OutsideTask, ...]


class _File(Table):
    version: Literal[1] = 1
    name: str = ""
    task: list[dict[str, Any]] = Field(min_length=1, max_length=MAX_TASKS)


def load_suite(name_or_path: str | Path) -> Suite:
    """`builtin`, or a file. Raises UsageError naming the file, the task and the field at fault."""
    is_builtin = str(name_or_path).strip().lower() == "builtin"
    path = _BUILTIN if is_builtin else Path(name_or_path).expanduser()
    with _blaming(str(path)):
        file = _File.model_validate(read_toml(path))
    tasks: dict[str, Task] = {}
    for number, table in enumerate(file.task, 1):
        source = f"{path}: task {table.get('id', number)!r}"
        with _blaming(source):
            task = Task.model_validate(table)
        # Sessions are named after tasks, and some file systems ignore case.
        if tasks.setdefault(task.id.casefold(), task) is not task:
            raise UsageError(f"{source}: id: an earlier task has the same one.")
        _try_every_value(task, source)
    return Suite(name=file.name or path.stem, tasks=tuple(tasks.values()))


def _try_every_value(task: Task, source: str) -> None:
    """Find now what would otherwise fail in the middle of an evaluation."""
    for seed in range(max(map(len, task.params.values()), default=1)):
        with _blaming(source):
            instance = task.instantiate(seed)
        if not task.needs_virtual:
            continue
        phone = VirtualPhone(VirtualClock())
        if instance.start:
            with _blaming(source, "start"):
                find_package(instance.start, phone.apps())
        saved = phone.truth.data()
        for index, change in enumerate(instance.setup):
            with _blaming(source, "setup", index):
                change.apply(saved)
        for index, check in enumerate(instance.checks):
            if check.state is not None:
                with _blaming(source, "checks", index):
                    check.holds_in(saved)


@contextmanager
def _blaming(source: str, *location: str | int) -> Iterator[None]:
    try:
        yield
    except (ValueError, InputRefusedError) as error:
        problem = str(error).rstrip(".")
        if isinstance(error, ValidationError):
            location, problem = _first_problem(error)
        elif isinstance(error, PlaceholderError):
            location = error.location
        message = f"{source}: {_field_name(location)}: {problem}."
        raise UsageError(" ".join(message.splitlines())) from error


def _first_problem(error: ValidationError) -> tuple[tuple[str | int, ...], str]:
    # A misspelt field is also a missing one, and the misspelling says more.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    location, kind = first["loc"], first["type"]
    if location == ("version",):
        return location, "this release reads version 1 only, so update MobileExplorer"
    if (location, kind) == (("task",), "list_type"):
        return location, "it should be a list: write [[task]] above each task"
    if (location, kind) == (("id",), "string_pattern_mismatch"):
        return location, "use only letters, digits, dots, - and _"
    if kind == "value_error":
        return location, str(first["ctx"]["error"])
    stated = f"{first['msg'].replace('Input ', 'it ')}, not {str(first['input'])[:60]!r}"
    return location, _PROBLEMS.get(kind, stated)


def _field_name(location: Sequence[str | int]) -> str:
    """Such as `checks[2].on`, counting from 1. pydantic's names of types are left out."""
    types = ("bool", "int", "float", "str", "list", "dict", "tuple", "constrained-str")
    parts = (part for part in location if str(part).partition("[")[0] not in types)
    return "".join(f"[{x + 1}]" if isinstance(x, int) else f".{x}" for x in parts).lstrip(".")
