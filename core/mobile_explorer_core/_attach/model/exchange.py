"""One call of the agent's to its model, shared by the model proxy and the run."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from mobile_explorer_core._record.details import TapedReply, TapedRequest
from mobile_explorer_core._wire.catalogue import CODECS
from mobile_explorer_core._wire.loose_json import Body
from mobile_explorer_core._wire.reply_reader import ReplyReader


@dataclass(eq=False)
class Attempt:
    """One asking of the real server. Editing the prompt makes another."""

    data: bytes
    reader: ReplyReader
    given: TapedReply | None = None
    """The answer, if no server is to be asked."""
    began: float = field(default_factory=time.monotonic)
    status: int = 0
    headers: list[tuple[str, str]] = field(default_factory=list)
    streamed: bool = False
    pieces: list[bytes] = field(default_factory=list)
    """What has come, and has not been passed on."""
    ending: list[bytes] = field(default_factory=list)
    """The pieces that tell the agent that the reply is whole."""
    problem: str = ""
    failure: TapedReply | None = None
    """What the server answered, or we for it, if that is no reply."""
    broken: bool = False
    seconds: float | None = None
    """Set once it is over."""

    def received(self) -> TapedReply | None:
        """None if the agent hung up first."""
        return self.failure or (None if self.problem else TapedReply(200, self.reader.reply()))


@dataclass(frozen=True, slots=True)
class Over:
    """The server has answered this attempt, or failed to, or the agent has hung up."""

    exchange: "Exchange"
    attempt: Attempt


class Exchange:
    """The run's thread calls `ask`, `answer`, `rewrite` and `release`. The proxy does the rest."""

    def __init__(
        self,
        request: TapedRequest,
        data: bytes,
        wake: Callable[[], object],
        on_text: Callable[[str], None],
    ) -> None:
        self.request = request
        """As it goes to the server."""
        self.codec = CODECS[request.api]
        self.made = time.monotonic()
        self.keys: tuple[str, ...] = ()
        self.patience: float | None = None
        """Seconds after which the agent gives up, however much it has heard, if it says."""
        self.heard_before = (0, 0)
        """How many commands and requests the agent had sent by then."""
        self.attempt: Attempt | None = None
        self.replacement: Body | None = None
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

    @property
    def body(self) -> Body:
        body: Body = self.request.body
        return body

    def ask(self, body: Body | None = None) -> bool:
        """Send the request on, or `body` in its place. False if it is too late for that."""
        return self._attempt(body, None)

    def answer(self, status: int, body: object) -> bool:
        """Answer in the server's place, with a body as the tape keeps it."""
        return self._attempt(None, TapedReply(status, body))

    def rewrite(self, text: str) -> bool:
        """Give the agent this for a reply. False if it is too late for that."""
        with self._lock:
            if self.begun or self.closed:
                return False
            attempt = self.attempt
            whole = attempt and attempt.seconds is not None and not attempt.problem
            reply = attempt.reader.reply() if attempt and whole else None
            self.replacement = self.codec.with_reply(reply, text, self.body)
        return True

    def release(self) -> None:
        self.released = True
        self._wake()

    def begin(self, attempt: Attempt) -> bool:
        """Whether this attempt's bytes are the ones for the agent. If so, they stay so."""
        with self._lock:
            self.begun = self.begun or (attempt is self.attempt and self.replacement is None)
            return self.begun

    def _attempt(self, body: Body | None, given: TapedReply | None) -> bool:
        with self._lock:
            if self.begun or self.closed:
                return False
            if body is not None:
                self.request = replace(self.request, body=body)
                self._data = json.dumps(body).encode()
            reader = ReplyReader(self.codec, self._on_text)
            self.attempt, self.replacement = Attempt(self._data, reader, given), None
        self._wake()
        return True
