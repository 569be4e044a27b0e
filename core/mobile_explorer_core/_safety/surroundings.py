"""The second layer of the safety gate: the same label is a place here, and an act there.

"Maria Santos" opens a card in Contacts, but in Messages it sends a read receipt.
"""

from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.wording import names_a_place, normalised
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words
from mobile_explorer_core._screens.screen import Screen

_OPENING = {
    "opening it may mark it as read": words.CONVERSATIONS,
    "opening it may start playing": words.MEDIA,
}
_ALIKE = 3
_LONGEST_VALUE = 2


def doubt_in_place(element: Element, screen: Screen) -> str:
    """Why a button that reads like navigation may be more than that on this screen."""
    if element.role != "button":
        return ""
    label, title = normalised(element.label), normalised(screen.title)
    if screen.layers.floating:
        return "" if names_a_place(label) else "a menu's items are mostly commands"
    if words.PLACES.fullmatch(label) or words.ONLY_LOOKS.fullmatch(label):
        return ""
    if not _is_item(element, screen):
        return ""
    if words.CONNECTIONS.fullmatch(title):
        return "tapping it may connect to it"
    if _is_settings_page(screen):
        return ""
    tabs = [each.label for each in screen.elements if each.role == "tab" and each.selected]
    about = normalised(" ".join([title, *tabs, screen.package, id_words(element.resource_id)]))
    return next((why for why, subject in _OPENING.items() if subject.search(about)), "")


def shows_a_value(element: Element, screen: Screen) -> bool:
    """A row such as "Units: Metric". Most open a list of choices, but some step to the next."""
    value = element.detail.split()
    short = 0 < len(value) <= _LONGEST_VALUE and all(word.isalpha() for word in value)
    return (
        element.role == "button"
        and short
        and _is_settings_page(screen)
        and not names_a_place(element.label)
    )


def _is_settings_page(screen: Screen) -> bool:
    about = f"{normalised(screen.title)} {screen.package} {id_words(screen.activity)}"
    return bool(words.SETTINGS_PAGE.search(about))


def _is_item(element: Element, screen: Screen) -> bool:
    """Whether it is a row or a tile, rather than an icon or a lone button."""
    width = _width(element)
    alike = sum(
        (each.role, each.resource_id, _width(each)) == (element.role, element.resource_id, width)
        for each in screen.elements
    )
    return width > 0.28 * screen.size[0] and (bool(element.detail) or alike >= _ALIKE)


def _width(element: Element) -> int:
    return element.bounds[2] - element.bounds[0]
