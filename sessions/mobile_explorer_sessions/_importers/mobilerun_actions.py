"""mobilerun's tool calls and macro entries as our actions."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._screens.actions import Action, ActionKind, Point
from mobile_explorer_sessions._importers.mobilerun_folder import LoggedEvent, MacroAction
from mobile_explorer_sessions._importers.source_files import Number, Text

_BUTTONS: dict[str, ActionKind] = {"back": "back", "home": "home", "enter": "enter"}
_LONGEST_RUN_MS = 1e9


class Arguments(BaseModel):
    """Those of all its tools."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    index: int | None = None
    x: Number = 0
    y: Number = 0
    x1: Number = 0
    y1: Number = 0
    x2: Number = 0
    y2: Number = 0
    coordinate: tuple[Number, Number] = (0, 0)
    coordinate2: tuple[Number, Number] = (0, 0)
    duration: Annotated[float, Field(ge=0, le=1e6)] | None = None
    text: Text = ""
    clear: bool = False
    button: Text = ""
    bundle_id: Text = ""
    app_id: Text = ""
    success: bool = True
    reason: Text = ""
    message: Text = ""


def from_tool(
    call: LoggedEvent, targets: dict[int, Action], scale: tuple[float, float]
) -> Action | None:
    """None for what is no action on a phone. `targets` holds a tap for each element's index."""
    try:
        given = Arguments.model_validate(call.tool_args)
    except ValidationError:
        return None

    def point(x: float, y: float) -> Point:
        return round(x * scale[0]), round(y * scale[1])

    unknown = Action("tap", label="" if given.index is None else f"element {given.index}")
    target = targets.get(-1 if given.index is None else given.index, unknown)
    match call.tool_name:
        case "click":
            return target
        case "long_press":
            return replace(target, kind="long_press")
        case "click_at":
            return Action("tap", point(given.x, given.y))
        case "long_press_at":
            return Action("long_press", point(given.x, given.y))
        case "click_area":
            return Action("tap", point((given.x1 + given.x2) / 2, (given.y1 + given.y2) / 2))
        case "type" | "type_text":
            return replace(target, kind="type", text=given.text, clear=given.clear)
        case "type_secret":
            return replace(target, kind="type", text=MASK)
        case "swipe":
            ends = point(*given.coordinate), point(*given.coordinate2)
            return Action("swipe", *ends, seconds=given.duration)
        case "system_button" if given.button.lower() in _BUTTONS:
            return Action(_BUTTONS[given.button.lower()])
        case "open_app":
            return Action("open_app", text=given.text or given.bundle_id or given.app_id)
        case "wait":
            return Action("wait", seconds=given.duration)
        case "complete":
            return Action("finish", success=given.success, text=given.message or given.reason)
    return None


def from_macro(entry: MacroAction) -> Action | None:
    start = round(entry.start_x), round(entry.start_y)
    end = round(entry.end_x), round(entry.end_y)
    seconds = entry.duration if entry.duration_ms is None else entry.duration_ms / 1000
    match entry.action_type:
        case "tap":
            return Action("tap", (round(entry.x), round(entry.y)))
        case "swipe" | "drag" if start == end:
            return Action("long_press", start, seconds=seconds)
        case "swipe" | "drag":
            return Action("swipe", start, end, seconds=seconds, hold=entry.action_type == "drag")
        case "input_text":
            return Action("type", text=entry.text, clear=entry.clear)
        case "type_secret":
            return Action("type", text=MASK)
        case "button_press" if entry.button.lower() in _BUTTONS:
            return Action(_BUTTONS[entry.button.lower()])
        case "start_app":
            return Action("open_app", text=entry.package)
    return None


class Sent:
    """What the macro says really reached the phone, matched to tool calls by order alone."""

    def __init__(self, macro: Iterable[MacroAction]) -> None:
        known = [(action, each.recorded_at_ms) for each in macro if (action := from_macro(each))]
        stamps = [stamp for _, stamp in known]
        self.timed = bool(known) and min(stamps) > 0 and max(stamps) - min(stamps) < _LONGEST_RUN_MS
        """Newer versions of mobilerun say when each was sent."""
        # The first model call is of unknown length, and gets a second.
        self._waiting = deque(
            (action, 1 + (stamp - known[0][1]) / 1000 if self.timed else None)
            for action, stamp in known
        )

    def match(self, action: Action) -> tuple[Action, float | None] | None:
        """The entry for a tool call that succeeded, if it is next in line, and when it was sent."""
        waiting = self._waiting
        kinds = [each.kind for each, _ in islice(waiting, 2)]
        # Typing into a field taps it first.
        if action.kind == "type" and kinds == ["tap", "type"]:
            (tap, at), (typing, _) = waiting.popleft(), waiting.popleft()
            return replace(typing, point=tap.point), at
        return waiting.popleft() if kinds[:1] == [action.kind] else None
