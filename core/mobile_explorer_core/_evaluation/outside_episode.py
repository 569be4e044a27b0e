"""Another program's agent on one task with one seed, through the proxies of `attach`."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

from mobile_explorer_core._analysis.summary import summarise
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._attach.adb.target import open_target
from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._attach.presets import find_preset
from mobile_explorer_core._attach.run import AttachedCommand, served_model
from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._evaluation.episode import (
    Episode,
    Observer,
    Result,
    result_of,
    set_up,
    verdict_on,
)
from mobile_explorer_core._evaluation.resources import Meter
from mobile_explorer_core._evaluation.variants import Command
from mobile_explorer_core._record.events import Event, StepStarted
from mobile_explorer_core._record.sink import ReadableSink
from mobile_explorer_core._run.run import Run

if TYPE_CHECKING:
    from mobile_explorer_core._evaluation.episode import AnyAudit

_POLL_SECONDS = 0.25
#: An answer is a sentence or two.
_LONGEST_ANSWER_BYTES = 4000


def outside_agent(command: Command, model: str) -> OutsideAgent:
    preset = find_preset(command.preset)
    return OutsideAgent(command.words, served_model(model), preset, reads_input=False)


def run_outside_episode(
    episode: Episode, command: Command, sink: ReadableSink, control: RunControl, map_folder: Path
) -> Result:
    settings, clock = episode.variant.settings.changed(seed=episode.seed), WallClock()
    meter = Meter()
    with ExitStack() as held, tempfile.TemporaryFile() as output:

        def in_hand(listening: bool = False) -> Device:
            held.close()
            device = (
                open_target(settings.device, clock, explore=False)
                if listening
                else open_device(settings.device, clock, episode.seed)
            )
            return held.enter_context(closing(device))

        trial, audit = set_up(episode.task, episode.seed, device := in_hand())
        # Setting up and judging need our service, which would break the agent's own tree dumps.
        lent = bool(device.info.serial) and not command.explore
        device = in_hand(listening=True) if lent else device
        limits = _Limits(audit, episode.task.max_steps, control)
        agent = outside_agent(command, settings.model)
        agent = replace(agent, output=output.fileno(), goal=trial.goal)
        driver, maps = AttachedCommand(trial.goal, agent, command.explore), MapStore(map_folder)
        run = Run(driver, settings, device, sink, clock, limits.control, limits, maps)
        with limits.kept(command.seconds, control, meter):
            run.run()
        if run.refusal:
            raise run.refusal
        summary = replace(summarise(limits.state), answer=_last_line(output))
        if summary.steps > episode.task.max_steps:
            summary = replace(summary, outcome="step_limit", steps=episode.task.max_steps)
        elif limits.late and summary.outcome == "stopped":
            late = f"The command had not ended after {command.seconds} s. --timeout allows more."
            summary = replace(summary, outcome="error", error=late)
        verdict = verdict_on(trial, in_hand() if lent else device, summary)
    return result_of(episode, summary, verdict, limits, meter)


class _Limits(Observer):
    """The command knows nothing of the task's limit on steps, so it is stopped there."""

    def __init__(self, audit: "AnyAudit", max_steps: int, experiment: RunControl) -> None:
        super().__init__(audit)
        self.control = RunControl(False, experiment.may_probe, experiment.approve_all)
        self.control.relay = experiment.relay
        self.late = False
        self._max_steps = max_steps

    def event(self, event: Event) -> None:
        super().event(event)
        if isinstance(event, StepStarted) and event.step > self._max_steps:
            self.control.stop()

    @contextmanager
    def kept(self, seconds: float, experiment: RunControl, meter: Meter) -> Iterator[None]:
        over, clock = threading.Event(), WallClock()

        def watch() -> None:
            while not over.wait(_POLL_SECONDS):
                meter.sample()
                self.late = clock.now() > seconds
                if self.late or experiment.stop_wanted.is_set():
                    self.control.stop()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            over.set()


def _last_line(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - _LONGEST_ANSWER_BYTES))
    return output.read().decode(errors="replace").strip().rpartition("\n")[2]
