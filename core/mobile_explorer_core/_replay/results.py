"""How a replay ends."""

from dataclasses import dataclass
from typing import Literal

from mobile_explorer_core._screens.actions import Action

Result = Literal["same", "fixed", "unfixed", "differs", "error"]


@dataclass(frozen=True, slots=True)
class Judgement:
    result: Result
    step: int | None = None
    """The recording's, from 1. None if no one step decided it."""
    difference: str = ""
    """What was expected and what came: a sentence, and for a prompt the lines of a diff."""
    expected: Action | None = None
    came: Action | None = None
    frame: str = ""
    """The recorded picture that those two were aimed at."""

    @property
    def passes(self) -> bool:
        return self.result in ("same", "fixed")

    def describe(self, session: str) -> str:
        where = f" at step {self.step}" if self.step else ""
        return f"Replay of {session}: {self.result}{where}. {self.difference}".strip()
