"""A route that the model chose, taken one hop at a time."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from mobile_explorer_core._app_map.app_map import AppMap
from mobile_explorer_core._app_map.place import SCROLL, Control, Place
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.findings import Finding
from mobile_explorer_core._exploration.naming import Surprise
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, main_list, use
from mobile_explorer_core._screens.screen import Screen

#: The map's scroll may have been a model's fling, which goes further than ours.
_SPARE_SCROLLS = 2
#: Of the screen's width. A narrower control may be one that every item of a list has.
_NARROWEST_ROW = 0.8


@dataclass(frozen=True, slots=True)
class Hop:
    action: Action
    name: str


class Hops(Protocol):
    def next_hop(self, screen: Screen) -> Hop | None:
        """What to do on this screen; None at the end. Raises Surprise if the way is lost."""


class Walk:
    def __init__(
        self, finding: Finding, stop_short: bool, app_map: AppMap, switch_may_differ: bool = False
    ) -> None:
        """`switch_may_differ`: the model was not told how the switch at the end stood."""
        #: The controls still to use, each after the place that it was seen on.
        self._hops = deque((link.source, link.control) for link in finding.path)
        if not stop_short:
            self._hops.append((finding.path[-1].target, finding.control))
        self._map = app_map
        self._switch_may_differ = switch_may_differ
        self._last: Control | None = None
        self._spare_scrolls = _SPARE_SCROLLS

    @property
    def is_over(self) -> bool:
        return not self._hops

    def next_hop(self, screen: Screen) -> Hop | None:
        if self.is_over:
            return None
        element = self._next_element(screen)
        return Hop(use(element), SCROLL if element.role == "list" else element.label)

    def _next_element(self, screen: Screen) -> Element:
        (node, control), last, here = self._hops[0], self._last, Place.of(screen)
        element = screen.find(control.key)
        if is_interrupted(screen):
            raise Surprise(f"'{control.name}' was not there")
        elsewhere = last is not None and self._map.locate(here) != node
        scrolled = last and last.role == "list" and here.heading == self._map.place(node).heading
        if last and elsewhere and not scrolled:
            raise Surprise(f"'{last.name}' led somewhere else")
        # No two scrolls go equally far, so on the right page a row is found by its words.
        found = element and (not elsewhere or _is_unmistakable(element, control, screen))
        if scrolled and not found and control.role != "list":
            return self._scroll_on(screen, control)
        if element is None:
            raise Surprise(f"'{control.name}' was not there")
        flipped = element.checked != control.checked and not self._switch_may_differ
        if element.role != control.role or flipped:
            raise Surprise(f"'{control.name}' was not as it had been")
        self._last = self._hops.popleft()[1]
        return element

    def _scroll_on(self, screen: Screen, wanted: Control) -> Element:
        self._spare_scrolls -= 1
        if self._spare_scrolls < 0 or (scroller := main_list(screen)) is None:
            raise Surprise(f"'{wanted.name}' was not there")
        return scroller


def route_walk(explorer: Explorer, route: int, stop_short: bool) -> Walk:
    """One that the latest outline offered."""
    return Walk(explorer.outliner.routes[route], stop_short, explorer.memory.map)


def hops_onward(explorer: Explorer, move: Move) -> Iterator[Hop]:
    """If the move began the clearly best way, the rest of it, each for the latest look."""
    gate = explorer.gate
    for arrival, link in pairwise(
        explorer.outliner.way_on(move.element.key) if move.element else ()
    ):
        screen = explorer.phone.fresh_screen()
        element = screen.find(link.control.key)
        if element is None or explorer.memory.locate(screen) != arrival.target:
            return
        if gate.obstacle(screen) or gate.refusal(screen, element):
            return
        yield Hop(use(element), link.control.name)


def _is_unmistakable(element: Element, control: Control, screen: Screen) -> bool:
    alike = [each for each in screen.elements if each.text == control.text]
    left, _, right, _ = element.bounds
    return alike == [element] and right - left >= _NARROWEST_ROW * screen.size[0]
