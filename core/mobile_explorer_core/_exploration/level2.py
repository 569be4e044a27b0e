"""Level 2: find a safe way to the start from wherever the phone is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mobile_explorer_core._app_map.app_map import Link
from mobile_explorer_core._app_map.place import resembles
from mobile_explorer_core._exploration.gate import Gate
from mobile_explorer_core._exploration.returning import Returning
from mobile_explorer_core._exploration.undoing import (
    tab_towards,
)
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, use
from mobile_explorer_core._screens.screen import Screen

#: Home, the app's icon, and the longest safe path.
_MOST_REPLAY_INPUTS = 14
#: Some apps ask for Back twice. A screen that outlasts that does not take Back.
_MOST_IDLE_BACKS = 2


@dataclass
class Level2(Returning):
    gate: Gate

    def run(self, start: Screen, trail: Sequence[Move] = ()) -> str:
        """If the start cannot be reached, the model at least goes on in the app that it was in."""
        reason = self._reopen(start) if start.layers.floating else self._walk_to(start, trail)
        screen, memory = self.phone.screen, self.memory
        is_outside = screen.package != start.package and not memory.is_launcher(start)
        if reason and is_outside and not is_interrupted(screen):
            self.send(Action("open_app", text=start.package), "replay", start)
            return self.check(start) and reason
        return reason

    def _walk_to(self, start: Screen, trail: Sequence[Move]) -> str:
        """Take the shortest safe route from wherever the phone is, planning anew at each hop."""
        memory = self.memory
        goal = memory.locate(start)
        relaunched = False
        failed: set[tuple[str, str]] = set()
        guessed: set[str] = set()
        idle_backs: Counter[str] = Counter()
        reason = "no safe route leads back"
        for _ in range(_MOST_REPLAY_INPUTS):
            screen = self.phone.screen
            if is_interrupted(screen):
                return "a pop-up covers the screen"
            if resembles(start, screen) or (goal and memory.locate(screen) == goal):
                if screen.keyboard_shown and not start.keyboard_shown:
                    self.send(Action("back"), "replay", start)
                self.restore_scroll(start, "replay")
                return self.check(start)
            path = memory.map.safe_path(memory.locate(screen), goal) if goal else None
            in_app = screen.package == start.package
            takes_back = idle_backs[screen.key] < _MOST_IDLE_BACKS
            if path and (path[0].source, path[0].control.key) not in failed:
                if not self._take(path[0], start):
                    failed.add((path[0].source, path[0].control.key))
            elif in_app and (guess := self._guess_towards(start, trail, guessed)):
                guessed.add(guess.key)
                self.send(guess.tap(), "replay", start)
            elif relaunched and takes_back and self.back_is_safe(start, screen, trail):
                idle_backs[screen.key] += self._press_back(start)
            elif memory.way_back(start) is None and (relaunched or in_app):
                break
            elif memory.is_launcher(start):
                if relaunched:
                    break
                relaunched = True
                self.send(Action("home"), "replay", start)
            elif in_app and takes_back and not (relaunched and self._at_entry(screen)):
                # Opening an app resumes it where it was, so the way to its first screen is Back.
                idle_backs[screen.key] += self._press_back(start)
            elif relaunched and in_app:
                break
            else:
                if not memory.is_launcher(screen):
                    self.send(Action("home"), "replay", start)
                opened = self.phone.send(Action("open_app", text=start.package), "replay")
                if opened.screen.package != start.package:
                    break
                relaunched = True
            self.phone.wait_out_pop_up()
        return self.check(start) and reason

    def _guess_towards(
        self, start: Screen, trail: Sequence[Move], spent: set[str]
    ) -> Element | None:
        """With no route known: the start's own tab, or a control that bears its title."""
        screen = self.phone.screen
        tab = tab_towards(start, trail, screen, spent)
        named = (e for e in screen.elements if e.role == "button" and e.label == start.title)
        safe = (each for each in named if not self.gate.refusal(screen, each))
        return next((each for each in (tab, *safe) if each and each.key not in spent), None)

    def _press_back(self, start: Screen) -> bool:
        """Returns whether the screen stayed as it was."""
        before = self.phone.screen
        self.send(Action("back"), "replay", start)
        return self.phone.screen.key == before.key

    def _reopen(self, menu: Screen) -> str:
        """Every row's menu looks alike, so only the control that opened this one leads back."""
        opener = self.memory.opener(menu)
        if opener is None or opener.element is None:
            return self.check(menu) and "no safe route leads back"
        reason = self.run(opener.before)
        if reason and not resembles(opener.before, self.phone.screen):
            return reason
        element = self.phone.screen.find(opener.element.key)
        if element is not None and not self.gate.refusal(self.phone.screen, element):
            self.send(use(element), "replay", menu)
        return self.check(menu)

    def _take(self, link: Link, start: Screen) -> bool:
        screen = self.phone.screen
        element = screen.find(link.control.key)
        if element is None or self.gate.refusal(screen, element):
            return False
        action = use(element, screen)
        self.send(action, "replay", start)
        self.memory.chart(Move(screen, action, element, self.phone.screen), probeable=True)
        return self.memory.locate(self.phone.screen) == link.target

    def _at_entry(self, screen: Screen) -> bool:
        memory = self.memory
        return memory.locate(screen) in memory.map.notes(screen.package).entries
