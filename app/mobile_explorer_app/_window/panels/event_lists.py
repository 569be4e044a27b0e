"""Lists that jump to an event: all of them, those found by a search, and the problems."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.review_model import ReviewModel
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.event_categories import Category, category_of
from mobile_explorer_app._window.presenters.event_text import narrate
from mobile_explorer_app._window.presenters.search import Found, search
from mobile_explorer_app._window.widgets.basic import (
    column,
    draw_empty_state,
    flattened,
    label,
    named,
    row,
    tip,
)
from mobile_explorer_app._window.widgets.marks import mark_icon
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_core._analysis.problems import Problem, problems
from mobile_explorer_core._record.events import Noted

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Rows(QAbstractTableModel):
    """Words are made only for the rows in sight."""

    def __init__(self, model: SessionModel, parent: QTableView) -> None:
        super().__init__(parent)
        self._model = model
        self.found: Sequence[Found] | None = None
        """None stands for every event."""
        self.mark: Category | None = None
        """For every row, in place of its event's own."""
        self._count = 0

    def show(self, found: Sequence[Found] | None) -> None:
        self.beginResetModel()
        self.found, self._count = found, 0
        self.endResetModel()
        self.catch_up()

    def catch_up(self) -> None:
        count = len(self._model.state.events if self.found is None else self.found)
        if count > self._count:
            self.beginInsertRows(_ROOT, self._count, count - 1)
            self._count = count
            self.endInsertRows()

    def seq(self, position: int) -> int:
        return position if self.found is None else self.found[position].seq

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 1

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        roles = Qt.ItemDataRole
        if role not in (roles.DisplayRole, roles.ToolTipRole, roles.DecorationRole):
            return None
        event = self._model.state.events[self.seq(index.row())]
        if role == roles.DecorationRole:
            return mark_icon(self.mark or category_of(self._model.state, event))
        text = narrate(event) if self.found is None else self.found[index.row()].text
        return tip(text) if role == roles.ToolTipRole else f"{event.step}  {flattened(text)}"


class EventList(QTableView):
    def __init__(self, model: SessionModel, name: str, empty: str) -> None:
        super().__init__()
        self.empty = empty
        self._session = model
        self._syncing = False
        self.rows = _Rows(model, self)
        self.setModel(self.rows)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.selectionModel().selectionChanged.connect(self._chosen)
        self.clicked.connect(self._chosen)

    def follow(self) -> None:
        """Select the playhead's row, or else bring the rows of its step into sight."""
        self.rows.catch_up()
        playhead, step = self._session.playhead, self._session.step
        rows = range(self.rows.rowCount())
        position = bisect_right(rows, playhead, key=self.rows.seq) - 1
        self._syncing = True
        if position >= 0 and self.rows.seq(position) == playhead:
            self.setCurrentIndex(self.rows.index(position, 0))
        else:
            self.clearSelection()
            first = bisect_right(rows, step.started.seq - 1, key=self.rows.seq) if step else -1
            if first in rows:
                self.scrollTo(self.rows.index(first, 0))
        self._syncing = False

    def _chosen(self) -> None:
        if not self._syncing and (chosen := self.selectedIndexes()):
            self._session.reveal(self.rows.seq(chosen[0].row()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.rowCount():
            draw_empty_state(self.viewport(), self.empty)


_NONE_YET = "Loops, inputs that changed nothing, failed rollbacks and the like are listed here."


class Problems(Panel):
    """During a run, those that an event states. Once it has ended, all that the record shows."""

    counted = Signal(int)

    def __init__(self, model: SessionModel, review: ReviewModel) -> None:
        super().__init__(model.moved, model.grew)
        self._model, self._review = model, review
        self._found: list[Found] = []
        self._read = 0
        self.list = EventList(model, "Problems", _NONE_YET)
        self.list.rows.mark = "failure"
        self.setLayout(column(self.list))
        review.changed.connect(self._start_over)
        model.grew.connect(self._collect)
        self._start_over()

    def seqs(self) -> list[int]:
        return [each.seq for each in self._found]

    def refresh(self) -> None:
        self.list.follow()

    def _start_over(self) -> None:
        diagnosis = self._review.diagnosis
        self._found = list(map(_as_row, diagnosis.problems)) if diagnosis else []
        self._read = len(self._model.state.events) if diagnosis else 0
        self.list.empty = "No problems were found in this run." if diagnosis else _NONE_YET
        self.list.rows.show(self._found)
        self._collect()
        self.invalidate()

    def _collect(self) -> None:
        events = self._model.state.events
        news = events[self._read :]
        if any(isinstance(each, Noted) and each.silence for each in news):
            # It may withdraw a warning that is listed.
            self._found = list(map(_as_row, problems(events)))
            self.list.rows.show(self._found)
        else:
            self._found += map(_as_row, problems(news))
        self._read = len(events)
        self.counted.emit(len(self._found))


def _as_row(problem: Problem) -> Found:
    return Found(problem.seq, problem.text)


class Events(Panel):
    def __init__(self, model: SessionModel) -> None:
        super().__init__(model.moved, model.grew)
        self._model = model
        self._search = object()
        hint = "Search events, prompts, replies and screens"
        self.query = named(QLineEdit(placeholderText=hint, clearButtonEnabled=True), "Search", hint)
        self.count = label(tone="muted")
        self.list = EventList(model, "Events", "No events.")
        self.setLayout(column(row(self.query, self.count), self.list, spacing=3))
        self._typing = QTimer(self, singleShot=True, interval=200)
        self._typing.timeout.connect(self._look)
        self.query.textChanged.connect(lambda: self._typing.start())
        self.query.returnPressed.connect(self._next)
        model.replaced.connect(self._start_over)
        model.ended.connect(self._look)

    def refresh(self) -> None:
        self.list.follow()

    def _start_over(self) -> None:
        self.list.rows.show(None)
        self._look()

    def _look(self) -> None:
        this = self._search = object()
        if query := self.query.text().strip():
            self.count.setText("…")
            events, blobs = list(self._model.state.events), self._model.blobs
            work = partial(search, events, blobs, query, lambda: self._search is this)
            run_job(self, work, partial(self._show, this), self.count.setText)
        else:
            self._show(this, None)

    def _show(self, which: object, found: list[Found] | None) -> None:
        if which is self._search:
            self.count.setText("" if found is None else f"{len(found):,} found")
            self.list.rows.show(found)
            self.invalidate()

    def _next(self) -> None:
        seqs = [each.seq for each in self.list.rows.found or ()]
        if seqs:
            self._model.reveal(next((seq for seq in seqs if seq > self._model.playhead), seqs[0]))
