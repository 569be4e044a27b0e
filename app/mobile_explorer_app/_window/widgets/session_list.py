"""Sessions in a list, three lines each."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import (
    QAbstractListModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mobile_explorer_app._window.presenters.event_text import OUTCOMES, counted
from mobile_explorer_app._window.widgets.basic import draw_empty_state, flattened, tip
from mobile_explorer_app._window.widgets.theme import colours, small_font

if TYPE_CHECKING:
    from mobile_explorer_sessions import LibraryEntry

SESSION_FILES = "Sessions (*.mxs);;All files (*)"
STATES = OUTCOMES | {"running": "Running", "unreadable": "Unreadable"}
_FACTS = Qt.ItemDataRole.AccessibleDescriptionRole
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Rows(QAbstractListModel):
    """Words are made only for the rows in sight."""

    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.entries: list[LibraryEntry] = []

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return len(self.entries)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return flattened(entry.name)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(_particulars(entry))
        return _facts(entry) if role == _FACTS else None


class _ThreeLines(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(50, 3 * option.fontMetrics.height() + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours().selection)
        line = QRect(option.rect.adjusted(6, 4, -4, 0))
        for number, text in enumerate((index.data(), *index.data(_FACTS).splitlines())):
            painter.setFont(small_font(option.font) if number else option.font)
            painter.setPen(colours().muted if number else colours().text)
            metrics = painter.fontMetrics()
            painter.drawText(
                line, metrics.elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            )
            line.translate(0, metrics.height() + 1)
        painter.restore()


class SessionList(QListView):
    def __init__(self, empty: str) -> None:
        super().__init__()
        self.empty = empty
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setAccessibleName("Sessions")
        self.setUniformItemSizes(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setItemDelegate(_ThreeLines(self))

    @property
    def entries(self) -> "list[LibraryEntry]":
        return self._rows.entries

    @property
    def chosen(self) -> "LibraryEntry | None":
        position = self.currentIndex().row()
        return self.entries[position] if position >= 0 else None

    def display(self, entries: "list[LibraryEntry]") -> None:
        if [each.path for each in entries] == [each.path for each in self.entries]:
            self._rows.entries = entries
            self.viewport().update()
            return
        chosen = self.chosen
        self._rows.beginResetModel()
        self._rows.entries = entries
        self._rows.endResetModel()
        self.select(chosen.path if chosen else None)

    def select(self, path: Path | None) -> None:
        # Names are far quicker to compare than paths, and there may be thousands.
        name = path.name if path else None
        named = (n for n, each in enumerate(self.entries) if each.path.name == name)
        position = next((n for n in named if self.entries[n].path == path), -1)
        self.setCurrentIndex(self._rows.index(position))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.entries:
            draw_empty_state(self.viewport(), self.empty)


def start_time(entry: "LibraryEntry") -> str:
    return time.strftime("%d %b %H:%M", time.localtime(min(max(entry.started, 0), 2**32)))


def _facts(entry: "LibraryEntry") -> str:
    fork = f"fork at {entry.fork_step}" if entry.fork_step else ""
    lines = (
        (
            entry.verdict.title() if entry.verdict else STATES[entry.outcome],
            counted(entry.steps, "step"),
            start_time(entry),
        ),
        (fork, entry.agent, _size(entry), entry.model),
    )
    return "\n".join(flattened(" · ".join(filter(None, line))) for line in lines)


def _size(entry: "LibraryEntry") -> str:
    return QLocale().formattedDataSize(entry.size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)


def _particulars(entry: "LibraryEntry") -> str:
    symbols = {"depth": "d", "revisit_penalty": "λ", "delta": "δ"}
    values = (
        f"{symbol} {entry.settings[k]}" for k, symbol in symbols.items() if k in entry.settings
    )
    lines = (
        entry.goal,
        entry.problem,
        entry.reason,
        entry.notes and f"Notes: {entry.notes}",
        f"{entry.model} on {entry.device}" if entry.model else "",
        ", ".join(values),
        f"{entry.seconds:.1f} s{' (simulated)' * entry.simulated}" if entry.seconds else "",
        f"{entry.path.name}, {_size(entry)}",
    )
    return "\n".join(filter(None, lines))
