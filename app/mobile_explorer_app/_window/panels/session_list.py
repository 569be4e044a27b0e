"""Sessions in a list, two lines each."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLocale, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from mobile_explorer_app._window.kit.theme import colours, small_font
from mobile_explorer_app._window.kit.widgets import draw_empty_state, tip
from mobile_explorer_app._window.reading.narration import OUTCOMES, counted

if TYPE_CHECKING:
    from mobile_explorer_sessions import LibraryEntry

SESSION_FILES = "Sessions (*.mxs);;All files (*)"
STATES = OUTCOMES | {"running": "Running", "unreadable": "Unreadable"}
_SECOND_LINE = Qt.ItemDataRole.AccessibleDescriptionRole


class _TwoLines(QStyledItemDelegate):
    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(50, 2 * option.fontMetrics.height() + 8)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours().selection)
        line = QRect(option.rect.adjusted(6, 4, -4, 0))
        for text, font, colour in (
            (index.data(), option.font, colours().text),
            (index.data(_SECOND_LINE), small_font(option.font), colours().muted),
        ):
            painter.setFont(font)
            painter.setPen(colour)
            elided = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, line.width()
            )
            painter.drawText(line, elided)
            line.translate(0, option.fontMetrics.height() + 1)
        painter.restore()


class SessionList(QListWidget):
    def __init__(self, empty: str) -> None:
        super().__init__()
        self.empty = empty
        self.entries: list[LibraryEntry] = []
        self.setAccessibleName("Sessions")
        self.setUniformItemSizes(True)
        self.setItemDelegate(_TwoLines(self))

    @property
    def chosen(self) -> "LibraryEntry | None":
        return self.entries[self.currentRow()] if self.currentRow() >= 0 else None

    def display(self, entries: "list[LibraryEntry]") -> None:
        chosen, position = self.chosen, self.verticalScrollBar().value()
        self.clear()
        self.entries = entries
        for entry in entries:
            item = QListWidgetItem(" ".join(entry.name[:200].split()), self)
            when = time.strftime("%d %b %H:%M", time.localtime(min(max(entry.started, 0), 2**32)))
            facts = STATES[entry.outcome], counted(entry.steps, "step"), entry.agent, when
            item.setData(_SECOND_LINE, " · ".join(filter(None, facts)))
            item.setToolTip(tip(_particulars(entry)))
        self.select(chosen.path if chosen else None)
        self.verticalScrollBar().setValue(position)

    def select(self, path: Path | None) -> None:
        self.setCurrentRow(next((i for i, e in enumerate(self.entries) if e.path == path), -1))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            draw_empty_state(self.viewport(), self.empty)


def _particulars(entry: "LibraryEntry") -> str:
    symbols = {"depth": "d", "revisit_penalty": "λ", "delta": "δ"}
    values = (
        f"{symbol} {entry.settings[k]}" for k, symbol in symbols.items() if k in entry.settings
    )
    lines = (
        entry.goal,
        entry.problem,
        entry.notes and f"Notes: {entry.notes}",
        f"{entry.model} on {entry.device}" if entry.model else "",
        ", ".join(values),
        f"{entry.seconds:.1f} s" + " (simulated)" * entry.simulated,
        f"{entry.path.name}, {QLocale().formattedDataSize(entry.size)}",
    )
    return "\n".join(filter(None, lines))
