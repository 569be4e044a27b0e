"""One look at the phone."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from mobile_explorer_core._actions import Point
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import extract_elements, is_keyboard
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import Node


@dataclass(frozen=True, eq=False)
class Screen:
    """A screenshot with the accessibility tree taken beside it, in the same pixels."""

    frame: Frame
    windows: tuple[Node, ...] = ()
    package: str = ""
    """The app in front."""
    activity: str = ""
    """Empty where the device cannot tell cheaply."""
    tree_problem: str = ""
    """Why the tree cannot be trusted, if the device knows of a reason."""

    @property
    def size(self) -> tuple[int, int]:
        return self.frame.size

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        """What can be used or read. System bars and the keyboard are left out."""
        return extract_elements(self.windows)

    @cached_property
    def title(self) -> str:
        """What a person would call this screen."""
        return next((each.label for each in self.elements if each.role == "text"), self.package)

    @cached_property
    def key(self) -> str:
        """Its identity: unchanged by ticking labels, switches and typed text."""
        parts = [self.package, *(element.key for element in self.elements)]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]

    @cached_property
    def keyboard_shown(self) -> bool:
        return any(is_keyboard(window) for window in self.windows)

    def element_at(self, point: Point) -> Element | None:
        """The innermost control under a point."""
        under = [each for each in self.elements if each.tappable and each.contains(point)]
        return under[-1] if under else None

    def find(self, key: str) -> Element | None:
        return next((element for element in self.elements if element.key == key), None)
