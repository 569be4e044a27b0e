"""One agent on one task with one seed."""

import sys
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from pydantic import BaseModel

from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._analysis.summary import Summary, summarise
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.clock import VirtualClock, WallClock
from mobile_explorer_core._basics.credentials import without_credentials
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.registry import is_simulated, open_device
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._evaluation.audit import Audit
from mobile_explorer_core._evaluation.resources import Meter
from mobile_explorer_core._evaluation.suite_tasks import OutsideTask, Task, Verdict
from mobile_explorer_core._evaluation.variants import Variant
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.events import Event, Noted, Outcome
from mobile_explorer_core._record.sink import MemorySink, ReadableSink
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._run.run import Run

if TYPE_CHECKING:
    from mobile_explorer_core._evaluation.mobilegym.audit import MobileGymAudit

    AnyAudit = Audit | MobileGymAudit | None

#: The most controls that a page of each kind has.
COMPLEXITY = {"simple": 10, "medium": 25, "complicated": 10**9}
_WARM_UP_SEED_OFFSET = 1


class Episode(BaseModel, frozen=True):
    variant: Variant
    task: Task | OutsideTask
    seed: int
    wall_clock: bool = False
    approve_all: bool = False
    may_probe: tuple[str, ...] = ()
    questions: str = ""
    """The folder through which a person can be asked for consent, if there is one."""


class Result(BaseModel):
    agent: str
    task: str
    category: str
    seed: int
    success: bool = False
    score: float | None = None
    """A benchmark's own, with partial credit."""
    outcome: Outcome = "error"
    error: str | None = None
    crashed: bool = False
    """No figures came back, so it counts as a failure and stays out of the means."""
    counts: bool = True
    """False if the task was done before the agent began. It then stays out of every figure."""
    simulated: bool = True
    steps: int = 0
    model_calls: int = 0
    seconds: float = 0.0
    crawl_seconds: float = 0.0
    rollback_wait: float = 0.0
    probes: int = 0
    side_effects: int | None = 0
    """By the true state where that is known. Elsewhere, those noticed by an agent that looks."""
    false_restores: int | None = None
    """Known only on the virtual phone, and in MobileGym's tasks."""
    rollbacks: dict[str, dict[str, int]] = {}
    """By page complexity, then `level1`, `level2` or `failed`."""
    hints_given: int = 0
    hints_followed: int = 0
    cpu_seconds: float | None = None
    peak_megabytes: float | None = None
    joules: float | None = None
    session: str = ""
    """The file's name in the experiment's folder."""
    reason: str = ""
    """Why it failed: the check that did not hold, or how the run ended."""

    @classmethod
    def of(cls, episode: Episode) -> "Result":
        task = episode.task
        return cls(
            agent=episode.variant.name, task=task.id, category=task.category, seed=episode.seed
        )

    @classmethod
    def of_crash(cls, episode: Episode, error: Exception) -> "Result":
        cause = without_credentials(f"{type(error).__name__}: {error}")
        crashed = {"crashed": True, "error": cause, "reason": "The episode crashed."}
        return cls.of(episode).model_copy(update=crashed)


class Trial(Protocol):
    """A task that has been set up on a device."""

    @property
    def goal(self) -> str: ...

    def verdict(self, device: Device, answer: str) -> Verdict: ...


@dataclass(frozen=True, slots=True)
class _DoneAlready:
    goal: str

    def verdict(self, device: Device, answer: str) -> Verdict:
        why = "Not counted: its checks held before it began. Put the phone back between episodes."
        return Verdict(why, counts=False)


def set_up(task: Task | OutsideTask, seed: int, device: Device) -> "tuple[Trial, AnyAudit]":
    if isinstance(task, Task):
        instance = task.instantiate(seed)
        instance.prepare(device)
        if device.info.real and instance.is_met_already(device):
            return _DoneAlready(instance.goal), None
        return instance, Audit(device) if isinstance(device, VirtualPhone) else None
    # Only now, as they need Playwright.
    from mobile_explorer_core._devices.mobilegym.phone import MobileGymPhone
    from mobile_explorer_core._evaluation.mobilegym.trial import MobileGymTrial

    if not isinstance(device, MobileGymPhone):
        raise UsageError(f"The task '{task.id}' cannot be set up on {device.info.name}.")
    trial = MobileGymTrial(task, seed, device)
    return trial, trial.audit


