"""Where the exploration tree's nodes stand: steps run in rows, and probes hang below them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter

from mobile_explorer_app._window.presenters.event_categories import probe_at
from mobile_explorer_app._window.presenters.probe_tree import Branch, grow
from mobile_explorer_core._analysis.views import SAME_PICTURE_BITS, has_elements
from mobile_explorer_core._record.state import RunState, Step
from mobile_explorer_core._screens.frame import hamming

COLUMN = 104
#: Wider than a phone, whose foot is cut off: there is more room across than down.
STEP_SIZE = (62, 96)
PROBE_SIZE = (56, 74)
_NARROWEST_STEP = 156
_MOST_SPARE = 90
_LEVEL = 104
_BETWEEN_ROWS = 56  # For the labels under one row and the titles over the next.


@dataclass
class Limb:
    """A step with its probes. For the crawl before the first step, `step` is None."""

    step: Step | None
    root: Branch
    collapsed: bool
    same_as: int | None
    """An earlier step whose screen read and looked the same."""
    left: float = 0.0
    top: float = 0.0
    spare: float = 0.0
    """Its share of what its row has left over, which lengthens its arrow."""

    @cached_property
    def _depth(self) -> int:
        return max(node.depth for node in self.root.walk())

    @property
    def height(self) -> float:
        return _height_for(0 if self.collapsed else self._depth)

    @property
    def least_width(self) -> float:
        return max(_NARROWEST_STEP, 0 if self.collapsed else self.root.columns * COLUMN + 10)

    @property
    def width(self) -> float:
        return self.least_width + self.spare

    def nodes(self) -> Iterator[Branch]:
        return iter([self.root]) if self.collapsed else self.root.walk()

    def room(self, node: Branch) -> float:
        """The width that a node's words may take: its columns, or the rest of the limb."""
        is_last = node.column + node.columns >= self.root.columns
        return self.width - node.column * COLUMN - 10 if is_last else node.columns * COLUMN

    def box(self, node: Branch) -> tuple[float, float, float, float]:
        """Left, top, width and height."""
        width, height = PROBE_SIZE if node.depth else STEP_SIZE
        left = self.left + node.column * COLUMN + (STEP_SIZE[0] - width) / 2
        return left, self.top + _height_for(node.depth) - height, width, height


def _height_for(depth: int) -> float:
    return STEP_SIZE[1] + depth * _LEVEL


class TreeLayout:
    def __init__(self, state: RunState, collapsed: bool = False) -> None:
        self.limbs: list[Limb] = []
        self.width = self.height = 0.0
        self._state = state
        self._collapsed = collapsed
        self._first_seen: dict[str, Step] = {}

    def catch_up(self) -> None:
        """Only the last limb can have changed."""
        state = self._state
        collapsed = self.limbs.pop().collapsed if self.limbs else self._collapsed
        for index in range(len(self.limbs) - bool(state.crawl), len(state.steps)):
            step = state.steps[index] if index >= 0 else None
            if step:
                screen = step.started.screen
                root = grow(screen.title, screen, step.started.seq, step.probes)
                first = self._first_seen.setdefault(screen.elements, step)
                alike = hamming(first.started.screen.phash, screen.phash) <= SAME_PICTURE_BITS
                known = first is not step and alike and has_elements(screen)
                same_as = first.number if known else None
            else:
                root, same_as = grow("Crawl", None, state.crawl[0].started.seq, state.crawl), None
            self.limbs.append(Limb(step, root, collapsed, same_as))
            collapsed = self._collapsed

    def collapse(self, collapsed: bool, only: Limb | None = None) -> None:
        if only is None:
            self._collapsed = collapsed
        for limb in [only] if only else self.limbs:
            limb.collapsed = collapsed

    def wrap(self, width: float) -> None:
        """Place the limbs in rows of that width."""
        self.width = self.height = 0.0
        spare: float = _MOST_SPARE
        for top, placed in groupby(self._places(width), key=itemgetter(1)):
            row = [limb for limb, _ in placed]
            share = (width - sum(limb.least_width for limb in row)) / len(row)
            # A short last row keeps the spacing of the one above.
            most = spare if row[-1] is self.limbs[-1] else _MOST_SPARE
            left, spare = 0.0, min(max(share, 0), most)
            for limb in row:
                limb.left, limb.top, limb.spare = left, top, spare
                left += limb.width
                self.height = max(self.height, top + limb.height)
            self.width = max(self.width, left)

    def fits(self, width: float, height: float) -> bool:
        return all(
            limb.least_width <= width and top + limb.height <= height
            for limb, top in self._places(width)
        )

    def _places(self, width: float) -> Iterator[tuple[Limb, float]]:
        """Each limb, with the top of its row."""
        left = top = bottom = 0.0
        for limb in self.limbs:
            if left and left + limb.least_width > width:
                left, top = 0.0, bottom + _BETWEEN_ROWS
            yield limb, top
            left, bottom = left + limb.least_width, max(bottom, top + limb.height)

    def between(self, top: float, bottom: float) -> list[Limb]:
        """The limbs of the rows that reach into that band."""
        top_of = attrgetter("top")
        above = bisect_right(self.limbs, top, key=top_of)
        first = bisect_left(self.limbs, self.limbs[above - 1].top, key=top_of) if above else 0
        return self.limbs[first : bisect_right(self.limbs, bottom + _BETWEEN_ROWS, key=top_of)]

    def locate(self, seq: int) -> tuple[Limb, Branch] | None:
        """The node that the phone was on, or was being brought back from, at an event."""
        index = bisect_right(self.limbs, seq, key=lambda limb: limb.root.seqs[0]) - 1
        if index < 0:
            return None
        limb = self.limbs[index]
        probe = probe_at(self._state, self._state.events[seq])
        if probe is None:
            return limb, limb.root
        reached = [
            (arrival, node)
            for node in limb.nodes()
            for arrival in node.seqs
            if probe.started.seq <= arrival <= seq
        ]
        return limb, max(reached, key=lambda pair: pair[0])[1] if reached else limb.root
