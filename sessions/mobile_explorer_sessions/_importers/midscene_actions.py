"""Midscene's actions as ours."""

from pydantic import AliasChoices, Field

from mobile_explorer_core._screens.actions import Action, ActionKind, Point
from mobile_explorer_sessions._importers.outside_run import OPPOSITE, swipe_towards
from mobile_explorer_sessions._importers.source_files import Number, Record, Text

_KEYS: dict[str, ActionKind] = {
    "AndroidBackButton": "back",
    "AndroidHomeButton": "home",
    "Enter": "enter",
    "Back": "back",
    "Home": "home",
}
_TO_THE_EDGE = {"Top": "up", "Bottom": "down", "Left": "left", "Right": "right"}


class Located(Record):
    center: tuple[Number, Number] | None = None
    description: Text = ""


class Parameters(Record):
    locate: Located | None = None
    start: Located | None = Field(None, validation_alias=AliasChoices("start", "from"))
    end: Located | None = Field(None, validation_alias=AliasChoices("end", "to"))
    value: Text = Field("", validation_alias=AliasChoices("value", "keyName", "uri"))
    mode: Text = "replace"
    direction: Text = ""
    scroll_type: Text = Field("", validation_alias="scrollType")
    milliseconds: Number | None = Field(None, validation_alias="timeMs")


def action_of(kind: str, given: Parameters, scale: float, size: tuple[int, int]) -> Action | None:
    """None for what we have no word for. `scale` takes its points to the screenshot's pixels."""

    def point_of(located: Located | None) -> Point | None:
        if located is None or located.center is None:
            return None
        return round(located.center[0] * scale), round(located.center[1] * scale)

    point, start, end = map(point_of, (given.locate, given.start, given.end))
    label = given.locate.description if given.locate else ""
    match kind:
        case "Tap" | "DoubleClick" if point:
            return Action("tap", point, label=label, taps=1 if kind == "Tap" else 2)
        case "LongPress" | "AndroidLongPress" if point:
            return Action("long_press", point, label=label)
        case "Input" | "ClearInput":
            return Action(
                "type",
                point,
                text=given.value,
                label=label,
                clear=given.mode in ("replace", "clear"),
            )
        case "Swipe" | "DragAndDrop" if start and end:
            return Action("swipe", start, end, hold=kind == "DragAndDrop")
        case "Swipe" | "AndroidPull" | "PullGesture":
            return swipe_towards(given.direction, start or point, size)
        case "Scroll":
            edges = (way for edge, way in _TO_THE_EDGE.items() if given.scroll_type.endswith(edge))
            return swipe_towards(OPPOSITE.get(next(edges, given.direction), "up"), point, size)
        case "Launch":
            return Action("open_app", text=given.value)
        case "Sleep":
            return Action("wait", seconds=given.milliseconds and given.milliseconds / 1000)
        case "Finished":
            return Action("finish")
    key = given.value if kind == "KeyboardPress" else kind
    return Action(_KEYS[key]) if key in _KEYS else None
