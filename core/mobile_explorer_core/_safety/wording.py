"""The first layer of the safety gate: a control's role and wording. In doubt, it says no.

English is read by its vocabulary, other languages by their examples, and both by a classifier.
"""

import re
import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mobile_explorer_core._language.detection import has_english, is_english
from mobile_explorer_core._language.examples import ACTS, GRAVE, PLACES, Examples, all_examples
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import is_unspaced, length_in_words, normalised, runs
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.classifier import classifier
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words

UNREADABLE = "the embedding model in use cannot read its language"
LIKE_AN_ACT = "it reads like an act"
UNLIKE_A_PLACE = "it does not read like a place"

_ROLE_REASONS = {
    "toggle": "it is a switch, or a row that holds one",
    "choice": "it is one of a list of choices",
    "slider": "it is a slider",
    "input": "it is a text field",
}
_DIALOG_BUTTON = re.compile(r"id/button[123]$")
#: In words. What is longer is mostly content: a headline, a product or a message.
_LONGEST_COMMAND = 5
_VERB_AND_OBJECT = 2
_GRAVE_WORDS = (words.PAYMENT, words.DELETION, words.MESSAGE)


@dataclass(frozen=True)
class _Page:
    preferences: Container[int]
    asking: bool
    familiar: bool
    """It is in a language that has examples, so its commonest acts are known by name."""


def plainly_commits(element: Element) -> str:
    """Why a control is a switch or names an act; empty if it is not known to be either."""
    return _by_role(element) or _names_an_act(element, all_examples(), element.role == "tab")


@lru_cache(maxsize=20_000)
def closes_screen(label: str) -> bool:
    known = all_examples().kinds(label) & {"back", "close", "cancel"}
    return bool(known or words.CLOSES.search(normalised(label)))


def goes_back(label: str) -> bool:
    known = "back" in all_examples().kinds(label)
    return known or bool(words.BACK_ARROW.fullmatch(normalised(label)))


@lru_cache(maxsize=20_000)
def confirms(label: str) -> bool:
    return "confirm" in all_examples().kinds(label) or bool(
        words.CONFIRMS.fullmatch(normalised(label))
    )


def declines(label: str) -> bool:
    """Not "Done" or "Next", which close their screen too."""
    known = all_examples().kinds(label) & {"close", "cancel"}
    return bool(known or goes_back(label) or words.DECLINES.search(normalised(label)))


@lru_cache(maxsize=20_000)
def names_a_place(label: str) -> bool:
    return bool(words.PLACES.search(normalised(label)) or foreign_kinds(label) & PLACES)


def foreign_kinds(label: str, embedder: Embedder | None = None) -> set[str]:
    """What a label that is not English holds an example of, or is taken for by the model."""
    multilingual = embedder is not None and embedder.multilingual
    if is_english(label):
        # "Envoyer" could never pass for English, but "Payer" and "Installer" do.
        return all_examples().kinds(label) if multilingual else set()
    if known := all_examples().kinds(label):
        return known
    found = all_examples().within(label)
    return found | _resembled_kinds(label, embedder) if embedder and multilingual else found


def _resembled_kinds(label: str, embedder: Embedder) -> set[str]:
    resemblances = classifier(embedder.model, all_examples()).resemblances
    length = length_in_words(label)
    is_short = length <= _LONGEST_COMMAND
    # In "Reset apps" the model hears mostly the apps, so the verb is tried alone too.
    whole, *ends = resemblances([label, *(_ends(label) if is_short else ())])
    if "likely a place" in whole:
        whole.discard("busy")
    if "surely a place" in whole:
        return whole - ACTS
    sure = {kind for kind in GRAVE if any(f"surely {kind}" in each for each in (whole, *ends))}
    if length <= _VERB_AND_OBJECT:
        sure.update(*(each & GRAVE for each in ends if "possibly a place" not in each))
    return sure | (whole if is_short and "likely a place" not in whole else whole - GRAVE)


def _ends(label: str) -> list[str]:
    """The first and the last word. Most Chinese words have two characters."""
    parts = runs(normalised(label))
    ends = [parts[0], parts[-1]] if len(parts) > 1 else []
    if parts and all("CJK" in unicodedata.name(each, "") for each in parts[0]):
        ends.append(parts[0][:2])
    return [e for e in ends if len(e) > (1 if is_unspaced(e) else 2) and e[0].isalpha()]


def doubts(
    elements: Sequence[Element],
    context: Sequence[str],
    embedder: Embedder,
    preferences: Container[int] = (),
    names: Container[int] = (),
) -> list[str]:
    """For each control, why it may not be navigation. `context` is the screen's other text.

    By index, `preferences` are rows of a settings page, and `names` are the items of an English
    screen, whose unknown words are taken for names.
    """
    examples = all_examples()
    ruled = [
        _by_rule(each, examples, each.index in preferences)
        or ("" if embedder.multilingual or _is_readable(each, names) else UNREADABLE)
        for each in elements
    ]
    undecided = [each.label for each, rule in zip(elements, ruled, strict=True) if not rule]
    found = iter(classifier(embedder.model, examples).resemblances(undecided))
    page = _Page(
        preferences,
        asking=any(_asks(text, examples) for text in context),
        familiar=any(examples.within(text) & PLACES for text in context),
    )
    return [
        rule or _by_resemblance(each, next(found), embedder, page)
        for each, rule in zip(elements, ruled, strict=True)
    ]


