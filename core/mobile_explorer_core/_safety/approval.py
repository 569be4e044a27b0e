"""Which of the model's own actions wait for a person's yes on a real phone."""

from mobile_explorer_core._actions import Action
from mobile_explorer_core._safety import vocabulary as words
from mobile_explorer_core._safety.wording import confirms, normalised
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words
from mobile_explorer_core._screens.screen import Screen

_STAKES = {
    "spend money": words.PAYMENT,
    "delete something": words.DELETION,
    "contact someone": words.MESSAGE,
}


def stakes(action: Action, screen: Screen, thought: str = "") -> str:
    """What the action may do, as in "it may …"; empty if it needs no approval."""
    if action.kind == "enter" or action.submit or (action.kind == "type" and "\n" in action.text):
        found = _of_enter(screen, thought)
    elif action.kind in ("tap", "long_press", "type") and action.point:
        found = _of_touch(screen.element_at(action.point), action, screen, thought)
    elif action.kind == "swipe" and (action.hold or action.direction in ("left", "right")):
        # A slider that says "Slide to pay", or a drag on to a bin.
        ends = [screen.words_at(point) for point in (action.point, action.end) if point]
        found = _named_in(*(words for end in ends for words in end), thought)
    else:
        found = ""
    return found or ("need care, as the model itself says" if action.sensitive else "")


def is_blind(action: Action, screen: Screen) -> bool:
    """Whether the action could do anything, with no tree to tell what."""
    scrolls = action.kind == "swipe" and action.direction in ("up", "down")
    return not screen.elements and not scrolls and action.kind not in ("back", "home", "open_app")


def _of_touch(target: Element | None, action: Action, screen: Screen, thought: str) -> str:
    point = action.point or (0, 0)
    under = [each for each in screen.elements if each.role != "list" and each.contains(point)]
    if target is None or not target.label:
        return _named_in(*screen.words_at(point), *(each.label for each in under), thought)
    # The drawing order may be unknown or wrong, so whatever else is there counts too.
    others = [each.label for each in under if each.index != target.index and each.role == "button"]
    if other := _named_in(*others, *(screen.words_at(point) if target.covered else ())):
        return other
    if target.role in ("input", "tab"):
        return ""
    label = normalised(target.label)
    if words.SEARCH.search(label) and label.startswith("clear") and "history" not in label:
        return ""
    agrees = confirms(label) or label == "continue" or target.resource_id.endswith("id/button1")
    # "OK" means whatever the dialog asks, and "Confirm" whatever the page is about.
    asked = [each.label for each in screen.elements if each.role == "text"]
    question = (asked if screen.layers.floating else [screen.title]) if agrees else []
    return _named_in(label, id_words(target.resource_id), *question)


def _of_enter(screen: Screen, thought: str) -> str:
    """Enter presses whatever button the field belongs to."""
    field = next((each for each in screen.elements if each.role == "input" and each.focused), None)
    if field and words.SEARCH.search(f"{normalised(field.label)} {id_words(field.resource_id)}"):
        return ""
    buttons = [each.label for each in screen.elements if each.role == "button"]
    found = (_named_in(text) for text in (*buttons, thought))
    return next((each for each in found if each and each != "delete something"), "")


def _named_in(*texts: str) -> str:
    return next(
        (
            consequence
            for text in texts
            for consequence, pattern in _STAKES.items()
            if pattern.search(normalised(text))
        ),
        "",
    )
