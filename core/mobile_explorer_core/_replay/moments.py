"""The moments of one of our own agent's runs, in order, and the time that follows them.

The agent's decisions hang on its looks, its inputs and its calls, and on when each was. While a
replay does the same, it is given the same screens at the same times.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import TypeVar

from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.state import RunState

E = TypeVar("E", bound=ev.BaseEvent)

_MOMENTS = (*ev.MOMENTS, ev.StepStarted, ev.ModelAnswered)


class Moments:
    def __init__(self, state: RunState, time: WorkingTime) -> None:
        self._events = state.events
        self._moments = [each for each in state.events if isinstance(each, _MOMENTS)]
        self._time = time
        self._next = 0
        #: How far the replay's time is ahead, once it has gone its own way.
        self._ahead = 0.0

    @property
    def next(self) -> ev.Event | None:
        return self._moments[self._next] if self._next < len(self._moments) else None

    def find(
        self, kind: type[E], past: Callable[[ev.Event], bool], wanted: Callable[[E], bool]
    ) -> E | None:
        """The next that is wanted, going only `past` some."""
        for at in range(self._next, len(self._moments)):
            if isinstance(moment := self._moments[at], kind) and wanted(moment):
                return moment
            if not past(self._moments[at]):
                break
        return None

    def in_step(self, kind: type[E]) -> E | None:
        return self.find(kind, lambda each: not isinstance(each, ev.StepStarted), bool)

    def reach(self, moment: ev.BaseEvent) -> None:
        """Call just before the replay's own event for it."""
        self._next = bisect_left(self._moments, moment.seq, key=lambda each: each.seq) + 1
        if isinstance(moment, ev.StepStarted):
            self._ahead = max(0.0, self._time.now() - moment.time)
        self._sleep_until(moment)

    def go_on(self) -> None:
        """Spend what the recorded run spent on computing, in which an answer may have come."""
        coming = self.next
        hops = isinstance(coming, ev.InputStarted) and coming.role == "probe"
        if coming and not hops:
            self._sleep_until(self._events[coming.seq - 1])

    def _sleep_until(self, event: ev.BaseEvent) -> None:
        self._time.clock.sleep(event.time + self._ahead - self._time.now())
