"""From an accessibility tree to the elements that a person would name."""

import re
from collections import Counter
from collections.abc import Iterator

from mobile_explorer_core._screens.element import Element, Role
from mobile_explorer_core._screens.tree import Node


def is_system_window(window: Node) -> bool:
    return window.package == "com.android.systemui" or is_keyboard(window)


def is_keyboard(window: Node) -> bool:
    return "inputmethod" in window.package


def extract_elements(windows: tuple[Node, ...]) -> tuple[Element, ...]:
    elements: list[Element] = []
    seen: Counter[str] = Counter()
    for window in windows:
        if is_system_window(window):
            continue
        for node, role in _roles(window, inside_control=False):
            texts = [] if role == "list" else _texts(node)
            short_id = node.resource_id.rpartition("/")[2]
            if role == "input":
                texts = [text for text in (node.hint, node.description) if text]
            label = texts[0] if texts else short_id.replace("_", " ")
            identity = f"{role}|{short_id}|{re.sub(r'[0-9]+', '#', label)}"
            seen[identity] += 1
            switch = next((each for each in node.walk() if each.checkable), None)
            elements.append(
                Element(
                    len(elements),
                    role,
                    label,
                    node.bounds,
                    key=f"{identity}|{seen[identity]}",
                    detail=" ".join(texts[1:]),
                    value=node.text if role == "input" and node.text != node.hint else "",
                    resource_id=node.resource_id,
                    class_name=node.class_name,
                    package=node.package,
                    checked=switch.checked if switch and role in ("toggle", "choice") else None,
                    selected=node.selected,
                    focused=node.focused,
                    password=node.password,
                )
            )
    return tuple(elements)


def _roles(node: Node, inside_control: bool) -> Iterator[tuple[Node, Role]]:
    control = node.enabled and (node.clickable or (node.checkable and not inside_control))
    if "EditText" in node.class_name:
        yield node, "input"
    elif node.scrollable:
        yield node, "list"
        control = False
    elif control:
        switch = next((each for each in node.walk() if each.checkable), None)
        if switch is None:
            yield node, "button"
        else:
            yield node, "choice" if "Radio" in switch.class_name else "toggle"
    elif node.text and not inside_control:
        yield node, "text"
    for child in node.children:
        yield from _roles(child, inside_control or control)


def _texts(node: Node) -> list[str]:
    return [text for each in node.walk() if (text := each.text or each.description)]
