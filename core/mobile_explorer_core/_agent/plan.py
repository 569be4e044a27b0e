"""The further actions of a reply, taken one at a time until the first surprise."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from mobile_explorer_core._agent.effect import came_up, only_opened_a_page, took_effect
from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._exploration.naming import Names, Surprise, Wanted, is_named
from mobile_explorer_core._language.names import Fit
from mobile_explorer_core._record.request import NO_CHANGE, Turn
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, aimed
from mobile_explorer_core._screens.screen import Screen

#: A form's fields, its Save and `finish`. A longer plan is a guess.
LONGEST_PLAN = 8


@dataclass(frozen=True, slots=True)
class Done:
    """The action before."""

    turn: Turn
    move: Move | None
    """Its last input."""
    trunk: Sequence[Move] = ()
    """The agent's moves before that one."""


class Plan:
    def __init__(self, actions: Sequence[Action], start: Screen, thought: str) -> None:
        """`start` is the screen that the model saw."""
        self.actions = deque(actions)
        self.thought = thought
        """The reason for the plan stands for each of its actions, in an approval too."""
        self.done: Done | None = None
        self._start = start
        self._named: tuple[Action, Fit] | None = None
        """The action before, as the model named it, and how well its control fitted."""

    @property
    def wanted(self) -> Wanted:
        """The next action, if it goes by a name."""
        action, *rest = self.actions
        return Wanted(action, ends_plan=bool(rest) and rest[0].kind == "finish")

    def next_action(self, screen: Screen, names: Names) -> Action:
        """Aimed at `screen`. It stays in the plan until `pop`, for the sake of a search."""
        action, done = self.actions[0], self.done
        if done and done.turn.result and not _had_nothing_to_do(done):
            raise Surprise("the action before it did not go as planned")
        if is_interrupted(screen):
            raise Surprise("a pop-up came up")
        if is_named(action):
            return self._by_name(self.wanted, screen, names)
        if action.kind != "swipe" and (action.point or action.element is not None):
            return self._as_seen(action, screen, names)
        if screen.layers.floating and done and done.move and came_up(done.move.before, screen):
            raise Surprise("a dialog or a menu came up")
        if action.kind in ("finish", "answer") and done:
            return self._ending(action, done, screen, names)
        if action.kind == "type" and not any(
            e.focused and e.role == "input" for e in screen.elements
        ):
            # Some trees never say which field has the focus.
            field = done.move.element if done and done.move else None
            if not (field and field.role == "input" and (field := screen.find(field.key))):
                raise Surprise("no field has the focus")
            return _at(action, field)
        return replace(action, element=None)

    def pop(self) -> None:
        if not is_named(self.actions.popleft()):
            self._named = None

    def remainder(self) -> str:
        """In a few words. What was to be typed is left out, since it may be a password."""
        first = self.actions[0]
        told = (
            f"type into '{first.label or 'the field'}'"
            if first.kind == "type"
            else first.describe()
        )
        return told + (" and the rest" if len(self.actions) > 1 else "")

    def _by_name(self, wanted: Wanted, screen: Screen, names: Names) -> Action:
        element, fit = names.on_screen(wanted, screen)
        self._named = wanted.action, fit
        return _at(wanted.action, element)

    def _as_seen(self, action: Action, screen: Screen, names: Names) -> Action:
        """An action that is aimed at an element of the screen that the model saw."""
        start, index = self._start, aimed(action, self._start).element
        known = index is not None and 0 <= index < len(start.elements)
        meant = start.elements[index or 0] if known else None
        if meant is None or action.label not in ("", meant.label):
            if not action.label:
                raise Surprise("its control was not there")
            self.actions[0] = replace(action, point=None, element=None)
            return self._by_name(self.wanted, screen, names)
        now = screen.find(meant.key)
        # Another page may have a "Save" too.
        if now is None or Place.of(screen).heading != Place.of(start).heading:
            raise Surprise(f"'{meant.label}' was not there")
        if (now.role, now.label, now.checked) != (meant.role, meant.label, meant.checked):
            raise Surprise(f"'{meant.label}' was not as it had been")
        if _may_be_another(meant, start, screen):
            raise Surprise(f"'{meant.label}' may now belong to something else")
        # On a slider or a picture, the very spot matters.
        on_it = action.point and screen.element_at(action.point) == now
        return replace(_at(action, now), point=action.point) if on_it else _at(action, now)

    def _ending(self, action: Action, done: Done, screen: Screen, names: Names) -> Action:
        move = done.move
        if move and self._named and only_opened_a_page(move, done.trunk):
            named, fit = self._named
            if fit < Fit.SAME:
                # A row such as "Battery Saver" may only be the way to "Use Battery Saver".
                with suppress(Surprise):
                    better = self._by_name(Wanted(named, True, Fit(fit + 1)), screen, names)
                    self.actions.appendleft(named)
                    return better
            raise Surprise(f"'{move.action.label}' only opened a page")
        was_there = (
            move and move.element and move.element.role == "tab" and _had_nothing_to_do(done)
        )
        if not (move and (took_effect(move) or was_there)):
            raise Surprise("the action before it had no visible effect")
        return action


def is_as_wanted(action: Action, screen: Screen) -> bool:
    """Whether it would tap a switch that already stands as the model wants it."""
    if action.checked is None or action.element is None or action.element >= len(screen.elements):
        return False
    return screen.elements[action.element].checked == action.checked


def _at(action: Action, element: Element) -> Action:
    return replace(action, point=element.centre, element=element.index, label=element.label)


def _had_nothing_to_do(done: Done) -> bool:
    """A tap that gives a field the focus, or picks what is chosen already, changes nothing."""
    used = done.move.element if done.move and done.turn.action.kind == "tap" else None
    if used is None or done.turn.result != NO_CHANGE:
        return False
    is_chosen = used.selected or (used.role == "choice" and bool(used.checked))
    return used.role in ("input", "tab") or is_chosen


def _may_be_another(meant: Element, start: Screen, now: Screen) -> bool:
    """Each row of a list has its own "Delete", and each item's page its own "Buy"."""
    if sum(each.label == meant.label and each.role == meant.role for each in start.elements) > 1:
        up_to_it = (screen.elements[: meant.index + 1] for screen in (start, now))
        return len({tuple((each.key, each.label) for each in part) for part in up_to_it}) > 1
    seen = {each.key for each in start.elements}
    gone = {e.bounds[:2] for e in start.elements if e.role == "text" and not now.find(e.key)}
    return any(each.key not in seen and each.bounds[:2] in gone for each in now.elements)
