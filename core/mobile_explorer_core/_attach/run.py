"""An outside agent's command, behind its proxies, as the driver of a run."""

import signal
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import cast

from mobile_explorer_core._attach.adb.link import Upstream
from mobile_explorer_core._attach.adb.proxy import AdbProxy
from mobile_explorer_core._attach.adb.target import (
    open_target,
    reached,
    with_our_tree,
)
from mobile_explorer_core._attach.calls import Call, Calls
from mobile_explorer_core._attach.command import OutsideAgent, started
from mobile_explorer_core._attach.door import AttachedPhone
from mobile_explorer_core._attach.heard.inbox import LOOPBACK, Inbox
from mobile_explorer_core._attach.model.proxy import ModelProxy
from mobile_explorer_core._attach.pauses import NOT_EXPLORING
from mobile_explorer_core._attach.steps import Steps
from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._reasoners.served.address import remote_host
from mobile_explorer_core._record.drivers import NEED_EXPLORING
from mobile_explorer_core._record.events import RunFinished, RunStarted
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._run.run import Driver, Driving, Run
from mobile_explorer_core._settings.settings import TUNABLE, Settings


class AttachedCommand(Driver):
    door = AttachedPhone
    answer: Callable[[Call], bool] | None = None
    """For a replay: is offered each call first, and says whether no server is to be asked."""
    has_server = True

    def __init__(self, goal: str, agent: OutsideAgent, explore: bool = False) -> None:
        """An empty goal is taken from the command, if it has one."""
        self.goal = (goal or agent.likely_goal()).encode(errors="replace").decode()
        self.inbox = Inbox()
        self._agent = agent
        self._explore = explore
        self._model_url = ""
        self._calls: Calls | None = None

    @property
    def secrets(self) -> set[str]:
        """The keys and passwords heard so far, which the command itself may hold."""
        return self._calls.secrets if self._calls else set()

    def adopt(self, settings: Settings) -> Settings:
        # The sliders and the safety rules apply. A baseline's way of probing does not.
        return settings.changed(agent=Settings().agent)

    def open_device(self, settings: Settings, clock: Clock) -> Device:
        return open_target(settings.device, clock, self._explore, settings.seed)

    def explores(self, settings: Settings) -> bool:
        return self._explore

    def introduce(self, run: Run) -> RunStarted:
        url, name = self._model_url, self._agent.name if self._agent.command else ""
        tuning = run.settings.model_dump(mode="json", include=set(TUNABLE) - {"max_steps"})
        unprobed = {} if self._explore else dict.fromkeys(NEED_EXPLORING, NOT_EXPLORING)
        return RunStarted(
            goal=(self._calls and self._calls.scrubbed(self.goal)) or f"Run of {name}",
            settings={**(tuning if self._explore else {}), "agent": name},
            device=run.phone.device.info,
            model=ModelInfo(url or "none", "", False, remote_host(url), takes_routes=False),
            driver="command",
            unavailable=unprobed,
        )

    def drive(self, run: Run) -> Driving:
        yield from ()  # The agent takes its steps at its own pace.
        return _ending(self._follow(run))

    def _follow(self, run: Run) -> int:
        """Returns the command's exit status."""
        agent, phone, inbox = self._agent, cast(AttachedPhone, run.phone), self.inbox
        self._calls = calls = Calls(run.journal, self.goal, self.answer)
        inbox.explores = phone.keeps_own_picture = self._explore
        inbox.asks = phone.asks
        inbox.may_pause = lambda: phone.debugger.may_pause
        agent.check()
        self._model_url = agent.model_url()
        phone.warm_up()
        run.load()
        with ExitStack() as stack:
            upstream = stack.enter_context(reached(phone.device))
            adb = stack.enter_context(closing(AdbProxy(upstream, inbox)))
            if phone.device.info.serial and not phone.listened_to:
                adb.streams.serve_dumps = partial(
                    with_our_tree, device=phone.device, upstream=upstream
                )
            server, port = self._model_url if self.has_server else "", agent.proxy_port()
            model = stack.enter_context(
                closing(ModelProxy(server, inbox, run.watcher.text, port, bool(self.answer)))
            )
            phone.stop.poll()
            # The agent ends before the proxies do, lest it send an input again some other way.
            with started(
                agent, Upstream(LOOPBACK, adb.port, upstream.serial), model.url
            ) as process:
                run.begin()

                def ended() -> bool:
                    return process.poll() is not None

                steps = Steps(run, inbox, calls, agent.preset, ended)
                try:
                    steps.follow()
                finally:
                    inbox.closed.set()
                    steps.finish(ended())
                return process.wait()


def served_model(model: str) -> str:
    """An outside agent shares the model of our own if that is a server."""
    return model if model.strip().lower().startswith(("http://", "https://")) else ""


def _ending(status: int) -> RunFinished:
    if status == 0:
        return RunFinished(outcome="done")
    how = f"with status {status}" if status > 0 else f"by a signal ({signal.strsignal(-status)})"
    return RunFinished(outcome="error", error=f"The command ended {how}.")
