"""Notices a run going round in circles as it goes, by the rules that a diagnosis uses."""

from mobile_explorer_core._analysis.cycles import LONGEST_CYCLE, Cycle, cycles
from mobile_explorer_core._analysis.views import Views
from mobile_explorer_core._record.events import Event, StepStarted
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._screens.screen import Screen

#: Looking further back would slow each step of a long run.
_LATEST_STEPS = 3 * LONGEST_CYCLE


class LoopWatch:
    def __init__(self, journal: Journal, blobs: Blobs) -> None:
        self._journal = journal
        self._state = RunState()
        self._views = Views(self._state, blobs)
        self._told_of = 0
        journal.listeners.append(self._hear)

    def check(self, reached: Screen) -> Cycle | None:
        """The loop that the latest step has closed, if any. It is noted unless it only goes on."""
        steps, journal = self._state.steps, self._journal
        found = [] if journal.failure else cycles(self._state, self._views)
        if not found or (cycle := found[-1]).last is not steps[-1]:
            return None
        if cycle.length:
            # The last try may be the one that worked.
            began, now = steps[-cycle.length].started.screen, journal.screen(reached)
            if self._views.same(began, now) is False and (
                cycle.length == 1 or began.title != now.title
            ):
                return None
        if cycle.first.number > self._told_of:
            journal.note("loop", cycle.message)
        self._told_of = cycle.last.number
        return cycle

    def _hear(self, event: Event) -> None:
        if isinstance(event, StepStarted):
            del self._state.steps[:-_LATEST_STEPS]
            self._state.events.clear()
        self._state.apply(event)
