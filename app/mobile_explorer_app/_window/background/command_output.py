"""What an outside agent prints. It is kept in memory only, as it may show a key."""

import codecs
import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_PIECE_BYTES = 8192
#: If the window falls this far behind, it would not show the older ones anyway.
_MOST_PIECES = 2000
#: Time to read the last lines. A child that has got away may keep the pipe open for ever.
_LAST_LINES_SECONDS = 1.0


class CommandOutput:
    def __init__(self) -> None:
        self.echo: int | None = None
        """A file descriptor that gets it too."""
        self._pieces: deque[str] = deque(maxlen=_MOST_PIECES)

    @contextmanager
    def piped(self) -> Iterator[int]:
        """A file descriptor for the command to write to."""
        ours, theirs = os.pipe()
        reader = threading.Thread(target=self._read, args=(ours,), name="output", daemon=True)
        reader.start()
        try:
            yield theirs
        finally:
            os.close(theirs)
            reader.join(_LAST_LINES_SECONDS)

    def take(self) -> str:
        return "".join(self._pieces.popleft() for _ in range(len(self._pieces)))

    def _read(self, pipe: int) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        while data := os.read(pipe, _PIECE_BYTES):
            self._pieces.append(decoder.decode(data))
            if self.echo is not None:
                with suppress(OSError):
                    os.write(self.echo, data)
        os.close(pipe)
