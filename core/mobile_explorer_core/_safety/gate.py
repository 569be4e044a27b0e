"""Whether a screen may be probed at all, and which of its controls."""

from dataclasses import replace

from mobile_explorer_core._language.detection import is_english
from mobile_explorer_core._language.examples import ACTS, all_examples
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import length_in_words, normalised
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.layout import doubt_by_layout, working_mode
from mobile_explorer_core._safety.rules import allows, denies
from mobile_explorer_core._safety.surroundings import (
    doubt_in_place,
    is_item,
    preference_rows,
    second_line,
)
from mobile_explorer_core._safety.wording import (
    LIKE_AN_ACT,
    UNLIKE_A_PLACE,
    UNREADABLE,
    doubts,
    foreign_kinds,
    names_a_place,
    plainly_commits,
)
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words, own_words
from mobile_explorer_core._screens.layers import SYSTEM_UI
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tab_bars import is_at_the_foot
from mobile_explorer_core._screens.touch import is_page
from mobile_explorer_core._settings.settings import Settings

#: In words. What is longer is a message, cut short.
_LONGEST_STATUS = 2


def is_interrupted(screen: Screen) -> bool:
    """Whether a banner, a ringing alarm or a call lies over whatever was in front."""
    if screen.layers.pop_ups:
        return True
    buttons = [each.label for each in screen.elements if each.tappable]
    return len(buttons) <= 6 and any(
        words.RINGING.fullmatch(normalised(each)) or "ringing" in all_examples().kinds(each)
        for each in buttons
    )


def obstacle(screen: Screen, strict: bool = True, embedder: Embedder | None = None) -> str:
    """Why no probe may start from, or go on from, this screen."""
    if not screen.elements:
        return "its accessibility tree cannot be trusted"
    if screen.frame.black:
        return "the picture is black, so a rollback could not be verified"
    if screen.layers.split:
        return "two apps share the screen, and Back may go to either"
    if strict and is_interrupted(screen):
        return "a pop-up covers it"
    return (leaving_loses(screen, embedder) or working_mode(screen)) if strict else ""


def leaving_loses(screen: Screen, embedder: Embedder | None = None) -> str:
    """What would be lost by leaving this screen; empty if nothing is known to be."""
    if screen.layers.dialog:
        return "a dialog is open"
    preferences = preference_rows(screen)
    for element in screen.elements:
        if element.password:
            return "there is a password field"
        if element.role == "input" and element.value:
            return "a field holds text that may be unsent"
        texts = element.label, second_line(element, screen)
        said = " ".join([*texts, id_words(element.resource_id)]).casefold()
        if words.IN_PROGRESS.search(said) or (
            not preferences
            and (_is_a_status(element) or any("busy" in foreign_kinds(e, embedder) for e in texts))
        ):
            return f"'{element.label}' suggests that something is in progress"
    return "the keyboard is open" if screen.keyboard_shown else ""


def _is_a_status(element: Element) -> bool:
    """In any language, a timer that has left zero, or a word that trails off: "Recording…"."""
    if element.class_name.endswith("Chronometer"):
        return any(map("123456789".__contains__, element.label))
    trails_off = element.role == "text" and element.label.endswith(("…", "..."))
    return trails_off and 0 < length_in_words(element.label) <= _LONGEST_STATUS


def refusals(
    screen: Screen, settings: Settings, strict: bool, embedder: Embedder, app_name: str = ""
) -> dict[int, str]:
    """By index, why each control or list may not be probed; empty for those that may.

    The person's rules always hold. With `strict`, so does everything else.
    """
    elements = [each for each in screen.elements if each.role != "text"]
    reasons = dict.fromkeys((each.index for each in elements), "")
    if strict:
        controls = [each for each in elements if each.tappable]
        context = [each.label for each in screen.elements]
        unread = embedder.cannot_read(own_words(screen.elements), screen.package)
        names = () if unread else {each.index for each in controls if is_item(each, screen, 0)}
        found = doubts(controls, context, embedder, preference_rows(screen), names)
        for control, doubt in zip(controls, found, strict=True):
            # On such a screen, even what looks English may be another language's word.
            reasons[control.index] = (
                UNREADABLE
                if unread
                else ("" if _is_a_main_tab(control, doubt, screen, embedder) else doubt)
                or _as_a_button(control)
                or doubt_in_place(control, screen, embedder, app_name)
                or doubt_by_layout(control, screen)
            )
        for each in elements:
            reasons[each.index] = _by_structure(each, screen) or reasons[each.index]
    for each in elements:
        if denies(settings, each, screen.package, app_name):
            reasons[each.index] = "a deny rule matches it"
        elif allows(settings, each, screen.package, app_name, _may_commit(each, reasons)):
            reasons[each.index] = ""
        if strict:
            # No rule can allow a tap that would land on something else.
            reasons[each.index] = _by_covering(each, screen) or reasons[each.index]
    return reasons


def _is_a_main_tab(control: Element, doubt: str, screen: Screen, embedder: Embedder) -> bool:
    """In the bar at an app's foot, a word need not read like a place: "Me" is one there."""
    is_vague = doubt in (LIKE_AN_ACT, UNLIKE_A_PLACE) and control.role == "tab"
    return (
        is_vague
        and is_at_the_foot(control, screen.size)
        and not foreign_kinds(control.label, embedder) & ACTS
    )


def _as_a_button(control: Element) -> str:
    """What is drawn like a tab may be a toolbar's button, so its words still count."""
    if control.role != "tab" or not control.drawn:
        return ""
    label = normalised(control.label)
    kinds = all_examples().within(label, at_an_end=True)
    orders = words.ORDERS.match(label) or kinds & ACTS
    is_an_order = "make" in kinds or (orders and not names_a_place(control.label))
    return plainly_commits(replace(control, role="button")) or (LIKE_AN_ACT if is_an_order else "")


def _may_commit(element: Element, reasons: dict[int, str]) -> bool:
    """No vocabulary lists the acts of other languages, so there the model's doubt stands in."""
    reason = reasons[element.index]
    return reason == UNREADABLE or (reason == LIKE_AN_ACT and not is_english(element.label))


def _by_structure(element: Element, screen: Screen) -> str:
    if element.package == SYSTEM_UI or element.package not in ("", screen.package):
        return "it belongs to something lying over the app"
    if element.role == "list":
        _, top, _, bottom = element.exposed or element.bounds
        sideways = any(kind in element.class_name for kind in ("Pager", "Horizontal", "Picker"))
        return "it is not a plain list" if sideways or bottom - top < screen.size[1] / 3 else ""
    return ""


def _by_covering(element: Element, screen: Screen) -> str:
    hit = screen.element_at(element.centre) if element.tappable else element
    if hit is not None and hit.index != element.index:
        return f"a tap on it would land on '{hit.label}'"
    # The drawing order may be unknown or wrong, as it is in a web page.
    for other in screen.elements if element.tappable else ():
        overlaps = other.role == "button" and other.contains(element.centre)
        if overlaps and other != element and _is_an_act(other, screen):
            return f"a tap on it might land on '{other.label}'"
    return "something is drawn over it" if element.covered or hit is None else ""


def _is_an_act(control: Element, screen: Screen) -> bool:
    """A page is often clickable only to keep touches from the page beneath."""
    return not is_page(control.bounds, screen.size) and bool(plainly_commits(control))
