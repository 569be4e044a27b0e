"""Runs the episodes that an experiment still lacks."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import closing

from mobile_explorer_app._experiments.experiment import Experiment, Plan
from mobile_explorer_app._experiments.pools import ClusterPool, LocalPool, Played, Pool
from mobile_explorer_app._experiments.report import write_report
from mobile_explorer_core._clock import VirtualClock, WallClock
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._errors import UsageError
from mobile_explorer_core._evaluation.episode import Episode, Result, is_simulated_device
from mobile_explorer_core._reasoners.registry import open_reasoner

_MOST_DEFAULT_WORKERS = 8


def check_plan(plan: Plan, devices: Sequence[str]) -> None:
    """Find a missing phone or model now, rather than in every episode."""
    if len(devices) > 1 and not all(spec.startswith("adb:") for spec in devices):
        raise UsageError("Several --device options must each name a phone, as adb:SERIAL.")
    needy = next((task for task in plan.suite.tasks if task.needs_virtual), None)
    if needy and devices[0].strip().lower() != "virtual":
        raise UsageError(
            f"The task '{needy.id}' needs the virtual phone. "
            "Use --device virtual, or a suite with on-screen checks only."
        )
    for spec in devices:
        open_device(spec, VirtualClock() if is_simulated_device(spec) else WallClock()).close()
    for settings in {each.settings.model: each.settings for each in plan.variants}.values():
        open_reasoner(settings).close()


def run_experiment(
    experiment: Experiment,
    devices: Sequence[str],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    approve_all: bool = False,
    progress: Callable[[int], None] = lambda done: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> None:
    """`devices` is one simulated device, or phones that each take one episode at a time."""
    plan = experiment.plan
    waiting = deque(each for each in plan.episodes() if experiment.result(each[0]) is None)
    running: dict[Played, tuple[int, str, Episode]] = {}
    progress(plan.size - len(waiting))
    phones = [] if is_simulated_device(devices[0]) else list(dict.fromkeys(devices))
    with closing(_pool(plan, len(phones), workers, scheduler)) as pool:
        free = list(range(len(phones) or pool.slots))
        while waiting or running:
            if cancelled():
                return
            while waiting and free:
                slot, (name, episode) = free.pop(), waiting.popleft()
                settings = episode.variant.settings.changed(
                    device=phones[slot] if phones else devices[0]
                )
                variant = episode.variant.model_copy(update={"settings": settings})
                sent = episode.model_copy(update={"variant": variant, "approve_all": approve_all})
                running[pool.submit(slot, sent.model_dump_json())] = slot, name, episode
            for played in wait(running, 0.2, FIRST_COMPLETED).done:
                slot, name, episode = running.pop(played)
                free.append(slot)
                experiment.keep(name, *_outcome(played, episode))
                progress(plan.size - len(waiting) - len(running))
    write_report(experiment)


def _pool(plan: Plan, phones: int, workers: int | None, scheduler: str | None) -> Pool:
    if scheduler:
        return ClusterPool(scheduler)
    # Episodes that shared a real model or the wall clock would spoil each other's timings.
    timed = plan.wall_clock or any(each.settings.model != "navigator" for each in plan.variants)
    usual = 1 if timed else min(os.cpu_count() or 1, _MOST_DEFAULT_WORKERS)
    return LocalPool(phones or workers or usual)


def _outcome(played: Played, episode: Episode) -> tuple[Result, bytes]:
    try:
        result, session = played.result()
    except UsageError:
        raise
    except Exception as error:
        crash = {"crashed": True, "error": f"{type(error).__name__}: {error}"}
        return Result.of(episode).model_copy(update=crash), b""
    return Result.model_validate_json(result), session
