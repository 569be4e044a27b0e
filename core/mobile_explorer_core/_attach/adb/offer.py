"""An input of the agent's, from the proxy's hearing it to the phone's answer."""

import threading
import time
from collections.abc import Callable

from mobile_explorer_core._attach.adb.link import Refusal
from mobile_explorer_core._attach.adb.reading import Reading
from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._attach.heard.looks import Output
from mobile_explorer_core._basics.errors import DeviceError, InputRefusedError
from mobile_explorer_core._devices.adb.discovery import MAY_NOT_INJECT

_POLL_SECONDS = 0.1
#: Longer than recording an input takes.
_NOTICED_SECONDS = 2.0


class Offer:
    """The run decides, once, whether it goes on. Only the proxy's thread ever sends it."""

    def __init__(self, reading: Reading, hung_up: Callable[[], bool]) -> None:
        self.reading = reading
        self.actions = reading.actions
        """Empty for an input that we have no action for."""
        self.held = False
        """A pause has kept it waiting."""
        self._hung_up = hung_up
        self.made = time.monotonic()
        self.failure: DeviceError | None = None
        self.finished = threading.Event()
        self._passes = False
        self._lock = threading.Lock()
        self._decided = threading.Event()

    @property
    def decided(self) -> bool:
        return self._decided.is_set()

    def given_up(self) -> bool:
        """Some clients close their side once they have sent, so only a wait makes that count."""
        return (self.held or time.monotonic() - self.made > _NOTICED_SECONDS) and self._hung_up()

    def decide(self, passes: bool) -> None:
        """The agent is told that an input which does not pass has been carried out."""
        with self._lock:
            if not self.decided:
                self._passes = passes
                self._decided.set()

    def passes(self, inbox: Inbox) -> bool:
        """Put it to the run, and wait for the decision."""
        inbox.post(self)
        while not self._decided.wait(_POLL_SECONDS):
            if inbox.closed.is_set():
                self.decide(passes=False)
                self.finish(InputRefusedError("The run had ended."))
                raise Refusal("the run has ended, so this input was not sent")
        return self._passes

    def answered(self, output: Output, failure: DeviceError | None) -> None:
        """Agents seldom read the answer, and would go on tapping a phone that forbids it."""
        forbidden = self.decided and output.holds(b"INJECT_EVENTS")
        self.finish(DeviceError(MAY_NOT_INJECT) if forbidden else failure)

    def finish(self, failure: DeviceError | None = None) -> None:
        if not self.finished.is_set():
            self.failure = failure
            self.finished.set()
