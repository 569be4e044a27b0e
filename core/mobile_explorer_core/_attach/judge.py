"""Which of the agent's inputs wait for a person's yes, in whatever form they come."""

import math
from dataclasses import replace

from mobile_explorer_core._attach.adb.reading import Reading, depends_on_screen
from mobile_explorer_core._attach.door import AttachedPhone
from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._devices.adb_server.selectors import selected
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import centre

#: On the finest screens, a finger that moves this far has still only tapped.
_WIDEST_SLOP_PIXELS = 48


def needs_tree(reading: Reading) -> bool:
    aimed = any(map(depends_on_screen, (*reading.actions, *reading.guesses)))
    return aimed or bool(reading.lands or reading.focus_use)


def may_act_outside_a_field(reading: Reading) -> bool:
    return bool(reading.focus_use) or any(" " in each.text for each in reading.actions)


def aimed(reading: Reading, screen: Screen) -> Reading:
    """A call that names its control by a selector, as the actions that it comes to."""
    try:
        nodes = selected(reading.selector, screen) if reading.selector else []
    except InputRefusedError:
        nodes = []
    if not nodes:
        return reading
    point = centre(nodes[0].bounds)
    actions = (x if x.kind == "type" else replace(x, point=point) for x in reading.guesses)
    return Reading(tuple(actions), acts=True)


def allows_action(
    phone: AttachedPhone, action: Action, screen: Screen, shown: Action | None = None
) -> bool:
    """`shown` is the action as a person sees it, whose text may be masked."""
    if not (screen.elements or phone.asks):
        return True
    also = [action] * (bool(action.text) and shown is not None)
    return phone.allows(shown or action, screen, also=[*also, *_presses(action, screen)])


def allows_the_rest(
    phone: AttachedPhone, reading: Reading, guesses: list[Action], screen: Screen
) -> bool:
    """Whatever in it we have no action for."""
    risk, focused = reading.risk, _focused(screen)
    if reading.focus_use and not screen.elements:
        guesses = [
            *guesses,
            Action("enter" if reading.focus_use == "press" else "type", clear=True),
        ]
    elif reading.focus_use == "press" and focused:
        guesses = [*guesses, Action("enter") if focused.role == "input" else focused.tap()]
    elif reading.focus_use == "press":
        risk = risk or "press whatever has the focus, when the tree does not show what has"
    elif reading.focus_use and not _is_editing(screen):
        risk = risk or "press Delete, Cut or Paste outside any text field"
    if reading.unseen and needs_tree(reading):
        risk = risk or "send an input right after another, to a screen that nobody has seen"
    placed = (each for each in guesses if each.point or each.kind in ("type", "enter"))
    # With no tree, the question about the command itself is the only one worth asking.
    judged = placed if screen.elements or not risk else ()
    if not all(allows_action(phone, each, screen) for each in judged):
        return False
    return not risk or phone.allows_risk(risk)


def _presses(action: Action, screen: Screen) -> tuple[Action, ...]:
    """The taps that it may amount to."""
    start, end = action.point, action.end
    if action.kind == "swipe" and start and end and (hit := screen.element_at(start)):
        lists = (each for each in screen.elements if each.role == "list" and each.contains(start))
        scrolls = action.direction in ("up", "down") and any(lists)
        # Unless a list takes the finger over, a control is pressed if the finger lifts on it.
        stays = not scrolls and screen.element_at(end) == hit
        return (Action("tap", start),) * (stays or math.dist(start, end) <= _WIDEST_SLOP_PIXELS)
    if action.kind == "enter" or (action.kind == "type" and {" ", "\n"} & set(action.text)):
        focused = _focused(screen)
        return (focused.tap(),) if focused and focused.role not in ("input", "list") else ()
    return ()


def _focused(screen: Screen) -> Element | None:
    return next((each for each in screen.elements if each.focused and each.role != "list"), None)


def _is_editing(screen: Screen) -> bool:
    focused = _focused(screen)
    return screen.keyboard_shown or bool(focused and focused.role == "input")
