"""The further actions of a reply, taken one at a time until the first surprise."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from mobile_explorer_core._actions import Action
from mobile_explorer_core._app_map.place import Place, resembles
from mobile_explorer_core._record.request import Turn
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, aimed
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
        if screen.layers.dialog and last and not resembles(last.before, screen):
            raise Surprise("a dialog came up")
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
        if (now.role, now.checked) != (meant.role, meant.checked):
            raise Surprise(f"'{meant.label}' was not as it had been")
        return now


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
    if not resembles(before, after):
        return True
    used = move.element
    if used is not None and used.checked is not None:
        return (now := after.find(used.key)) is not None and now.checked != used.checked
    return any(
        (now := after.find(was.key)) is None
        or (now.value, now.checked, now.selected) != (was.value, was.checked, was.selected)
        or (was == used and now.text != was.text)
        for was in before.elements
        if was.tappable
    )
