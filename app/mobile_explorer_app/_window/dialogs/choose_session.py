"""Asks for a session of the library, or for another file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from mobile_explorer_app._window.models.library_model import LibraryModel, RunSearch
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.widgets.basic import button, column, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog, choose_path
from mobile_explorer_app._window.widgets.session_list import SESSION_FILES, SessionList

_AS_PHONE = "Its screens stand in for the phone. An input that it never saw is refused."


class ChooseSessionDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        shown: SessionModel,
        library: LibraryModel,
        then: Callable[[Path], None],
        as_phone: bool = False,
    ) -> None:
        """To be compared with the one that is `shown`, unless it is to stand in for the phone."""
        verb = "Use as the phone" if as_phone else "Compare"
        super().__init__(parent, verb)
        self._then, self._left_out = then, None if as_phone else shown.path
        self._shown, self._list = shown, SessionList("")
        query = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self._query, self._search = query, RunSearch(library, query)
        self._search.changed.connect(self._filter)
        self._list.doubleClicked.connect(self.submit)
        browse = button(
            "Another file…", lambda: choose_path(self, "Open", self._take, SESSION_FILES)
        )
        buttons = row(browse, self.footer(verb))
        self._filter()
        prompt = _AS_PHONE if as_phone else "Compare the open session with:"
        self.setLayout(column(label(prompt, wrap=True), query, self._list, buttons, margin=12))
        self.resize(480, 480)

    def _filter(self) -> None:
        started = self._shown.state.started
        origin, goal = (
            (started.forked_from or started.replay_of, started.goal) if started else ("", "")
        )
        found = [x for x in self._search.found if x.path != self._left_out and not x.problem]
        found.sort(
            key=lambda x: (x.path != self._shown.path, x.path.name != origin, x.goal != goal)
        )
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
