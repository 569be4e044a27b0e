"""The safety gate as one run applies it: with its rules, and with what it has learnt."""

from weakref import WeakKeyDictionary

from mobile_explorer_core._app_map.place import resembles
from mobile_explorer_core._control.viewer import Viewer
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._safety.gate import obstacle, refusals
from mobile_explorer_core._safety.rules import allows, denies_app
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._settings.settings import Settings


class Gate:
    def __init__(
        self, phone: Viewer, memory: Memory, settings: Settings, embedder: Embedder, strict: bool
    ) -> None:
        self.strict = strict
        """If not, only the person's rules hold."""
        self._phone = phone
        self._memory = memory
        self._settings = settings
        self._embedder = embedder
        self._refusals: WeakKeyDictionary[Screen, dict[int, str]] = WeakKeyDictionary()

    def obstacle(self, screen: Screen) -> str:
        """Why no probe may start from, or go on from, this screen."""
        if denies_app(self._settings, screen.package, self._phone.app_name(screen)):
            return "a deny rule covers this app"
        return obstacle(screen, self.strict, self._embedder)

    def refusal(self, screen: Screen, element: Element) -> str:
        """Why this element may not be used unasked; empty if it may."""
        if screen not in self._refusals:
            # Each rollback ends on a new look at a screen that has been judged already.
            alike = (each for each in self._refusals if each.reads_like(screen))
            twin = next((each for each in alike if each.elements == screen.elements), None)
            name = self._phone.app_name(screen)
            self._refusals[screen] = (
                self._refusals[twin]
                if twin
                else refusals(screen, self._settings, self.strict, self._embedder, name)
            )
        judged = self._refusals[screen].get(element.index, "it is only text")
        return self._memory.ban(screen, element) or judged

    def is_allowed_by_rule(self, screen: Screen, element: Element) -> bool:
        return allows(self._settings, element, screen.package, self._phone.app_name(screen))

    def undoes_last_action(self, screen: Screen, element: Element) -> str:
        """A "Follow" that the model has just tapped turns into its opposite, in any wording."""
        trunk = self._memory.trunk
        last = trunk[-1] if trunk and self.strict else None
        if last is None or last.element is None or last.in_place:
            return ""
        replaced = element.bounds == last.element.bounds and element.key != last.element.key
        same_page = resembles(last.before, screen)
        return "it took the place of the control just used" if replaced and same_page else ""
