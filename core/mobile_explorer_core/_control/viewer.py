"""Looking at the phone: the latest screen, and waiting for it to settle."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from mobile_explorer_core._basics.errors import DeviceError, DisconnectedError
from mobile_explorer_core._control.early_exits import StopCheck
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._record.events import Event, InputStarted, StepStarted
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.comparison import compare, same_layout
from mobile_explorer_core._screens.persistence import Persistence, without_stale_tree
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.stale_trees import TreeWatch

#: Time to find a cable, or to unlock the phone.
RECONNECT_SECONDS = 300
#: A look older than this is not trusted to aim a tap by.
FRESH_SECONDS = 0.3
#: Sooner after an input than this, a look would only catch the ripple.
_FIRST_LOOK = 0.2
#: A screen that has not begun to change by now is taken not to.
_REACTION_SECONDS = 1.0
#: A spinner or a feed may never hold still.
_SETTLE_LIMIT = 4.0
#: A banner has gone by then, and a window that stays has been found to be an overlay.
_POP_UP_SECONDS = 15
_ANY_DISTANCE = 64


class Viewer:
    def __init__(
        self, device: Device, time: WorkingTime, journal: Journal, watcher: Watcher, stop: StopCheck
    ) -> None:
        self.device = device
        self.time = time
        self.clock = time.clock
        self.journal = journal
        self.stop = stop
        self._watcher = watcher
        self._screen: Screen | None = None
        self._persistence = Persistence()
        self._trees = TreeWatch()
        journal.listeners.append(self._trust_screen_at_rest)
        self._limitation = ""
        self._looked = self._mirrored = -1e9

    @cached_property
    def app_names(self) -> dict[str, str]:
        """By package."""
        return {app.package: app.name for app in self.device.apps()}

    def app_name(self, screen: Screen) -> str:
        return self.app_names.get(screen.package, "")

    def fresh_screen(self) -> Screen:
        return self.look() if self.since_look > FRESH_SECONDS else self.screen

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
                return self.see(self.device.capture())
            except DisconnectedError as error:
                self.reconnect(error)

    def see(self, seen: Screen) -> Screen:
        """Take this for the latest look."""
        self._looked = self.clock.now()
        if (limitation := self.device.limitation()) not in ("", self._limitation):
            self._limitation = limitation
            self.journal.note("warning", limitation)
        seen = self._persistence.apply(without_stale_tree(seen), self._looked)
        if self._screen is not None:
            seen.reuse(self._screen)
        # A simulated phone's tree never lags.
        self._screen = seen = self._trees.apply(seen) if self.device.info.real else seen
        self._watcher.frame(seen.frame)
        return seen

    def mirror(self, every: float) -> None:
        """Show the watcher a fresh picture, if it is due one."""
        due = self.clock.now() - max(self._mirrored, self._looked) >= every
        if due and self._watcher.mirrors and not self.clock.virtual:
            self._mirrored = self.clock.now()
            # The next real look will meet the same fault, and deal with it.
            with suppress(DeviceError):
                self._watcher.frame(self.device.screenshot())

    def settle(
        self, before: Screen | None = None, expected: Callable[[Screen], bool] | None = None
    ) -> Screen:
        """Look until two looks agree. A screen that plays video has settled once its tree has."""
        began = self.clock.now()
        if before is not None:
            self.clock.sleep(_FIRST_LOOK)
        previous, steady_since = self.look(), self.clock.now()
        while not (expected and expected(previous)) and self.clock.now() - began < _SETTLE_LIMIT:
            self.stop.poll(urgent=False)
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
            self.stop.poll()
            self.clock.sleep(0.5)
            self.settle()

    def reconnect(self, error: DisconnectedError) -> None:
        self.journal.note("disconnected", str(error))
        deadline = self.clock.now() + RECONNECT_SECONDS
        while not self.device.reconnect():
            self.stop.poll()
            if self.clock.now() > deadline:
                raise DeviceError(
                    f"The phone did not come back within {RECONNECT_SECONDS} s. {error}"
                ) from error
            self.clock.sleep(0.5)
        self.journal.note("reconnected", "The phone is back.")

    def _trust_screen_at_rest(self, event: Event) -> None:
        if isinstance(event, StepStarted | InputStarted) and self._screen:
            self._trees.trust(self._screen)


def _still(first: Screen, second: Screen) -> bool:
    if first.key != second.key:
        return False
    return first.frame == second.frame or bool(compare(first, second, _ANY_DISTANCE).pixels)
