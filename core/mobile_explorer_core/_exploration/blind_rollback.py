"""Rollback as the paper has it: Back, and failing that, Home and a replay by coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass

from mobile_explorer_core._exploration.rollback import Rollback
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen


@dataclass
class BlindRollback(Rollback):
    verified = False

    depth: int

    def level1(self, start: Screen, trail: Sequence[Move]) -> str:
        reason = ""
        for _ in range(max(self.depth, len(trail))):
            self.phone.send(Action("back"), "rollback", settle=False)
            if not (reason := self.phone.verifier.check(start).reason):
                break
        return reason

    def level2(self, start: Screen, trail: Sequence[Move]) -> str:
        phone = self.phone
        trunk = self.memory.trunk
        if self.gate.strict and (reason := self._unsafe(start, trunk)):
            return reason
        phone.send(Action("home"), "replay", settle=False)
        for move in trunk:
            if self.gate.strict and not _lands_as_before(move, phone.screen):
                return f"replaying '{move.action.describe()}' would now hit something else"
            phone.send(move.action, "replay", settle=False)
        return self.phone.verifier.check(start).reason

    def _unsafe(self, start: Screen, trunk: Sequence[Move]) -> str:
        first = trunk[0].before if trunk else start
        if not self.memory.is_launcher(first) and not (
            trunk and trunk[0].action.kind == "open_app"
        ):
            return "the run did not begin on the launcher, so there is no way to replay"
        for move in trunk:
            plain = move.element is not None and not self.gate.refusal(move.before, move.element)
            if not plain and move.action.kind not in ("open_app", "back"):
                return f"replaying '{move.action.describe()}' could repeat a side effect"
        return ""


def _lands_as_before(move: Move, screen: Screen) -> bool:
    if move.element is None or move.action.point is None:
        return True
    now = screen.find(move.element.key)
    if now is not None and now.role == "list":
        return now.contains(move.action.point)
    return now is not None and screen.element_at(move.action.point) is now
