"""Where the proxies' threads hand what they hear to the run's thread, in the order of hearing."""

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from mobile_explorer_core._attach.heard.slot import Slot
from mobile_explorer_core._record.events import NoteKind

LOOPBACK = "127.0.0.1"
#: An agent that makes up a new command every time must not fill the session with notes.
_MOST_REMARKS = 200


@dataclass(frozen=True, slots=True)
class Remark:
    kind: NoteKind
    message: str


class Inbox:
    def __init__(self) -> None:
        self.may_pause: Callable[[], bool] = lambda: False
        """Whether the debugger could want to hold a reply. If not, none waits for the run."""
        self.taped_models: Callable[[], list[str]] = list
        """In a replay with no server, the names that the recorded calls asked for."""
        self.answer_at_once: Callable[[Any], None] = lambda _: None
        """In a replay, may answer an `Exchange` on the proxy's thread, before the run hears it."""
        self.explores = False
        """Each prompt waits for its outline, and the end of each reply for the rollback."""
        self.asks = False
        """Whether an input may have to wait for a person's approval."""
        self.slot = Slot()
        self.closed = threading.Event()
        """The run takes nothing more, so no further input may pass."""
        self.phone_commands = 0
        self.model_requests = 0
        self._items: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._remarks: set[str] = set()
        self._phone_is_back = threading.Event()
        self._phone_is_back.set()

    def post(self, item: object) -> None:
        self._items.put(item)

    def take(self, timeout: float) -> object:
        """The oldest item, or None if none comes in time."""
        try:
            return self._items.get(timeout=timeout)
        except queue.Empty:
            return None

    def remark(self, kind: NoteKind, message: str) -> None:
        """Have this noted, the first time only."""
        if message not in self._remarks and len(self._remarks) < _MOST_REMARKS:
            self._remarks.add(message)
            self.post(Remark(kind, message))

    def claim_phone(self) -> None:
        """Before any command of the agent's: end the probing, and wait for its rollback."""
        self.phone_commands += 1
        self._phone_is_back.wait()

    @property
    def is_probing(self) -> bool:
        return not self._phone_is_back.is_set()

    @contextmanager
    def probing(self) -> Iterator[None]:
        """The agent's commands wait for this block, which must watch `phone_commands`."""
        outermost = not self.is_probing
        self._phone_is_back.clear()
        try:
            yield
        finally:
            if outermost:
                self._phone_is_back.set()
