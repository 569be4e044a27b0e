"""Runs the episodes that an experiment still lacks."""

import json
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack, closing, suppress
from typing import Any

from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_app._experiments.plan import Plan
from mobile_explorer_app._experiments.pools import ClusterPool, LocalPool, Played, Pool
from mobile_explorer_app._experiments.questions import Asker, put_questions
from mobile_explorer_app._experiments.report import write_report
from mobile_explorer_core._basics.clock import VirtualClock, WallClock
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._basics.paths import write_whole
from mobile_explorer_core._basics.stopping import STOPPING_SECONDS
from mobile_explorer_core._devices.registry import is_simulated, open_device, reserve_device
from mobile_explorer_core._evaluation.episode import Episode, Result
from mobile_explorer_core._evaluation.suite import OutsideSuite
from mobile_explorer_core._reasoners.registry import open_reasoner

_MOST_DEFAULT_WORKERS = 8  # Each one loads its own embedding model.

#: The slot, the file name and the episode of each that is under way.
_Running = dict[Played, tuple[int, str, Episode]]


def check_plan(plan: Plan, devices: Sequence[str]) -> None:
    """Find a missing phone or model now, rather than in every episode."""
    if len(devices) > 1 and not all(spec.startswith("adb:") for spec in devices):
        raise UsageError("Several --device options must each name a phone, as adb:SERIAL.")
    kind = devices[0].partition(":")[0].strip().lower()
    if isinstance(plan.suite, OutsideSuite):
        if kind != "mobilegym":
            raise UsageError(
                "These tasks need MobileGym itself. Start it as its README says, and add "
                "--device mobilegym:URL."
            )
    elif kind != "virtual" and (
        needy := next((x for x in plan.suite.tasks if x.needs_virtual), None)
    ):
        raise UsageError(
            f"The task '{needy.id}' needs the virtual phone. "
            "Use --device virtual, or a suite with on-screen checks only."
        )
    for spec in devices:
        open_device(spec, VirtualClock() if is_simulated(spec) else WallClock()).close()
    ours = {each.settings.model: each.settings for each in plan.variants if not each.command}
    for settings in ours.values():
        open_reasoner(settings).close()
    for each in plan.variants:
        if each.command:
            # Only now, as it brings the proxies' HTTP library.
            from mobile_explorer_core._evaluation.outside_episode import outside_agent

            outside_agent(each.command, each.settings.model).check()


def run_experiment(
    experiment: Experiment,
    devices: Sequence[str],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    approve_all: bool = False,
    may_probe: Sequence[str] = (),
    ask: Asker = lambda request, reply: reply(None),
    progress: Callable[[int], None] = lambda done: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> None:
    """`devices` is one simulated device, or phones that each take one episode at a time."""
    plan = experiment.plan
    waiting = deque(each for each in plan.in_turns() if experiment.result(each[0]) is None)
    running: _Running = {}
    progress(plan.size - len(waiting))
    phones = [] if is_simulated(devices[0]) else list(dict.fromkeys(devices))
    with ExitStack() as stack:
        # A cluster's workers are on other computers, where each episode takes its own lock.
        for spec in [] if scheduler else phones:
            stack.enter_context(reserve_device(spec))
        pool = stack.enter_context(closing(_pool(plan, len(phones), workers, scheduler)))
        questions = pool.questions
        allowed = {
            "approve_all": approve_all,
            "may_probe": tuple(may_probe),
            "questions": str(questions or ""),
        }
        free = list(range(len(phones) or pool.slots))
        try:
            while (waiting or running) and not cancelled():
                while waiting and free:
                    slot, (name, episode) = free.pop(), waiting.popleft()
                    sent = _order(episode, phones[slot] if phones else devices[0], allowed)
                    running[pool.submit(slot, sent)] = slot, name, episode
                if questions:
                    put_questions(questions, ask)
                ended = wait(running, 0.2, FIRST_COMPLETED).done
                # A signal to the whole group may have ended an episode by ending its model.
                for played in () if cancelled() else ended:
                    slot, name, episode = running.pop(played)
                    free.append(slot)
                    _keep(experiment, name, episode, played)
                    progress(plan.size - len(waiting) - len(running))
        except Exception:
            with suppress(ExplorerError):
                _wind_down(experiment, pool, running)
            raise
        _wind_down(experiment, pool, running)
    if not (waiting or running):
        write_report(experiment)


def _order(episode: Episode, device: str, allowed: dict[str, Any]) -> str:
    settings = episode.variant.settings.changed(device=device)
    variant = episode.variant.model_copy(update={"settings": settings})
    sent = episode.model_copy(update={"variant": variant, **allowed})
    # Not `model_dump_json`, which is for storing, and masks what a plug-in's address holds.
    return json.dumps(sent.model_dump())


def _wind_down(experiment: Experiment, pool: Pool, running: _Running) -> None:
    """Let each episode under way put its phone back, and keep its session."""
    if running:
        pool.stop()
        for played in wait(running, STOPPING_SECONDS).done:
            if played.exception() is None:
                _keep(experiment, *running[played][1:], played, stopping=True)


def _pool(plan: Plan, phones: int, workers: int | None, scheduler: str | None) -> Pool:
    if scheduler:
        return ClusterPool(scheduler)
    # Episodes that shared a real model or the wall clock would spoil each other's timings.
    timed = plan.wall_clock or any(
        each.command or each.settings.model != "navigator" for each in plan.variants
    )
    usual = 1 if timed else min(os.cpu_count() or 1, _MOST_DEFAULT_WORKERS)
    return LocalPool(phones or workers or usual)


def _keep(
    experiment: Experiment, name: str, episode: Episode, played: Played, stopping: bool = False
) -> None:
    try:
        result_json, session, passwords = played.result()
    except UsageError:
        raise
    except Exception as error:
        experiment.keep(name, Result.of_crash(episode, error), b"")
        return
    result = Result.model_validate_json(result_json)
    experiment.conceal(passwords)
    if stopping and result.outcome in ("stopped", "error"):
        # Being cut short is no fault of the agent's: without a result, it is run again.
        write_whole(experiment.session_path(name), session)
    else:
        experiment.keep(name, result, session)
