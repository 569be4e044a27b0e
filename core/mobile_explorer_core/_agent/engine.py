"""One run, from loading the models to its last event."""

import logging
import platform
from collections.abc import Generator
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from mobile_explorer_core._agent.actor import Actor
from mobile_explorer_core._agent.crawl import crawl
from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._agent.fork_replay import reach_fork
from mobile_explorer_core._agent.step import Ending, Stepper
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._clock import Clock
from mobile_explorer_core._control.debugger import Debugger
from mobile_explorer_core._control.early_exits import Abort, LookAfresh, Stop
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._errors import ExplorerError, UsageError
from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.map_keeper import MapKeeper
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.events import Outcome, RunFinished, RunStarted, SettingsChanged
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.sink import Sink
from mobile_explorer_core._relevance import shared_embedder
from mobile_explorer_core._safety.rules import stray_rules
from mobile_explorer_core._settings import TUNABLE, Settings

MAX_GOAL_CHARACTERS = 10_000

_log = logging.getLogger(__name__)
_LIBRARIES = (
    "mobile-explorer",
    "sentence-transformers",
    "imagehash",
    "uiautomator2",
    "llama-cpp-python",
)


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
        self._reasoner = reasoner
        self._fork = fork
        self._begun = False
        time = WorkingTime(clock)
        journal = Journal(sink, time.now, outlive_failure=True)
        journal.listeners.append(self._watcher.event)
        store = maps or MapStore.for_device(device.info.name)
        self._maps = MapKeeper(store, journal, wanted=settings.resolved_agent().app_map)
        phone = Phone(device, clock, journal, self._watcher)
        goal = fork.reveal(goal) if fork else goal
        self._context = Context(
            goal, settings, time, journal, phone, Memory(self._maps.map), shared_embedder()
        )
        self._debugger = Debugger(self._context, self._control)
        actor = Actor(self._context, self._debugger, self._control.attended, approve_all)
        self._stepper = Stepper(self._context, self._debugger, actor, reasoner, self._watcher)

    def run(self) -> Outcome:
        """Every failure ends up in the record, as the outcome `error`."""
        for _ in self.steps():
            pass
        return self.finished.outcome if self.finished else "error"

    def steps(self) -> Generator[None, None, None]:
        """The same run for a harness with a loop of its own: yields after all but the last step."""
        journal = self._context.journal
        try:
            self._prepare()
            ending = yield from self._loop()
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
        self._debugger.on_stop()
        self._begin()
        if self._context.agent.app_map:
            self._maps.save()
        if journal.failure:
            ending = Ending("error", error=str(journal.failure))
        self.finished = RunFinished(
            outcome=ending.outcome, error=ending.error, answer=ending.answer
        )
        journal.emit(self.finished)

    def _prepare(self) -> None:
        context = self._context
        with context.time.held(at=0.0):
            self._reasoner.load(self._progress)
            if context.agent.explore or context.charts:
                context.embedder.load(self._progress)
            self._begin()
            context.know_apps({app.package: app.name for app in context.phone.device.apps()})
            for warning in stray_rules(context.settings, context.app_names):
                context.journal.note("warning", warning)
        if self._fork:
            self._stepper.history = reach_fork(
                context, self._debugger, self._fork, self._control.attended
            )
            return
        context.phone.settle()
        if context.agent.crawl_first:
            try:
                crawl(context, self._stepper.prober)
            except LookAfresh:
                context.phone.settle()

    def _progress(self, what: str, fraction: float | None) -> None:
        self._debugger.poll()
        self._watcher.progress(what, fraction)

    def _begin(self) -> None:
        if self._begun:
            return
        self._begun = True
        context, fork = self._context, self._fork
        if fork and fork.secret:
            context.journal.conceal(fork.secret)
        with context.time.held(at=0.0):
            context.journal.emit(
                RunStarted(
                    goal=context.goal,
                    settings=context.settings.model_dump(mode="json"),
                    device=context.phone.device.info,
                    model=self._reasoner.info,
                    versions=_versions(),
                    virtual_time=context.time.clock.virtual,
                    forked_from=fork.name if fork else "",
                    fork_step=fork.step if fork else 0,
                )
            )

    def _loop(self) -> Generator[None, None, Ending]:
        while self._context.journal.step < self._context.settings.max_steps:
            self._debugger.poll()
            self._take_settings()
            if ending := self._stepper.step():
                return ending
            yield
        return Ending("step_limit")

    def _take_settings(self) -> None:
        context, wanted = self._context, self._control.settings
        if wanted is None:
            return
        now, new = (
            each.model_dump(mode="json", include=set(TUNABLE))
            for each in (context.settings, wanted)
        )
        if changes := {name: value for name, value in new.items() if value != now[name]}:
            context.use(context.settings.changed(**changes))
            context.journal.emit(SettingsChanged(changes=changes))


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in _LIBRARIES:
        try:
            versions[library] = version(library)
        except PackageNotFoundError:
            continue
    return versions
