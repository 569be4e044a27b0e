"""An app's tree as a web view or a hand-drawn screen gives it: words, and where to tap."""

from collections.abc import Iterator
from dataclasses import replace

from mobile_explorer_core._devices.virtual.android.canvas import FULL_SCREEN
from mobile_explorer_core._screens.tree import Node


def impoverished(window: Node) -> Node:
    """With no ids, no switches, nothing selected, and a dialog as a part of the page."""
    return replace(window, bounds=FULL_SCREEN, children=tuple(_plain(window)))


def _plain(node: Node) -> Iterator[Node]:
    if node.checkable and not node.clickable:
        return
    is_widget = node.class_name.endswith(("EditText", "SeekBar"))
    yield replace(
        node,
        class_name=node.class_name if is_widget else "android.view.View",
        resource_id="",
        clickable=node.clickable or node.selected,
        long_clickable=False,
        checkable=False,
        checked=False,
        selected=False,
        children=tuple(each for child in node.children for each in _plain(child)),
    )
