"""`--explore`: probing while the agent waits for its model, and telling it what was found."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from mobile_explorer_core._app_map.keeper import MapKeeper
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._attach.calls import Call
from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._control.early_exits import LookAfresh
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._exploration.assembly import build_explorer
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.pace import Latencies
from mobile_explorer_core._reasoners.prompting.wording import DATA_NOTICE, quoted, section
from mobile_explorer_core._record.details import OUTLINE, Outline
from mobile_explorer_core._record.events import HintsChosen, SettingsChanged
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._settings.settings import Settings, tunable_changes

#: The embedding model reads no more than this of a prompt that stands in for the goal.
_GOAL_CHARACTERS = 500


@dataclass(frozen=True)
class _Wait:
    done: Callable[[], bool]
    seconds_left: Callable[[], float]


class Exploring:
    def __init__(
        self, goal: str, settings: Settings, phone: Phone, inbox: Inbox, maps: MapStore | None
    ) -> None:
        wanted = settings.resolved_agent().app_map
        self.maps = MapKeeper(phone.device.info, maps, phone.journal, wanted)
        self.latencies = Latencies()
        self._goal = goal
        self._settings = settings
        self._phone = phone
        self._inbox = inbox
        self._memory = Memory(self.maps.map)
        self._explorer: Explorer | None = None
        self._scored_by = ""

    def outline(self, screen: Screen, call: Call) -> Outline:
        """Once for each step."""
        phone, settings = self._phone, self._settings
        if changes := tunable_changes(settings, phone.control.settings or settings):
            self._settings, self._explorer = settings.changed(**changes), None
            phone.journal.emit(SettingsChanged(changes=changes))
        if not self._goal:
            self._goal = next(iter(call.texts("user")), "")[:_GOAL_CHARACTERS] or "?"
            phone.journal.note(
                "warning", "Probes go by the first prompt's words. Pass --goal to aim them better."
            )
        with phone.time.held():
            phone.embedder.notice_goal(self._goal, phone.progress)
        phone.notice_language(screen)
        return self._built().outline(screen)

    def explore(self, start: Screen, call: Call, agent_ended: Callable[[], bool]) -> None:
        """Raises LookAfresh if the phone could not be brought back."""
        inbox, exchange, settings = self._inbox, call.exchange, self._settings
        window = self.latencies.window(settings.budget, settings.resolved_agent().adaptive_budget)
        attempt, deadline = exchange.attempt, time.monotonic() + window

        def done() -> bool:
            heard = (inbox.phone_commands, inbox.model_requests) != exchange.heard_before
            answered = attempt is None or attempt.seconds is not None
            changed = attempt is not exchange.attempt or exchange.replacement is not None
            return heard or answered or changed or exchange.closed or agent_ended()

        with inbox.probing():
            result = self._built().explore(start, _Wait(done, lambda: deadline - time.monotonic()))
        if result == "failed":
            raise LookAfresh("The rollback failed.")

    def probe(self, element: Element) -> bool:
        with self._inbox.probing():
            return self._built().probe(element)

    def observe(self, *moves: Move) -> None:
        if self._goal:
            self._built().observe(*moves)

    def _built(self) -> Explorer:
        if self._scored_by != self._phone.embedder.name:
            self._scored_by, self._explorer = self._phone.embedder.name, None
        self._explorer = self._explorer or build_explorer(
            self._goal, self._settings, self._phone, self._memory, takes_routes=False
        )
        return self._explorer


def announced(outline: Outline, journal: Journal) -> str:
    """Record the outline, and give it as text for the agent's prompt."""
    blob = journal.detail(OUTLINE, outline)
    journal.emit(HintsChosen(guidance=blob, hints=len(outline.given), routes=0))
    lines = (quoted(hint.text, 300) for hint in outline.given)
    return section(f"Found by looking ahead. {DATA_NOTICE}", lines).strip()
