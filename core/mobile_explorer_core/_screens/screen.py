"""One look at the phone."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from mobile_explorer_core._screens.actions import Point
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import extract_elements, without_digits
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.layers import Layers, sort_windows
from mobile_explorer_core._screens.marks import with_drawn_marks
from mobile_explorer_core._screens.panels import beneath_panel, with_drawn_panel
from mobile_explorer_core._screens.tab_bars import with_drawn_tabs
from mobile_explorer_core._screens.touch import Covering, Stack, is_page
from mobile_explorer_core._screens.tree import Node

_DRAWS_ITSELF = re.compile(r"(?:Web|Surface|Texture|Flutter)View$")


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
    """Why the tree cannot be trusted, if the device knows of a reason. Nothing in it is used."""
    lasting: frozenset[str] = frozenset()
    """Packages whose windows the engine has seen stay above the app. A device leaves it empty."""
    dump: str = ""
    """The tree's XML, where an outside agent read it. A replay hands the same text back."""

    @property
    def size(self) -> tuple[int, int]:
        return self.frame.size

    @cached_property
    def _windows(self) -> Layers:
        return sort_windows(() if self.tree_problem else self.windows, self.size, self.lasting)

    @cached_property
    def _extracted(self) -> tuple[Stack, dict[int, Element]]:
        stack = Stack(self._windows, self.size)
        return stack, extract_elements(self._windows, Covering(stack))

    @cached_property
    def layers(self) -> Layers:
        return with_drawn_panel(self._windows, self.frame)

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        """What can be used or read. System bars, overlays and the keyboard are left out."""
        listed = beneath_panel(self._extracted[1].values(), self.layers)
        return tuple(with_drawn_tabs(with_drawn_marks(listed, self.frame), self.frame))

    @cached_property
    def title(self) -> str:
        """What a person would call this screen."""
        if self.layers.floating and not self.layers.dialog:
            return "Menu"
        texts = [each for each in self.elements if each.role == "text" and not each.covered]
        if texts and (self.layers.dialog or texts[0].bounds[1] < self.size[1] / 5):
            return texts[0].label
        return self.activity.rpartition(".")[2] or self.package

    @cached_property
    def key(self) -> str:
        """Its identity: unchanged by ticking labels, switches and typed text."""
        parts = [self.package, *(without_digits(each.key) for each in self._extracted[1].values())]
        parts += [each.key for each in self.open_tabs]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]

    @property
    def open_tabs(self) -> list[Element]:
        """Those that the tree calls selected. What the picture shows is less sure."""
        return [e for e in self._extracted[1].values() if e.role == "tab" and e.selected]

    def reads_like(self, other: "Screen") -> bool:
        """Whether all but their pictures is the same."""
        parts = attrgetter("package", "activity", "size", "windows", "tree_problem", "lasting")
        return bool(parts(self) == parts(other))

    def reuse(self, earlier: "Screen") -> None:
        """Take over what was worked out from an equal tree: most looks repeat the last."""
        if self.reads_like(earlier):
            vars(self).update(_windows=earlier._windows, _extracted=earlier._extracted)
            if self.frame == earlier.frame:
                vars(self).update(layers=earlier.layers, elements=earlier.elements)

    @property
    def keyboard_shown(self) -> bool:
        return self.layers.keyboard is not None

    def element_at(self, point: Point) -> Element | None:
        """The control that a touch here reaches."""
        stack, elements = self._extracted
        for node, takes in stack.under(point):
            element = elements.get(id(node))
            if element and element.tappable:
                return self.elements[element.index]
            if takes:
                break
        return None

    def words_at(self, point: Point) -> list[str]:
        """What a person reads where they touch, on whichever window, down to what takes it."""
        words: list[str] = []
        for node, takes in self._extracted[0].under(point):
            words += filter(None, (node.text, node.description))
            if takes and (words or node.children):
                break
        return words

    def find(self, key: str) -> Element | None:
        return next((element for element in self.elements if element.key == key), None)


def is_unlisted(screen: Screen, point: Point | None = None) -> bool:
    """Whether the tree says nothing of what shows there, or without a point, of most of the page.

    A game is one view, and so is a web page that has not filled its tree in.
    """

    def is_blank(node: Node) -> bool:
        bare = not node.children and is_page(node.bounds, screen.size)
        return bare and bool(_DRAWS_ITSELF.search(node.class_name))

    if not screen.elements:
        return True
    stack = screen._extracted[0]
    if point is None:
        return any(is_blank(level.node) for level in stack.levels)
    for node, takes in stack.under(point):
        if is_blank(node) or takes or node.text or node.description:
            return is_blank(node)
    return False
