"""Getting back from a probe: Level 1, then Level 2, and a report if something has changed."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._exploration.gate import Gate
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.pace import Pace
from mobile_explorer_core._exploration.side_effects import SideEffects
from mobile_explorer_core._record.events import RollbackFinished, RollbackStarted
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen

Result = Literal["restored", "unchanged", "failed"]


@dataclass
class Rollback(ABC):
    """Each level returns why it failed, or nothing if it restored the screen."""

    verified: ClassVar[bool]
    """Whether it needs each screen to have settled."""

    phone: Phone
    memory: Memory
    gate: Gate
    pace: Pace
    two_levels: bool
    side_effects: SideEffects | None

    @abstractmethod
    def level1(self, start: Screen, trail: Sequence[Move]) -> str: ...

    @abstractmethod
    def level2(self, start: Screen, trail: Sequence[Move]) -> str: ...

    def doubts(self, start: Screen, trail: Sequence[Move], seconds: float) -> dict[int, str]:
        """By index, the controls where `trail` ends that there is no sure way back from in time."""
        return {}

    def can_go_past(self, hop: Move) -> bool:
        return True

    def retreat(self, trail: list[Move], depth: int) -> bool:
        """Undo all but the first `depth` hops. If that fails, `trail` keeps what may be left."""
        return False

    def run(self, start: Screen, trail: list[Move]) -> Result:
        problem = self._attempt(1, start, trail)
        if not problem:
            self._after_level1(trail)
        if problem == "lost":
            self.memory.blame_level1(trail)
            if self.two_levels:
                problem = self._attempt(2, start, trail)
        return "failed" if problem else "restored"

    def _after_level1(self, trail: list[Move]) -> None:
        return

    def _attempt(
        self, level: Literal[1, 2], start: Screen, trail: list[Move]
    ) -> Literal["", "lost", "changed"]:
        self.phone.journal.emit(RollbackStarted(level=level))
        reason = (self.level1 if level == 1 else self.level2)(start, trail)
        effects = self.side_effects
        changed = bool(reason and effects and effects.came_back_changed(start))
        if changed and effects and effects.report(start, trail, reason):
            reason = ""
        self.phone.journal.emit(RollbackFinished(restored=not reason, reason=reason))
        return "" if not reason else "changed" if changed else "lost"
