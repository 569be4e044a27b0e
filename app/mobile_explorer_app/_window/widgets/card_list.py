"""Rows of cards of any height. Only those in sight are made, so any number scrolls alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from mobile_explorer_app._window.widgets.basic import draw_empty_state
from mobile_explorer_app._window.widgets.card import TALLEST_PICTURE, WIDEST_PICTURE, Card, LaidCard
from mobile_explorer_app._window.widgets.pictures import Thumbnails
from mobile_explorer_app._window.widgets.theme import colours, tint

#: The scroll bar counts in such parts of a row, since the rows' heights are not known.
_PARTS = 1000
_KEPT_ROWS, _KEPT_PICTURES = 150, 100
_WHEEL_PIXELS = 0.6


@dataclass(frozen=True, slots=True)
class _Selection:
    row: int
    column: int
    start: int
    end: int


class CardList(QAbstractScrollArea):
    picked = Signal(int)
    """The person chose this row."""

    def __init__(
        self, name: str, cards: Callable[[int], Sequence[Card | None]], empty: str = ""
    ) -> None:
        """`cards` gives a row's cards, from left to right."""
        super().__init__()
        self.cards, self.count, self.empty = cards, 0, empty
        self.current: int | None = None
        self._sought, self._selection = "", _Selection(-1, 0, 0, 0)
        self._laid = lru_cache(_KEPT_ROWS)(self._lay_out)
        density = self.devicePixelRatio()
        largest = round(WIDEST_PICTURE * density), round(TALLEST_PICTURE * density)
        self._thumbnails = Thumbnails(self, largest, _KEPT_PICTURES)
        self._thumbnails.arrived.connect(self.viewport().update)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, copy in (("Copy", self.copy), ("Copy all", self.copy_all)):
            self.addAction(action := QAction(text, self))
            action.triggered.connect(copy)

    def display(self, count: int) -> None:
        """The cards are made anew, and the scroll position stays."""
        self.count = count
        self._laid.cache_clear()
        self._fit_scroll_bar()
        self.viewport().update()

    def highlight(self, sought: str) -> None:
        self._sought = sought
        self.display(self.count)

    def select(self, row: int | None) -> None:
        """Brings it into sight, without `picked`."""
        self.current = row
        if row is not None and row < self.count:
            self.setAccessibleDescription(self.text(row))
            shown = self.box_of(row)
            if shown is None or shown.top() < 0 or shown.bottom() > self.viewport().height():
                spare = max(self.viewport().height() - self._height(row), 0)
                self._scroll_to(row, -spare / 3)
        self.viewport().update()

    def box_of(self, row: int) -> QRectF | None:
        """None if it is out of sight."""
        return next((box for shown, box in self._in_sight() if shown == row), None)

    def text(self, row: int) -> str:
        return "\n".join(card.text for card in self.cards(row) if card)

    def copy(self) -> None:
        """The selected words, or else the current row."""
        chosen = self._selection
        cursor = self._cursor(chosen.row, chosen.column)
        if cursor:
            QGuiApplication.clipboard().setText(cursor.selection().toPlainText())
        elif self.current is not None:
            QGuiApplication.clipboard().setText(self.text(self.current))

    def copy_all(self) -> None:
        QGuiApplication.clipboard().setText("\n\n".join(map(self.text, range(self.count))))

    def _lay_out(self, row: int) -> list[LaidCard | None]:
        cards = self.cards(row)
        width = self.viewport().width() / len(cards)
        return [LaidCard(x, width, self.font(), self._sought) if x else None for x in cards]

    def _height(self, row: int) -> float:
        return max((card.height for card in self._laid(row) if card), default=1)

    def _in_sight(self) -> Iterator[tuple[int, QRectF]]:
        row, part = divmod(self.verticalScrollBar().value(), _PARTS)
        top = -self._height(row) * part / _PARTS if row < self.count else 0.0
        while row < self.count and top < self.viewport().height():
            box = QRectF(0, round(top), self.viewport().width(), self._height(row))
            yield row, box
            row, top = row + 1, top + box.height()

    def _position(self, row: int, pixels: float) -> int:
        """The scroll bar's value at so many pixels below a row's top."""
        while pixels < 0 < row:
            row -= 1
            pixels += self._height(row)
        while row < self.count - 1 and pixels >= self._height(row):
            pixels -= self._height(row)
            row += 1
        return max(row * _PARTS + round(_PARTS * pixels / self._height(row)), 0)

    def _scroll_to(self, row: int, pixels: float) -> None:
        self.verticalScrollBar().setValue(self._position(row, pixels))

    def _scroll_by(self, pixels: float) -> None:
        if first := next(self._in_sight(), None):
            self._scroll_to(first[0], pixels - first[1].top())

    def _fit_scroll_bar(self) -> None:
        last, bar = self.count - 1, self.verticalScrollBar()
        end = (
            self._position(last, self._height(last) - self.viewport().height()) if self.count else 0
        )
        bar.setRange(0, end)
        bar.setPageStep(max(self.count * _PARTS - end, 1))
        bar.setSingleStep(_PARTS // 4)

    def _cursor(self, row: int, column: int) -> QTextCursor | None:
        chosen = self._selection
        if (row, column) != (chosen.row, chosen.column) or chosen.start == chosen.end:
            return None
        card = self._laid(row)[column] if row < self.count else None
        return card.cursor(chosen.start, chosen.end) if card else None

    def _letter_at(self, row: int, column: int, point: QPointF) -> int:
        cards, box = self._laid(row), self.box_of(row)
        if box is None or (card := cards[column]) is None:
            return 0
        return card.letter_at(point - QPointF(column * box.width() / len(cards), box.top()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        row = next((row for row, box in self._in_sight() if box.contains(point)), None)
        if row is None or event.button() != Qt.MouseButton.LeftButton:
            return
        column = int(point.x() * len(self._laid(row)) / (self.viewport().width() + 1))
        letter = self._letter_at(row, column, point)
        self._selection, self.current = _Selection(row, column, letter, letter), row
        self.viewport().update()
        self.picked.emit(row)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        was = self._selection
        if event.buttons() & Qt.MouseButton.LeftButton and 0 <= was.row < self.count:
            end = self._letter_at(was.row, was.column, event.position())
            self._selection = _Selection(was.row, was.column, was.start, end)
            self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        exact = event.pixelDelta()
        self._scroll_by(
            -(exact.y() if exact != QPoint() else event.angleDelta().y() * _WHEEL_PIXELS)
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, here, page = Qt.Key, self.current or 0, self.viewport().height() * 0.9
        rows: dict[int, int] = {keys.Key_Up: here - 1, keys.Key_Down: here + 1, keys.Key_Home: 0}
        rows[keys.Key_End] = self.count - 1
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif 0 <= (row := rows.get(event.key(), -1)) < self.count:
            self._selection = _Selection(-1, 0, 0, 0)
            self.select(row)
            self.picked.emit(row)
        elif event.key() in (keys.Key_PageUp, keys.Key_PageDown):
            self._scroll_by(page if event.key() == keys.Key_PageDown else -page)
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.display(self.count)
        if (
            event.size().width() != event.oldSize().width()
            or event.size().height() < event.oldSize().height()
        ):
            self.select(self.current)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), colours().surface)
            for row, box in self._in_sight():
                if row == self.current:
                    painter.fillRect(box, tint(colours().selection, 0.55))
                self._draw_row(painter, row, box)
        if not self.count:
            draw_empty_state(self.viewport(), self.empty)

    def _draw_row(self, painter: QPainter, row: int, box: QRectF) -> None:
        cards = self._laid(row)
        width = box.width() / len(cards)
        for column, card in enumerate(cards):
            cell = QRectF(column * width, box.top(), width, box.height())
            if card:
                card.draw(painter, cell, self._thumbnails, self._cursor(row, column))
            else:
                painter.fillRect(cell, tint(colours().window, 0.8))
            painter.fillRect(
                QRectF(cell.right() - 1, cell.top(), 1, cell.height()), colours().border
            )
        painter.fillRect(QRectF(0, box.bottom() - 1, box.width(), 1), colours().border)
