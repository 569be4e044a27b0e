"""Notices an outside agent going round in circles, for the breakpoint on loops."""

from dataclasses import replace

from mobile_explorer_core._analysis.cycles import cycles
from mobile_explorer_core._analysis.views import Views
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState

#: Three rounds of the longest cycle. Looking further back would slow each step of a long run.
_LATEST_STEPS = 18


class LoopWatch:
    def __init__(self, journal: Journal, blobs: Blobs) -> None:
        self._journal = journal
        self._state = RunState()
        self._views = Views(self._state, blobs)
        self._told_of = 0
        journal.listeners.append(self._state.apply)

    def check(self) -> None:
        """Note a loop that the latest step has closed. One that merely goes on is no news."""
        latest = replace(self._state, steps=self._state.steps[-_LATEST_STEPS:])
        for cycle in cycles(latest, self._views)[-1:]:
            if cycle.last is latest.steps[-1]:
                if cycle.first.number > self._told_of:
                    self._journal.note("loop", cycle.message)
                self._told_of = cycle.last.number
