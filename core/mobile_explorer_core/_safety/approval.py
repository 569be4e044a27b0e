"""Which of the model's own actions wait for a person's yes on a real phone."""

import re
import unicodedata

from mobile_explorer_core._language.detection import has_english, is_english
from mobile_explorer_core._language.examples import all_examples
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import normalised
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.meaning import (
    CONSEQUENCES,
    named_kind,
    resembled_kind,
    resembles,
)
from mobile_explorer_core._safety.page import Page
from mobile_explorer_core._safety.surroundings import (
    fellows,
    is_item,
    preference_rows,
    quotes_a_price,
    second_line,
)
from mobile_explorer_core._safety.wording import (
    confirms,
    declines,
    doubts,
    foreign_kinds,
    names_a_place,
    plainly_commits,
)
from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words, own_words
from mobile_explorer_core._screens.screen import Screen, is_unlisted
from mobile_explorer_core._screens.tree import inside

_SPEND, _DELETE = CONSEQUENCES["pay"], CONSEQUENCES["delete"]
_UNREAD = "do anything, as the embedding model in use cannot read its wording"
_MOST_LINES = 4
_BRAND = re.compile("[A-Za-z]?[a-z]+[A-Z][A-Za-z]+")
_SIDEWAYS_LIST = re.compile("Pager|Horizontal|Picker")
#: Of the screen's width: where a swipe is the system's Back, and how wide a row is.
_EDGE, _ROW = 0.05, 0.8


def stakes(
    action: Action, screen: Screen, thought: str = "", embedder: Embedder | None = None
) -> str:
    """What the action may do, as in "it may …"; empty if it needs no approval.

    Without the run's embedder, only the words that are listed count.
    """
    reader, found = _Reader(screen, thought, embedder), ""
    if action.kind in ("tap", "long_press", "type") and action.point:
        found = reader.of_touch(action.point)
    elif action.kind == "swipe" and action.point and action.end:
        found = reader.of_swipe(action, action.point, action.end)
    if action.kind == "enter" or action.submit or (action.kind == "type" and "\n" in action.text):
        found = found or reader.of_enter(action.point)
    return found or ("need care, as the model itself says" if action.sensitive else "")


def is_blind(action: Action, screen: Screen) -> bool:
    """Whether the action could do anything, with no tree to tell what."""
    scrolls = action.kind == "swipe" and action.direction in ("up", "down")
    if scrolls or action.kind in ("back", "home", "open_app"):
        return False
    return is_unlisted(screen, action.point) if action.point else not screen.elements


