"""Formatted text beside a small screenshot."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPainter,
    QPalette,
    QPen,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)

from mobile_explorer_app._window.presenters.event_categories import Category
from mobile_explorer_app._window.widgets.marks import COLOURS
from mobile_explorer_app._window.widgets.page import Page
from mobile_explorer_app._window.widgets.pictures import Thumbnails
from mobile_explorer_app._window.widgets.theme import colours, tint
from mobile_explorer_core._record.events import ScreenRef
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._screens.actions import Point

_MARGIN = 8
_PICTURE_SHARE = 0.13
WIDEST_PICTURE, TALLEST_PICTURE = 64, 150
_MOST_HIGHLIGHTS = 200


@dataclass(frozen=True, slots=True)
class Picture:
    blobs: Blobs
    screen: ScreenRef
    touch: Point | None


@dataclass(frozen=True, slots=True)
class Card:
    page: Page
    text: str
    """The same words, to be copied."""
    picture: Picture | None = None
    edge: Category | None = None


class LaidCard:
    """A card at one width."""

    def __init__(self, card: Card, width: float, font: QFont, sought: str) -> None:
        self._card, self._picture = card, QRectF(_MARGIN, _MARGIN, 0, 0)
        if card.picture:
            across, down = card.picture.screen.size
            room = min(width * _PICTURE_SHARE, WIDEST_PICTURE)
            scale = min(room / max(across, 1), TALLEST_PICTURE / max(down, 1))
            self._picture = QRectF(_MARGIN + 2, _MARGIN, round(across * scale), round(down * scale))
        self._corner = QPointF(self._picture.right() + (_MARGIN if card.picture else 2), 4)
        self._document = document = QTextDocument(defaultFont=font, documentMargin=0)
        document.setHtml("".join(card.page.parts))
        document.setTextWidth(max(width - self._corner.x() - _MARGIN, 40))
        self._highlight(sought)
        self.height = round(max(document.size().height() + 4, self._picture.bottom())) + _MARGIN

    def letter_at(self, point: QPointF) -> int:
        layout = self._document.documentLayout()
        return max(layout.hitTest(point - self._corner, Qt.HitTestAccuracy.FuzzyHit), 0)

    def cursor(self, start: int, end: int) -> QTextCursor:
        cursor, last = QTextCursor(self._document), self._document.characterCount() - 1
        cursor.setPosition(min(start, last))
        cursor.setPosition(min(end, last), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def draw(
        self, painter: QPainter, cell: QRectF, thumbnails: Thumbnails, selected: QTextCursor | None
    ) -> None:
        painter.save()
        painter.translate(cell.topLeft())
        if self._card.edge:
            painter.fillRect(QRectF(0, 0, 3, cell.height()), COLOURS[self._card.edge])
        if self._card.picture:
            self._draw_picture(painter, self._card.picture, thumbnails)
        painter.translate(self._corner)
        context = QAbstractTextDocumentLayout.PaintContext()
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Text, QColor(colours().text))
        context.palette = palette
        if selected:
            selection, look = QAbstractTextDocumentLayout.Selection(), QTextCharFormat()
            look.setBackground(QColor(colours().accent))
            look.setForeground(QColor(colours().on_accent))
            selection.cursor, selection.format = selected, look
            context.selections = [selection]
        self._document.documentLayout().draw(painter, context)
        painter.restore()

    def _highlight(self, sought: str) -> None:
        look, found = QTextCharFormat(), QTextCursor(self._document)
        look.setBackground(tint(COLOURS["level2"], 0.45))
        for _ in range(_MOST_HIGHLIGHTS if sought else 0):
            if (found := self._document.find(sought, found)).isNull():
                break
            found.mergeCharFormat(look)

    def _draw_picture(self, painter: QPainter, picture: Picture, thumbnails: Thumbnails) -> None:
        box = self._picture
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if image := thumbnails.get(picture.blobs, picture.screen.frame):
            painter.drawImage(box, image)
        painter.setPen(colours().border)
        painter.drawRect(box)
        if picture.touch:
            scale = box.width() / max(picture.screen.size[0], 1)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(COLOURS["action"]), 2))
            painter.drawEllipse(box.topLeft() + QPointF(*picture.touch) * scale, 4, 4)
