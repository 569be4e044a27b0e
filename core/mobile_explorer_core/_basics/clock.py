"""Injected time: the same engine runs on the wall clock, or as fast as it can compute."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager


class Clock(ABC):
    """Seconds since the clock was made."""

    virtual: bool

    @abstractmethod
    def now(self) -> float: ...

    @abstractmethod
    def sleep(self, seconds: float) -> None: ...

    @contextmanager
    def skipping(self) -> Iterator[None]:
        """Within this block, sleeping moves the time on without waiting."""
        yield


class VirtualClock(Clock):
    """Moves only when something sleeps, so a run repeats exactly."""

    virtual = True

    def __init__(self) -> None:
        self._now = 0.0

    def now(self) -> float:
        return self._now

    def sleep(self, seconds: float) -> None:
        self._now += max(seconds, 0.0)


class WallClock(Clock):
    virtual = False

    def __init__(self) -> None:
        self._origin = time.monotonic()
        self._skipped_to: float | None = None

    def now(self) -> float:
        return time.monotonic() - self._origin if self._skipped_to is None else self._skipped_to

    def sleep(self, seconds: float) -> None:
        if self._skipped_to is None:
            time.sleep(max(seconds, 0.0))
        else:
            self._skipped_to += max(seconds, 0.0)

    @contextmanager
    def skipping(self) -> Iterator[None]:
        self._skipped_to = self.now()
        try:
            yield
        finally:
            self._origin = time.monotonic() - self.now()
            self._skipped_to = None
