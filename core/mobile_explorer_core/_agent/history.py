"""The earlier turns that the model is told of."""

from dataclasses import replace

from mobile_explorer_core._agent.plan import Plan
from mobile_explorer_core._analysis.cycles import Cycle
from mobile_explorer_core._record.request import FRAMES_KEPT, NO_CHANGE, Turn

#: Every later prompt pays for them.
_MOST_NOTES, _LONGEST_NOTE = 10, 200


class History:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.notes: list[str] = []
        self.plan: Plan | None = None
        """What is left of the latest reply."""
        self.dropped = ""
        """What the model chose and was never done, and why. Only the next prompt says so."""

    def add(self, turn: Turn) -> None:
        self.turns.append(turn)
        if len(self.turns) > FRAMES_KEPT:
            self.turns[-FRAMES_KEPT - 1] = replace(self.turns[-FRAMES_KEPT - 1], frame=None)

    def add_note(self, note: str) -> None:
        if note := " ".join(note.split())[:_LONGEST_NOTE]:
            self.notes = [*(each for each in self.notes if each != note), note][-_MOST_NOTES:]

    def warn_of(self, loop: Cycle) -> None:
        """The latest turn has closed it."""
        if loop.length == 1 and self.turns[-1].unchanged:
            self.turns[-1] = replace(
                self.turns[-1], result=f"{NO_CHANGE} again, so try something else"
            )
        else:
            size = f" of {loop.length} actions" if loop.length > 1 else ""
            self.add_result(f"you are in a loop{size}, so try something else")

    def add_result(self, words: str) -> None:
        """Say more of the latest turn."""
        last = self.turns[-1]
        self.turns[-1] = replace(last, result="; ".join(filter(None, (last.result, words))))
