"""The engine's one way to the device: every input is recorded, and every look is remembered."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from mobile_explorer_core._actions import Action
from mobile_explorer_core._clock import Clock
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._errors import (
    DeviceError,
    DisconnectedError,
    InputRefusedError,
    NotRecordedError,
)
from mobile_explorer_core._record.events import InputFinished, InputRole, InputStarted
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.comparison import compare, same_layout
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.persistence import Persistence, held_against_package
from mobile_explorer_core._screens.screen import Screen

RECONNECT_SECONDS = 300
#: The paper's agent sleeps after an input, where ours watches.
_FIXED_WAIT = 0.8
_FIRST_LOOK = 0.2
#: A screen that has not begun to change by now is taken not to.
_REACTION_SECONDS = 1.0
_SETTLE_LIMIT = 4.0
_POP_UP_SECONDS = 15
_ANY_DISTANCE = 64


@dataclass(frozen=True, slots=True)
class Sent:
    screen: Screen
    status: Literal["ok", "not_recorded", "refused", "unknown"] = "ok"
    message: str = ""


class Phone:
    def __init__(self, device: Device, clock: Clock, journal: Journal, watcher: Watcher) -> None:
        self.device = device
        self.clock = clock
        self.before_input: Callable[[], None] = lambda: None
        """May pause, or raise to keep the input from being sent."""
        self.while_waiting: Callable[[bool], None] = lambda urgent: None
        """May raise. It is told whether the wait is one that a Stop should end."""
        self.inputs_by_person = 0
        self._journal = journal
        self._watcher = watcher
        self._screen: Screen | None = None
        self._persistence = Persistence()
        self._looked = self._mirrored = -1e9

    @property
    def screen(self) -> Screen:
        """The latest look."""
        return self._screen or self.look()

    @property
    def since_look(self) -> float:
        return self.clock.now() - self._looked

    def look(self) -> Screen:
        while True:
            try:
                seen = held_against_package(self.device.capture())
            except DisconnectedError as error:
                self._reconnect(error)
            else:
                self._looked = self.clock.now()
                earlier, self._screen = self._screen, self._persistence.apply(seen, self._looked)
                if earlier is not None:
                    self._screen.reuse(earlier)
                self._watcher.frame(self._screen.frame)
                return self._screen

    def mirror(self, every: float) -> None:
        """Show the watcher a fresh picture, if it is due one."""
        due = self.clock.now() - max(self._mirrored, self._looked) >= every
        if due and self._watcher.mirrors and not self.clock.virtual:
            self._mirrored = self.clock.now()
            # The next real look will meet the same fault, and deal with it.
            with suppress(DeviceError):
                self._watcher.frame(self.device.screenshot())

    def send(
        self,
        action: Action,
        role: InputRole,
        *,
        settle: bool = True,
        expected: Callable[[Screen], bool] | None = None,
        shown: Frame | None = None,
    ) -> Sent:
        """Send one input, once, and look at where it led. Seeing the `expected` ends the wait."""
        self.before_input()
        self.inputs_by_person += role == "person"
        before = self.screen
        self.keep_secret(action, before)
        target = (
            before.element_at(action.point) if action.point and action.kind != "swipe" else None
        )
        self._journal.emit(
            InputStarted(
                role=role,
                action=action,
                frame=self._journal.frame(shown or before.frame),
                element_key=target.key if target else "",
            )
        )
        sent = self._perform(action, before)
        if sent.status in ("ok", "unknown"):
            after = self.settle(before, expected) if settle else self._look_later()
            sent = Sent(after, sent.status, sent.message)
        reached = self._journal.screen(sent.screen)
        self._journal.emit(InputFinished(status=sent.status, screen=reached, message=sent.message))
        return sent

    def settle(
        self, before: Screen | None = None, expected: Callable[[Screen], bool] | None = None
    ) -> Screen:
        """Look until two looks agree. A screen that plays video has settled once its tree has."""
        began = self.clock.now()
        if before is not None:
            self.clock.sleep(_FIRST_LOOK)
        previous, steady_since = self.look(), self.clock.now()
        while not (expected and expected(previous)) and self.clock.now() - began < _SETTLE_LIMIT:
            self.while_waiting(False)
            self.clock.sleep(max(0.0, 0.1 - self.since_look) if self.device.info.real else 0.02)
            screen, now = self.look(), self.clock.now()
            if not same_layout(previous, screen):
                steady_since = now
            elif now - steady_since >= _REACTION_SECONDS:
                return screen
            elif _still(previous, screen):
                reacted = before is None or not _still(before, screen)
                if reacted or now - began >= _REACTION_SECONDS:
                    return screen
            previous = screen
        return previous

    def wait_out_pop_up(self) -> None:
        """A banner, an alarm or a call is the person's business: it is never dismissed."""
        deadline = self.clock.now() + _POP_UP_SECONDS
        while is_interrupted(self.screen) and self.clock.now() < deadline:
            self.while_waiting(True)
            self.clock.sleep(0.5)
            self.settle()

    def keep_secret(self, action: Action, screen: Screen) -> None:
        """Keep out of the record text that is about to go into what may be a password field."""
        if action.kind != "type" or not action.text:
            return
        fields = [each for each in screen.elements if each.role == "input"]
        aimed = [each for each in fields if action.point and each.contains(action.point)]
        meant = aimed or [each for each in fields if each.focused] or fields
        if not screen.elements or any(each.password for each in meant):
            self._journal.conceal(action.text)

    def _perform(self, action: Action, before: Screen) -> Sent:
        try:
            self.device.perform(action)
        except NotRecordedError as error:
            return Sent(before, "not_recorded", str(error))
        except InputRefusedError as error:
            return Sent(before, "refused", str(error))
        except DisconnectedError as error:
            self._reconnect(error)
            return Sent(before, "unknown", "the connection dropped, so it may not have arrived")
        return Sent(before)

    def _look_later(self) -> Screen:
        self.clock.sleep(_FIXED_WAIT)
        return self.look()

    def _reconnect(self, error: DisconnectedError) -> None:
        self._journal.note("disconnected", str(error))
        deadline = self.clock.now() + RECONNECT_SECONDS
        while not self.device.reconnect():
            self.while_waiting(True)
            if self.clock.now() > deadline:
                raise DeviceError(
                    f"The phone did not come back within {RECONNECT_SECONDS} s. "
                    "Check its cable or Wi-Fi, and run again."
                ) from error
            self.clock.sleep(0.5)
        self._journal.note("reconnected", "The phone is back.")


def _still(first: Screen, second: Screen) -> bool:
    if first.key != second.key:
        return False
    return first.frame == second.frame or bool(compare(first, second, _ANY_DISTANCE).pixels)
