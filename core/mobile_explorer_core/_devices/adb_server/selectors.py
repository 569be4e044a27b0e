"""uiautomator2's plain selectors, such as `d(text="Display")`, on a simulated phone's tree."""

from collections.abc import Callable
from operator import contains, eq
from typing import Any

from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node

#: Each fact about a node, as the service names it and as we do.
_FACTS = {
    "className": "class_name",
    "resourceId": "resource_id",
    "packageName": "package",
    "longClickable": "long_clickable",
} | {
    name: name
    for name in (
        *("text", "description", "clickable", "checkable", "checked", "selected", "scrollable"),
        *("focused", "enabled"),
    )
}
_TESTS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    **{key: (name, eq) for key, name in _FACTS.items()},
    **{f"{name}Contains": (name, contains) for name in ("text", "description")},
    **{f"{name}StartsWith": (name, str.startswith) for name in ("text", "description")},
}


def selected(selector: dict[str, Any], screen: Screen) -> list[Node]:
    nodes = [node for window in screen.layers.front for node in window.walk()]
    for key, wanted in selector.items():
        if key in _TESTS and isinstance(wanted, str if key not in _FACTS else str | bool):
            name, fits = _TESTS[key]
            nodes = [node for node in nodes if fits(getattr(node, name), wanted)]
        elif key not in ("mask", "instance") and wanted != []:
            raise InputRefusedError(f"This use of a selector's {key} is not simulated.")
    return [node for at, node in enumerate(nodes) if selector.get("instance", at) == at]


def info(node: Node) -> dict[str, object]:
    bounds = dict(zip(("left", "top", "right", "bottom"), node.bounds, strict=True))
    return {key: getattr(node, name) for key, name in _FACTS.items()} | {
        "contentDescription": node.description,
        "resourceName": node.resource_id,
        "bounds": bounds,
        "visibleBounds": bounds,
    }
