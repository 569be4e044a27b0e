"""AndroidWorld's accessibility forest as our tree.

Its `ui_elements` will not do: they leave out most clickable rows, which are not leaves.
"""

from dataclasses import replace
from typing import Any

from mobile_explorer_core._devices.adb.hierarchy import KEYBOARD, Tree
from mobile_explorer_core._screens.tree import MAX_DEPTH, Bounds, Node

# Values of the protocol's WindowType. The overlay is where the harness shows the goal and score.
_INPUT_METHOD, _ACCESSIBILITY_OVERLAY = 2, 4


def read_forest(forest: Any) -> Tree:
    if forest is None:
        return Tree(problem="AndroidWorld gave no forest. Use its accessibility forwarder app.")
    windows = []
    for window in forest.windows:
        if window.window_type == _ACCESSIBILITY_OVERLAY:
            continue
        nodes = {node.unique_id: node for node in window.tree.nodes}
        children = {child for node in nodes.values() for child in node.child_ids}
        roots = [key for key in nodes if key not in children]
        for root in _take(roots, nodes, _bounds(window), depth=1):
            is_keyboard = window.window_type == _INPUT_METHOD
            windows.append(replace(root, package=KEYBOARD) if is_keyboard else root)
    return Tree.of(windows)


def _take(keys: list[int], unused: dict[int, Any], window: Bounds, depth: int) -> tuple[Node, ...]:
    """Each node is taken once, so that ids which form a cycle do no harm."""
    sources = [unused.pop(key) for key in dict.fromkeys(keys) if key in unused]
    return tuple(
        Node(
            class_name=source.class_name,
            bounds=_clipped(_bounds(source), window),
            text=source.text,
            description=source.content_description,
            hint=source.hint_text,
            resource_id=source.view_id_resource_name,
            package=source.package_name,
            clickable=source.is_clickable,
            long_clickable=source.is_long_clickable,
            checkable=source.is_checkable,
            checked=source.is_checked,
            selected=source.is_selected,
            scrollable=source.is_scrollable,
            focused=source.is_focused,
            password=source.is_password,
            enabled=source.is_enabled,
            children=_take(source.child_ids, unused, window, depth + 1),
        )
        for source in sources
        if source.is_visible_to_user and depth <= MAX_DEPTH
    )


def _bounds(source: Any) -> Bounds:
    box = source.bounds_in_screen
    return box.left, box.top, box.right, box.bottom


def _clipped(bounds: Bounds, window: Bounds) -> Bounds:
    """As uiautomator does, so that the centre of a half-hidden row is on the screen."""
    left, top = max(bounds[0], window[0]), max(bounds[1], window[1])
    return left, top, max(left, min(bounds[2], window[2])), max(top, min(bounds[3], window[3]))
