"""An experiment's tables, and its episodes, each of which opens its session."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QTextBrowser, QTreeWidgetItem, QWidget

from mobile_explorer_app._experiments.tables import SIMULATED, Figures, shown, tables
from mobile_explorer_app._window.widgets.basic import Table, column, label, named, row
from mobile_explorer_core._evaluation.episode import Result
from mobile_explorer_core._language.words import unaccented

_MOST_ROWS = 2000  # The table is refilled at every key of the filter.


class ResultTables(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setPlaceholderText("The figures appear here as episodes end.")
        named(self, "Results")

    def present(self, report: Figures | None) -> None:
        parts = [f"<p><i>{escape(SIMULATED)}</i></p>"] if report and report["simulated"] else []
        for table in tables(report) if report else ():
            lines = (_line("th", table.header), *(_line("td", cells) for cells in table.rows))
            parts.append(
                f"<h4>{escape(table.title)}</h4>"
                f'<table width="100%" cellspacing="0" cellpadding="3">{"".join(lines)}</table>'
            )
        position = self.verticalScrollBar().value()
        self.setHtml("".join(parts))
        self.verticalScrollBar().setValue(position)


def _line(tag: str, cells: Sequence[str]) -> str:
    aligned = (
        f'<{tag} align="{"right" if position else "left"}">{escape(cell)}</{tag}>'
        for position, cell in enumerate(cells)
    )
    return f"<tr>{''.join(aligned)}</tr>"


class EpisodeList(QWidget):
    chosen = Signal(str)
    """The session's file name."""

    def __init__(self) -> None:
        super().__init__()
        self._results: Sequence[Result] = ()
        self._filter = named(QLineEdit(), "Filter episodes")
        self._filter.setPlaceholderText("Filter by task, agent or result, such as: explorer failed")
        self._count = label(tone="muted")
        headings = ["Task", "Agent", "Seed", "Result", "Steps", "Time (s)", "Side effects"]
        self._table = Table("Episodes", headings, 1, "No episodes.")
        self._table.setColumnWidth(0, 170)
        self._table.setColumnWidth(3, 150)
        self.setLayout(column(row(self._filter, self._count), self._table, margin=4))
        self._filter.textChanged.connect(self._fill)
        self._table.itemActivated.connect(self._open)

    def present(self, results: Sequence[Result]) -> None:
        self._results = results
        self._fill()

    def _fill(self) -> None:
        words = unaccented(self._filter.text()).split()
        matching = [
            each
            for each in self._results
            if all(
                word in unaccented(f"{each.task} {each.agent} {_ending(each)}") for word in words
            )
        ]
        position = self._table.verticalScrollBar().value()
        self._table.clear()
        for each in matching[:_MOST_ROWS]:
            figures = each.steps, f"{each.seconds:.0f}", shown(each.side_effects, "d")
            cells = each.task, each.agent, each.seed, _ending(each), *figures
            self._table.add(*cells, key=each.session, muted=not each.session)
        self._table.verticalScrollBar().setValue(position)
        listed = self._table.topLevelItemCount()
        self._count.setText(f"{listed} of {len(self._results)}. Double-click one to replay it.")

    def _open(self, item: QTreeWidgetItem) -> None:
        if name := item.data(0, Qt.ItemDataRole.UserRole):
            self.chosen.emit(name)


def _ending(result: Result) -> str:
    if result.crashed:
        return f"Failed: crashed ({result.error})"
    if not result.counts:
        return "Not counted: done beforehand"
    why = "not as asked" if result.outcome == "done" else result.outcome.replace("_", " ")
    return "Solved" if result.success else f"Failed: {why}"
