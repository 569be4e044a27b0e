"""One run, from loading the models to its last event."""

import logging
from collections.abc import Generator

from mobile_explorer_core._agent.crawl import crawl
from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._agent.fork_replay import reach_fork
from mobile_explorer_core._agent.history import History
from mobile_explorer_core._agent.model_call import Model
from mobile_explorer_core._agent.step import Ending, Stepper
from mobile_explorer_core._app_map.keeper import MapKeeper
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._control.early_exits import Abort, LookAfresh, Stop
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._exploration.assembly import build_explorer
from mobile_explorer_core._exploration.explorer import Explorer
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._language.detection import is_foreign_goal
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.events import Outcome, RunFinished, RunStarted, SettingsChanged
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.sink import Sink
from mobile_explorer_core._record.versions import versions
from mobile_explorer_core._safety.rules import stray_rules
from mobile_explorer_core._settings.settings import Settings, tunable_changes

MAX_GOAL_CHARACTERS = 10_000

_log = logging.getLogger(__name__)


def check_goal(goal: str) -> str:
    if not goal.strip():
        raise UsageError('The goal is empty. Say what to do, such as "Turn on dark theme".')
    if len(goal) > MAX_GOAL_CHARACTERS:
        raise UsageError(f"The goal is over {MAX_GOAL_CHARACTERS:,} characters. Shorten it.")
    return goal.strip().encode(errors="replace").decode()


class Engine:
    """The thread that calls `run` owns the device until it returns."""

    def __init__(
        self,
        goal: str,
        settings: Settings,
        device: Device,
        reasoner: Reasoner,
        sink: Sink,
        clock: Clock,
        control: RunControl | None = None,
        watcher: Watcher | None = None,
        *,
        approve_all: bool = False,
        fork: Fork | None = None,
        maps: MapStore | None = None,
    ) -> None:
        self.refusal: UsageError | None = None
        """Set if the run could not even begin, for want of a model, say."""
        self.finished: RunFinished | None = None
        self._control = control or RunControl(attended=False)
        self._watcher = watcher or Watcher()
        self._goal = fork.reveal(goal) if fork else goal
        self._settings = settings
        self._fork = fork
        self._begun = False
        self._scored_by = ""
        time = WorkingTime(clock)
        self._journal = journal = Journal(sink, time.now, outlive_failure=True)
        journal.listeners.append(self._watcher.event)
        self._maps = MapKeeper(device.info, maps, journal, settings.resolved_agent().app_map)
        self._memory = Memory(self._maps.map)
        self._phone = Phone(
            device,
            time,
            journal,
            self._control,
            self._watcher,
            approve_all,
            settings.multilingual_model,
        )
        self._model = Model(reasoner, self._watcher.text)
        self._history = History(journal)

    def run(self) -> Outcome:
        """Every failure ends up in the record, as the outcome `error`."""
        for _ in self.steps():
            pass
        return self.finished.outcome if self.finished else "error"

    def steps(self) -> Generator[None, None, None]:
        """The same run for a harness with a loop of its own: yields after all but the last step."""
        journal = self._journal
        try:
            ending = yield from self._loop(self._prepare())
        except GeneratorExit:
            ending = Ending("step_limit")
        except (Stop, Abort) as stop:
            ending = Ending("stopped", error=str(stop) or None)
        except ExplorerError as error:
            if isinstance(error, UsageError) and not self._begun:
                self.refusal = error
            ending = Ending("error", error=str(error))
        except Exception as error:
            _log.exception("The run failed.")
            ending = Ending("error", error=f"{type(error).__name__}: {error}")
        self._begin()
        if self._settings.resolved_agent().app_map:
            self._maps.save()
        if journal.failure:
            ending = Ending("error", error=str(journal.failure))
        self.finished = RunFinished(
            outcome=ending.outcome, error=ending.error, answer=ending.answer
        )
        journal.emit(self.finished)

    def _prepare(self) -> Stepper:
        phone, agent = self._phone, self._settings.resolved_agent()
        with phone.time.held(at=0.0):
            self._model.reasoner.load(phone.progress)
            # A missing English model refuses the run, and a missing multilingual one warns in it.
            if self._ranks and not is_foreign_goal(self._goal):
                phone.embedder.load(phone.progress)
            self._begin()
            if self._ranks:
                phone.embedder.notice_goal(self._goal, phone.progress)
                phone.embedder.load(phone.progress)
            for warning in stray_rules(self._settings, phone.app_names):
                self._journal.note("warning", warning)
        explorer, stepper = self._assemble()
        if self._fork:
            latencies, delta = self._model.latencies, self._settings.delta
            told = reach_fork(explorer, self._fork, latencies, delta)
            self._history.turns += told.history
            self._history.notes += told.notes or ()
            return stepper
        phone.settle()
        if self._model_changed():
            explorer, stepper = self._assemble()
        if agent.crawl_first:
            try:
                crawl(explorer)
            except LookAfresh as moved:
                explorer.observe(*moved.moves)
                phone.settle()
        return stepper

    def _assemble(self) -> tuple[Explorer, Stepper]:
        goal, settings, routes = self._goal, self._settings, self._model.reasoner.info.takes_routes
        self._scored_by = self._phone.embedder.name
        explorer = build_explorer(goal, settings, self._phone, self._memory, routes)
        return explorer, Stepper(goal, settings, explorer, self._model, self._history)

    @property
    def _ranks(self) -> bool:
        agent = self._settings.resolved_agent()
        return agent.explore or agent.reads_map

    def _model_changed(self) -> bool:
        """Whether the phone's language has made the explorer's scores stale."""
        if self._ranks or self._phone.device.info.real:
            self._phone.notice_language(self._phone.screen)
        return self._scored_by != self._phone.embedder.name

    def _begin(self) -> None:
        if self._begun:
            return
        self._begun = True
        phone, fork = self._phone, self._fork
        if fork and fork.secret:
            self._journal.conceal(fork.secret)
        with phone.time.held(at=0.0):
            self._journal.emit(
                RunStarted(
                    goal=self._goal,
                    settings=self._settings.model_dump(mode="json"),
                    device=phone.device.info,
                    model=self._model.reasoner.info,
                    versions=versions(),
                    virtual_time=phone.time.clock.virtual,
                    forked_from=fork.name if fork else "",
                    fork_step=fork.step if fork else 0,
                )
            )

    def _loop(self, stepper: Stepper) -> Generator[None, None, Ending]:
        while self._journal.step < self._settings.max_steps:
            self._phone.stop.poll()
            if changes := tunable_changes(self._settings, self._control.settings or self._settings):
                self._settings = self._settings.changed(**changes)
                self._journal.emit(SettingsChanged(changes=changes))
            if self._model_changed() or changes:
                _, stepper = self._assemble()
            if ending := stepper.step():
                return ending
            yield
        return Ending("step_limit")
