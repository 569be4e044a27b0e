"""Where the exploration tree's nodes stand: steps run rightwards, and probes hang below."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from mobile_explorer_app._window.presenters.event_categories import probe_at
from mobile_explorer_app._window.presenters.probe_tree import Branch, grow
from mobile_explorer_core._record.state import RunState, Step

COLUMN = 84
STEP_SIZE = (44, 96)
PROBE_SIZE = (34, 74)
_NARROWEST_STEP = 164
_ROW = 104


@dataclass
class Limb:
    """A step with its probes. For the crawl before the first step, `step` is None."""

    step: Step | None
    root: Branch
    left: float
    collapsed: bool
    same_as: int | None
    """An earlier step on the same screen."""

    @cached_property
    def _columns(self) -> int:
        return self.root.columns

    @property
    def width(self) -> float:
        return max(_NARROWEST_STEP, 0 if self.collapsed else self._columns * COLUMN + 10)

    def nodes(self) -> Iterator[Branch]:
        return iter([self.root]) if self.collapsed else self.root.walk()

    def room(self, node: Branch) -> float:
        """The width that a node's words may take: its column, or the rest of the limb."""
        rest = self.width - node.column * COLUMN
        return rest - 10 if rest < 2 * COLUMN else COLUMN

    def box(self, node: Branch) -> tuple[float, float, float, float]:
        """Left, top, width and height."""
        width, height = PROBE_SIZE if node.depth else STEP_SIZE
        left = self.left + node.column * COLUMN + (STEP_SIZE[0] - width) / 2
        return left, height_for(node.depth) - height, width, height


def height_for(depth: int) -> float:
    return STEP_SIZE[1] + depth * _ROW


class TreeLayout:
    def __init__(self, state: RunState, collapsed: bool = False) -> None:
        self.limbs: list[Limb] = []
        self._state = state
        self._collapsed = collapsed
        self._first_seen: dict[str, int] = {}

    @property
    def width(self) -> float:
        return self.limbs[-1].left + self.limbs[-1].width if self.limbs else 0

    def catch_up(self) -> None:
        """Only the last limb can have changed."""
        state = self._state
        collapsed = self.limbs.pop().collapsed if self.limbs else self._collapsed
        for index in range(len(self.limbs) - bool(state.crawl), len(state.steps)):
            step = state.steps[index] if index >= 0 else None
            if step:
                screen = step.started.screen
                root = grow(screen.title, screen, step.started.seq, step.probes)
                first = self._first_seen.setdefault(screen.key, step.number)
                same_as = first if first != step.number else None
            else:
                root, same_as = grow("Crawl", None, state.crawl[0].started.seq, state.crawl), None
            self.limbs.append(Limb(step, root, self.width, collapsed, same_as))
            collapsed = self._collapsed

    def collapse(self, collapsed: bool, only: Limb | None = None) -> None:
        if only is None:
            self._collapsed = collapsed
        left = 0.0
        for limb in self.limbs:
            if only is None or limb is only:
                limb.collapsed = collapsed
            limb.left = left
            left += limb.width

    def between(self, left: float, right: float) -> list[Limb]:
        first, last = (
            bisect_right(self.limbs, x, key=lambda limb: limb.left) for x in (left, right)
        )
        return self.limbs[max(first - 1, 0) : last]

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
