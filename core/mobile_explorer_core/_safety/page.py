"""What a page has at stake, whatever its controls are called: a total, a warning or a message."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import length_in_words, normalised
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.meaning import CONSEQUENCES, is_a, named_kind, warns
from mobile_explorer_core._safety.surroundings import fellows
from mobile_explorer_core._safety.wording import foreign_kinds
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.touch import is_page

#: A sum without its currency. A date, a version and a measure go on after the decimals.
_DECIMALS = re.compile(r"(?<![\d.,])\d[\d.,]*[.,]\d\d(?![\d.,%]|\s?[^\W\d])")
_FIGURES = re.compile(r"[\d.,:：]+")
#: In words.
_LONGEST_CAPTION = 5
#: Of the screen's height: what a message bar leaves beneath its field.
_BAR_MARGIN = 0.12


@dataclass(frozen=True)
class Page:
    screen: Screen
    embedder: Embedder | None

    @cached_property
    def stake(self) -> str:
        """What anything but plain navigation may do here, as in "it may …"; empty for nothing."""
        if self._shows_a_total():
            return f"{CONSEQUENCES['pay']}, as the page shows a total"
        if warning := next((each for each in self.texts if warns(each, self.embedder)), ""):
            return f"do what the page warns of: '{warning}'"
        if any(each.value and self.takes_a_message(each) for each in self.fields):
            return f"{CONSEQUENCES['send']}, as a message is being written"
        return ""

    @cached_property
    def texts(self) -> list[str]:
        """What the page itself says. A row's second line speaks of that row alone."""
        return [
            text
            for each in self.screen.elements
            if each.role == "text" or is_page(each.bounds, self.screen.size)
            for text in (each.label, each.detail)
            if text
        ]

    @cached_property
    def fields(self) -> list[Element]:
        return [each for each in self.screen.elements if each.role == "input"]

    def shows_a_price(self) -> bool:
        """Outside its rows, where the price is that of the page's subject."""
        sums = (f"{each.label} {each.value}" for each in self.fields)
        return any(map(words.PRICE.search, (*self.texts, *sums)))

    def instructions_to_swipe(self) -> Iterator[Element]:
        for each in self.screen.elements:
            if words.GESTURE.search(normalised(each.text)) or (
                (not fellows(each, self.screen) or each.role == "text")
                and is_a("gesture", each.label, self.embedder)
            ):
                yield each

    def is_search(self, field: Element) -> bool:
        about = f"{normalised(field.label)} {id_words(field.resource_id)}"
        if words.SEARCH.search(about):
            return True
        return "search" in foreign_kinds(field.label) and not named_kind(field.label, None)

    def takes_a_message(self, field: Element) -> bool:
        """By its hint, its place or its app: once it holds text, its hint may be gone."""
        if field.password or self.is_search(field):
            return False
        screen = self.screen
        if words.WRITING.search(id_words(field.resource_id)):
            return True
        if is_a("message", field.label, self.embedder):
            return True
        if len(self.fields) > 1 or screen.layers.dialog:
            return False
        about = f"{normalised(screen.title)} {screen.package}"
        return self._is_in_a_bar(field) or bool(words.CONVERSATIONS.search(about))

    def _is_in_a_bar(self, field: Element) -> bool:
        """At the foot of the page, or on the keyboard's edge."""
        height, keyboard = self.screen.size[1], self.screen.layers.keyboard
        foot = keyboard[1] if keyboard else height
        return field.bounds[1] > foot / 2 and field.bounds[3] > foot - _BAR_MARGIN * height

    def _shows_a_total(self) -> bool:
        """An amount, with a caption in the same text or just before it that calls it a total."""
        elements = self.screen.elements
        for at, each in enumerate(elements):
            text = f"{each.text} {each.value}"
            is_sum = each.role == "input" and _FIGURES.fullmatch(each.value)
            if not (is_sum or words.PRICE.search(text) or _DECIMALS.search(text)):
                continue
            own = _FIGURES.sub(" ", words.AMOUNT.sub(" ", each.text)).strip()
            caption = own if any(map(str.isalpha, own)) or not at else elements[at - 1].label
            if words.TOTAL.search(f"{normalised(caption)} {id_words(each.resource_id)}"):
                return True
            is_caption = length_in_words(caption) <= _LONGEST_CAPTION
            if is_caption and is_a("total", caption, self.embedder):
                return True
        return False
