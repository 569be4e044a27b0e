"""The second layer of the safety gate: the same label is a place here, and an act there.

"Maria Santos" opens a card in Contacts, but in Messages it sends a read receipt.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from mobile_explorer_core._language.examples import all_examples
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import length_in_words, normalised
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.wording import foreign_kinds, names_a_place, plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Bounds, Node

_OPENING = (
    ("conversations", words.CONVERSATIONS, "opening it may mark it as read"),
    ("media", words.MEDIA, "opening it may start playing"),
)
_LIST = re.compile("RecyclerView|ListView")
#: When a message came, or how long a track is.
_TIME = re.compile(r"(?<!\d)\d{1,2}:\d\d(?!\d)")
_ALIKE = 3
#: Narrower than this share of the screen, a control is an icon rather than a row or a tile.
_NARROWEST_ITEM = 0.28
_LONGEST_VALUE = 2


def doubt_in_place(element: Element, screen: Screen, embedder: Embedder, app_name: str) -> str:
    """Why a button that reads like navigation may be more than that on this screen."""
    if element.role != "button":
        return ""
    if quotes_a_price(element, screen):
        return "it quotes a price"
    if (line := second_line(element, screen)) and plainly_commits(replace(element, label=line)):
        return "its second line names an act"
    label = normalised(element.label)
    if screen.layers.floating:
        return "" if names_a_place(label) else "a menu's items are mostly commands"
    items = fellows(element, screen)
    is_place = words.PLACES.fullmatch(label) or words.ONLY_LOOKS.fullmatch(label)
    if not is_item(element, screen) or (is_place and words.SETTINGS_PAGE.search(label)):
        return ""
    if "settings" in foreign_kinds(element.label, embedder):
        return ""
    if (is_place or "place" in all_examples().kinds(label)) and not _is_content(element, items):
        return ""
    if _lists_connections(screen, embedder):
        return "tapping it may connect to it"
    if element.index in preference_rows(screen) and is_settings_page(screen):
        return ""
    if _asks_to_choose(screen.title) or any(each.selected for each in items):
        return "it is one of a list of choices"
    if is_settings_page(screen):
        return ""
    if element.detail and sum(bool(_TIME.search(each.detail)) for each in items) > 1:
        return "its list shows times, as those of messages and of tracks do"
    tabs = [each.label for each in screen.elements if each.role == "tab" and each.selected]
    names = screen.title, app_name, *tabs
    about = normalised(" ".join([*names, screen.package, id_words(element.resource_id)]))
    kinds = {kind for text in names for kind in foreign_kinds(text, embedder)}
    return next((why for kind, said, why in _OPENING if kind in kinds or said.search(about)), "")


def shows_a_value(element: Element, screen: Screen) -> bool:
    """A row such as "Units: Metric". Most open a list of choices, but some step to the next."""
    return (
        element.role == "button"
        and 0 < length_in_words(element.detail) <= _LONGEST_VALUE
        and not re.search(r"[\d,，、،&/]", element.detail)
        and _is_a_setting(element, screen)
        and not names_a_place(element.label)
    )


@lru_cache(maxsize=4)
def preference_rows(screen: Screen) -> frozenset[int]:
    """The indices of the rows that Android's preference library drew, in whatever language."""
    # A pop-up menu's items have the same id.
    windows = () if screen.layers.floating else screen.layers.front
    rows = {bounds for window in windows for bounds in _titled_rows(window)}
    return frozenset(each.index for each in screen.elements if each.bounds in rows)


def is_item(element: Element, screen: Screen, narrowest: float = _NARROWEST_ITEM) -> bool:
    """Whether it is a row or a tile, rather than a lone button."""
    is_wide = _width(element) > narrowest * screen.size[0]
    return is_wide and bool(element.detail or fellows(element, screen))


def is_content(element: Element, screen: Screen) -> bool:
    """Whether it is one of a list of things, such as contacts, rather than of an app's places."""
    items = fellows(element, screen)
    is_row = element.role == "button" and not screen.layers.floating and is_item(element, screen)
    return is_row and not names_a_place(element.label) and _is_content(element, items)


def fellows(element: Element, screen: Screen) -> list[Element]:
    """The items of its list, itself among them; none if too few look like it to be one."""
    shape = element.role, element.resource_id, _width(element)
    alike = [e for e in screen.elements if (e.role, e.resource_id, _width(e)) == shape]
    return alike if len(alike) >= _ALIKE else []


def second_line(element: Element, screen: Screen) -> str:
    """A lone button may have its verb there. A row has its content or its value."""
    is_short = 0 < length_in_words(element.detail) <= _LONGEST_VALUE + 1
    is_lone = is_short and not (fellows(element, screen) or _is_a_setting(element, screen))
    return element.detail if is_lone else ""


def quotes_a_price(element: Element, screen: Screen) -> bool:
    """Many a button that buys says only what it costs. A product in a list says more."""
    if element.role != "button" or not words.PRICE.search(element.label):
        return False
    is_bare = not any(map(str.isalpha, words.PRICE.sub("", element.text)))
    return is_bare or not (fellows(element, screen) or names_a_place(element.label))


def _titled_rows(window: Node) -> Iterator[Bounds]:
    for node in window.walk():
        for row in node.children if _LIST.search(node.class_name) else ():
            if row.clickable and any(each.resource_id == "android:id/title" for each in row.walk()):
                yield row.bounds


def _is_content(element: Element, items: Sequence[Element]) -> bool:
    """A chat may be called "Support" and a song "Home". The rest of the list gives them away."""
    if element.detail:
        return sum(bool(each.detail) for each in items) > 1
    labels = [each.label for each in items if not each.detail]
    return 2 * sum(map(names_a_place, labels)) < len(labels)


def _asks_to_choose(title: str) -> bool:
    in_english = words.CHOOSES.match(normalised(title))
    return bool(in_english) or "choose" in all_examples().within(title, at_an_end=True)


def _lists_connections(screen: Screen, embedder: Embedder) -> bool:
    """A title that is just that: "Network & internet" lists no networks."""
    title = screen.title
    if words.CONNECTIONS.fullmatch(normalised(title)):
        return True
    if "connections" in all_examples().kinds(title):
        return True
    several = re.search(r"[&,、·和と]|\s\w{1,3}\s", title)
    return not several and "connections" in foreign_kinds(title, embedder)


def _is_a_setting(element: Element, screen: Screen) -> bool:
    return is_settings_page(screen) or element.index in preference_rows(screen)


def is_settings_page(screen: Screen) -> bool:
    about = f"{normalised(screen.title)} {screen.package} {id_words(screen.activity)}"
    # By name alone: lists of tracks and of messages use the ids of preference rows too.
    return bool(words.SETTINGS_PAGE.search(about) or "settings" in foreign_kinds(screen.title))


def _width(element: Element) -> int:
    return element.bounds[2] - element.bounds[0]
