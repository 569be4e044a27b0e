"""Where a record goes, and where its blobs are read from."""

from collections.abc import Sequence
from typing import Protocol

from mobile_explorer_core._record.events import Event


class Blobs(Protocol):
    def blob(self, sha: str) -> bytes:
        """Raises UsageError if there is no such blob."""


class Sink(Protocol):
    """Takes a run as it happens. A failure to keep it is an `ExplorerError`."""

    def put(self, sha: str, data: bytes) -> None:
        """Keep a blob. It comes before the first event that names it."""

    def append(self, event: Event) -> None: ...

    def conceal(self, secret: str) -> None:
        """Replace `secret` by MASK in all the text kept so far, and in all that follows."""

    def paint_over(self, pictures: Sequence[str], boxes: Sequence[tuple[float, ...]]) -> None:
        """Replace kept pictures by copies with these shares of them painted over."""


class ReadableSink(Sink, Blobs, Protocol):
    """For a run that looks back at its own screens."""


class MemorySink:
    """A record that is not saved, and so has nothing to conceal."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._blobs: dict[str, bytes] = {}

    def put(self, sha: str, data: bytes) -> None:
        self._blobs[sha] = data

    def blob(self, sha: str) -> bytes:
        return self._blobs[sha]

    def append(self, event: Event) -> None:
        self.events.append(event)

    def conceal(self, secret: str) -> None:
        pass

    def paint_over(self, pictures: Sequence[str], boxes: Sequence[tuple[float, ...]]) -> None:
        pass
