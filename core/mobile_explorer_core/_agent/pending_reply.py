"""A model's reply, as the engine's own clock sees it."""

from collections.abc import Callable

from mobile_explorer_core._control.working_time import WorkingTime
from mobile_explorer_core._reasoners.interface.reasoner import Call
from mobile_explorer_core._record.request import Reply

_POLL_SECONDS = 0.02


class PendingReply:
    """The answer is held until working time reaches its latency, so a pause eats no thinking."""

    def __init__(
        self, call: Call, began: float, time: WorkingTime, poll: Callable[[], None]
    ) -> None:
        self.began = began
        self._call = call
        self._time = time
        self._poll = poll

    def done(self) -> bool:
        # Virtual time cannot be compared with a latency that is still unknown.
        while self._time.clock.virtual and not self._call.done(_POLL_SECONDS):
            self._poll()
        return self._call.done() and self._remaining() <= 0

    def wait(self, idle: Callable[[], None]) -> Reply:
        while not self.done():
            idle()
            if self._time.clock.virtual:
                self._time.clock.sleep(self._remaining())
            elif self._call.done(_POLL_SECONDS):
                self._time.clock.sleep(min(self._remaining(), _POLL_SECONDS))
        idle()
        return self._call.result()

    def cancel(self) -> None:
        self._call.cancel()

    def _remaining(self) -> float:
        reply = self._reply()
        return round(self.began + (reply.seconds or 0.0) - self._time.now(), 5) if reply else 0.0

    def _reply(self) -> Reply | None:
        try:
            return self._call.result()
        except Exception:
            return None  # `wait` raises it, once the phone is back.
