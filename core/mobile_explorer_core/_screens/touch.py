"""What takes a touch: windows, drawing order and covering, as one stack from the lowest up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._screens.actions import Point
from mobile_explorer_core._screens.layers import Layers, Size
from mobile_explorer_core._screens.tree import Bounds, Node, area, centre, inside, overlap

INPUT = re.compile(r"EditText|AutoComplete")
SLIDER = re.compile(r"SeekBar|Slider|RatingBar")

#: Covering is worked out on a grid with this many cells across the screen's short side.
_CELLS = 270
#: A tap keeps this many cells clear of other controls, about a millimetre.
_CLEARANCE = 3


@dataclass(slots=True)
class _Level:
    node: Node
    kind: Literal["takes", "hides", "clear"]
    """It takes the touch; or is drawn over what lies beneath, and might take it; or neither."""
    scrolls: bool
    """It is in a list or a web page, and so may have slid beneath something fixed."""
    window: int
    """How many windows lie beneath its own."""
    last: int = 0
    """The position of the topmost level within it."""


@dataclass(frozen=True, slots=True)
class Exposure:
    part: Bounds | None = None
    """Where to touch it, if not all over."""
    covered: bool = False
    """Something is drawn over all of it, which a touch may or may not get through."""


class Stack:
    """Everything on a screen, in the order in which it is drawn."""

    def __init__(self, layers: Layers, size: Size) -> None:
        self.size = size
        self.levels: list[_Level] = []
        for position, window in enumerate(layers.front):
            self._add(window, solid=position > 0)
        if layers.keyboard:
            self._add(Node(bounds=layers.keyboard), solid=True)
        for bar in layers.bars:
            self._add(Node(bounds=bar))
            self.levels[-1].kind = "hides"
        for window in layers.overlays:
            self._add(window, solid=True)

    def under(self, point: Point) -> Iterator[tuple[Node, bool]]:
        """The nodes at a point from the top down, each with whether it takes the touch."""
        for level in reversed(self.levels):
            if inside(point, level.node.bounds):
                yield level.node, level.kind == "takes"

    def _add(
        self, node: Node, solid: bool = False, in_control: bool = False, scrolls: bool = False
    ) -> bool:
        """Returns whether the node has anything to show. `solid`: it is a window over another."""
        window = (self.levels[-1].window if self.levels else 0) + solid
        level = _Level(node, "takes" if solid or _takes_touch(node) else "clear", scrolls, window)
        self.levels.append(level)
        holds_items = node.scrollable or node.class_name.endswith("WebView")
        words = node.text or (node.description and not node.children)
        shows = level.kind == "takes" or holds_items or bool(words)
        is_control = level.kind == "takes" and not is_page(node.bounds, self.size)
        in_control = (in_control or is_control) and not solid
        for child in sorted(node.children, key=lambda each: each.drawing_order):
            shows |= self._add(child, False, in_control and not holds_items, scrolls or holds_items)
        # A layout the size of the page is clear but for what it holds. A smaller one may be a bar.
        if shows and not in_control and not solid and not is_page(node.bounds, self.size):
            level.kind = "hides"
        level.last = len(self.levels) - 1
        return shows


class Covering:
    """Which part of each node is left to touch. It holds large grids, so it is not kept."""

    def __init__(self, stack: Stack) -> None:
        self._levels, self._size = stack.levels, stack.size
        self._cell = max(1, round(min(stack.size) / _CELLS))
        self._positions = {id(level.node): at for at, level in enumerate(self._levels)}
        # Each cell holds the position of the topmost level that takes a touch there, or hides it.
        shape = [side // self._cell + 1 for side in stack.size[::-1]]
        self._takers = np.full(shape, -1, np.min_scalar_type(-len(self._levels) - 1))
        self._seen = self._takers.copy()
        self._crowd = np.zeros(self._takers.shape, np.uint8)
        for at, level in enumerate(self._levels):
            if level.kind != "clear":
                self._seen[cells := self._cells(level.node.bounds)] = at
                self._crowd[cells] += 1
                if level.kind == "takes":
                    self._takers[cells] = at

    def exposure(self, control: Node) -> Exposure | None:
        """None if no touch can reach it."""
        at, cells = self._positions[id(control)], self._cells(control.bounds)
        takers, seen = self._takers[cells], self._seen[cells]
        if min(takers.shape) < _CLEARANCE:
            return Exposure(covered=True)  # A sliver, which no finger could be sure to hit.
        if seen.max() <= at and np.ptp(self._crowd[cells]) == 0:
            return Exposure()  # As most are: nothing lies over it, and no control partly under it.
        clear = seen <= at
        if (self._levels[at].scrolls or not control.drawing_order) and clear.any():
            # Web pages and old phones give no drawing order, so keep off any other control.
            crowd = self._crowd[cells]
            alone = clear & (crowd == crowd[clear].min())
            if not _middle(alone).all() and (part := self._roomiest(alone, cells)):
                return Exposure(part)
        if _middle(clear).all():
            return Exposure()
        if part := self._roomiest(clear, cells):
            return Exposure(part)
        if part := self._roomiest(takers <= at, cells):
            return Exposure(part, covered=True)
        top = int(_middle(takers).max())
        level, cover = self._levels[at], self._levels[top]
        # Another window's control is never this one's touch target.
        is_target = cover.window == level.window and self._is_clear(cover.node)
        return Exposure(covered=True) if top <= level.last or is_target else None

    def track(self, scroller: Node) -> Exposure:
        """The longest stretch down a list's middle that no bar or button lies over."""
        at, (rows, columns) = self._positions[id(scroller)], self._cells(scroller.bounds)
        column = self._seen[rows, columns][:, (columns.stop - columns.start) // 2 :][:, :1].ravel()
        free = column <= self._levels[at].last
        if free.all():
            return Exposure()
        if not free.any():
            return Exposure(covered=True)
        stretches = np.flatnonzero(np.diff(free, prepend=False, append=False)).reshape(-1, 2)
        top, bottom = (max(stretches, key=lambda ends: ends[1] - ends[0]) + rows.start) * self._cell
        return Exposure((scroller.bounds[0], int(top), scroller.bounds[2], int(bottom)))

    def shows(self, text: Node) -> bool:
        """False for text beneath another window or page. A card's own touch target hides none."""
        x, y = centre(text.bounds)
        cell = self._takers[self._cells((x, y, x + self._cell, y + self._cell))]
        top = int(cell.max(initial=-1))
        if top <= self._positions[id(text)]:
            return True
        cover = self._levels[top].node
        mostly = area(overlap(cover.bounds, text.bounds)) >= area(text.bounds) / 2
        return not mostly or self._is_clear(cover) or bool(INPUT.search(cover.class_name))

    def _is_clear(self, cover: Node) -> bool:
        """A wordless control is often the touch target of what lies beneath. A backdrop is not."""
        return cover.clickable and not _has_words(cover) and not is_page(cover.bounds, self._size)

    def _cells(self, bounds: Bounds) -> tuple[slice, slice]:
        left, top, right, bottom = [round(each / self._cell) if each > 0 else 0 for each in bounds]
        return slice(top, bottom), slice(left, right)

    def _roomiest(self, free: NDArray[np.bool_], cells: tuple[slice, slice]) -> Bounds | None:
        """The largest free square, and of several the nearest to the middle."""
        if not free.any():
            return None
        from scipy import ndimage

        room = ndimage.distance_transform_cdt(np.pad(free, 1))[1:-1, 1:-1]
        if (reach := int(room.max())) < min(_CLEARANCE, (min(free.shape) + 1) // 2):
            return None
        spots = np.argwhere(room == reach)
        row, column = spots[np.abs(spots - np.divide(free.shape, 2)).sum(axis=1).argmin()]
        top, left = int(row) + cells[0].start, int(column) + cells[1].start
        corners = (left - reach + 1, top - reach + 1, left + reach, top + reach)
        left, top, right, bottom = (corner * self._cell for corner in corners)
        return left, top, right, bottom


def _has_words(node: Node) -> bool:
    return any(each.text or each.description for each in node.walk())


def _takes_touch(node: Node) -> bool:
    """A disabled button takes the touch too, and does nothing with it."""
    widget = INPUT.search(node.class_name) or SLIDER.search(node.class_name)
    return node.clickable or node.long_clickable or bool(widget)


def is_page(bounds: Bounds, size: Size) -> bool:
    return area(bounds) >= size[0] * size[1] / 2


def _middle(grid: NDArray[Any]) -> NDArray[Any]:
    row, column = grid.shape[0] // 2, grid.shape[1] // 2
    top, left = max(0, row - _CLEARANCE), max(0, column - _CLEARANCE)
    return grid[top : row + _CLEARANCE, left : column + _CLEARANCE]
