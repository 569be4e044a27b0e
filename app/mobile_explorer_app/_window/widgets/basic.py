"""Widgets that show any text as text. Qt's own would render markup from a phone or a model."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSlider,
    QSplitter,
    QStyle,
    QStyleOptionSlider,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mobile_explorer_app._window.widgets.theme import colours

Tone = Literal["", "muted", "strong", "title", "chip"]
W = TypeVar("W", bound=QWidget)
#: In a row or a column, None is a stretch.
Part = QWidget | QLayout | None

_QUOTED, _AFTER_COLON = re.compile(r"“.*?”|'.*?'"), re.compile(r"(?<=: ).+")
_PARTS = re.compile(r"( · |\n)")
_LONGEST_TIP = 1500  # A longer tooltip would cover the window.


def tip(text: str) -> str:
    """`text`, fit for a tooltip."""
    escaped = html.escape(text[:_LONGEST_TIP])
    return f'<p style="white-space: pre-wrap">{escaped}</p>' if text else ""


def flattened(text: str, longest: int = 300) -> str:
    """The start of `text`, on one line."""
    return isolated(" ".join(shortened(text, longest).split()))


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest].rstrip()}…"


def isolated(text: str) -> str:
    """Right-to-left words keep their own order, and do not draw in the numbers beside them."""
    return text if text.isascii() else "".join(map(_isolated_part, _PARTS.split(text)))


def _isolated_part(text: str) -> str:
    if not any(unicodedata.bidirectional(each) in ("R", "AL") for each in text):
        return text
    for pattern in (_QUOTED, _AFTER_COLON):
        text = pattern.sub("\u2068\\g<0>\u2069", text)
    return f"\u2068{text}\u2069"


def named(widget: W, name: str, explanation: str = "") -> W:
    """Give a widget the name that a screen reader says, and a tooltip."""
    widget.setAccessibleName(name)
    if explanation:
        widget.setAccessibleDescription(explanation)
        widget.setToolTip(tip(explanation))
    return widget


def label(text: str = "", tone: Tone = "", wrap: bool = False) -> QLabel:
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setProperty("tone", tone)
    result.setWordWrap(wrap)
    result.setText(text)
    return result


class Line(QLabel):
    """One line that takes whatever width there is, and has the whole text as its tooltip."""

    def __init__(self, tone: Tone = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("tone", tone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # A fixed size spares the window a new layout for each new text.
        self.setFixedHeight(self.fontMetrics().height() + 4)

    def say(self, text: str) -> None:
        self.setText(flattened(text, _LONGEST_TIP))
        self.setToolTip(tip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Slider(QSlider):
    """Goes straight to where it is clicked, which Qt's own does on some systems only."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        look = QStyleOptionSlider()
        self.initStyleOption(look)
        parts = QStyle.ComplexControl.CC_Slider, look, QStyle.SubControl.SC_SliderHandle, self
        handle, x = self.style().subControlRect(*parts), round(event.position().x())
        if event.button() == Qt.MouseButton.LeftButton and not handle.left() <= x <= handle.right():
            along, travel = x - handle.width() // 2, self.width() - handle.width()
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), along, travel))
            # With few values the handle may not be under the pointer, and Qt would move it again.
            self.initStyleOption(look)
            if not self.style().subControlRect(*parts).contains(event.position().toPoint()):
                return
        super().mousePressEvent(event)


def button(text: str, clicked: Callable[[], object], primary: bool = False) -> QPushButton:
    result = QPushButton(text.replace("&", "&&"))
    result.setProperty("primary", primary)
    result.setAutoDefault(False)
    result.clicked.connect(lambda: clicked())
    return named(result, text.rstrip("…"))


def tool_button(action: QAction, with_text: bool = False) -> QToolButton:
    result = QToolButton()
    result.setDefaultAction(action)
    result.setIconSize(QSize(16, 16))
    if with_text:
        result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return named(result, action.iconText())


def row(*parts: Part, margin: int = 0, spacing: int = 6, shares: Sequence[int] = ()) -> QBoxLayout:
    """`shares` divide the spare room among the parts, in order."""
    return _fill(QHBoxLayout(), parts, margin, spacing, shares)


def column(
    *parts: Part, margin: int = 0, spacing: int = 6, shares: Sequence[int] = ()
) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, spacing, shares)


def splitter(*parts: QWidget, **properties: Any) -> QSplitter:
    result = QSplitter(**properties)
    for part in parts:
        result.addWidget(part)
    return result


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _fill(
    layout: QBoxLayout, parts: Iterable[Part], margin: int, spacing: int, shares: Sequence[int]
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(
                part, 1 if isinstance(part, Line) and type(layout) is QHBoxLayout else 0
            )
    for position, share in enumerate(shares):
        layout.setStretch(position, share)
    return layout


def draw_empty_state(view: QWidget, text: str) -> None:
    with QPainter(view) as painter:
        painter.setPen(colours().muted)
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(view.rect().adjusted(14, 4, -14, -4), flags, text)


class Table(QTreeWidget):
    """Rows of text, which says why it is empty when it is."""

    def __init__(self, name: str, headings: Sequence[str], wide: int, empty: str = "") -> None:
        super().__init__()
        self.empty = empty
        self.setAccessibleName(name)
        self.setHeaderLabels(list(headings))
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(20)
        for index, heading in enumerate(headings):
            self.setColumnWidth(index, self.fontMetrics().horizontalAdvance(heading) + 13)
        self.header().setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)

    def add(self, *cells: object, key: object = None, muted: bool = False) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self, [flattened(str(cell)) for cell in cells])
        item.setData(0, Qt.ItemDataRole.UserRole, key)
        for index, cell in enumerate(cells):
            if len(str(cell)) > 8:
                item.setToolTip(index, tip(str(cell)))
            if muted:
                item.setForeground(index, self.palette().placeholderText())
        return item

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.topLevelItemCount():
            draw_empty_state(self.viewport(), self.empty)
