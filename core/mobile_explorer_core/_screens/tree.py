"""The accessibility tree, and uiautomator's XML for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from mobile_explorer_core._errors import UsageError

#: Left, top, right, bottom.
Bounds = tuple[int, int, int, int]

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


def parse_hierarchy(xml: str) -> tuple[Node, ...]:
    """The windows in a uiautomator dump. Raises UsageError if it cannot be read."""
    try:
        root = etree.fromstring(xml.encode(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise UsageError(f"The accessibility tree is not valid XML: {error}") from error
    return tuple(_node(child) for child in root.iterchildren("node"))


def _node(source: etree._Element) -> Node:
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
        children=tuple(_node(child) for child in source.iterchildren("node")),
    )
