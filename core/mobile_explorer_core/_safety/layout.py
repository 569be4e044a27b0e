"""The third layer of the safety gate: what a screen's layout says, in any language."""

import math
import re

from mobile_explorer_core._language.examples import all_examples
from mobile_explorer_core._language.words import length_in_words
from mobile_explorer_core._safety.surroundings import is_settings_page, preference_rows
from mobile_explorer_core._safety.wording import confirms, goes_back, names_a_place, plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.shapes import last_shape
from mobile_explorer_core._screens.tab_bars import is_at_the_foot, is_segmented, row_of

SELECTING = "items are being selected"

#: As shares of the screen's height: where its top bar ends, and a field that takes a whole text.
_TOP_BAR, _TALL_FIELD = 0.16, 0.15
#: As shares of its short side.
_FLOATING_BUTTON, _CORNER = (0.12, 0.28), 0.16
#: In words.
_LONGEST_ACT, _LONGEST_VALUE = 2, 4
_COUNT_SELECTED = re.compile(r"\d+ (?:\w+ )?selected\b|^selected:? \d", re.IGNORECASE)


def working_mode(screen: Screen) -> str:
    """Why any touch on this screen may change something: it is an editor, or selects items."""
    height = screen.size[1]
    controls = [each for each in screen.elements if each.tappable and not each.covered]
    fields = [each for each in controls if each.role == "input"]
    is_tall = any(each.bounds[3] - each.bounds[1] > _TALL_FIELD * height for each in fields)
    if is_tall or (fields and any(confirms(each.label) for each in controls)):
        return "it is an editor"
    at_top = [each.label for each in screen.elements if each.bounds[1] < _TOP_BAR * height]
    at_foot = [each for each in controls if is_at_the_foot(each, screen.size)]
    offers_acts = any(each.role == "button" and plainly_commits(each) for each in at_foot)
    has_options = sum(each.role == "choice" for each in controls) > 1
    is_selecting = any(map(_counts_a_selection, at_top)) or (has_options and offers_acts)
    return SELECTING if is_selecting else ""


def doubt_by_layout(element: Element, screen: Screen) -> str:
    """Why a button may be more than a way somewhere, whatever it says."""
    if element.role != "button":
        return ""
    if _floats(element, screen):
        return "a floating button mostly makes something"
    if _states_a_fact(element, screen):
        return "it shows a value and no arrow, so a tap may copy or change that"
    if _is_for_an_act(screen.title) and not names_a_place(element.label):
        return f"this page is for '{screen.title}', and a tap may be a step in that"
    if is_segmented(element, screen.elements, screen.frame):
        return "it is one of a row of choices"
    return "it is cut off, and may hold a switch" if is_cut_off(element, screen) else ""


def is_cut_off(row: Element, screen: Screen) -> bool:
    """Whether so much of a row is beyond its list's edge that its middle may be too."""
    left, top, right, bottom = row.bounds
    lists = [
        e.exposed or e.bounds for e in screen.elements if e.role == "list" and e.bounds[2] > left
    ]
    edge = next((e for e in lists if top <= e[1] + 2 < bottom or top < e[3] - 2 <= bottom), None)
    # Android's own rows list a switch as soon as any of it shows.
    if edge is None or right - left < screen.size[0] / 2 or row.index in preference_rows(screen):
        return False
    whole = [
        each.bounds[3] - each.bounds[1]
        for each in screen.elements
        if each.tappable and (each.bounds[0], each.bounds[2]) == (left, right)
        if edge[1] + 2 < each.bounds[1] and each.bounds[3] < edge[3] - 2
    ]
    # With no whole row to go by, one that ends just at the edge has probably been clipped by it.
    alone = math.inf if abs(bottom - edge[3]) <= 2 else bottom - top
    return min(bottom, edge[3]) - max(top, edge[1]) < 0.85 * min(whole, default=alone)


def leaves_its_place(control: Element, screen: Screen) -> bool:
    """Whether it is in a bar at the foot of a page that no tab of the bar opens."""
    is_unsure = control.role == "button" or (control.role == "tab" and control.drawn)
    if not is_unsure or not is_at_the_foot(control, screen.size):
        return False
    is_deeper = any(leads_up(each, screen) for each in screen.elements)
    members = len(row_of(control, screen.elements))
    # Three plain buttons are often a camera's or a player's. More are a bar with no tab chosen.
    return (is_deeper and members > 2) or (control.role == "button" and members > 3)


def _states_a_fact(row: Element, screen: Screen) -> bool:
    """Where a row's value stands at its end, a row that leads on has an arrow after it."""
    left, _, right, _ = row.bounds
    is_row = right - left > 0.7 * screen.size[0] and row.index not in preference_rows(screen)
    has_summary = len(row.detail.split()) > _LONGEST_VALUE
    if not is_row or has_summary or last_shape(row.bounds, screen.frame) != "other":
        return False
    alike = (e.bounds for e in screen.elements if e.tappable and e.bounds[::2] == (left, right))
    return is_settings_page(screen) or any(last_shape(e, screen.frame) == "arrow" for e in alike)


def _is_for_an_act(title: str) -> bool:
    """Such as "Transfer" or "Send to". Taken for a tab, only grave acts count."""
    is_short = length_in_words(title) <= _LONGEST_ACT and not names_a_place(title)
    return is_short and bool(plainly_commits(Element(0, "tab", title, (0, 0, 0, 0))))


def _counts_a_selection(text: str) -> bool:
    is_foreign = any(map(str.isdigit, text)) and "choose" in all_examples().within(text)
    return is_foreign or bool(_COUNT_SELECTED.search(text))


def _floats(button: Element, screen: Screen) -> bool:
    left, top, right, bottom = button.bounds
    width, height = screen.size
    side = (right - left) / min(screen.size)
    is_round = abs((right - left) - (bottom - top)) <= 0.06 * (right - left)
    in_a_corner = top > 0.65 * height and (left > 0.65 * width or right < 0.35 * width)
    is_large = _FLOATING_BUTTON[0] <= side <= _FLOATING_BUTTON[1]
    return is_round and in_a_corner and is_large and len(row_of(button, screen.elements)) == 1


def leads_up(control: Element, screen: Screen) -> bool:
    x, y = control.centre
    in_the_corner = x < _CORNER * min(screen.size) and y < _TOP_BAR * screen.size[1]
    return control.role == "button" and (
        goes_back(control.label) or (in_the_corner and not control.label)
    )
