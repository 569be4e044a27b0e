"""Makes a session of a Midscene dump: a step for each plan, direct action or question."""

import json
import re
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.annotations import RunVerdict
from mobile_explorer_core._record.events import RunFinished
from mobile_explorer_core._record.request import Usage
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._wire.loose_json import written
from mobile_explorer_sessions._importers.midscene_actions import Parameters, action_of
from mobile_explorer_sessions._importers.midscene_dump import TOOL, Dump, Execution, Group, Task
from mobile_explorer_sessions._importers.outside_run import (
    USUAL_SIZE,
    OutsideRun,
    grey_screen,
    imported_start,
)
from mobile_explorer_sessions._importers.run_builder import RunBuilder
from mobile_explorer_sessions._importers.source_files import shaped
from mobile_explorer_sessions._store import annotations
from mobile_explorer_sessions._store.writer import SessionWriter

_PARAMETERS = TypeAdapter(Parameters)
_TEST_PASSED = {"passed": True, "failed": False, "timedOut": False}
_INFERRED = [
    "Prompts and elements are not in a dump. A tap's label is the model's own description.",
    "How far a scroll went is made up, and a step with no screenshot shows plain grey.",
]


def read_dump(dump: Dump) -> OutsideRun:
    group = dump.group()
    if not any(execution.tasks for execution in group.executions):
        raise UsageError(f"{dump.file} holds a {TOOL} run with no steps.")
    # Without the pictures, which a dump and the report of the same run refer to differently.
    content = repr([each.model_dump(exclude={"id"}) for each in group.executions])
    write = partial(_write, dump, group)
    return OutsideRun(group.name or TOOL, content, write, _batch(dump))


def _batch(dump: Dump) -> str:
    """Every project keeps its reports in `midscene_run/report`, so that names none of them."""
    folders = dump.file.resolve().parents
    return next((x.parent for x in folders[:3] if x.name == "midscene_run"), folders[0]).name


def _write(dump: Dump, group: Group, writer: SessionWriter) -> None:
    tasks = [task for execution in group.executions for task in _begun(execution)]
    goal = "; ".join(filter(None, map(_instruction, group.executions))) or group.name
    model = next((task.usage.model_name for task in tasks if task.usage), "")
    starts = (task.timing.start / 1000 for task in tasks if task.timing and task.timing.start)
    began = min(starts, default=dump.file.stat().st_mtime)
    builder = RunBuilder(writer, imported_start(TOOL, goal, model, _INFERRED), began)
    steps = _Steps(dump, builder, began)
    for task in tasks:
        steps.add(task)
    last = tasks[-1].recorder if tasks else None
    if last and (frame := dump.frame(last[-1].picture)):
        builder.screen(Screen(frame), starts_step=False)
    builder.finish(_ending(group))
    writer.annotate(annotations.verdict_row(_verdict(dump, group)))
    if title := dump.attributes.get("playwright_test_title"):
        writer.annotate(annotations.task_row(title))


