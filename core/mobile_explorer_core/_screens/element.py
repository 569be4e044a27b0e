"""One thing on a screen that can be used or read."""

from dataclasses import dataclass
from typing import Literal

from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.tree import Bounds, centre, inside

#: `toggle` is a switch, a check box or a row that holds one; `choice` is one of a radio group;
#: `list` scrolls; `text` can only be read.
Role = Literal["button", "toggle", "choice", "tab", "input", "slider", "list", "text"]


@dataclass(frozen=True, slots=True)
class Element:
    index: int
    """Its position in `Screen.elements`, and the number that a model is shown."""
    role: Role
    label: str
    """Its text or description, else that of its descendants, else words from its id."""
    bounds: Bounds
    key: str = ""
    """Its identity on its screen: unchanged by scrolling, ticking digits or being switched."""
    detail: str = ""
    """Further text inside it, such as a row's second line."""
    value: str = ""
    """What an input holds."""
    resource_id: str = ""
    class_name: str = ""
    package: str = ""
    checked: bool | None = None
    selected: bool = False
    focused: bool = False
    password: bool = False
    """It hides its text, or is called a password although it shows it."""
    exposed: Bounds | None = None
    """The part to touch, where a bar or another control lies over its middle."""
    covered: bool = False
    """Something is drawn over all of it, which a touch may or may not get through."""
    drawn: bool = False
    """Its role and its state were seen in the picture. The tree calls it a button."""

    @property
    def centre(self) -> Point:
        """Where to tap it."""
        return centre(self.exposed or self.bounds)

    @property
    def tappable(self) -> bool:
        return self.role not in ("list", "text")

    @property
    def text(self) -> str:
        """What its relevance to a goal is judged by."""
        return f"{self.label} {self.detail}".strip()

    def contains(self, point: Point) -> bool:
        return inside(point, self.bounds)

    def tap(self) -> Action:
        return Action("tap", self.centre, element=self.index, label=self.label)
