"""A table of any length, whose words are made only for the rows in sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mobile_explorer_app._window.presenters.event_categories import Category
from mobile_explorer_app._window.widgets.basic import draw_empty_state, flattened, tip
from mobile_explorer_app._window.widgets.marks import mark_icon

T = TypeVar("T")
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole


@dataclass(frozen=True)
class Column(Generic[T]):
    heading: str
    text: Callable[[T], object]
    letters: int = 0
    """Its width. With 0 it takes a share of the spare room."""
    mark: Callable[[T], Category | None] | None = None
    grows: bool = False
    """Whether it takes a share of the spare room, with `letters` as the least."""


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QTableView, columns: Sequence[Column[Any]]) -> None:
        super().__init__(parent)
        self.items: list[Any] = []
        self._columns = columns

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return len(self.items)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        wanted = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._columns[section].heading if wanted else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole, _Role.DecorationRole):
            return None
        column, item = self._columns[index.column()], self.items[index.row()]
        if role == _Role.DecorationRole:
            category = column.mark(item) if column.mark else None
            return mark_icon(category) if category else None
        return (tip if role == _Role.ToolTipRole else flattened)(str(column.text(item)))


class LazyTable(QTableView, Generic[T]):
    picked = Signal()
    """The person chose a row."""

    def __init__(self, name: str, columns: Sequence[Column[T]], empty: str = "") -> None:
        super().__init__()
        self.empty = empty
        self._cells = _Cells(self, columns)
        self._selecting = False
        self.setModel(self._cells)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        headings, rows, metrics = self.horizontalHeader(), self.verticalHeader(), self.fontMetrics()
        headings.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        headings.setHighlightSections(False)
        headings.setMinimumSectionSize(24)
        for position, column in enumerate(columns):
            if column.letters:
                self.setColumnWidth(position, metrics.horizontalAdvance("n" * column.letters) + 8)
            else:
                headings.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
        self._least = {n: self.columnWidth(n) for n, each in enumerate(columns) if each.grows}
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setMinimumSectionSize(1)
        rows.setDefaultSectionSize(metrics.height() + 6)
        self.selectionModel().selectionChanged.connect(self._selection_changed)

    @property
    def items(self) -> list[T]:
        return self._cells.items

    @property
    def chosen(self) -> T | None:
        rows = self.selectionModel().selection()
        return self.items[rows.at(0).top()] if rows.count() else None

    def display(self, items: Sequence[T]) -> None:
        """The scroll position stays. So does the selected row, if there are as many as before."""
        if len(items) == len(self.items):
            self._cells.items = list(items)
            self.viewport().update()
        else:
            self._cells.beginResetModel()
            self._cells.items = list(items)
            self._cells.endResetModel()
            # Until then it does not know how far it can scroll, should a row be selected next.
            self.executeDelayedItemsLayout()

    def select(self, position: int | None) -> None:
        """Without `picked`."""
        self._selecting = True
        if position is None:
            self.selectionModel().clear()
        else:
            self.setCurrentIndex(self._cells.index(position, 0))
        self._selecting = False

    def _selection_changed(self) -> None:
        if not self._selecting and self.chosen is not None:
            self.picked.emit()

    def show_columns(self, shown: Sequence[bool]) -> None:
        changed = [n for n, each in enumerate(shown) if each == self.isColumnHidden(n)]
        for position in changed:
            self.setColumnHidden(position, not shown[position])
        if changed:
            self._share_room()

    def _share_room(self) -> None:
        growing = {n: least for n, least in self._least.items() if not self.isColumnHidden(n)}
        fixed = self.horizontalHeader().length() - sum(map(self.columnWidth, growing))
        spare = max(self.viewport().width() - fixed - sum(growing.values()), 0)
        for nth, (position, least) in enumerate(growing.items()):
            self.setColumnWidth(position, least + (spare + nth) // len(growing))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.items:
            draw_empty_state(self.viewport(), self.empty)
