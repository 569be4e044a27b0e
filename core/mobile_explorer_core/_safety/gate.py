"""Whether a screen may be probed at all, and which of its controls."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from mobile_explorer_core._relevance import Embedder
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.surroundings import doubt_in_place
from mobile_explorer_core._safety.wording import doubts, normalised, plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.layers import SYSTEM_UI
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._settings import Rule, Settings


def is_interrupted(screen: Screen) -> bool:
    """Whether a banner, a ringing alarm or a call lies over whatever was in front."""
    packages = {window.package for window in screen.layers.front}
    if len(packages) > 1 or SYSTEM_UI in packages:
        return True
    buttons = [each.label for each in screen.elements if each.tappable]
    return len(buttons) <= 6 and any(words.RINGING.fullmatch(normalised(each)) for each in buttons)


def leaving_loses(screen: Screen) -> str:
    """What would be lost by leaving this screen; empty if nothing is known to be."""
    if screen.layers.dialog:
        return "a dialog is open"
    for element in screen.elements:
        if element.password:
            return "there is a password field"
        if element.role == "input" and element.value:
            return "a field holds text that may be unsent"
        if words.IN_PROGRESS.search(element.label.casefold()):
            return f"'{element.label}' suggests that something is in progress"
    return "the keyboard is open" if screen.keyboard_shown else ""


def refusals(
    screen: Screen, settings: Settings, strict: bool, embedder: Embedder
) -> dict[int, str]:
    """By index, why each control or list may not be probed; empty for those that may.

    The person's rules always hold. With `strict`, so does everything else.
    """
    elements = [each for each in screen.elements if each.role != "text"]
    reasons = dict.fromkeys((each.index for each in elements), "")
    if strict:
        controls = [each for each in elements if each.tappable]
        context = [each.label for each in screen.elements]
        for control, doubt in zip(controls, doubts(controls, context, embedder), strict=True):
            reasons[control.index] = doubt or doubt_in_place(control, screen)
        for each in elements:
            reasons[each.index] = _by_structure(each, screen) or reasons[each.index]
    for each in elements:
        if _matches(settings.deny, each, screen):
            reasons[each.index] = "a deny rule matches it"
        elif _matches(settings.allow, each, screen) and not _allowed_too_broadly(
            settings, each, screen
        ):
            reasons[each.index] = ""
    return reasons


def denies_app(settings: Settings, package: str) -> bool:
    """Whether the person has ruled out the whole of an app."""
    return any(
        not rule.id and not rule.label and _like(package, rule.app) for rule in settings.deny
    )


def _by_structure(element: Element, screen: Screen) -> str:
    if element.package == SYSTEM_UI or element.package not in ("", screen.package):
        return "it belongs to something lying over the app"
    if element.role == "list":
        _, top, _, bottom = element.bounds
        sideways = any(kind in element.class_name for kind in ("Pager", "Horizontal", "Picker"))
        return "it is not a plain list" if sideways or bottom - top < screen.size[1] / 3 else ""
    hit = screen.element_at(element.centre)
    if hit is not None and hit.index != element.index:
        return f"a tap on it would land on '{hit.label}'"
    return ""


def _allowed_too_broadly(settings: Settings, element: Element, screen: Screen) -> bool:
    """Allowing a whole app settles doubts. Only naming a switch or a Delete lets it be probed."""
    named = [rule for rule in settings.allow if (rule.id + rule.label).strip("*")]
    return bool(plainly_commits(element)) and not _matches(named, element, screen)


def _matches(rules: Sequence[Rule], element: Element, screen: Screen) -> bool:
    short_id = element.resource_id.rpartition("/")[2]
    return any(
        (not rule.app or _like(screen.package, rule.app))
        and (not rule.id or _like(element.resource_id, rule.id) or _like(short_id, rule.id))
        and (not rule.label or _like(element.label, rule.label))
        for rule in rules
        if rule != Rule()
    )


def _like(text: str, pattern: str) -> bool:
    literal = pattern.strip().casefold().replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(text.casefold(), literal)
