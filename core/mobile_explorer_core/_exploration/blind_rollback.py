"""Rollback as the paper has it: Back, and failing that, Home and a replay by coordinates."""

from collections.abc import Sequence

from mobile_explorer_core._actions import Action
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.memory import Move
from mobile_explorer_core._screens.screen import Screen


class BlindRollback:
    """Each level returns why it failed, or nothing if it restored the screen."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def level1(self, start: Screen, trail: Sequence[Move]) -> str:
        context, reason = self._context, ""
        for _ in range(max(context.settings.depth, len(trail))):
            context.phone.send(Action("back"), "rollback", settle=False)
            if not (reason := context.verifier.check(start).reason):
                break
        return reason

    def level2(self, start: Screen, trail: Sequence[Move]) -> str:
        context, phone = self._context, self._context.phone
        trunk = context.memory.trunk
        if context.guarded and (reason := self._unsafe(start, trunk)):
            return reason
        phone.send(Action("home"), "replay", settle=False)
        for move in trunk:
            if context.guarded and not _lands_as_before(move, phone.screen):
                return f"replaying '{move.action.describe()}' would now hit something else"
            phone.send(move.action, "replay", settle=False)
        return context.verifier.check(start).reason

    def _unsafe(self, start: Screen, trunk: Sequence[Move]) -> str:
        context = self._context
        first = trunk[0].before if trunk else start
        if not context.memory.is_launcher(first) and not (
            trunk and trunk[0].action.kind == "open_app"
        ):
            return "the run did not begin on the launcher, so there is no way to replay"
        for move in trunk:
            plain = move.element is not None and not context.refusal(move.before, move.element)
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
