"""A script that logs its own screens, calls and actions, as the driver of a run."""

from dataclasses import dataclass, replace

from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._record.drivers import NEED_EXPLORING, Capability
from mobile_explorer_core._record.events import DeviceInfo, RunFinished, RunStarted
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.sink import ReadableSink
from mobile_explorer_core._run.run import Driver, Run
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions._importers.run_builder import RunBuilder

_SENDS_ITS_OWN = "A script sends its own inputs. Attach it to change them."
_LACKING: dict[str, tuple[Capability, ...]] = {
    "A script cannot be started from here.": ("fork",),
    _SENDS_ITS_OWN: ("change_action", "skip_action", "perform"),
    "A script logs a reply once it has it. Attach it to hold one.": (
        *("before_reply", "parse_error", "edit_prompt", "edit_reply"),
        "edit_hints",
    ),
    "A script is not probed.": NEED_EXPLORING,
}


class ScriptDoor(Phone):
    """It holds the script's inputs, and has only the script's word for the screen."""

    @property
    def asks(self) -> bool:
        """Most scripts want no approvals, so no model is loaded until one does."""
        return False

    def _has_left(self, seen: Screen) -> bool:
        return False


class Script(Driver):
    door = ScriptDoor

    def __init__(self, started: RunStarted) -> None:
        self.goal, self._started = started.goal, started

    def explores(self, settings: Settings) -> bool:
        return False

    def introduce(self, run: Run) -> RunStarted:
        lacking = {name: why for why, names in _LACKING.items() for name in names}
        return replace(self._started, driver="script", unavailable=lacking)


class ScriptRunBuilder(RunBuilder):
    """What the script logs, written into a run."""

    def _begin(self, sink: ReadableSink, started: RunStarted) -> Journal:
        phone, clock = _LoggedPhone(started.device, self), _LoggedTime(self)
        self.run = Run(Script(started), Settings(), phone, sink, clock, RunControl())
        self.run.begin()
        return self.run.journal

    def _end(self, finished: RunFinished) -> None:
        self.run.end(finished)


@dataclass
class _LoggedPhone(Device):
    info: DeviceInfo
    builder: RunBuilder

    def capture(self) -> Screen:
        return self.builder.current_screen()

    def perform(self, action: Action) -> None:
        raise InputRefusedError(_SENDS_ITS_OWN)


@dataclass
class _LoggedTime(Clock):
    builder: RunBuilder
    virtual = False

    def now(self) -> float:
        return self.builder.stamp

    def sleep(self, seconds: float) -> None:
        """Only the script moves its time on."""
