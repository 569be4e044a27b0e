"""One run of an outside agent, from starting the proxies to its last event."""

import logging
import signal
from contextlib import ExitStack, closing
from functools import partial

from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._attach.adb.link import Upstream
from mobile_explorer_core._attach.adb.proxy import AdbProxy
from mobile_explorer_core._attach.adb.target import SharedDevice, is_on_adb, reached, with_our_tree
from mobile_explorer_core._attach.calls import Calls
from mobile_explorer_core._attach.command import OutsideAgent, started
from mobile_explorer_core._attach.door import AttachedPhone
from mobile_explorer_core._attach.exploring import Exploring
from mobile_explorer_core._attach.heard.inbox import LOOPBACK, Inbox
from mobile_explorer_core._attach.loops import LoopWatch
from mobile_explorer_core._attach.model.proxy import ModelProxy
from mobile_explorer_core._attach.pauses import NOT_EXPLORING
from mobile_explorer_core._attach.steps import Steps
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._control.early_exits import Abort, Stop
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._reasoners.served.address import remote_host
from mobile_explorer_core._record.events import Outcome, RunFinished, RunStarted
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._record.sink import ReadableSink
from mobile_explorer_core._record.versions import versions
from mobile_explorer_core._settings.settings import TUNABLE, Settings

_log = logging.getLogger(__name__)

_NEVER = {
    "fork": "An outside agent keeps its own state, so its run cannot begin again from a step.",
}
_NEED_EXPLORING = (
    *("probe", "change_settings", "before_probe", "level2", "failed_rollback", "side_effect"),
    "distance_above",
)


class AttachedRun:
    """The thread that calls `run` owns the device until it returns, and leaves it open.

    Open the device with `open_target`. An empty goal is taken from the command, if it has one.
    """

    def __init__(
        self,
        goal: str,
        agent: OutsideAgent,
        device: Device,
        sink: ReadableSink,
        clock: Clock,
        control: RunControl | None = None,
        watcher: Watcher | None = None,
        *,
        explore: bool = False,
        settings: Settings | None = None,
        approve_all: bool = False,
        maps: MapStore | None = None,
    ) -> None:
        """`settings` tune the exploring."""
        self.refusal: UsageError | None = None
        """Set if the run could not even begin, for want of the command, say."""
        self.finished: RunFinished | None = None
        self._goal = (goal or agent.likely_goal()).encode(errors="replace").decode()
        self._agent = agent
        self._settings = settings or Settings()
        self._watcher = watcher or Watcher()
        self._inbox = Inbox()
        self._model_url = ""
        self._begun = False
        time = WorkingTime(clock)
        self._journal = journal = Journal(sink, time.now, outlive_failure=True)
        journal.listeners.append(self._watcher.event)
        self._calls = Calls(journal, self._goal)
        self._loops = LoopWatch(journal, sink)
        shared = device if hasattr(device, "listens") else SharedDevice(device)
        control = control or RunControl(attended=False)
        self._phone = phone = AttachedPhone(
            shared,
            time,
            journal,
            control,
            self._watcher,
            approve_all,
            self._settings.multilingual_model,
        )
        self._exploring = (
            Exploring(self._goal, self._settings, phone, self._inbox, maps) if explore else None
        )
        self._inbox.explores = explore
        self._inbox.may_pause = lambda: phone.debugger.may_pause

    @property
    def secrets(self) -> set[str]:
        """The keys and passwords heard so far, which the command itself may hold."""
        return self._journal.secrets | self._calls.keys

    def run(self) -> Outcome:
        """Every failure ends up in the record, as the outcome `error`."""
        try:
            finished = _ending(self._follow_agent())
        except (Stop, Abort) as stop:
            finished = RunFinished(outcome="stopped", error=str(stop) or None)
        except ExplorerError as error:
            if isinstance(error, UsageError) and not self._begun:
                self.refusal = error
            finished = RunFinished(outcome="error", error=str(error))
        except Exception as error:
            _log.exception("The attached run failed.")
            finished = RunFinished(outcome="error", error=f"{type(error).__name__}: {error}")
        self._begin()
        if self._exploring:
            self._exploring.maps.save()
        if self._journal.failure:
            finished = RunFinished(outcome="error", error=str(self._journal.failure))
        self.finished = finished
        self._journal.emit(finished)
        return finished.outcome

    def _follow_agent(self) -> int:
        """Returns its exit status."""
        agent, phone, inbox = self._agent, self._phone, self._inbox
        agent.check()
        self._model_url = agent.model_url()
        with phone.time.held(at=0.0):
            phone.warm_up()
            if self._exploring:
                phone.embedder.load(phone.progress)
        with ExitStack() as stack:
            upstream = stack.enter_context(reached(phone.device))
            adb = stack.enter_context(closing(AdbProxy(upstream, inbox)))
            if is_on_adb(phone.device) and not phone.listened_to:
                adb.streams.serve_dumps = partial(
                    with_our_tree, device=phone.device, upstream=upstream
                )
            model = stack.enter_context(
                closing(ModelProxy(self._model_url, inbox, self._watcher.text))
            )
            phone.stop.poll()
            # The agent ends before the proxies do, lest it send an input again some other way.
            with started(
                agent, Upstream(LOOPBACK, adb.port, upstream.serial), model.url
            ) as process:
                self._begin()

                def ended() -> bool:
                    return process.poll() is not None

                steps = Steps(
                    phone, inbox, self._calls, self._loops, self._exploring, agent.preset, ended
                )
                try:
                    steps.follow()
                finally:
                    inbox.closed.set()
                    steps.finish(ended())
                return process.wait()

    def _begin(self) -> None:
        if self._begun:
            return
        self._begun = True
        phone, url, explores = self._phone, self._model_url, self._exploring is not None
        tuning = self._settings.model_dump(mode="json", include=set(TUNABLE) - {"max_steps"})
        unprobed = {} if explores else dict.fromkeys(_NEED_EXPLORING, NOT_EXPLORING)
        name = self._agent.name if self._agent.command else ""
        with phone.time.held(at=0.0):
            self._journal.emit(
                RunStarted(
                    goal=self._calls.scrubbed(self._goal) or f"Run of {name}",
                    settings={**(tuning if explores else {}), "agent": name},
                    device=phone.device.info,
                    model=ModelInfo(url or "none", "", False, remote_host(url), takes_routes=False),
                    versions=versions(),
                    virtual_time=phone.clock.virtual,
                    attached=True,
                    unavailable=_NEVER | unprobed,
                )
            )


def _ending(status: int) -> RunFinished:
    if status == 0:
        return RunFinished(outcome="done")
    how = f"with status {status}" if status > 0 else f"by a signal ({signal.strsignal(-status)})"
    return RunFinished(outcome="error", error=f"The command ended {how}.")
