"""The further actions of a reply, taken one at a time until the first surprise."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from mobile_explorer_core._app_map.place import Place, resembles
from mobile_explorer_core._record.request import Turn
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, aimed
from mobile_explorer_core._screens.layers import LAUNCHER
from mobile_explorer_core._screens.screen import Screen

#: A form's fields, its Save and `finish`. A longer plan is a guess.
LONGEST_PLAN = 8


class Surprise(Exception):
    """Why the plan is handed back to the model."""


class Plan:
    def __init__(self, actions: Sequence[Action], start: Screen) -> None:
        """`start` is the screen that the model saw."""
        self.actions = deque(actions)
        self._start = start

    def next_action(self, turn: Turn, last: Move | None, screen: Screen) -> Action:
        """Aimed at `screen`. `turn` is the action before, and `last` its last input, if any."""
        action = self.actions.popleft()
        if turn.result:
            raise Surprise("the action before it did not go as planned")
        if is_interrupted(screen):
            raise Surprise("a pop-up came up")
        touches = action.kind in ("tap", "long_press") or action.point is not None or action.label
        if action.kind != "swipe" and (touches or action.element is not None):
            target = self._target(action, screen)
            # On a slider or a picture, the very spot matters.
            spot = (
                action.point if action.point and screen.element_at(action.point) == target else None
            )
            return replace(
                action, point=spot or target.centre, element=target.index, label=target.label
            )
        if screen.layers.floating and last and _came_up(last.before, screen):
            raise Surprise("a dialog or a menu came up")
        if action.kind in ("finish", "answer") and not (last and _took_effect(last)):
            raise Surprise("the action before it had no visible effect")
        if action.kind == "type" and not any(
            e.focused for e in screen.elements if e.role == "input"
        ):
            raise Surprise("no field has the focus")
        return replace(action, element=None)

    def _target(self, action: Action, screen: Screen) -> Element:
        start, index = self._start, aimed(action, self._start).element
        meant = (
            start.elements[index]
            if index is not None and 0 <= index < len(start.elements)
            else None
        )
        if meant is None or action.label not in ("", meant.label):
            return _labelled(action, screen)
        now = screen.find(meant.key)
        # Another page may have a "Save" too.
        if now is None or Place.of(screen).heading != Place.of(start).heading:
            raise Surprise(f"'{meant.label}' was not there")
        if (now.role, now.label, now.checked) != (meant.role, meant.label, meant.checked):
            raise Surprise(f"'{meant.label}' was not as it had been")
        if _may_be_another(meant, start, screen):
            raise Surprise(f"'{meant.label}' may now belong to something else")
        return now


def _came_up(before: Screen, now: Screen) -> bool:
    return not resembles(before, now) and (now.layers.dialog or not before.layers.floating)


def _may_be_another(meant: Element, start: Screen, now: Screen) -> bool:
    """Each row of a list has its own "Delete", and each item's page its own "Buy"."""
    if sum(each.label == meant.label and each.role == meant.role for each in start.elements) > 1:
        up_to_it = (screen.elements[: meant.index + 1] for screen in (start, now))
        return len({tuple((each.key, each.label) for each in part) for part in up_to_it}) > 1
    seen = {each.key for each in start.elements}
    gone = {e.bounds[:2] for e in start.elements if e.role == "text" and not now.find(e.key)}
    return any(each.key not in seen and each.bounds[:2] in gone for each in now.elements)


def _labelled(action: Action, screen: Screen) -> Element:
    label = action.label.strip().casefold()
    controls = (
        e for e in screen.elements if (e.role == "input" if action.kind == "type" else e.tappable)
    )
    found = [each for each in controls if label and each.label.casefold() == label]
    # A row and its own switch share a name, and do the same.
    if not found or not all(found[0].contains(each.centre) for each in found):
        what = f"'{action.label}'" if label else "its control"
        raise Surprise(f"there was more than one {what}" if found else f"{what} was not there")
    return found[0]


def _took_effect(move: Move) -> bool:
    """New text alone is no effect, since it may as well be an error."""
    before, after = move.before, move.after
    if not before.elements or not after.elements:
        return False
    used = move.element
    if after.package != before.package:
        # An app that crashes leaves the launcher too.
        return move.action.kind not in ("tap", "enter") or not LAUNCHER.search(after.package)
    if used is not None and used.role == "button" and _is_still_filled_in(before, after):
        return False
    if not resembles(before, after):
        return True
    if used is not None and used.checked is not None:
        return (now := after.find(used.key)) is not None and now.checked != used.checked
    return any(
        (now := after.find(was.key)) is None
        or (now.value, now.checked, now.selected) != (was.value, was.checked, was.selected)
        or (was == used and now.text != was.text)
        for was in before.elements
        if was.tappable
    )


def _is_still_filled_in(before: Screen, after: Screen) -> bool:
    """A form that went through closes or empties, whatever has become of its button."""
    filled = [each for each in before.elements if each.role == "input" and each.value]
    return bool(filled) and all(
        (now := after.find(was.key)) is not None and now.value == was.value for was in filled
    )