class _Steps:
    def __init__(self, dump: Dump, builder: RunBuilder, began: float) -> None:
        self._dump, self._builder, self._began = dump, builder, began
        self._size = USUAL_SIZE
        self._scale = 1.0
        self._step_is_over = True
        self._located: object = None
        """Older versions leave the element out of the action that follows its search."""

    def add(self, task: Task) -> None:
        acts, locates = task.type.startswith("Action"), task.kind == "Locate"
        self._move_to(task.timing.start if task.timing else None)
        if task.kind == "Error":
            return  # It is no step, but why Midscene ended, which the run's ending tells.
        if self._step_is_over or not (acts or locates):
            self._look(task)
        if locates:
            self._located = _field(task.output, "element")
        if acts:
            self._act(task)
        elif task.type == "Log" or task.kind == "LoadYaml":
            self._builder.note(str(_field(task.param, "content") or task.kind))
            self._step_is_over = True
        elif task.usage or not locates:
            self._answer(task)
        self._move_to(task.timing.end if task.timing else None)

    def _look(self, task: Task) -> None:
        context = task.context
        pictures = [context and context.picture, *(x.picture for x in (task.recorder or ())[:1])]
        frame = next(filter(None, map(self._dump.frame, pictures)), None)
        space = context.size if context else None
        stated = (round(space.width), min(round(space.height), 6000)) if space else self._size
        self._size = frame.size if frame else stated
        self._scale = self._size[0] / space.width if space else self._scale
        self._builder.screen(Screen(frame) if frame else grey_screen(self._size))
        self._step_is_over = False

    def _answer(self, task: Task) -> None:
        builder, output = self._builder, task.output
        asked = builder.time
        self._move_to(task.timing.end if task.timing else None)
        logs = task.log, _field(task.log, "taskInfo")
        raw = next(filter(None, (_field(log, "rawResponse") for log in logs)), output or "")
        problem = _failure(task) if task.type == "Planning" and not _gave_up(task) else ""
        builder.model_call(
            (),
            written(raw),
            builder.time - asked,
            str(_field(output, "thought") or _field(output, "log") or task.thought),
            _usage(task),
            problem,
        )
        if (
            task.kind == "Plan"
            and isinstance(output, dict)
            and not (problem or output.get("actions"))
        ):
            goes_on = output.get("more_actions_needed_by_instruction") or output.get(
                "shouldContinuePlanning"
            )
            finish = Action("finish", text=_last_words(task), success=not _gave_up(task))
            builder.action(Action("wait") if goes_on else finish)
        self._step_is_over = task.kind != "Locate" and not _field(output, "actions")

    def _act(self, task: Task) -> None:
        given = task.param if isinstance(task.param, dict) else {"value": task.param}
        where = f"{self._dump.file}: {task.kind}"
        try:
            parameters = shaped({"locate": self._located} | given, _PARAMETERS, where, TOOL)
        except UsageError:
            # A script's own action may use these names for something else.
            parameters = Parameters.model_validate({})
        if action := action_of(task.kind, parameters, self._scale, self._size):
            self._builder.action(action, failure=_failure(task))
        else:
            self._builder.note(f"{task.kind}: {json.dumps(task.param, ensure_ascii=False)}")
        self._step_is_over, self._located = True, None

    def _move_to(self, milliseconds: float | None) -> None:
        if milliseconds:
            self._builder.time = max(self._builder.time, milliseconds / 1000 - self._began)


def _usage(task: Task) -> Usage | None:
    if (used := task.usage) is None:
        return None
    return Usage(used.prompt_tokens, used.cached_input, reply_tokens=used.completion_tokens)


def _begun(execution: Execution) -> list[Task]:
    return [task for task in execution.tasks if task.status not in ("pending", "cancelled")]


def _instruction(execution: Execution) -> str:
    asked = (_field(task.param, "userInstruction") for task in execution.tasks)
    name = re.sub(r"^(Action|Act) - ", "", execution.name)
    return next((each for each in asked if each and isinstance(each, str)), name)


def _failure(task: Task) -> str:
    refuted = task.kind == "Assert" and task.output is False
    if not (task.status == "failed" or task.error_message or refuted):
        return ""
    return task.error_message.strip() or task.thought or f"{task.kind or task.type} failed."


def _gave_up(task: Task) -> bool:
    """Midscene raises an error when the model says that the task cannot be done."""
    return task.kind == "Plan" and task.error_message.startswith("Task failed:")


def _last_words(task: Task) -> str:
    said = _field(task.output, "output") if task.kind == "Plan" else None
    return annotations.storable(said) if isinstance(said, str) else ""


def _last_tasks(group: Group) -> list[Task]:
    """A failure before the last task of an execution is one that it got over."""
    return [task for execution in group.executions for task in _begun(execution)[-1:]]


def _ending(group: Group) -> RunFinished | None:
    last = _last_tasks(group)
    if not last or last[-1].status == "running":
        return None
    error = "" if last[-1].kind == "Assert" else _failure(last[-1])
    if re.match(r"Replanned \d+ times", error):
        return RunFinished(outcome="step_limit")
    if error and not _gave_up(last[-1]):
        return RunFinished(outcome="error", error=error)
    return RunFinished(outcome="gave_up" if error else "done", answer=_last_words(last[-1]))


def _verdict(dump: Dump, group: Group) -> RunVerdict | None:
    """That nothing failed proves nothing, unless something was asserted."""
    last = _last_tasks(group)
    failure = next(filter(None, map(_failure, last)), "")
    status = dump.attributes.get("playwright_test_status", "")
    if status in _TEST_PASSED:
        passed = _TEST_PASSED[status]
        return RunVerdict(passed, ("" if passed else failure) or f"Test status: {status}", "import")
    if failure:
        return RunVerdict(False, failure, "import")
    asserted = any(task.kind == "Assert" for task in last) and _ending(group)
    return RunVerdict(True, "Every assertion held.", "import") if asserted else None


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None
