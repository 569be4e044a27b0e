"""What an agent can do."""

from dataclasses import dataclass
from typing import Literal

Point = tuple[int, int]

ActionKind = Literal[
    "tap",
    "long_press",
    "type",
    "swipe",
    "back",
    "home",
    "enter",
    "open_app",
    "wait",
    "answer",
    "finish",
    "ask",
    "route",
]

#: The kinds that reach a device. The engine itself deals with the others.
INPUT_KINDS: frozenset[ActionKind] = frozenset(
    {"tap", "long_press", "type", "swipe", "back", "home", "enter", "open_app"}
)


@dataclass(frozen=True, slots=True)
class Action:
    """One action. Points are in the screen's own pixels."""

    kind: ActionKind
    point: Point | None = None
    """Where to tap, press or start a swipe. For `type`, a field to tap first."""
    end: Point | None = None
    """Where the finger ends a swipe."""
    text: str = ""
    """What to type, the app's name or package, the answer, or what to `ask` of the person."""
    element: int | None = None
    """The index of the element meant, where it is known."""
    label: str = ""
    """That element's label. With no point and no element, the name of the control to find."""
    seconds: float | None = None
    """How long to wait, press or swipe; None for the usual time."""
    clear: bool = False
    """For `type`: replace what the field holds."""
    submit: bool = False
    """For `type`: press Enter afterwards."""
    taps: int = 1
    """For `tap`: 2 is a double tap."""
    success: bool = True
    """For `finish`: False gives up."""
    route: int | None = None
    """For `route`: the position of the route among those offered, from 0."""
    stop_short: bool = False
    """For `route`: leave out its last tap."""
    sensitive: bool = False
    """The model itself asks for a person's approval."""
    model_point: tuple[float, float] | None = None
    """`point` as the model wrote it, in its own coordinate space."""
    hold: bool = False
    """For `swipe`: a drag, which presses long enough to pick something up before it moves."""
    checked: bool | None = None
    """For a `tap` on a switch: how it should stand. If it does already, it is left alone."""

    def describe(self) -> str:
        """A few words for histories, timelines and logs."""
        target = f"'{self.label}'" if self.label else str(self.point or "")
        match self.kind:
            case "tap" | "long_press":
                return f"{self.kind.replace('_', ' ')} {target}"
            case "type" if self.clear and not self.text:
                return f"clear {target or 'the field'}"
            case "type" if self.clear:
                return f"replace {target or 'the text'} with '{self.text}'"
            case "type":
                return f"type '{self.text}'" + (f" into {target}" if target else "")
            case "swipe":
                return f"{'drag' if self.hold else 'swipe'} {self.direction}"
            case "open_app" | "answer" | "ask":
                return f"{self.kind.replace('_', ' ')} '{self.text}'"
            case "finish":
                return "finish" if self.success else "give up"
            case "route":
                return f"take route {target}" + (" but for its last tap" if self.stop_short else "")
            case _:
                return self.kind

    @property
    def direction(self) -> str:
        """Which way the finger moves in a swipe."""
        if self.point is None or self.end is None:
            return ""
        across, down = self.end[0] - self.point[0], self.end[1] - self.point[1]
        if abs(across) > abs(down):
            return "right" if across > 0 else "left"
        return "down" if down > 0 else "up"
