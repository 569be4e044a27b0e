"""Makes sessions of MobileWorld's task folders, and of its bundles of many tasks."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field, TypeAdapter

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.annotations import RunVerdict
from mobile_explorer_core._record.events import RunFinished
from mobile_explorer_core._screens.actions import Action, ActionKind, Point
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._wire.loose_json import written
from mobile_explorer_sessions._importers import source_files as files
from mobile_explorer_sessions._importers.outside_run import (
    OPPOSITE,
    USUAL_SIZE,
    OutsideRun,
    Reader,
    grey_screen,
    imported_start,
    swipe_towards,
)
from mobile_explorer_sessions._importers.run_builder import RunBuilder, checked_frame
from mobile_explorer_sessions._importers.source_files import Number, Record, Text
from mobile_explorer_sessions._store import annotations
from mobile_explorer_sessions._store.writer import SessionWriter

LOG = "traj.json"
_TOOL = "MobileWorld"
_RESULT = re.compile(r"\s*score:\s*(-?\d+(?:\.\d*)?)\s*(?:reason:(.*))?", re.DOTALL | re.IGNORECASE)
#: As MobileWorld counts a success.
_PASS_ABOVE = 0.99
#: Twice the long side of any phone or tablet.
_LONGEST_SIDE = 6000
_LONGEST_NOTE = 4000
#: What the benchmark logs in place of a reply that never came, and for the status `infeasible`.
_NO_REPLY, _GIVING_UP = "Agent LLM failed", "task failed"
_PLAIN: dict[str, ActionKind] = {
    "navigate_back": "back",
    "navigate_home": "home",
    "keyboard_enter": "enter",
    "wait": "wait",
}
_INFERRED = (
    "Prompts and elements are not in the log. The model is named after its bundle or folder.",
    "How far a scroll went is made up, and a run that was judged without finishing is taken to "
    "have met its step limit.",
)


class _Logged(Record):
    action_type: Text = ""
    x: Number | None = None
    y: Number | None = None
    start_x: Number | None = None
    start_y: Number | None = None
    end_x: Number | None = None
    end_y: Number | None = None
    text: Text = ""
    direction: Text = ""
    app_name: Text = ""
    goal_status: Text = ""
    action_name: Text = ""
    clear_text: bool | None = None
    # Fields marked `exclude` are no part of what tells one run from another.
    action_json: Any = Field(default=None, exclude=True)


class _Step(Record):
    task_goal: Text = ""
    step: int | None = None
    prediction: Text = ""
    action: _Logged | None
    ask_user_response: Text = ""
    """To the question of the step before."""
    tool_call: Any = Field(None, exclude=True)
    """What the tool called in the step before gave back."""


class _Task(Record):
    traj: list[_Step] = Field(max_length=files.MAX_ENTRIES)
    result: Text = ""
    token_usage: Any = None


class _Meta(Record):
    original_width: int = Field(USUAL_SIZE[0], gt=0, le=_LONGEST_SIDE)
    original_height: int = Field(USUAL_SIZE[1], gt=0, le=_LONGEST_SIDE)


_TASK, _META = TypeAdapter(_Task), TypeAdapter(_Meta)


@dataclass(frozen=True, slots=True)
class _Source:
    name: str
    batch: str
    wall: float
    size: tuple[int, int] = USUAL_SIZE
    screenshot: Callable[[int], Frame | None] = lambda _: None


def is_bundle(data: object) -> bool:
    return isinstance(data, dict) and any(
        isinstance(x, dict) and "traj" in x for x in data.values()
    )


def bundle_readers(file: Path, bundle: dict[str, Any]) -> list[Reader]:
    meta = files.shaped(bundle.get("_meta") or {}, _META, f"{file}: _meta", _TOOL)
    batch = re.sub(r"(?i)^mobileworld[-_]|(\.json)?(\.gz)?$", "", file.name)
    size, wall = (meta.original_width, meta.original_height), file.stat().st_mtime
    return [
        partial(_run, logged, _Source(name, batch, wall, size), f"{file}: {name}")
        for name, logged in bundle.items()
        if name != "_meta"
    ]


def read_folder(folder: Path) -> OutsideRun:
    log, named = folder / LOG, folder.resolve()
    attempts = files.parsed_json(files.read_inside(folder, LOG) or b"", log)
    if not isinstance(attempts, dict) or not isinstance(logged := attempts.get("0", {}), dict):
        raise UsageError(f"{log} is not as {_TOOL} writes it.")
    if not logged and attempts.keys() - {"token_usage"}:
        raise UsageError(f"{log} is not as {_TOOL} writes it: its run is not under the key 0.")
    result = files.decoded(files.read_inside(folder, "result.txt") or b"", folder / "result.txt")
    # They are named after the task, and the folder may have been renamed since.
    shots = {x.stem.rpartition("-0-")[2]: x.name for x in folder.glob("screenshots/*-0-*.png")}

    def screenshot(step: int) -> Frame | None:
        name = f"screenshots/{shots.get(str(step), '')}"
        data = files.read_inside(folder, name)
        return None if data is None else checked_frame(data, str(folder / name))

    task = next((shot.rpartition("-0-")[0] for shot in sorted(shots.values())), "") or named.name
    source = _Source(task, named.parent.name, log.stat().st_mtime, screenshot=screenshot)
    return _run({"traj": [], **logged, "result": result}, source, log, bool(shots))


def _run(logged: object, source: _Source, where: object, pictured: bool = False) -> OutsideRun:
    task = files.shaped(logged, _TASK, where, _TOOL)
    verdict = _verdict(task.result)
    # Runs that never began are all alike but for their batch. And a run's folder holds more than
    # its bundle, so having imported the one does not keep the other out.
    apart = "" if task.traj else source.batch
    content = f"{source.name} {apart} {pictured} {verdict} {task.model_dump_json(include={'traj'})}"
    return OutsideRun(
        source.name, content, partial(_write, task, source, verdict, pictured), source.batch
    )


def _verdict(result: str) -> RunVerdict | None:
    if (found := _RESULT.match(result)) is None:
        return None
    return RunVerdict(float(found[1]) > _PASS_ABOVE, (found[2] or "").strip(), "import")


def _write(
    task: _Task, source: _Source, verdict: RunVerdict | None, pictured: bool, writer: SessionWriter
) -> None:
    goal = next((step.task_goal for step in task.traj if step.task_goal), source.name)
    grey = [] if pictured else ["There are no screenshots."]
    started = imported_start(_TOOL, goal, source.batch, [*_INFERRED, *grey], untimed=True)
    builder, size = RunBuilder(writer, started, source.wall), source.size
    ending = None
    for number, step in enumerate(task.traj, 1):
        frame = source.screenshot(number if step.step is None else step.step)
        size = frame.size if frame else size
        builder.screen(Screen(frame) if frame else grey_screen(size))
        ending = _write_step(builder, step, size)
        for following in task.traj[number : number + 1]:
            _write_replies(builder, following)
    if isinstance(task.token_usage, dict) and (total := task.token_usage.get("total_tokens")):
        builder.note(f"The run took {total} tokens in all.")
    if verdict is None and task.result.strip():
        builder.note(f"Its result has no score, so it has no verdict: {task.result}")
    if ending is None and verdict and task.traj:
        ending = RunFinished(outcome="step_limit")
    builder.finish(ending)
    writer.annotate(annotations.task_row(source.name), annotations.verdict_row(verdict))


def _write_replies(builder: RunBuilder, following: _Step) -> None:
    """The log has them one step late."""
    if following.ask_user_response:
        builder.note(f"The user answered: {following.ask_user_response}")
    if following.tool_call:
        builder.note(f"The tool answered: {_shown(following.tool_call)}")


def _write_step(builder: RunBuilder, step: _Step, size: tuple[int, int]) -> RunFinished | None:
    """Returns how the run ended, if this step ends it."""
    logged = step.action or _Logged(action_type="unknown")
    kind, action = logged.action_type, _action(logged, size)
    if kind == "unknown" and step.prediction == _NO_REPLY:
        return RunFinished(outcome="error", error="The model's call failed.")
    unusable = "Its reply held no action that could be read." if kind == "unknown" else ""
    builder.time += 1
    builder.model_call((), step.prediction, 1, problem=unusable)
    if action:
        builder.action(action)
    elif not unusable:
        parts = kind, logged.action_name, logged.text, _shown(logged.action_json or "")
        builder.note(" ".join(filter(None, parts)))
    builder.time += 1
    if action and action.kind in ("answer", "finish"):
        return RunFinished(outcome="done" if action.success else "gave_up", answer=action.text)
    if unusable or kind == "error_env":
        return RunFinished(outcome="error", error=unusable or logged.text or "The phone failed.")
    return None


def _action(logged: _Logged, size: tuple[int, int]) -> Action | None:
    kind, point = logged.action_type, _point(logged.x, logged.y)
    match kind:
        case "click" | "double_tap" if point:
            return Action("tap", point, taps=2 if kind == "double_tap" else 1)
        case "long_press" if point:
            return Action("long_press", point)
        case "input_text":
            return Action("type", text=logged.text, clear=bool(logged.clear_text))
        case "drag":
            start, end = _point(logged.start_x, logged.start_y), _point(logged.end_x, logged.end_y)
            return Action("swipe", start, end) if start and end else None
        case "scroll" if logged.direction in ("up", "down"):
            # MobileWorld turns only a vertical scroll round, and starts it in the middle.
            return swipe_towards(OPPOSITE[logged.direction], None, size)
        case "scroll" | "swipe":
            return swipe_towards(logged.direction, point if kind == "swipe" else None, size)
        case "open_app":
            return Action("open_app", text=logged.app_name or logged.text)
        case "ask_user":
            return Action("ask", text=logged.text)
        case "answer" if logged.text == _GIVING_UP:
            return Action("finish", text=logged.text, success=False)
        case "answer":
            return Action("answer", text=logged.text)
        case "finished" | "status":
            failed = {logged.goal_status, logged.text} & {"infeasible", "failure", "fail"}
            return Action("finish", text=logged.text, success=not failed)
    return Action(_PLAIN[kind]) if kind in _PLAIN else None


def _shown(value: object) -> str:
    return annotations.storable(written(value)[:_LONGEST_NOTE])


def _point(x: float | None, y: float | None) -> Point | None:
    return None if x is None or y is None else (round(x), round(y))
