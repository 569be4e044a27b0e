"""Where episodes run: in local processes, or on a Dask cluster."""

import multiprocessing
import os
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Protocol

import psutil

from mobile_explorer_app._experiments.worker import play, start_local_worker
from mobile_explorer_core._errors import UsageError

Played = Future[tuple[str, bytes]]


class Pool(Protocol):
    """Has numbered slots, each of which holds one episode at a time."""

    slots: int

    def submit(self, slot: int, episode_json: str) -> Played: ...

    def close(self) -> None: ...


class LocalPool:
    """A process of its own for each slot, so that a crash costs one episode."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._executors: dict[int, ProcessPoolExecutor] = {}
        self._pids: dict[int, Future[int]] = {}

    def submit(self, slot: int, episode_json: str) -> Played:
        if slot not in self._executors:
            context = multiprocessing.get_context("spawn")
            self._executors[slot] = ProcessPoolExecutor(1, context, start_local_worker)
            self._pids[slot] = self._executors[slot].submit(os.getpid)
        try:
            return self._executors[slot].submit(play, episode_json)
        except BrokenProcessPool:
            self._executors.pop(slot).shutdown()
            return self.submit(slot, episode_json)

    def close(self) -> None:
        for slot, executor in self._executors.items():
            # An episode under way may take minutes, and is run again on resuming.
            with suppress(psutil.Error, BrokenProcessPool):
                psutil.Process(self._pids[slot].result()).kill()
            executor.shutdown(cancel_futures=True)


class ClusterPool:
    """Dask itself runs an episode again if its worker dies."""

    def __init__(self, address: str) -> None:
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
        self._executor = self._client.get_executor(pure=False)
        self.slots = max(2, 2 * sum(self._client.nthreads().values()))

    def submit(self, slot: int, episode_json: str) -> Played:
        played: Played = self._executor.submit(play, episode_json)
        return played

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
