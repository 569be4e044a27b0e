"""Imports other tools' runs, and says which were left out."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mobile_explorer_app._window.presenters.event_text import counted
from mobile_explorer_app._window.widgets.basic import button, column, flattened, label, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_app._window.widgets.progress import Progress, Tell

if TYPE_CHECKING:
    from mobile_explorer_sessions._importers.batch import Imported


class ImportDialog(Dialog):
    imported = Signal(object, str)
    """With the sessions' paths, and a report."""
    failed = Signal(str)

    def __init__(self, parent: QWidget, sources: Sequence[Path]) -> None:
        super().__init__(parent, "Import")
        names = flattened(", ".join(each.name for each in sources), 200)
        self._heading = label(f"Importing {names}", "strong", wrap=True)
        progress = Progress()
        self._column = column(self._heading, progress, margin=14, spacing=10)
        self.setLayout(self._column)
        self.setMinimumWidth(480)
        self.finished.connect(progress.stop)
        progress.run(partial(_import, sources), self._end)

    def _end(self, result: "Imported | str") -> None:
        if isinstance(result, str):
            self.accept()
            self.failed.emit(result)
            return
        report = f"Imported {counted(len(result.sessions) - result.already_there, 'run')}."
        if result.already_there:
            report += f" Already in the library: {result.already_there:,}."
        if result.skipped:
            report += f" Left out: {len(result.skipped):,}."
        self.finished.connect(partial(self._hand_over, result.sessions, report))
        if result.skipped:
            self._list(report, result.skipped)
        else:
            self.accept()

    def _hand_over(self, sessions: list[Path], report: str, _result: int) -> None:
        self.imported.emit(sessions, report)

    def _list(self, report: str, reasons: list[str]) -> None:
        page, view = Page(), PageView("Left out")
        for reason in reasons:
            page.text(reason)
        view.display(page)
        self._heading.setText(report)
        self._column.addWidget(view, 1)
        self._column.addLayout(row(None, button("Close", self.accept, primary=True)))
        self.resize(640, 340)


def _import(sources: Sequence[Path], tell: Tell) -> "Imported":
    from mobile_explorer_sessions import import_runs

    return import_runs(*sources, progress=lambda done: tell(done, f"{done:.0%}"))
