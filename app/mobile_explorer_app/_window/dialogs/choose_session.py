"""Asks which session to compare the open one with."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QWidget

from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.widgets.basic import button, column, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog, choose_path
from mobile_explorer_app._window.widgets.session_list import SESSION_FILES, SessionList

if TYPE_CHECKING:
    from mobile_explorer_sessions import LibraryEntry


class ChooseSessionDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        shown: SessionModel,
        entries: "list[LibraryEntry]",
        then: Callable[[Path], None],
    ) -> None:
        super().__init__(parent, "Compare")
        self._then = then
        started = shown.state.started
        origin, goal = (started.forked_from, started.goal) if started else ("", "")
        others = [each for each in entries if each.path != shown.path and not each.problem]
        others.sort(key=lambda each: (each.path.name != origin, each.goal != goal))
        self._list = SessionList("There is no other session in the library.")
        self._others = others
        query = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        query.textChanged.connect(self._filter)
        self._list.doubleClicked.connect(self.submit)
        browse = button(
            "Another file…", lambda: choose_path(self, "Open", self._take, SESSION_FILES)
        )
        buttons = row(browse, self.footer("Compare"))
        self._filter("")
        self.setLayout(
            column(label("Compare the open session with:"), query, self._list, buttons, margin=12)
        )
        self.resize(480, 480)

    def _filter(self, search: str) -> None:
        found = [each for each in self._others if each.matches(search)]
        if self._others:
            self._list.empty = "No session matches."
        self._list.display(found)
        self._list.select(found[0].path if found else None)
        self.go.setEnabled(bool(found))

    def submit(self) -> None:
        if entry := self._list.chosen:
            self._take(entry.path)

    def _take(self, path: Path) -> None:
        self.accept()
        self._then(path)
