"""One call of the agent's to its model, shared by the model proxy and the run."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from mobile_explorer_core._attach.model.chat import Body, ReplyReader


@dataclass(eq=False)
class Attempt:
    """One asking of the real server. Editing the prompt makes another."""

    data: bytes
    reader: ReplyReader
    began: float = field(default_factory=time.monotonic)
    status: int = 0
    headers: list[tuple[str, str]] = field(default_factory=list)
    streamed: bool = False
    pieces: list[bytes] = field(default_factory=list)
    """What has come, and has not been passed on."""
    ending: list[bytes] = field(default_factory=list)
    """The pieces that tell the agent that the reply is whole."""
    broken: bool = False
    seconds: float | None = None
    """Set once it is over."""


@dataclass(frozen=True, slots=True)
class Over:
    """The server has answered this attempt, or failed to, or the agent has hung up."""

    exchange: "Exchange"
    attempt: Attempt


class Exchange:
    """The run's thread calls `ask`, `rewrite` and `release`. The proxy does the rest."""

    def __init__(
        self, body: Body, data: bytes, wake: Callable[[], object], on_text: Callable[[str], None]
    ) -> None:
        self.body = body
        self.made = time.monotonic()
        self.keys: tuple[str, ...] = ()
        self.patience: float | None = None
        """Seconds after which the agent gives up, however much it has heard, if it says."""
        self.heard_before = (0, 0)
        """How many commands and requests the agent had sent by then."""
        self.attempt: Attempt | None = None
        self.replacement: str | None = None
        self.released = False
        self.begun = False
        """Some of the reply has reached the agent, so it is too late to change."""
        self.spoken = threading.Event()
        """Set once the reply's first bytes have gone out."""
        self.closed = False
        """The agent has its reply, or has hung up."""
        self._data = data
        self._wake = wake
        self._on_text = on_text
        self._lock = threading.Lock()

    def ask(self, body: Body | None = None) -> bool:
        """Send the request on, or `body` in its place. False if it is too late for that."""
        with self._lock:
            if self.begun or self.closed:
                return False
            if body is not None:
                self.body, self._data = body, json.dumps(body).encode()
            self.attempt, self.replacement = Attempt(self._data, ReplyReader(self._on_text)), None
        self._wake()
        return True

    def rewrite(self, text: str) -> bool:
        """Give the agent this for a reply. False if it is too late for that."""
        with self._lock:
            if self.begun or self.closed:
                return False
            self.replacement = text
        return True

    def release(self) -> None:
        self.released = True
        self._wake()

    def begin(self, attempt: Attempt) -> bool:
        """Whether this attempt's bytes are the ones for the agent. If so, they stay so."""
        with self._lock:
            self.begun = self.begun or (attempt is self.attempt and self.replacement is None)
            return self.begun
