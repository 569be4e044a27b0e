"""Notices a tree that stays as it was while the picture comes to show other words."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._screens.actions import Point
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Bounds, Node, centre, inside

STALE = "The accessibility tree has stayed as it was, while the picture shows other words."

#: Of the texts. A keyboard, a toast or a banner covers fewer.
_MOST_REDRAWN = 0.6
#: How well the strokes of the same words agree at least, in any colour and on any ground.
_SAME_STROKES = 0.6
#: Grey levels between neighbouring pixels. Less is a shade, or JPEG's noise.
_FAINTEST_STROKE = 16


class TreeWatch:
    def __init__(self) -> None:
        self._trusted: Screen | None = None

    def trust(self, screen: Screen) -> None:
        """It was at rest, so its picture shows what its tree says."""
        if screen.elements and not screen.frame.black and not self._has_same_tree(screen):
            self._trusted = screen

    def apply(self, screen: Screen) -> Screen:
        """The screen, without its tree if that is an earlier page's."""
        redrawn = self._redrawn(screen).values()
        is_stale = sum(redrawn) > _MOST_REDRAWN * len(redrawn)
        return replace(screen, tree_problem=STALE) if is_stale else screen

    def doubts(self, screen: Screen, point: Point) -> bool:
        """Whether the control there no longer reads as the tree has it."""
        target = screen.element_at(point)
        texts = self._redrawn(screen).items() if target else ()
        return any(x and target and inside(centre(at), target.bounds) for at, x in texts)

    def _redrawn(self, screen: Screen) -> dict[Bounds, bool]:
        """For each text that the trusted picture showed. None if the tree has changed."""
        earlier = self._trusted
        if not earlier or screen.tree_problem or not self._has_same_tree(screen):
            return {}
        if screen.frame == earlier.frame or screen.frame.black:
            return {}
        texts = (x for top in screen.layers.front for x in top.walk() if x.text and not x.children)
        pairs = {x.bounds: (_strokes(earlier, x), _strokes(screen, x)) for x in texts}
        return {
            at: np.vdot(was, has) <= _SAME_STROKES * np.linalg.norm(was) * np.linalg.norm(has)
            for at, (was, has) in pairs.items()
            if was.any()
        }

    def _has_same_tree(self, screen: Screen) -> bool:
        earlier = self._trusted
        if earlier is None or earlier.size != screen.size:
            return False
        return _but_for_bars(earlier) == _but_for_bars(screen)


def _but_for_bars(screen: Screen) -> list[Node]:
    return [each for each in screen.windows if each.bounds not in screen.layers.bars]


def _strokes(screen: Screen, node: Node) -> NDArray[np.float32]:
    """How sharply the picture changes from left to right, within the node."""
    sketch = screen.frame.sketch
    scale = sketch.shape[1] / screen.size[0]
    left, top, right, bottom = (max(0, round(edge * scale)) for edge in node.bounds)
    steps = np.abs(np.diff(sketch[top:bottom, left:right].astype(np.float32), axis=1))
    return np.where(steps < _FAINTEST_STROKE, 0, steps)
