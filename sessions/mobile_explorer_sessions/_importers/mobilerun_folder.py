"""Reads the files of a mobilerun trajectory folder, which may come from anyone."""

import time
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import MAX_NODES, TOO_LARGE, Bounds
from mobile_explorer_sessions._importers.run_builder import checked_frame
from mobile_explorer_sessions._importers.source_files import (
    MAX_ENTRIES,
    Number,
    Record,
    Text,
    decoded,
    misshapen,
    read_inside,
)

T = TypeVar("T")

#: Replies that follow a fresh look at the phone, and those that act on a manager's look.
LOOKING = ("FastAgentResponseEvent", "ManagerResponseEvent")
EXECUTING = ("ExecutorResponseEvent", "ExecutorActionEvent")
ENDING = ("FastAgentEndEvent", "ManagerPlanDetailsEvent", "FinalizeEvent")
_KINDS = (*LOOKING, *EXECUTING, *ENDING, "ToolExecutionEvent")


class Tokens(Record):
    request_tokens: int | None = None
    response_tokens: int | None = None


class LoggedEvent(Record):
    """The fields that we use, from the kinds of event that we use."""

    type: str
    thought: Text = ""
    code: Text = ""
    response: Text = ""
    action_json: Text = ""
    usage: Tokens | None = None
    tool_name: Text = ""
    tool_args: dict[str, Any] = Field({})
    success: bool | None = None
    summary: Text = ""
    reason: Text = ""
    answer: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _pass_over_other_kinds(cls, fields: object) -> object:
        """They may use these names for something else."""
        if isinstance(fields, dict) and fields.get("type") not in _KINDS:
            return {"type": fields.get("type")}
        return fields


class MacroAction(Record):
    action_type: str
    x: Number = 0
    y: Number = 0
    start_x: Number = 0
    start_y: Number = 0
    end_x: Number = 0
    end_y: Number = 0
    duration_ms: Number | None = None
    duration: Number | None = None
    text: Text = ""
    clear: bool = False
    button: Text = ""
    package: Text = ""
    recorded_at_ms: float = Field(0, ge=0, le=1e13)


class Macro(Record):
    description: Text = ""
    actions: list[MacroAction] = Field(default=[], max_length=MAX_ENTRIES)


def _corners(value: object) -> object:
    return (value.split(",") if isinstance(value, str) else value) if value else (0, 0, 0, 0)


class UiElement(Record):
    index: int | None = None
    resource_id: Text = Field("", alias="resourceId")
    class_name: Text = Field("", alias="className")
    checked_state: Text = Field("", alias="checkedState")
    text: Text = ""
    corners: Annotated[tuple[Number, Number, Number, Number], BeforeValidator(_corners)] = Field(
        (0, 0, 0, 0), alias="bounds"
    )
    children: list["UiElement"] = Field([])

    def bounds(self, scale: tuple[float, float]) -> Bounds:
        left, top, right, bottom = self.corners
        across, down = scale
        return round(left * across), round(top * down), round(right * across), round(bottom * down)


_EVENTS: TypeAdapter[list[LoggedEvent]] = TypeAdapter(
    Annotated[list[LoggedEvent], Field(max_length=MAX_ENTRIES)]
)
_MACRO = TypeAdapter(Macro)
_ELEMENTS = TypeAdapter(list[UiElement])


class TrajectoryFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        events, macro = self._json("trajectory.json", _EVENTS), self._json("macro.json", _MACRO)
        self.events, self.macro = events or [], macro or Macro()

    def started(self) -> float:
        """When the run began, by the folder's name or else its date."""
        try:
            named = time.mktime(time.strptime(self.path.resolve().name[:15], "%Y%m%d_%H%M%S"))
        except (ValueError, OverflowError):
            named = 0
        return named if 0 < named <= time.time() + 86_400 else self.path.stat().st_mtime

    def has_screenshot(self, number: int) -> bool:
        return (self.path / _screenshot_name(number)).is_file()

    def screenshot(self, number: int) -> Frame | None:
        name = _screenshot_name(number)
        data = read_inside(self.path, name)
        return None if data is None else checked_frame(data, str(self.path / name))

    def elements(self, number: int) -> list[UiElement]:
        """In one flat list."""
        name = f"ui_states/{number:04}.json"
        found, waiting = [], (self._json(name, _ELEMENTS) or [])[::-1]
        while waiting:
            found.append(waiting.pop())
            waiting += reversed(found[-1].children)
        if len(found) > MAX_NODES:
            raise UsageError(f"{self.path / name}: {TOO_LARGE}")
        return found

    def _json(self, name: str, shape: TypeAdapter[T]) -> T | None:
        if (data := read_inside(self.path, name)) is None:
            return None
        try:
            return shape.validate_json(decoded(data, self.path / name))
        except ValidationError as error:
            raise misshapen(error, self.path / name, "mobilerun") from error


def _screenshot_name(number: int) -> str:
    return f"screenshots/{number:04}.png"
