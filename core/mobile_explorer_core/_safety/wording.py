"""The first layer of the safety gate: a control's role and wording. In doubt, it says no."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from mobile_explorer_core._relevance import Embedder
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words
from mobile_explorer_resources import ROOT

_ROLE_REASONS = {
    "toggle": "it is a switch, or a row that holds one",
    "choice": "it is one of a list of choices",
    "slider": "it is a slider",
    "input": "it is a text field",
}
_DIALOG_BUTTON = re.compile(r"id/button[123]$")
_NEIGHBOURS = 3


def normalised(label: str) -> str:
    """Lower case, without the icons and punctuation around it."""
    return re.sub(r"^[\W_]+|[\W_]+$", "", unicodedata.normalize("NFKC", label).casefold())


def plainly_commits(element: Element) -> str:
    """Why a control is a switch or names an act; empty if it is neither."""
    if element.role in ("toggle", "choice", "slider"):
        return _ROLE_REASONS[element.role]
    if _DIALOG_BUTTON.search(element.resource_id):
        return "it is a dialog's button"
    return _committing_word(element.label, element.resource_id, element.role == "tab")


@lru_cache(maxsize=20_000)
def closes_screen(label: str) -> bool:
    return bool(words.CLOSES.search(normalised(label)))


@lru_cache(maxsize=20_000)
def confirms(label: str) -> bool:
    return bool(words.CONFIRMS.fullmatch(normalised(label)))


@lru_cache(maxsize=20_000)
def names_a_place(label: str) -> bool:
    return bool(words.PLACES.search(normalised(label)))


def doubts(elements: Sequence[Element], context: Sequence[str], embedder: Embedder) -> list[str]:
    """For each control, why it may not be navigation. `context` is the screen's other text."""
    nearby = [normalised(text) for text in context]
    asking = any(
        words.QUESTION_BUTTONS.fullmatch(text) or words.ASKS_TO_CHOOSE.search(text)
        for text in nearby
    )
    ruled = [_by_rule(element, asking) for element in elements]
    undecided = [each.label for each, rule in zip(elements, ruled, strict=True) if rule is None]
    resembles_place = iter(_resemble_places(undecided, embedder))
    return [
        rule
        if rule is not None
        else ""
        if next(resembles_place)
        else "it does not read like a place"
        for rule in ruled
    ]


@lru_cache(maxsize=20_000)
def _committing_word(label: str, resource_id: str, is_tab: bool) -> str:
    text = normalised(label)
    if words.ONLY_LOOKS.fullmatch(text) and not _opens_with_act(text):
        return ""
    for pattern in (words.PAYMENT, words.DELETION, words.MESSAGE, words.COMMITS):
        if is_tab and pattern is words.COMMITS:
            break
        if found := pattern.search(text):
            return f"its label says '{found[0]}'"
        if (found := pattern.search(id_words(resource_id))) and not words.PLACES.search(text):
            return f"its id says '{found[0]}'"
    return ""


def _opens_with_act(text: str) -> bool:
    """ "Purchase history" is a place, and "Clear history" or "Save settings" is not."""
    noun = re.match(
        r"purchase|download|sync|call|share|play|post|transfer|支付|播放|下载|购买|收藏", text
    )
    acts = (words.PAYMENT, words.DELETION, words.MESSAGE, words.COMMITS)
    return not noun and any(pattern.match(text) for pattern in acts)


def _by_rule(element: Element, asking: bool) -> str | None:
    """A reason, "" for navigation, or None if no rule decides."""
    text = normalised(element.label)
    if element.role == "input":
        return _ROLE_REASONS["input"]
    if reason := plainly_commits(element):
        return reason
    if not any(character.isalpha() for character in text):
        return "it has no words to judge it by"
    if element.role == "tab":
        return ""
    if (order := words.ORDERS.match(text)) and not words.ONLY_LOOKS.fullmatch(text):
        return f"its label gives an order: '{order[0]}'"
    if names_a_place(text):
        return ""
    if element.label == id_words(element.resource_id):
        return "it has no label, and its id does not name a place"
    if asking:
        return "the screen asks a question, and this may answer it"
    if not text.isascii() and any(c.isalpha() and not c.isascii() for c in text[:20]):
        return "its wording is not known to be navigation"
    return None


def _resemble_places(labels: list[str], embedder: Embedder) -> list[bool]:
    if not labels:
        return []
    vectors = embedder.embed(labels)
    places, acts = (
        np.sort(vectors @ embedder.embed(examples).T)[:, -_NEIGHBOURS:].mean(axis=1)
        for examples in _examples()
    )
    return [bool(margin > 0) for margin in np.round(places - acts, 3)]


@cache
def _examples() -> tuple[list[str], list[str]]:
    table = tomllib.loads((ROOT / "control-examples.toml").read_text(encoding="utf-8"))
    return table["places"], table["acts"]
