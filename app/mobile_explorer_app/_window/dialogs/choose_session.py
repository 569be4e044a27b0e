"""Asks which session to compare the open one with."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from mobile_explorer_app._window.models.library_model import LibraryModel, RunSearch
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.widgets.basic import button, column, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog, choose_path
from mobile_explorer_app._window.widgets.session_list import SESSION_FILES, SessionList


class ChooseSessionDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        shown: SessionModel,
        library: LibraryModel,
        then: Callable[[Path], None],
    ) -> None:
        super().__init__(parent, "Compare")
        self._then = then
        self._shown, self._list = shown, SessionList("")
        query = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self._query, self._search = query, RunSearch(library, query)
        self._search.changed.connect(self._filter)
        self._list.doubleClicked.connect(self.submit)
        browse = button(
            "Another file…", lambda: choose_path(self, "Open", self._take, SESSION_FILES)
        )
        buttons = row(browse, self.footer("Compare"))
        self._filter()
        self.setLayout(
            column(label("Compare the open session with:"), query, self._list, buttons, margin=12)
        )
        self.resize(480, 480)

    def _filter(self) -> None:
        started = self._shown.state.started
        origin, goal = (
            (started.forked_from or started.replay_of, started.goal) if started else ("", "")
        )
        found = [x for x in self._search.found if x.path != self._shown.path and not x.problem]
        found.sort(key=lambda each: (each.path.name != origin, each.goal != goal))
        none = "No session matches." if self._query.text() else "The library has no other session."
        self._list.empty, chosen = none, self._list.chosen
        self._list.display(found)
        self._list.select(
            chosen.path if chosen and chosen in found else found[0].path if found else None
        )
        self.go.setEnabled(bool(found))

    def submit(self) -> None:
        if entry := self._list.chosen:
            self._take(entry.path)

    def _take(self, path: Path) -> None:
        self.accept()
        self._then(path)
