"""How long a server may take to answer, and how long it may be away."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

_log = logging.getLogger(__name__)

#: The client's longest pause between attempts, unless the server asks for more.
LONGEST_PAUSE = 8.0


@dataclass(slots=True)
class Outage:
    """The failures that one question has met. Its methods run within the question's task."""

    answer_seconds: float
    outage_seconds: float
    show: Callable[[str], None]
    """Told what is being waited for, and the empty string when that is over."""
    cause: str = ""
    """The latest failure, as a sentence."""
    notice: str = ""
    given_up: bool = False
    _began: float | None = None
    _timeout: asyncio.Timeout | None = None

    def deadline(self) -> asyncio.Timeout:
        self._timeout = asyncio.timeout(self.answer_seconds)
        return self._timeout

    def pause(self, seconds: float) -> None:
        """Another attempt follows after `seconds`. It gets the whole time for an answer again."""
        assert self._timeout is not None
        now = asyncio.get_running_loop().time()
        self._began = self._began or now
        left = self._began + self.outage_seconds - now
        self.given_up = left <= 0 or seconds > left + LONGEST_PAUSE
        self._timeout.reschedule(now if self.given_up else now + seconds + self.answer_seconds)
        if not self.given_up:
            _log.info("Asking the model again: %s", self.cause)
            # The first cause stands, as the words of later ones may differ each time.
            wait = f"Waiting up to {self.outage_seconds:g} s for it."
            self.notice = self.notice or f"{self.cause} {wait}"
            self.show(self.notice)

    def end(self) -> None:
        self.notice = ""
        self.show("")
