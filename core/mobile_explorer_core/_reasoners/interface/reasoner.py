"""What the engine needs from a model."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from dataclasses import replace

from mobile_explorer_core._record.request import ModelInfo, Prompt, Reply, Request

#: Told what is loading, and the fraction done if that is known.
Progress = Callable[[str, float | None], None]


class Call:
    """One question under way."""

    def __init__(self, on_text: Callable[[str], None] | None = None) -> None:
        self.cancelled = threading.Event()
        """Set when the answer is no longer wanted."""
        self._on_text = on_text
        self._outage = ""
        self._future: Future[Reply] = Future()

    def stream(self, text: str) -> None:
        """Pass a piece of the reply on to whoever is watching."""
        if self._on_text is not None and not self.cancelled.is_set():
            self._on_text(text)

    @property
    def outage(self) -> str:
        """What holds the answer up, other than thinking; empty if nothing does."""
        return self._outage

    def wait_for(self, outage: str) -> None:
        """Tell the person what holds the answer up, or with "" that nothing does any more."""
        self._outage = outage

    def done(self, timeout: float = 0.0) -> bool:
        """Whether the answer is there, waiting for it up to `timeout` seconds."""
        return self.cancelled.is_set() or bool(wait([self._future], timeout).done)

    def result(self) -> Reply:
        if self.cancelled.is_set():
            raise CancelledError
        return self._future.result()

    def cancel(self) -> None:
        self.cancelled.set()

    def _run(self, decide: Callable[[], Reply]) -> None:
        began = time.monotonic()
        try:
            reply = decide()
        except Exception as error:
            self._future.set_exception(error)
        else:
            seconds = time.monotonic() - began if reply.seconds is None else reply.seconds
            self._future.set_result(replace(reply, seconds=seconds))


class Reasoner(ABC):
    """Chooses actions. A subclass sets `info` and writes `decide`."""

    info: ModelInfo

    def load(self, progress: Progress) -> None:  # noqa: B027
        """Download and load whatever is needed. Called before each run, off the window's thread."""

    def prompt(self, request: Request) -> Prompt:
        """What will be sent for this request; by default, the `indexed` dialect's prompt."""
        from mobile_explorer_core._reasoners.dialects.indexed import Indexed

        return Indexed().prompt(request)

    @abstractmethod
    def decide(self, request: Request, prompt: Prompt, call: Call) -> Reply:
        """Answer, on a thread of its own. Return early once `call.cancelled` is set."""

    def start(
        self,
        request: Request,
        prompt: Prompt | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> Call:
        """Begin to decide, and return at once."""
        call = Call(on_text)
        sent = prompt or self.prompt(request)
        threading.Thread(
            target=call._run,
            args=(lambda: self.decide(request, sent, call),),
            name="reasoner",
            daemon=True,
        ).start()
        return call

    def close(self) -> None:  # noqa: B027
        """Free the model."""