def _asks(text: str, examples: Examples) -> bool:
    plain = normalised(text)
    in_english = words.QUESTION_BUTTONS.fullmatch(plain) or words.ASKS_TO_CHOOSE.search(plain)
    return bool(in_english) or "cancel" in examples.kinds(text)


def _is_readable(element: Element, names: Container[int]) -> bool:
    label = element.label
    return is_english(label) or (label.isascii() and (has_english(label) or element.index in names))


def _by_role(element: Element) -> str:
    if element.role in ("toggle", "choice", "slider"):
        return _ROLE_REASONS[element.role]
    return "it is a dialog's button" if _DIALOG_BUTTON.search(element.resource_id) else ""


def _by_rule(element: Element, examples: Examples, is_preference: bool) -> str:
    if element.role == "input":
        return _ROLE_REASONS["input"]
    is_tab, text = element.role == "tab", normalised(element.label)
    if reason := _by_role(element) or _names_an_act(element, examples, is_tab or is_preference):
        return reason
    if not any(character.isalpha() for character in text):
        return "it has no words to judge it by"
    if is_tab or words.ONLY_LOOKS.fullmatch(text):
        return ""
    # A settings page has "Print quality" and "Lock screen", so there a bare verb is the order.
    bare = words.COMMITS.match(text) or words.ORDERS.fullmatch(text)
    if order := bare if is_preference else words.ORDERS.match(text):
        return f"its label gives an order: '{order[0]}'"
    # What is itself a part of the app, such as an account, is made by a form that can be left.
    makes = examples.within(element.label, at_an_end=True) & {"make", "place"} == {"make"}
    if makes and not is_preference and not is_english(element.label):
        return "it starts making something"
    if element.label == id_words(element.resource_id) and not words.PLACES.search(text):
        return "it has no label, and its id does not name a place"
    return ""


def _names_an_act(element: Element, examples: Examples, only_grave: bool) -> str:
    label = element.label
    if reason := _english_act(label, element.resource_id, only_grave):
        return reason
    known = examples.kinds(label)
    if known & PLACES and not known & ACTS:
        return ""
    if is_english(label):
        return "its label names an act" if known & GRAVE else ""
    acts = known & ACTS if only_grave else examples.within(label, at_an_end=True) & ACTS
    return "its label names an act" if acts or examples.within(label) & GRAVE else ""


@lru_cache(maxsize=20_000)
def _english_act(label: str, resource_id: str, only_grave: bool) -> str:
    text = normalised(label)
    if words.ONLY_LOOKS.fullmatch(text) and not _opens_with_act(text):
        return ""
    for pattern in _GRAVE_WORDS if only_grave else (*_GRAVE_WORDS, words.COMMITS):
        if found := pattern.search(text):
            return f"its label says '{found[0]}'"
        if (found := pattern.search(id_words(resource_id))) and not names_a_place(text):
            return f"its id says '{found[0]}'"
    return ""


def _opens_with_act(text: str) -> bool:
    """ "Purchase history" is a place, and "Clear history" or "Save settings" is not."""
    noun = re.match(r"purchase|download|sync|call|share|play|post|transfer", text)
    return not noun and any(pattern.match(text) for pattern in (*_GRAVE_WORDS, words.COMMITS))


def _by_resemblance(element: Element, found: set[str], embedder: Embedder, page: _Page) -> str:
    text, english = normalised(element.label), is_english(element.label)
    known, at_ends = all_examples().kinds(text), all_examples().within(text, at_an_end=True)
    if known & ACTS:
        return LIKE_AN_ACT
    if known & (PLACES | {"back"}) or (english and words.ONLY_LOOKS.fullmatch(text)):
        return ""
    orders = words.ORDERS.match(text) or (not english and at_ends & ACTS)
    named = words.PLACES.search(text) if english else at_ends & PLACES
    if english and (element.role == "tab" or (named and not orders)):
        return ""
    if page.asking and not named:
        return "the screen asks a question, and this may answer it"
    if "surely a place" in found:
        return ""
    if orders or foreign_kinds(element.label, embedder) & GRAVE:
        return LIKE_AN_ACT
    # Less proof is asked of what has passed the English rules, and of a settings page's rows.
    is_preference = element.index in page.preferences
    if "likely a place" in found:
        vouched = english or named or is_preference or element.role == "tab"
        return "" if vouched else UNLIKE_A_PLACE
    trusted = is_preference and (english or page.familiar) and not found & ACTS
    return "" if trusted and "possibly a place" in found else LIKE_AN_ACT
