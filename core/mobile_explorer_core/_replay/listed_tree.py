"""A tree for a screen of which a session has only the elements."""

from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words
from mobile_explorer_core._screens.tree import Node

_CLASSES = {
    "input": "android.widget.EditText",
    "slider": "android.widget.SeekBar",
    "list": "android.widget.ScrollView",
    "choice": "android.widget.RadioButton",
    "toggle": "android.widget.Switch",
    "text": "android.widget.TextView",
}


def listed_tree(elements: tuple[Element, ...], package: str, size: tuple[int, int]) -> Node:
    """One window, with a node for each element."""
    nodes = tuple(_node(each, each.package or package) for each in elements)
    return Node("android.widget.FrameLayout", (0, 0, *size), package=package, children=nodes)


def _node(element: Element, package: str) -> Node:
    role, bounds = element.role, element.bounds
    # A field shows its value, and an icon or a list no text at all.
    is_described = role in ("input", "slider", "list") or "Image" in element.class_name
    label = "" if element.label == id_words(element.resource_id) and is_described else element.label
    parts = [Node(_CLASSES["text"], bounds, element.detail, package=package)] * bool(element.detail)
    if element.checked is not None:
        kind = _CLASSES["choice" if role == "choice" else "toggle"]
        parts.append(Node(kind, bounds, package=package, checkable=True, checked=element.checked))
    return Node(
        class_name=element.class_name or _CLASSES.get(role, "android.view.View"),
        bounds=bounds,
        text=element.value if is_described else label,
        description=label if is_described else "",
        resource_id=element.resource_id,
        package=package,
        clickable=element.tappable and role != "slider",
        selected=element.selected,
        scrollable=role == "list",
        focused=element.focused,
        password=element.password,
        children=tuple(parts),
    )
