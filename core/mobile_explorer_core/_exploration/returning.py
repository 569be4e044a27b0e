"""What both levels of a verified rollback do to the phone."""

from collections.abc import Sequence
from dataclasses import dataclass

from mobile_explorer_core._app_map.place import resembles
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.pace import Pace
from mobile_explorer_core._exploration.scrolling_back import scroll_back
from mobile_explorer_core._exploration.undoing import pushed, stands_after
from mobile_explorer_core._record.events import InputRole
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen


@dataclass
class Returning:
    phone: Phone
    memory: Memory
    pace: Pace

    def send(self, action: Action, role: InputRole, hoped_for: Screen) -> None:
        sent = self.phone.send(
            action,
            role,
            expected=lambda seen: (
                seen.key == hoped_for.key and self.phone.verifier.judge(hoped_for, seen).same
            ),
        )
        self.pace.observe("undo", sent.seconds)

    def check(self, start: Screen) -> str:
        self.phone.wait_out_pop_up()
        return self.phone.verifier.check(start).reason

    def restore_scroll(
        self, wanted: Screen, role: InputRole, scroll: Move | None = None, roughly: bool = False
    ) -> bool:
        def send(action: Action) -> Screen:
            self.send(action, role, wanted)
            return self.phone.screen

        return scroll_back(self.phone.screen, wanted, send, scroll, roughly)

    def back_is_safe(self, start: Screen, screen: Screen, trail: Sequence[Move]) -> bool:
        """Whether something stands above the start: a keyboard, a dialog, a screen of the probe."""
        if screen.keyboard_shown and not start.keyboard_shown:
            return True
        if resembles(start, screen) or self.memory.is_launcher(screen):
            return False
        above = any(stands_after(hop, screen) and pushed(hop) for hop in trail)
        return above or (screen.layers.floating and not start.layers.floating)