def run_episode(
    episode: Episode, reasoner: Reasoner, sink: ReadableSink, control: RunControl, map_folder: Path
) -> Result:
    """`map_folder` is a new one, so that it starts afresh and leaves the user's own maps alone."""
    maps = MapStore(map_folder)
    if episode.variant.warm:
        _play(episode, episode.seed + _WARM_UP_SEED_OFFSET, reasoner, MemorySink(), maps, control)
        if control.stop_wanted.is_set():
            raise UsageError("Stopped during the warm-up.")
    return _play(episode, episode.seed, reasoner, sink, maps, control)


def _play(
    episode: Episode,
    seed: int,
    reasoner: Reasoner,
    sink: ReadableSink,
    maps: MapStore,
    control: RunControl,
) -> Result:
    settings = episode.variant.settings.changed(seed=seed, max_steps=episode.task.max_steps)
    virtual_time = is_simulated(settings.device) and not episode.wall_clock
    clock = VirtualClock() if virtual_time else WallClock()
    meter = Meter()
    with closing(open_device(settings.device, clock, seed)) as device:
        trial, audit = set_up(episode.task, seed, device)
        driver, observer = Engine(trial.goal, reasoner), Observer(audit)
        run = Run(driver, settings, device, sink, clock, control, observer, maps)
        for _ in run.steps():
            if not virtual_time:
                meter.sample()
        if run.refusal:
            raise run.refusal
        summary = summarise(observer.state)
        verdict = verdict_on(trial, device, summary)
    return result_of(episode, summary, verdict, observer, meter)


def result_of(
    episode: Episode, summary: Summary, verdict: Verdict, observer: "Observer", meter: Meter
) -> Result:
    shared = {
        name: getattr(summary, name) for name in Result.model_fields if hasattr(summary, name)
    }
    audit = observer.audit
    noticed = noticed_side_effects(episode.variant, summary.probes, summary.side_effects)
    return Result.of(episode).model_copy(
        update=shared
        | {
            "agent": episode.variant.name,
            "success": not verdict.failure,
            "score": verdict.score,
            "reason": verdict.failure,
            "counts": verdict.counts,
            "side_effects": audit.side_effects if audit else noticed,
            "false_restores": audit.false_restores if audit else None,
            "rollbacks": _rollbacks_by_complexity(observer.state),
            "cpu_seconds": meter.cpu_seconds(),
            "peak_megabytes": meter.peak_megabytes(),
            "joules": meter.joules(),
        }
    )


def noticed_side_effects(variant: Variant, probes: int, noticed: int) -> int | None:
    """An agent that probes and never looks for them has not shown that there were none."""
    return (
        noticed if variant.settings.resolved_agent().side_effect_detection or not probes else None
    )


def verdict_on(trial: Trial, device: Device, summary: Summary) -> Verdict:
    ending = "" if summary.outcome == "done" else f"The run ended as {summary.outcome}."
    # After an error or a stop, the phone may not be there to look at.
    if summary.outcome not in ("done", "gave_up", "step_limit"):
        return Verdict(ending)
    verdict = trial.verdict(device, summary.answer)
    return verdict._replace(failure=f"{ending} {verdict.failure}".strip())


class Observer(Watcher):
    def __init__(self, audit: "AnyAudit") -> None:
        self.state = RunState()
        self.audit = audit

    def event(self, event: Event) -> None:
        self.state.apply(event)
        if self.audit:
            self.audit.event(event)
        if isinstance(event, Noted) and event.kind == "warning":
            _warn_once(event.message)


@cache
def _warn_once(message: str) -> None:
    """Nobody watches an episode, and it may be that a deny rule or a proxy is doing nothing."""
    with suppress(OSError):
        print("WARNING:", "".join(filter(str.isprintable, message)), file=sys.stderr)


def _rollbacks_by_complexity(state: RunState) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in COMPLEXITY}
    for step in state.steps:
        kind = next(
            kind for kind, most in COMPLEXITY.items() if step.started.screen.controls <= most
        )
        for probe in step.probes:
            if probe.finished and probe.rollbacks:
                restored = probe.finished.result == "restored"
                counts[kind][
                    f"level{probe.rollbacks[-1].started.level}" if restored else "failed"
                ] += 1
    return {kind: dict(count) for kind, count in counts.items()}
