"""A tree as the XML that uiautomator gives."""

import re
from functools import lru_cache

from lxml import etree

from mobile_explorer_core._screens.tree import Node

_ILLEGAL = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd]")


@lru_cache(maxsize=64)
def dump_hierarchy(windows: tuple[Node, ...]) -> str:
    root = etree.Element("hierarchy", rotation="0")
    _append(root, windows)
    declaration = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\n"
    return declaration + etree.tostring(root, encoding="unicode", pretty_print=True)


def _append(parent: etree._Element, nodes: tuple[Node, ...]) -> None:
    for index, node in enumerate(nodes):
        flags = {
            "checkable": node.checkable,
            "checked": node.checked,
            "clickable": node.clickable,
            "enabled": node.enabled,
            "focusable": node.clickable or node.scrollable,
            "focused": node.focused,
            "scrollable": node.scrollable,
            "long-clickable": node.long_clickable,
            "password": node.password,
            "selected": node.selected,
            "visible-to-user": True,
        }
        attributes = {
            "index": str(index),
            "text": _legal(node.text),
            "resource-id": node.resource_id,
            "class": node.class_name,
            "package": node.package,
            "content-desc": _legal(node.description),
            **{name: str(on).lower() for name, on in flags.items()},
            "bounds": "[{},{}][{},{}]".format(*node.bounds),
            "drawing-order": str(node.drawing_order),
            "hint": _legal(node.hint),
            "display-id": "0",
        }
        _append(etree.SubElement(parent, "node", attributes), node.children)


def _legal(text: str) -> str:
    """uiautomator writes a dot for each UTF-16 unit that it cannot, so an emoji becomes two."""
    return _ILLEGAL.sub(lambda match: ".." if match[0] > "\uffff" else ".", text)
