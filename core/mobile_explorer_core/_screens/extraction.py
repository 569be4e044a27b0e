"""From an accessibility tree to the elements that a person would name."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from mobile_explorer_core._screens.element import Element, Role
from mobile_explorer_core._screens.layers import SHEET_BACKDROP, Layers, short_id
from mobile_explorer_core._screens.tree import Bounds, Node, area, centre, inside

MAX_LABEL = 200

_DIGITS = re.compile(r"\d+")
_ID_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_INPUT = re.compile(r"EditText|AutoComplete")
_SLIDER = re.compile(r"SeekBar|Slider|RatingBar")
_LIST = re.compile(r"ListView|GridView|RecyclerView")
_TAB = re.compile(r"Tab(?!le)|BottomNavigation|NavigationBar")


@dataclass(slots=True)
class _Found:
    node: Node
    role: Role
    texts: list[str]
    switch: Node | None = None

    @property
    def label(self) -> str:
        return self.texts[0] if self.texts else id_words(short_id(self.node))


def extract_elements(layers: Layers) -> tuple[Element, ...]:
    found: list[_Found] = []
    for position, window in enumerate(layers.front):
        covers: list[Bounds] = [above.bounds for above in layers.front[position + 1 :]]
        covers += [layers.keyboard] if layers.keyboard else []
        found += [
            each
            for each in _find(window, owner=None, is_tab=False)
            if area(each.node.bounds)
            and (
                each.role == "list" or not any(inside(centre(each.node.bounds), c) for c in covers)
            )
        ]
    return tuple(
        _element(index, each, key)
        for index, (each, key) in enumerate(zip(found, _keys(found), strict=True))
    )


def id_words(name: str) -> str:
    return " ".join(_ID_WORDS.findall(name.rpartition("/")[2])).lower()


def without_digits(text: str) -> str:
    return _DIGITS.sub("#", text)


def _find(node: Node, owner: _Found | None, is_tab: bool) -> Iterator[_Found]:
    """Text and switches that cannot be tapped themselves belong to the control around them."""
    texts = [text[:MAX_LABEL] for text in (node.text.strip(), node.description.strip()) if text]
    role = _role(node, owner, is_tab)
    if role == "input":
        yield _Found(
            node, role, [text[:MAX_LABEL] for text in (node.hint, node.description) if text]
        )
    elif role == "list":
        yield _Found(node, role, texts)
        owner = None
    elif role is not None:
        switch = node if node.checkable else None
        if switch and owner and owner.switch is None:
            owner.switch = switch
        if switch and owner and owner.texts and _is_unnamed(texts) and _is_row(owner.node):
            # Tapping a row need not flip its switch, so the switch is listed under the row's name.
            texts = [owner.texts[0], "switch"]
        owner = _Found(node, role, texts, switch)
        yield owner
    elif owner is not None:
        owner.texts += texts
        owner.switch = owner.switch or (node if node.checkable else None)
    elif texts and (node.text or not node.children):
        yield _Found(node, "text", texts)
    tabs = _holds_tabs(node)
    for child in _uncovered(node):
        yield from _find(child, owner, tabs and (child.clickable or child.selected))


def _uncovered(node: Node) -> tuple[Node, ...]:
    """An open drawer or sheet leaves the page beneath it in the tree."""
    if node.class_name.endswith("DrawerLayout") and len(node.children) == 2:
        drawer = node.children[1]
        if area(node.bounds) / 2 < area(drawer.bounds) < area(node.bounds):
            return (drawer,)
    backdrops = [at for at, child in enumerate(node.children) if short_id(child) == SHEET_BACKDROP]
    return node.children[backdrops[-1] + 1 :] if backdrops else node.children


def _role(node: Node, owner: _Found | None, is_tab: bool) -> Role | None:
    if _INPUT.search(node.class_name):
        return "input"
    if _SLIDER.search(node.class_name):
        return "slider"
    if node.scrollable and "Spinner" not in node.class_name:
        return "list"
    if not node.enabled:
        return None
    if is_tab and not node.checkable:
        return "tab"
    if node.clickable and _LIST.search(node.class_name):
        return None
    if node.clickable or (node.checkable and owner is None):
        return "button"
    return None


def _is_unnamed(texts: list[str]) -> bool:
    return all(text.lower() in ("on", "off") for text in texts)


def _is_row(node: Node) -> bool:
    left, top, right, bottom = node.bounds
    return right - left > 2 * (bottom - top)


def _holds_tabs(node: Node) -> bool:
    """Tabs stand in a row, with just one selected. The selected one is often not clickable."""
    row = [child for child in node.children if child.clickable or child.selected]
    if len(row) < 2 or len({child.bounds[1] for child in row}) > 1:
        return False
    return sum(child.selected for child in row) == 1 or bool(_TAB.search(row[0].class_name))


def _keys(found: list[_Found]) -> Iterator[str]:
    """Digits may tick, so they count only where they tell look-alikes apart."""
    loose = [f"{short_id(each.node)}|{without_digits(each.label)}" for each in found]
    labels: dict[str, set[str]] = {}
    for key, each in zip(loose, found, strict=True):
        labels.setdefault(key, set()).add(each.label)
    seen: Counter[str] = Counter()
    for key, each in zip(loose, found, strict=True):
        if len(labels[key]) > 1 and each.role != "text":
            key = f"{short_id(each.node)}|{each.label}"
        key = f"text|{key}" if each.role == "text" else key
        seen[key] += 1
        yield key if seen[key] == 1 else f"{key}|{seen[key]}"


def _element(index: int, found: _Found, key: str) -> Element:
    node, switch, role = found.node, found.switch, found.role
    if switch is not None:
        role = "choice" if re.search("Radio|CheckedText", switch.class_name) else "toggle"
    holds_text = role in ("input", "slider") and node.text != node.hint
    return Element(
        index,
        role,
        found.label,
        node.bounds,
        key=key,
        detail=" ".join(list(dict.fromkeys(found.texts))[1:])[:MAX_LABEL],
        value=("•" * len(node.text) if node.password else node.text) if holds_text else "",
        resource_id=node.resource_id,
        class_name=node.class_name,
        package=node.package,
        checked=switch.checked if switch else None,
        selected=node.selected,
        focused=node.focused,
        password=node.password,
    )
