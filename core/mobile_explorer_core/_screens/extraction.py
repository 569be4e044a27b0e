"""From an accessibility tree to the elements that a person would name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from mobile_explorer_core._basics.password_words import names_password
from mobile_explorer_core._screens.element import Element, Role
from mobile_explorer_core._screens.layers import LAUNCHER, SHEET_BACKDROP, Layers, short_id
from mobile_explorer_core._screens.touch import INPUT, SLIDER, Covering, Exposure
from mobile_explorer_core._screens.tree import Node, area

MAX_LABEL = 200
#: Of its window's area.
_WHOLE_PAGE = 0.8
_FEWEST_ICONS = 3

_DIGITS = re.compile(r"\d+")
_ID_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
#: Icon fonts use the private areas. The rest stand for a picture or a lost character.
_GLYPHS = re.compile(
    "[\ue000-\uf8ff\U000f0000-\U0010ffff\ufffc\ufffd\u200b\ufeff][\ufe0e\ufe0f\u200e\u200f]*"
)
#: Other icon fonts draw a name such as "shopping_cart" as its picture.
_LIGATURE = re.compile(r"[a-z]+(?:_[a-z]+)+")
_RANGE = re.compile(rf"{SLIDER.pattern}|ProgressBar")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:E-?\d+)?\s?%?")
_LIST = re.compile(r"ListView|GridView|RecyclerView")
_TAB = re.compile(r"Tab(?!le)|BottomNavigation|NavigationBar")


@dataclass
class _Found:
    node: Node
    role: Role
    texts: list[str]
    switch: Node | None = None

    @cached_property
    def wording(self) -> list[str]:
        """Its texts, with words ahead of a symbol such as "+", an emoji or an avatar's initial."""
        texts = sorted(dict.fromkeys(self.texts), key=lambda text: not any(map(str.isalnum, text)))
        is_letter = len(texts) > 1 and len(texts[0]) == 1 and texts[0].isalpha()
        has_words = is_letter and sum(map(str.isalpha, texts[1])) > 1
        return [*texts[1:], texts[0]] if has_words else texts

    @property
    def label(self) -> str:
        return self.wording[0] if self.texts else id_words(short_id(self.node))


def extract_elements(layers: Layers, covering: Covering) -> dict[int, Element]:
    """In reading order, each under the `id` of its node. What no touch can reach is left out."""
    found = {
        id(each.node): (each, exposure)
        for window in layers.front
        for each in _find(window, owner=None, is_tab=False, page=area(window.bounds))
        if area(each.node.bounds) and (exposure := _exposure(each, covering))
    }
    listed = [each for each, _ in found.values()]
    for caption, each in pairwise(listed):
        _name_slider(each, caption)
    _name_icons([each for each in listed if LAUNCHER.search(each.node.package)])
    return {
        id(each.node): _element(index, each, key, exposure)
        for index, ((each, exposure), key) in enumerate(
            zip(found.values(), _keys(listed), strict=True)
        )
    }


def id_words(name: str) -> str:
    return " ".join(_ID_WORDS.findall(name.rpartition("/")[2])).lower()


def own_words(elements: Iterable[Element]) -> list[str]:
    """What a person reads. A label that was made from an id is English on any phone."""
    worded = (each for each in elements if each.label != id_words(each.resource_id))
    return [text for each in worded for text in (each.label, each.detail) if text]


def without_digits(text: str) -> str:
    return _DIGITS.sub("#", text)


def _exposure(found: _Found, covering: Covering) -> Exposure | None:
    if found.role == "text":
        return Exposure() if covering.shows(found.node) else None
    return covering.track(found.node) if found.role == "list" else covering.exposure(found.node)


def _name_slider(slider: _Found, before: _Found) -> None:
    """One with no words of its own goes by those beside it or just above it."""
    _, top, _, bottom = slider.node.bounds
    near = top - (bottom - top) <= before.node.bounds[3] and before.role not in ("list", "slider")
    if slider.role == "slider" and not slider.texts and near:
        slider.texts = [text for text in before.texts if any(map(str.isalpha, text))][:1]


