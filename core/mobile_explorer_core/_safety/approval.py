"""Which of the model's own actions wait for a person's yes on a real phone."""

from mobile_explorer_core._language.detection import has_english, is_english
from mobile_explorer_core._language.examples import all_examples
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import normalised
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.surroundings import is_item, quotes_a_price, second_line
from mobile_explorer_core._safety.wording import confirms, declines, foreign_kinds
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words, own_words
from mobile_explorer_core._screens.screen import Screen, is_unlisted

_SPEND = "spend money"
_STAKES = (
    ("pay", words.PAYMENT, _SPEND),
    ("delete", words.DELETION, "delete something"),
    ("send", words.MESSAGE, "contact someone"),
)
_MOST_LINES = 4
_UNREAD = "do anything, as its wording cannot be read without the multilingual model"


def stakes(
    action: Action, screen: Screen, thought: str = "", embedder: Embedder | None = None
) -> str:
    """What the action may do, as in "it may …"; empty if it needs no approval.

    Without the run's embedder, only the words that are listed count.
    """
    reader = _Reader(screen, thought, embedder)
    if action.kind == "enter" or action.submit or (action.kind == "type" and "\n" in action.text):
        found = reader.of_enter()
    elif action.kind in ("tap", "long_press", "type") and action.point:
        found = reader.of_touch(action.point)
    elif action.kind == "swipe" and (action.hold or action.direction in ("left", "right")):
        # A slider that says "Slide to pay", or a drag on to a bin.
        ends = [screen.words_at(point) for point in (action.point, action.end) if point]
        found = reader.named_in(*(words for end in ends for words in end)) or reader.by_thought()
    else:
        found = ""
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

    def of_touch(self, point: tuple[int, int]) -> str:
        screen = self._screen
        target = screen.element_at(point)
        under = [each for each in screen.elements if each.role != "list" and each.contains(point)]
        if target is None or not target.label:
            shown = (*screen.words_at(point), *(each.label for each in under))
            return self.named_in(*shown) or self.by_thought()
        # The drawing order may be unknown or wrong, so whatever else is there counts too.
        others = [e.label for e in under if e.index != target.index and e.role == "button"]
        if other := self.named_in(*others, *(screen.words_at(point) if target.covered else ())):
            return other
        if target.role in ("input", "tab"):
            return ""
        label = normalised(target.label)
        if words.SEARCH.search(label) and label.startswith("clear") and "history" not in label:
            return ""
        return (
            self.named_in(target.label, id_words(target.resource_id), second_line(target, screen))
            or (_SPEND if quotes_a_price(target, screen) else "")
            or (self._of_question() if self._agrees(target) else "")
            or (_UNREAD if self._is_unknown_button(target) else "")
        )

    def _of_question(self) -> str:
        """ "OK" means whatever the dialog asks, and "Confirm" whatever the page is about."""
        screen = self._screen
        texts = [each.label for each in screen.elements if each.role == "text"]
        # A form's texts name its fields, and a long page's are its content.
        is_form = any(each.role not in ("text", "button", "list") for each in screen.elements)
        only_asks = screen.layers.floating or not (is_form or len(texts) > _MOST_LINES)
        asked = texts if only_asks else [screen.title]
        kinds = {kind for e in asked if not is_english(e) for kind in all_examples().inflected(e)}
        return (
            self.named_in(*asked)
            or (_SPEND if any(map(words.PRICE.search, texts)) else "")
            or next((consequence for kind, _, consequence in _STAKES if kind in kinds), "")
        )

    def of_enter(self) -> str:
        """Enter presses whatever button the field belongs to."""
        elements = self._screen.elements
        field = next((each for each in elements if each.role == "input" and each.focused), None)
        if field and (
            words.SEARCH.search(f"{normalised(field.label)} {id_words(field.resource_id)}")
            or "search" in foreign_kinds(field.label)
        ):
            return ""
        found = [self.named_in(each.label) for each in elements if each.role == "button"]
        found.append(self.by_thought())
        return next((each for each in found if each and each != "delete something"), "")

    def named_in(self, *texts: str) -> str:
        ids = {id_words(each.resource_id) for each in self._screen.elements}
        found = (_consequence(text, None if text in ids else self._embedder) for text in texts)
        return next(filter(None, found), _UNREAD if texts and self._is_unread() else "")

    def by_thought(self) -> str:
        """By its words alone: the classifier knows labels, and not paragraphs."""
        return _consequence(self._thought, None) or (_UNREAD if self._is_unread() else "")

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
        readable = is_english(target.label) or has_english(target.label)
        return bool(own_words([target])) and not readable and not is_item(target, self._screen, 0)


def _consequence(text: str, embedder: Embedder | None) -> str:
    # A listed word is surer than a resemblance, so it is the one to name.
    listed = foreign_kinds(text) | all_examples().english_kinds(text)
    for kinds in (listed, foreign_kinds(text, embedder)):
        for kind, pattern, consequence in _STAKES:
            if kind in kinds or pattern.search(normalised(text)):
                return consequence
    return ""
