"""One run, from loading the models to its last event, and what it asks of its driver."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import replace

from mobile_explorer_core._app_map.keeper import MapKeeper
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._control.consent import stray_patterns
from mobile_explorer_core._control.early_exits import Abort, Stop
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._exploration.assembly import build_explorer
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.pace import Latencies
from mobile_explorer_core._language.detection import is_foreign_goal
from mobile_explorer_core._record.events import (
    Event,
    Outcome,
    RunFinished,
    RunStarted,
    SettingsChanged,
)
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.sink import Blobs, ReadableSink
from mobile_explorer_core._record.versions import versions
from mobile_explorer_core._run.loops import LoopWatch
from mobile_explorer_core._safety.rules import stray_rules
from mobile_explorer_core._settings.settings import Settings, tunable_changes

MAX_GOAL_CHARACTERS = 10_000

#: Yields after all but the last step, and returns how the run ends.
Driving = Generator[None, None, RunFinished]

_log = logging.getLogger(__name__)


def check_goal(goal: str) -> str:
    if not goal.strip():
        raise UsageError('The goal is empty. Say what to do, such as "Turn on dark theme".')
    if len(goal) > MAX_GOAL_CHARACTERS:
        raise UsageError(f"The goal is over {MAX_GOAL_CHARACTERS:,} characters. Shorten it.")
    return goal.strip().encode(errors="replace").decode()


class Driver(ABC):
    """Chooses a run's inputs. Make a new one for each run."""

    goal: str
    door: type[Phone] = Phone

    @property
    def takes_routes(self) -> bool:
        return False

    def adopt(self, settings: Settings) -> Settings:
        """Those that its run goes by."""
        return settings

    def open_device(self, settings: Settings, clock: Clock) -> Device:
        return open_device(settings.device, clock, settings.seed)

    @abstractmethod
    def explores(self, settings: Settings) -> bool:
        """Whether it probes or reads the app map, and so has controls ranked."""

    @abstractmethod
    def introduce(self, run: "Run") -> RunStarted:
        """The first event, also of a run that could not begin. The run adds versions and time."""

    def drive(self, run: "Run") -> Driving:
        """Call `run.begin` before recording anything. A UsageError until then refuses the run.

        A driver with a loop of its own, as a script has, calls `begin` and `end` itself instead.
        """
        raise NotImplementedError


class Run:
    """The thread that calls `run` owns the device until it returns, and leaves it open."""

    def __init__(
        self,
        driver: Driver,
        settings: Settings,
        device: Device,
        sink: ReadableSink,
        clock: Clock,
        control: RunControl | None = None,
        watcher: Watcher | None = None,
        maps: MapStore | None = None,
    ) -> None:
        self.refusal: UsageError | None = None
        """Set if the run could not even begin, for want of a model or a command, say."""
        self.finished: RunFinished | None = None
        self.driver, self.sink = driver, sink
        self.settings = settings = driver.adopt(settings)
        self.control = control = control or RunControl(attended=False)
        self.watcher = watcher = watcher or Watcher()
        time = WorkingTime(clock)
        self.journal = journal = Journal(sink, time.now, outlive_failure=True)
        journal.listeners.append(watcher.event)
        self.phone = driver.door(
            device, time, journal, control, watcher, settings.multilingual_model
        )
        self.loops = LoopWatch(journal, sink)
        self.latencies = Latencies()
        """Of the model, which tell how long there is to probe."""
        self.maps = MapKeeper(device.info, maps, journal, settings.resolved_agent().app_map)
        self.memory = Memory(self.maps.map)
        self._explorer: Explorer | None = None
        self._scored_by = ""
        self._begun = False

    def run(self) -> Outcome:
        """Every failure ends up in the record, as the outcome `error`."""
        for _ in self.steps():
            pass
        return self.finished.outcome if self.finished else "error"

    def steps(self) -> Generator[None, None, None]:
        """The same run for a harness with a loop of its own: yields after all but the last step."""
        try:
            finished = yield from self.driver.drive(self)
        except GeneratorExit:
            finished = RunFinished(outcome="step_limit")
        except (Stop, Abort) as stop:
            finished = RunFinished(outcome="stopped", error=str(stop) or None)
        except ExplorerError as error:
            if isinstance(error, UsageError) and not self._begun:
                self.refusal = error
            finished = RunFinished(outcome="error", error=str(error))
        except Exception as error:
            _log.exception("The run failed.")
            finished = RunFinished(outcome="error", error=f"{type(error).__name__}: {error}")
        self.end(finished)

    def end(self, finished: RunFinished) -> None:
        self._introduce()
        if self.driver.explores(self.settings):
            self.maps.save()
        if self.journal.failure:
            finished = RunFinished(outcome="error", error=str(self.journal.failure))
        self.finished = finished
        self.journal.emit(finished)

    def load(self) -> None:
        """A missing English model refuses the run, and a missing multilingual one warns in it."""
        ranks = self.driver.explores(self.settings) and not is_foreign_goal(self.driver.goal)
        if ranks or self.phone.asks:
            self.phone.embedder.load(self.phone.progress)

    def begin(self, past: Sequence[Event] = (), blobs: Blobs | None = None) -> None:
        """Record the start, and the `past` that it shares with another run. Time counts on."""
        phone, settings = self.phone, self.settings
        with phone.time.held(at=past[-1].time if past else 0.0):
            self.load()
            self._introduce()
            for event in past:
                self.journal.copy_blobs(event, blobs or self.sink)
                self.journal.copy(event)
                self.journal.step = event.step
            if self.driver.explores(settings):
                phone.embedder.notice_goal(self.driver.goal, phone.progress)
                phone.embedder.load(phone.progress)
            if settings.allow or settings.deny:
                for warning in stray_rules(settings, phone.app_names):
                    self.journal.note("warning", warning)
            if patterns := set(self.control.may_probe) - {"*"}:
                for warning in stray_patterns(sorted(patterns), phone.app_names):
                    self.journal.note("warning", warning)

    @property
    def explorer(self) -> Explorer:
        """A new one, with the same memory, once the settings or the embedding model change."""
        driver, phone = self.driver, self.phone
        if self._explorer is None or self._scored_by != phone.embedder.name:
            self._scored_by = phone.embedder.name
            self._explorer = build_explorer(
                driver.goal, self.settings, phone, self.memory, driver.takes_routes
            )
        return self._explorer

    def probing_time(self, prompt_size: int = 1) -> float:
        """The seconds for probing while the model answers."""
        adaptive = self.settings.resolved_agent().adaptive_budget
        return self.latencies.window(self.settings.budget, adaptive, prompt_size)

    def retune(self) -> None:
        """Before a step: take up the settings that a person changed, and the phone's language."""
        if changes := tunable_changes(self.settings, self.control.settings or self.settings):
            self.settings, self._explorer = self.settings.changed(**changes), None
            self.journal.emit(SettingsChanged(changes=changes))
        self.notice_language()

    def notice_language(self) -> None:
        if self.driver.explores(self.settings) or self.phone.device.info.real:
            self.phone.notice_language(self.phone.screen)

    def _introduce(self) -> None:
        if not self._begun:
            self._begun = True
            started, virtual = self.driver.introduce(self), self.phone.clock.virtual
            with self.phone.time.held(at=0.0):
                self.journal.emit(replace(started, versions=versions(), virtual_time=virtual))
