"""The accessibility tree, and uiautomator's XML for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from mobile_explorer_core._errors import UsageError

#: Left, top, right, bottom.
Bounds = tuple[int, int, int, int]

MAX_DEPTH = 200
MAX_NODES = 20_000
MAX_TREE_BYTES = 20_000_000
TOO_LARGE = (
    f"The accessibility tree is over the limit of {MAX_DEPTH} levels, {MAX_NODES:,} nodes "
    f"or {MAX_TREE_BYTES // 10**6} MB."
)

_BOUNDS = re.compile(r"\[(-?\d{1,6}),(-?\d{1,6})\]\[(-?\d{1,6}),(-?\d{1,6})\]")


@dataclass(frozen=True, slots=True)
class Node:
    class_name: str = ""
    bounds: Bounds = (0, 0, 0, 0)
    text: str = ""
    description: str = ""
    hint: str = ""
    resource_id: str = ""
    package: str = ""
    clickable: bool = False
    long_clickable: bool = False
    checkable: bool = False
    checked: bool = False
    selected: bool = False
    scrollable: bool = False
    focused: bool = False
    password: bool = False
    enabled: bool = True
    children: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in document order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))


def area(bounds: Bounds) -> int:
    left, top, right, bottom = bounds
    return max(0, right - left) * max(0, bottom - top)


def inside(point: tuple[int, int], bounds: Bounds) -> bool:
    return bounds[0] <= point[0] < bounds[2] and bounds[1] <= point[1] < bounds[3]


def centre(bounds: Bounds) -> tuple[int, int]:
    return (bounds[0] + bounds[2]) // 2, (bounds[1] + bounds[3]) // 2


def parse_hierarchy(xml: str) -> tuple[Node, ...]:
    """The windows in a uiautomator dump. Raises UsageError if it cannot be read."""
    if len(xml) > MAX_TREE_BYTES or xml.count("<node") > MAX_NODES:
        raise UsageError(TOO_LARGE)
    if "<!DOCTYPE" in xml:
        raise UsageError("The accessibility tree has a DOCTYPE, which uiautomator never writes.")
    parser = etree.XMLParser(resolve_entities=False, encoding="utf-8")
    try:
        root = etree.fromstring(xml.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise UsageError(f"The accessibility tree is not valid XML: {error}") from error
    return _children(root, depth=1)


def _children(source: etree._Element, depth: int) -> tuple[Node, ...]:
    nodes = source.iterchildren("node")
    return tuple([_node(node, depth) for node in nodes if node.get("visible-to-user") != "false"])


def _node(source: etree._Element, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise UsageError(TOO_LARGE)
    get = source.get
    corners = _BOUNDS.fullmatch(get("bounds", ""))
    left, top, right, bottom = map(int, corners.groups()) if corners else (0, 0, 0, 0)
    return Node(
        class_name=get("class", ""),
        bounds=(left, top, right, bottom),
        text=get("text", ""),
        description=get("content-desc", ""),
        hint=get("hint", ""),
        resource_id=get("resource-id", ""),
        package=get("package", ""),
        clickable=get("clickable") == "true",
        long_clickable=get("long-clickable") == "true",
        checkable=get("checkable") == "true",
        checked=get("checked") == "true",
        selected=get("selected") == "true",
        scrollable=get("scrollable") == "true",
        focused=get("focused") == "true",
        password=get("password") == "true",
        enabled=get("enabled") != "false",
        children=_children(source, depth + 1),
    )
