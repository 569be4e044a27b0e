"""The sessions in the data folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.widgets.basic import column, named, row
from mobile_explorer_app._window.widgets.dialogs import ask_text, confirm
from mobile_explorer_app._window.widgets.session_list import STATES, SessionList

if TYPE_CHECKING:
    from mobile_explorer_sessions import Library, LibraryEntry

_RESCAN_MS = 3000


class LibraryPanel(QWidget):
    open_wanted = Signal(object)
    compare_wanted = Signal(object)
    deleted = Signal(object)
    failed = Signal(str)

    def __init__(self, model: SessionModel) -> None:
        super().__init__()
        self._model = model
        self.entries: list[LibraryEntry] = []
        self._library: Library | None = None
        self._scanning = self._again = False
        self.query = named(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True),
            "Search sessions",
            "Search goals, names, notes, agents and models",
        )
        self.outcome = named(QComboBox(), "Filter by outcome", "Show only runs that ended so")
        for outcome, name in {"": "All", **STATES}.items():
            self.outcome.addItem(name, outcome)
        self.outcome.setFixedWidth(84)
        self.list = SessionList("Every run is recorded, and will be listed here.")
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.clicked.connect(lambda: self._with_chosen(self._open))
        self._add_action("Open", "Return", self._open)
        self.compare = self._add_action(
            "Compare with the open session", "", lambda entry: self.compare_wanted.emit(entry.path)
        )
        self.rename = self._add_action("Rename…", "F2", self._rename)
        self.annotate = self._add_action("Notes…", "", self._annotate)
        self.delete = self._add_action("Move to the trash…", "Del", self._delete)
        self.setLayout(
            column(row(self.query, self.outcome, spacing=3), self.list, margin=2, spacing=3)
        )
        self.query.textChanged.connect(self._filter)
        self.outcome.currentIndexChanged.connect(self._filter)
        model.replaced.connect(lambda: self.list.select(model.path))
        self._timer = QTimer(self, interval=_RESCAN_MS)
        self._timer.timeout.connect(lambda: self.rescan() if self.isVisible() else None)

    def rescan(self) -> None:
        """Also picks up what other processes have recorded."""
        self._timer.start()
        self._again = self._scanning
        if not self._scanning:
            self._scanning = True
            run_job(self, lambda: self._open_library().entries(), self._scanned, self._scanned)

    def _open_library(self) -> "Library":
        from mobile_explorer_sessions import Library

        self._library = self._library or Library()
        return self._library

    def _scanned(self, result: "list[LibraryEntry] | str") -> None:
        self._scanning = False
        if isinstance(result, str):
            self.list.empty, result = result, []
        if result != self.entries:
            self.entries = result
            self._filter()
        if self._again:
            self.rescan()

    def _filter(self) -> None:
        query, outcome = self.query.text(), self.outcome.currentData()
        if self.entries:
            self.list.empty = "No session matches."
        self.list.display(
            [e for e in self.entries if outcome in ("", e.outcome) and e.matches(query)]
        )
        if self.list.chosen is None:
            self.list.select(self._model.path)

    def _add_action(self, text: str, keys: str, then: "Callable[[LibraryEntry], None]") -> QAction:
        action = QAction(text, self.list)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: self._with_chosen(then))
        self.list.addAction(action)
        return action

    def _with_chosen(self, then: "Callable[[LibraryEntry], None]") -> None:
        if entry := self.list.chosen:
            then(entry)

    def _open(self, entry: "LibraryEntry") -> None:
        if entry.path != self._model.path:
            self.open_wanted.emit(entry.path)

    def _rename(self, entry: "LibraryEntry") -> None:
        keep = partial(self._edit, self._open_library().rename, entry.path)
        ask_text(self, "Rename", "Name:", entry.name, keep)

    def _annotate(self, entry: "LibraryEntry") -> None:
        keep = partial(self._edit, self._open_library().annotate, entry.path)
        ask_text(self, "Notes", "Notes:", entry.notes, keep, lines=True)

    def _edit(self, change: Callable[[Path, str], None], path: Path, text: str) -> None:
        work = partial(change, path, text)
        run_job(self, work, lambda _: self.rescan(), self.failed.emit, must_finish=True)

    def _delete(self, entry: "LibraryEntry") -> None:
        def gone(_: None) -> None:
            self.deleted.emit(entry.path)
            self.rescan()

        work = partial(self._open_library().delete, entry.path)
        question = f"Move “{entry.name[:200]}” to the trash?"
        confirm(
            self, question, "Move to the trash", lambda: run_job(self, work, gone, self.failed.emit)
        )
