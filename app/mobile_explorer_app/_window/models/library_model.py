"""The sessions in a folder, kept up to date."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QLineEdit

from mobile_explorer_app._window.background.jobs import run_job

if TYPE_CHECKING:
    from mobile_explorer_sessions import Library, LibraryEntry

_RESCAN_MS = 3000
_TYPING_MS = 150  # So that a word is searched for once, and not at each letter.


class LibraryModel(QObject):
    """Lives on the window's thread, and does all reading and writing on others."""

    changed = Signal()
    """`entries`, `waiting` or `trouble` changed."""
    edited = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, folder: Path | None = None) -> None:
        super().__init__(parent)
        self.entries: list[LibraryEntry] = []
        self.waiting = 0
        """How many new files are not among the entries yet."""
        self.trouble = ""
        self.scanned = False
        self.folder = folder
        """None for the user's own library."""
        self._opened: Library | None = None
        self._opening = Lock()
        self._scanning = self._again = False
        self._timer = QTimer(self, singleShot=True, interval=_RESCAN_MS)
        self._timer.timeout.connect(self.rescan)

    def rescan(self) -> None:
        """From then on, it also picks up what other processes record."""
        self._again = self._scanning
        if not self._scanning:
            self._scanning = True
            run_job(self, self._read, self._take, self._take)

    def search(self, words: str) -> "list[LibraryEntry]":
        """Also through errors, prompts and replies. For another thread."""
        return self._library().known(words)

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

    def _read(self) -> "tuple[int, list[LibraryEntry]]":
        return self._library().read_more(), self._library().known()

    def _take(self, result: "tuple[int, list[LibraryEntry]] | str") -> None:
        self._scanning = False
        # The last of several batches did not look at the folder, which may have changed since.
        again = self._again or self.waiting
        news = (0, [], result) if isinstance(result, str) else (*result, "")
        if news != (self.waiting, self.entries, self.trouble) or not self.scanned:
            (self.waiting, self.entries, self.trouble), self.scanned = news, True
            self.changed.emit()
        self._timer.start(0 if again or self.waiting else _RESCAN_MS)


class RunSearch(QObject):
    """The entries that the words in a field find. Call `look` when the library has changed."""

    changed = Signal()

    def __init__(self, library: LibraryModel, field: QLineEdit) -> None:
        super().__init__(field)
        self.found = library.entries
        self.library, self._field = library, field
        self._latest = object()
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self.look)
        field.textChanged.connect(lambda words: self._typing.start() if words else self.look())

    def look(self) -> None:
        self._typing.stop()
        library, this = self.library, object()
        self._latest, take = this, partial(self._take, this)
        if words := self._field.text().strip():
            run_job(self, partial(library.search, words), take, library.failed.emit)
        else:
            take(library.entries)

    def _take(self, which: object, found: "list[LibraryEntry]") -> None:
        if which is self._latest:
            self.found = found
            self.changed.emit()