def _name_icons(found: list[_Found]) -> None:
    """A launcher may describe every icon in the same words around its caption: "Open Clock"."""
    icons = [each for each in found if each.role == "button" and each.texts]
    pairs = (each.texts for each in icons if len(each.texts) == 2)
    around = Counter(said.partition(name)[::2] for said, name in pairs if name in said)
    for (before, after), count in around.most_common(1):
        for each in icons if count >= _FEWEST_ICONS else ():
            # The dock's icons have no caption.
            name = each.texts[0].removeprefix(before).removesuffix(after)
            if name and each.texts[0] == before + name + after and set(each.texts[1:]) <= {name}:
                each.texts = [name]


def _texts(node: Node) -> list[str]:
    """A range reports its value as its text, which names nothing."""
    if not (node.text or node.description):
        return []
    is_value = _RANGE.search(node.class_name) and _NUMBER.fullmatch(node.text)
    texts = _readable("" if is_value else node.text, node.description)
    return texts[::-1] if _LIGATURE.fullmatch(node.text) else texts


def _readable(*texts: str) -> list[str]:
    """An app that describes a control with a missing value says "null"."""
    bare = (_GLYPHS.sub("", text).strip() for text in texts)
    return [text[:MAX_LABEL] for text in bare if text not in ("", "null")]


def _find(node: Node, owner: _Found | None, is_tab: bool, page: int) -> Iterator[_Found]:
    """Text and switches that cannot be tapped themselves belong to the control around them."""
    texts = _texts(node)
    role = None if _only_catches(node, page) else _role(node, owner, is_tab)
    if role == "input":
        yield _Found(node, role, _readable(node.hint, node.description))
    elif role == "list":
        yield _Found(node, role, texts)
        owner = None
    elif role is not None:
        switch = node if node.checkable else None
        if switch and owner and owner.switch is None:
            owner.switch = switch
        if switch and owner and owner.texts and _is_unnamed(node, texts) and _is_row(owner.node):
            # Tapping a row need not flip its switch, so the switch is listed under the row's name.
            texts = [owner.texts[0], "switch"]
        owner = _Found(node, role, texts, switch)
        yield owner
    elif owner is not None:
        owner.texts += texts
        owner.switch = owner.switch or (node if node.checkable else None)
    elif texts and (node.text or not node.children):
        yield _Found(node, "text", texts)
    if node.children:
        tabs = _holds_tabs(node)
        for child in _uncovered(node):
            yield from _find(child, owner, tabs and (child.clickable or child.selected), page)


def _only_catches(node: Node, page: int) -> bool:
    """A page is often clickable only to keep touches from what lies beneath it."""
    if not node.clickable or node.scrollable or area(node.bounds) < _WHOLE_PAGE * page:
        return False
    return any(each.clickable for child in node.children for each in child.walk())


def _uncovered(node: Node) -> tuple[Node, ...]:
    """An open drawer or sheet leaves the page beneath it in the tree."""
    if node.class_name.endswith("DrawerLayout") and len(node.children) == 2:
        drawer = node.children[1]
        if area(node.bounds) / 2 < area(drawer.bounds) < area(node.bounds):
            return (drawer,)
    backdrops = [at for at, child in enumerate(node.children) if short_id(child) == SHEET_BACKDROP]
    return node.children[backdrops[-1] + 1 :] if backdrops else node.children


def _role(node: Node, owner: _Found | None, is_tab: bool) -> Role | None:
    if INPUT.search(node.class_name):
        return "input"
    if SLIDER.search(node.class_name):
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


def _is_unnamed(node: Node, texts: list[str]) -> bool:
    """A switch reports its state as its text, in the phone's language: "On", "AUS", "사용 안함"."""
    has_state = node.resource_id.endswith(("id/switch_widget", "id/switchWidget"))
    state = node.text if has_state or (node.text.isupper() and "Switch" in node.class_name) else ""
    return all(text.lower() in ("on", "off") or text == state for text in texts)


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


def _element(index: int, found: _Found, key: str, exposure: Exposure) -> Element:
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
        detail=" ".join(found.wording[1:])[:MAX_LABEL],
        value=("•" * len(node.text) if node.password else node.text) if holds_text else "",
        resource_id=node.resource_id,
        class_name=node.class_name,
        package=node.package,
        checked=switch.checked if switch else None,
        selected=node.selected,
        focused=node.focused,
        password=node.password or (role == "input" and names_password(found.label, short_id(node))),
        exposed=exposure.part,
        covered=exposure.covered,
    )
