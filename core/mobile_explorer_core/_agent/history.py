"""The earlier turns that the model is told of."""

from dataclasses import replace

from mobile_explorer_core._agent.loops import LoopWatch
from mobile_explorer_core._agent.plan import Plan
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.request import FRAMES_KEPT, Turn
from mobile_explorer_core._screens.screen import Screen

#: Every later prompt pays for them.
_MOST_NOTES, _LONGEST_NOTE = 10, 200


class History:
    def __init__(self, journal: Journal) -> None:
        self.turns: list[Turn] = []
        self.notes: list[str] = []
        self.plan: Plan | None = None
        """What is left of the latest reply."""
        self.dropped = ""
        """What the model chose and was never done, and why. Only the next prompt says so."""
        self._journal = journal
        self._loops = LoopWatch()

    def add(self, turn: Turn, before: Screen, after: Screen) -> None:
        if loop := self._loops.loop(turn, before, after):
            self._journal.note("loop", loop.note)
            turn = replace(turn, result=loop.result, unchanged=turn.unchanged or loop.in_vain)
        self.turns.append(turn)
        if len(self.turns) > FRAMES_KEPT:
            self.turns[-FRAMES_KEPT - 1] = replace(self.turns[-FRAMES_KEPT - 1], frame=None)

    def add_note(self, note: str) -> None:
        if note := " ".join(note.split())[:_LONGEST_NOTE]:
            self.notes = [*(each for each in self.notes if each != note), note][-_MOST_NOTES:]

    def add_result(self, words: str) -> None:
        """Say more of the latest turn."""
        last = self.turns[-1]
        self.turns[-1] = replace(last, result="; ".join(filter(None, (last.result, words))))
