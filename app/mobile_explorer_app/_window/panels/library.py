"""The sessions in the data folder."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from mobile_explorer_app._window.models.library_model import LibraryModel, RunSearch
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.widgets.basic import column, named, row, tool_button
from mobile_explorer_app._window.widgets.dialogs import ask_text, confirm
from mobile_explorer_app._window.widgets.session_list import STATES, SessionList
from mobile_explorer_app._window.workbench.commands import Commands

if TYPE_CHECKING:
    from mobile_explorer_sessions import LibraryEntry

_NONE_YET = "Every run is recorded, and will be listed here."


class LibraryPanel(QWidget):
    open_wanted = Signal(object)
    compare_wanted = Signal(object)
    deleted = Signal(object)

    def __init__(self, model: SessionModel, library: LibraryModel, commands: Commands) -> None:
        super().__init__()
        self._model, self._library = model, library
        self.query = named(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True),
            "Search sessions",
            "Search goals, notes, errors, prompts and replies",
        )
        self.outcome = named(QComboBox(), "Filter by outcome", "Show only runs that ended so")
        for outcome, name in {"": "All", "passed": "Passed", "failed": "Failed", **STATES}.items():
            self.outcome.addItem(name, outcome)
        self.outcome.setFixedWidth(84)
        self.list = SessionList(_NONE_YET)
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
            column(
                row(self.query, self.outcome, spacing=3),
                self.list,
                tool_button(commands.runs, with_text=True),
                margin=2,
                spacing=3,
            )
        )
        self._search = RunSearch(library, self.query)
        self._search.changed.connect(self._filter)
        library.changed.connect(self._search.look)
        self.outcome.currentIndexChanged.connect(self._filter)
        model.replaced.connect(lambda: self.list.select(model.path))

    def _filter(self) -> None:
        outcome, entries = self.outcome.currentData(), self._library.entries
        self.list.empty = self._library.trouble or ("No session matches." if entries else _NONE_YET)
        self.list.display([x for x in self._search.found if outcome in ("", x.outcome, x.verdict)])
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
        def keep(name: str) -> None:
            self._library.edit(lambda library: library.rename(entry.path, name))

        ask_text(self, "Rename", "Name:", entry.name, keep)

    def _annotate(self, entry: "LibraryEntry") -> None:
        def keep(notes: str) -> None:
            self._library.edit(lambda library: library.annotate(entry.path, notes))

        ask_text(self, "Notes", "Notes:", entry.notes, keep, lines=True)

    def _delete(self, entry: "LibraryEntry") -> None:
        def delete() -> None:
            gone = partial(self.deleted.emit, entry.path)
            self._library.edit(lambda library: library.delete(entry.path), gone)

        confirm(self, f"Move “{entry.name[:200]}” to the trash?", "Move to the trash", delete)
