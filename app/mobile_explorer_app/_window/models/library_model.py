"""The sessions in a folder, kept up to date."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from mobile_explorer_app._window.background.jobs import poster, run_job

if TYPE_CHECKING:
    from mobile_explorer_sessions import Library, LibraryEntry

_RESCAN_MS = 3000
_TOLD_EVERY = 25  # Files. Telling of each would cost more than reading it.


class LibraryModel(QObject):
    """Lives on the window's thread, and does all reading and writing on others."""

    changed = Signal()
    """`entries` or `trouble` changed."""
    indexing = Signal(int, int)
    """So many of so many new files have been read."""
    edited = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, folder: Path | None = None) -> None:
        super().__init__(parent)
        self.entries: list[LibraryEntry] = []
        self.trouble = ""
        self.scanned = False
        self.folder = folder
        """None for the user's own library."""
        self._opened: Library | None = None
        self._opening = Lock()
        self._scanning = self._again = False
        self._post = poster(self)
        self._timer = QTimer(self, singleShot=True, interval=_RESCAN_MS)
        self._timer.timeout.connect(self.rescan)

    def rescan(self) -> None:
        """From then on, it also picks up what other processes record."""
        self._again = self._scanning
        if not self._scanning:
            self._scanning = True
            run_job(
                self, lambda: self._library().entries(progress=self._tell), self._take, self._take
            )

    def search(self, words: str, then: "Callable[[list[LibraryEntry]], object]") -> None:
        """Also through errors, prompts and replies."""
        run_job(self, lambda: self._library().entries(words), then, self.failed.emit)

    def edit(
        self, change: "Callable[[Library], object]", then: Callable[[], object] = lambda: None
    ) -> None:
        def done(_: object) -> None:
            then()
            self.edited.emit()
            self.rescan()

        run_job(self, lambda: change(self._library()), done, self.failed.emit, must_finish=True)

    def _library(self) -> "Library":
        from mobile_explorer_sessions import Library

        with self._opening:
            self._opened = self._opened or Library(self.folder)
            return self._opened

    def _tell(self, done: int, of: int) -> None:
        if done and done % _TOLD_EVERY == 0:
            self._post(partial(self.indexing.emit, done, of))

    def _take(self, result: "list[LibraryEntry] | str") -> None:
        self._scanning = False
        news = ([], result) if isinstance(result, str) else (result, "")
        if news != (self.entries, self.trouble) or not self.scanned:
            (self.entries, self.trouble), self.scanned = news, True
            self.changed.emit()
        self._timer.start(0 if self._again else _RESCAN_MS)
