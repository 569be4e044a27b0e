"""Where episodes run: in local processes, or on a Dask cluster."""

import multiprocessing
import os
import re
import secrets
import tempfile
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path

import psutil

from mobile_explorer_app._experiments.worker import (
    Outcome,
    play,
    play_locally,
    start_local_worker,
    stop_episodes,
)
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.spawning import shielding_children

Played = Future[Outcome]


class LocalPool:
    """A process of its own for each slot, so that a crash costs one episode."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._executors: dict[int, ProcessPoolExecutor] = {}
        self._pids: dict[int, Future[int]] = {}
        # Ours to remove, since a worker that is killed cannot.
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        #: Where workers leave questions for the person.
        self.questions = Path(self._scratch.name) / "questions"
        self.questions.mkdir()
        self._lifeline, self._held_end = multiprocessing.Pipe(duplex=False)

    def submit(self, slot: int, episode_json: str) -> Played:
        scratch = self._scratch.name
        if slot not in self._executors:
            context = multiprocessing.get_context("spawn")
            with shielding_children():
                executor = ProcessPoolExecutor(
                    1, context, start_local_worker, (scratch, self._lifeline)
                )
                self._executors[slot], self._pids[slot] = executor, executor.submit(os.getpid)
        try:
            return self._executors[slot].submit(play_locally, episode_json, scratch)
        except BrokenProcessPool:
            self._executors.pop(slot).shutdown()
            return self.submit(slot, episode_json)

    def stop(self) -> None:
        """Have the episodes under way roll back and end. Returns at once."""
        self._held_end.close()

    def close(self) -> None:
        self.stop()
        for slot, executor in self._executors.items():
            with suppress(psutil.Error, BrokenProcessPool):
                psutil.Process(self._pids[slot].result()).kill()
            executor.shutdown(cancel_futures=True)
        self._lifeline.close()
        self._scratch.cleanup()


_SCHEDULER_ADDRESS = re.compile(r"(?:[a-z]+://)?(?:[\w.-]+|\[[\w:.%]+\])(?::\d{1,5})?(?:/[\w/]*)?")


class ClusterPool:
    """Dask itself runs an episode again if its worker dies."""

    #: Its workers are on other computers, and cannot ask.
    questions = None

    def __init__(self, address: str) -> None:
        if not _SCHEDULER_ADDRESS.fullmatch(address):
            # It is not quoted, since it may hold a password.
            raise UsageError("--scheduler takes a host and a port, as in tcp://192.0.2.1:8786")
        try:
            from distributed import Client
        except ImportError as error:
            raise UsageError(
                '--scheduler needs Dask. In the clone, run: pip install ".[cluster]"'
            ) from error
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"No Dask scheduler answers at {address}. Start one with: dask scheduler"
            ) from error
        self._name = secrets.token_hex(8)
        self._executor = self._client.get_executor(pure=False)
        self.slots = max(2, 2 * sum(self._client.nthreads().values()))

    def submit(self, slot: int, episode_json: str) -> Played:
        played: Played = self._executor.submit(play, episode_json, self._name)
        return played

    def stop(self) -> None:
        with suppress(OSError):
            self._client.run(stop_episodes, self._name, on_error="ignore")

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


#: Either has numbered `slots`, each of which holds one episode at a time.
Pool = LocalPool | ClusterPool
