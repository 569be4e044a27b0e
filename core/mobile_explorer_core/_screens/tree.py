"""The accessibility tree, and uiautomator's XML for it."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from mobile_explorer_core._basics.errors import UsageError

#: Left, top, right, bottom.
Bounds = tuple[int, int, int, int]

MAX_DEPTH = 200
MAX_NODES = 20_000
MAX_TREE_BYTES = 20_000_000
TOO_LARGE = (
    f"The accessibility tree is over the limit of {MAX_DEPTH} levels, {MAX_NODES:,} nodes "
    f"or {MAX_TREE_BYTES // 10**6} MB."
)

NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_CHARACTER_REFERENCES = re.compile(r"(?:&#(?:\d{1,8}|x[\da-fA-F]{1,8});)+")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,8}|#x[\da-fA-F]{1,8});)")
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
    drawing_order: int = 0
    """Among siblings, a higher one is drawn on top. Between equals, the later one is."""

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


def overlap(first: Bounds, second: Bounds) -> Bounds:
    left, top = max(first[0], second[0]), max(first[1], second[1])
    return left, top, min(first[2], second[2]), min(first[3], second[3])


def parse_hierarchy(xml: str) -> tuple[Node, ...]:
    """The windows in a uiautomator dump. Raises UsageError if it cannot be read."""
    return nodes_in(read_xml(xml))


def read_xml(xml: str) -> etree._Element:
    """Apps put characters in labels that XML forbids. Each is left out, and costs nothing else."""
    if len(xml) > MAX_TREE_BYTES or xml.count("<node") > MAX_NODES:
        raise UsageError(TOO_LARGE)
    if "<!DOCTYPE" in xml:
        raise UsageError("The accessibility tree has a DOCTYPE, which uiautomator never writes.")
    # `uiautomator dump /dev/tty` prints a line of its own straight after the tree.
    xml = _BARE_AMPERSAND.sub("&amp;", xml[max(0, xml.find("<")) : xml.rfind(">") + 1])
    legal = NOT_XML.sub("", _CHARACTER_REFERENCES.sub(_legal_references, xml))
    try:
        return etree.fromstring(
            legal.encode(), etree.XMLParser(resolve_entities=False, encoding="utf-8")
        )
    except etree.XMLSyntaxError as error:
        raise UsageError(f"The accessibility tree is not valid XML: {error}") from error


def _legal_references(run: re.Match[str]) -> str:
    """Some phones write an emoji as a reference to each half of its surrogate pair."""
    numbers = run[0][2:-1].split(";&#")
    codes = (int(each[1:], 16) if each[0] == "x" else int(each) for each in numbers)
    halves = "".join(chr(code) for code in codes if code <= sys.maxunicode)
    text = halves.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return "".join(f"&#{ord(character)};" for character in NOT_XML.sub("", text))


def nodes_in(source: etree._Element, depth: int = 1) -> tuple[Node, ...]:
    nodes = source.iterchildren("node")
    return tuple([_node(node, depth) for node in nodes if node.get("visible-to-user") != "false"])


def _node(source: etree._Element, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise UsageError(TOO_LARGE)
    get = source.get
    corners = _BOUNDS.fullmatch(get("bounds", ""))
    left, top, right, bottom = map(int, corners.groups()) if corners else (0, 0, 0, 0)
    order = get("drawing-order", "")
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
        children=nodes_in(source, depth + 1),
        drawing_order=int(order) if re.fullmatch("[0-9]{1,6}", order) else 0,
    )