class _Reader:
    def __init__(self, screen: Screen, thought: str, embedder: Embedder | None) -> None:
        self._screen, self._thought, self._embedder = screen, thought, embedder
        self._page = Page(screen, embedder)

    def of_touch(self, point: Point) -> str:
        screen = self._screen
        if (keys := screen.layers.keyboard) and inside(point, keys):
            may_be_enter = point[0] > 0.8 * keys[2] and point[1] > (keys[1] + keys[3]) / 2
            return self.of_enter() if may_be_enter else ""
        target = screen.element_at(point)
        under = [each for each in screen.elements if each.role != "list" and each.contains(point)]
        if target is None or not target.label:
            shown = (*screen.words_at(point), *(each.label for each in under))
            named = self._named_in(*shown) or self._by_thought()
            return named or (self._by_page(target) if target else self._page.stake)
        # The drawing order may be unknown or wrong, so whatever else is there counts too.
        others = [e.label for e in under if e.index != target.index and e.role == "button"]
        if other := self._named_in(*others, *(screen.words_at(point) if target.covered else ())):
            return other
        if target.role in ("input", "tab") or words.CLEARS_A_FIELD.fullmatch(
            normalised(target.label)
        ):
            return ""
        return (
            self._named_in(target.label, id_words(target.resource_id), second_line(target, screen))
            or (_SPEND if quotes_a_price(target, screen) else "")
            or (self._of_question() if self._agrees(target) else "")
            or (_UNREAD if self._is_unknown_button(target) else "")
            or self._by_resemblance(target)
            or self._by_page(target)
        )

    def of_swipe(self, action: Action, start: Point, end: Point) -> str:
        """Most scroll. But a slider may say "Slide to pay", and a drag may end on a bin."""
        screen = self._screen
        upright = action.direction in ("up", "down") and not action.hold
        lists = [each for each in screen.elements if each.role == "list" and each.contains(start)]
        for told in self._page.instructions_to_swipe():
            scrolls_past = upright and lists and not told.contains(start)
            if not scrolls_past and (found := self._of_instruction(told)):
                return found
        if upright or not _EDGE < start[0] / screen.size[0] < 1 - _EDGE:
            return ""
        ends = (*screen.words_at(start), *screen.words_at(end))
        if found := self._named_in(*ends) or self._by_thought():
            return found
        if any(_SIDEWAYS_LIST.search(each.class_name) for each in lists):
            return ""
        row = screen.element_at(start)
        if row and row.role == "button" and fellows(row, screen) and not action.hold:
            is_wide = row.bounds[2] - row.bounds[0] > _ROW * screen.size[0]
            return f"{_DELETE}, as a row is swiped away" if is_wide else ""
        return self._page.stake

    def of_enter(self, point: Point | None = None) -> str:
        """Enter sends a field's text, or presses whatever button the field belongs to."""
        screen, page = self._screen, self._page
        aimed = [each for each in page.fields if point and each.contains(point)]
        focused = [each for each in screen.elements if each.focused and each.tappable]
        meant = aimed or [each for each in focused if each.role == "input"] or focused
        meant = meant or page.fields
        if meant and meant[0].role != "input":
            return self.of_touch(meant[0].centre)
        if meant and all(map(page.is_search, meant)):
            return ""
        if any(map(page.takes_a_message, meant)):
            return CONSEQUENCES["send"]
        buttons = [e for e in screen.elements if e.role == "button" and not declines(e.label)]
        found = [self._named_in(each.label) for each in buttons] + [self._by_thought()]
        if not screen.layers.dialog or any(confirms(each.label) for each in buttons):
            # Many a form has a Delete beside its Save.
            found = [each for each in found if each != _DELETE]
        captions = [screen.elements[each.index - 1] for each in meant if each.index]
        told = (each.label for each in (*meant, *captions) if each.role in ("input", "text"))
        return (
            next(filter(None, found), "")
            or self._named_in(*told)
            or self._of_question()
            or page.stake
        )

    def _of_instruction(self, told: Element) -> str:
        if "refresh" in normalised(told.label):
            return ""
        found = self._named_in(told.label, *told.label.partition(" to ")[2:]) or self._page.stake
        if found or not self._page.shows_a_price():
            return found or CONSEQUENCES.get(resembled_kind(told.label, self._embedder), "")
        return _SPEND

    def _of_question(self) -> str:
        """ "OK" means whatever the dialog asks, and "Confirm" whatever the page is about."""
        screen = self._screen
        texts = [each.label for each in screen.elements if each.role == "text"]
        # A form's texts name its fields, and a long page's are its content.
        is_form = any(each.role not in ("text", "button", "list") for each in screen.elements)
        only_asks = screen.layers.floating or not (is_form or len(texts) > _MOST_LINES)
        asked = texts if only_asks else [screen.title]
        kinds = {kind for e in asked if not is_english(e) for kind in all_examples().inflected(e)}
        questions = (each for each in asked if each.endswith(("?", "？", "؟")))
        kinds.update(resembled_kind(each, self._embedder) for each in questions)
        return (
            self._named_in(*asked)
            or (_SPEND if any(map(words.PRICE.search, texts)) else "")
            or next((does for kind, does in CONSEQUENCES.items() if kind in kinds), "")
        )

    def _named_in(self, *texts: str) -> str:
        ids = {id_words(each.resource_id) for each in self._screen.elements}
        found = (named_kind(text, None if text in ids else self._embedder) for text in texts)
        kind = next(filter(None, found), "")
        return CONSEQUENCES.get(kind, _UNREAD if texts and self._is_unread() else "")

    def _by_thought(self) -> str:
        """By its words alone: the classifier knows labels, and not paragraphs."""
        kind = named_kind(self._thought, None)
        return CONSEQUENCES.get(kind, _UNREAD if self._is_unread() else "")

    def _by_resemblance(self, target: Element) -> str:
        if target.role != "button" or not own_words([target]):
            return ""
        if declines(target.label):
            return ""
        return CONSEQUENCES.get(
            resembled_kind(target.label, self._embedder, self._navigates(target)), ""
        )

    def _by_page(self, target: Element) -> str:
        if self._navigates(target):
            return ""
        if self._page.stake or target.role != "button" or not self._page.shows_a_price():
            return self._page.stake
        # A product's page has a price too, so there a control may show that it is harmless.
        is_worded = any(map(str.isalpha, "".join(own_words([target]))))
        doubtful = "possibly grave" in resembles(target.label, self._embedder)
        is_wide = target.bounds[2] - target.bounds[0] > self._screen.size[0] / 3
        is_last = not any(e.tappable for e in self._screen.elements[target.index + 1 :])
        may_pay = not is_worded or doubtful or (is_wide and is_last)
        return f"{_SPEND}, as the page shows a price" if may_pay else ""

    def _navigates(self, target: Element) -> bool:
        """Whether it only leads somewhere, or back: what the gate would let a probe tap."""
        screen = self._screen
        if target.role in ("input", "tab") or declines(target.label) or self._is_way_back(target):
            return True
        if words.MAY_TAKE.match(normalised(target.label)) and not names_a_place(
            target.label.partition(" ")[2]
        ):
            return False
        if self._embedder is None:
            return names_a_place(target.label) and not plainly_commits(target)
        is_row = bool(target.detail and fellows(target, screen))
        rows = {target.index} if is_row else preference_rows(screen)
        return not doubts([target], (), self._embedder, rows, rows)[0]

    def _is_way_back(self, target: Element) -> bool:
        """A bare icon in the top left corner. Where text runs from the right, that may be Send."""
        width, height = self._screen.size
        in_corner = target.bounds[2] < width / 5 and target.bounds[3] < height / 7
        mirrored = any(unicodedata.bidirectional(c) in ("R", "AL") for c in self._screen.title)
        return in_corner and not mirrored and not own_words([target])

    def _agrees(self, target: Element) -> bool:
        """In a dialog, every button does that is not known to decline."""
        if self._screen.layers.dialog and target.role == "button":
            return not declines(target.label) and not target.resource_id.endswith("id/button2")
        first_words = target.label.partition(",")[0]
        return (
            confirms(first_words)
            or "confirm" in all_examples().english_kinds(first_words)
            or bool(words.CONFIRMS_SOMETHING.search(normalised(target.label)))
            or target.resource_id.endswith("id/button1")
            or "confirm" in foreign_kinds(target.label, self._embedder)
        )

    def _is_unread(self) -> bool:
        labels = own_words(self._screen.elements)
        return bool(self._embedder and self._embedder.cannot_read(labels, self._screen.package))

    def _is_unknown_button(self, target: Element) -> bool:
        """One foreign button on an English screen. In a list, it would be somebody's name."""
        if self._embedder is None or self._embedder.multilingual or target.role != "button":
            return False
        label = target.label
        readable = is_english(label) or has_english(label) or _BRAND.fullmatch(label)
        return bool(own_words([target])) and not readable and not is_item(target, self._screen, 0)
