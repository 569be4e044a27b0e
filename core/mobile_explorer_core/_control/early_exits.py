"""The ways in which a step is cut short."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._screens.gestures import Move


class Stop(Exception):
    """End the run, once the phone is rolled back. The message, if any, says why."""


class Abort(Exception):
    """End the run with no further input."""


class LookAfresh(Exception):
    """The phone is no longer where this step found it, and should be left where it is."""

    def __init__(self, why: str, moves: Sequence[Move] = (), by_person: bool = False) -> None:
        super().__init__(why)
        self.by_person = by_person
        self.moves = moves
        """What a person did to it during a pause."""


class StopCheck:
    """Turns a wish to stop, or a record that cannot be kept, into Stop or Abort."""

    def __init__(self, control: RunControl, journal: Journal) -> None:
        self._control = control
        self._journal = journal
        self._deferred = False
        self._cancels: list[Callable[[], None]] = []

    @property
    def wanted(self) -> bool:
        return self._control.stop_wanted.is_set() or self._journal.failure is not None

    def poll(self, urgent: bool = True) -> None:
        """Raise if the run is to end. If not `urgent`, only Abort is raised."""
        if self.wanted:
            for cancel in self._cancels:
                cancel()
            if self._control.abort_wanted.is_set():
                raise Abort
            if urgent and not self._deferred:
                raise Stop

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Within this block a Stop waits, so that a rollback can finish."""
        self._deferred = True
        try:
            yield
        finally:
            self._deferred = False

    @contextmanager
    def cancelling(self, cancel: Callable[[], None]) -> Iterator[None]:
        """Call `cancel` as soon as a stop is wanted, and in any case when the block ends."""
        self._cancels.append(cancel)
        try:
            yield
        finally:
            self._cancels.pop()()
