"""Whether an action is one that the crawl made."""

from collections.abc import Iterable

from mobile_explorer_core._devices.recording.crawl import Move
from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node, area, centre, inside

#: Their rows take taps without being marked clickable.
_ADAPTER_VIEWS = ("ListView", "GridView")
#: As a share of the screen. Something taller, such as a web page, acts on where it is touched.
_TALLEST_CONTROL = 0.25


def matching_move(action: Action, moves: Iterable[Move], screen: Screen) -> Move | None:
    """For `type`, the action's point is where the last tap landed, if that is known."""
    point = action.point
    same = [move for move in moves if move.kind == action.kind]
    if action.kind in ("swipe", "type"):
        detail = action.direction if action.kind == "swipe" else action.text
        same = [move for move in same if move.detail == detail and _covers(move, point)]
    elif action.kind in ("tap", "long_press") and point:
        # The crawl may have touched a row's label, and the agent its middle: it is the same tap
        # if the same control gets both.
        receiver = _receiver(screen, point)
        whole = receiver is not None and _height(receiver) <= screen.size[1] * _TALLEST_CONTROL
        same = [
            move
            for move in same
            if move.bounds
            and action.taps == 1
            and _receiver(screen, centre(move.bounds)) is receiver
            and (whole or _covers(move, point))
        ]
    return min(same, key=lambda move: (not _covers(move, point), _area(move)), default=None)


def _receiver(screen: Screen, point: Point) -> Node | None:
    """The topmost control under a point."""
    found = None
    for window in screen.windows:
        for node in window.walk():
            if (node.clickable or node.long_clickable) and inside(point, node.bounds):
                found = node
            if node.class_name.endswith(_ADAPTER_VIEWS):
                found = next((row for row in node.children if inside(point, row.bounds)), found)
    return found


def _covers(move: Move, point: Point | None) -> bool:
    return point is None or move.bounds is None or inside(point, move.bounds)


def _height(node: Node) -> int:
    return node.bounds[3] - node.bounds[1]


def _area(move: Move) -> int:
    return area(move.bounds) if move.bounds else 0
