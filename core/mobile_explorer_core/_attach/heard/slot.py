"""The phone's one slot for automation, which `uiautomator dump` takes while it runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

#: The command gives up on a moving screen after ten.
_LONGEST_DUMP_SECONDS = 15.0


class Slot:
    def __init__(self) -> None:
        self.kept_agent_waiting = False
        self.service_runs = False
        """The agent has called uiautomator2's service, which then holds the slot."""
        self._lock = threading.Lock()

    @contextmanager
    def held(self) -> Iterator[None]:
        taken = self._lock.acquire(timeout=_LONGEST_DUMP_SECONDS)
        try:
            yield
        finally:
            if taken:
                self._lock.release()

    @contextmanager
    def for_agent(self) -> Iterator[None]:
        self.kept_agent_waiting |= self._lock.locked()
        with self.held():
            yield

    def await_ours(self) -> None:
        with self.for_agent():
            pass
