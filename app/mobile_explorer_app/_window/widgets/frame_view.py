"""A phone's screen, with element boxes, differences and actions drawn on it."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from mobile_explorer_app._window.presenters.event_categories import Category
from mobile_explorer_app._window.widgets.basic import draw_empty_state, flattened
from mobile_explorer_app._window.widgets.marks import COLOURS, draw_mark
from mobile_explorer_app._window.widgets.pictures import decode, read_frame
from mobile_explorer_app._window.widgets.theme import colours, small_font, tint
from mobile_explorer_core._analysis.views import is_blank
from mobile_explorer_core._record.events import ScreenRef
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState, Step
from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import Bounds

PROTECTED = "Possibly protected: the picture is black, so this app may forbid screen capture."


@dataclass(frozen=True, slots=True)
class Gesture:
    action: Action
    category: Category
    caption: str = ""


def captioned(*actions: tuple[str, Action | None, Category]) -> tuple[Gesture, ...]:
    """Several answers on one screen, each under its name. A missing one is left out."""
    return tuple(
        Gesture(action, category, f"{name}: {action.describe()}")
        for name, action, category in actions
        if action
    )


@dataclass(frozen=True, slots=True)
class Scene:
    frame: Frame | None = None
    boxes: tuple[Element, ...] = ()
    selected: Element | None = None
    gestures: tuple[Gesture, ...] = ()
    differences: tuple[Bounds, ...] = ()
    remark: str = ""
    """Written across the middle."""


def remark_on(screen: ScreenRef | None, state: RunState) -> str:
    """Why its picture shows nothing, if so."""
    if screen and screen.protected:
        return PROTECTED
    return "No screenshot was recorded." if screen and is_blank(screen, state) else ""


def step_scene(state: RunState, blobs: Blobs, step: Step, gestures: tuple[Gesture, ...]) -> Scene:
    screen = step.started.screen
    frame = read_frame(blobs, screen.frame)
    return Scene(frame, gestures=gestures, remark=remark_on(screen, state))


class FrameView(QWidget):
    def __init__(self, name: str, empty: str = "") -> None:
        super().__init__()
        self.scene = Scene()
        self.empty = empty
        self.painted: Frame | None = None
        """The frame that is really on the display, which may be older than the scene's."""
        self._image = QImage()
        self._decoded_for = (0, 0)
        self.setAccessibleName(name)
        self.setMinimumSize(60, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(190, 400)

    def display(self, scene: Scene) -> None:
        if scene != self.scene:
            self.scene = scene
            self.update()

    def to_phone(self, position: QPointF, nearest: bool = False) -> Point | None:
        """The pixel of the painted frame under a position, or else `nearest` to it."""
        area = self._area()
        if self.painted is None or area.isEmpty() or not (nearest or area.contains(position)):
            return None
        width, height = self.painted.size
        x = round((position.x() - area.left()) / area.width() * width)
        y = round((position.y() - area.top()) / area.height() * height)
        return min(max(x, 0), width - 1), min(max(y, 0), height - 1)

    def to_view(self, point: Point) -> QPointF:
        return self._from_phone().map(QPointF(*point))

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, ratio = self.scene.frame, self.devicePixelRatioF()
        within = round((self.width() - 6) * ratio), round((self.height() - 6) * ratio)
        if frame != self.painted or within != self._decoded_for:
            self._image = decode(frame, within) if frame else QImage()
            self.painted, self._decoded_for = frame, within
        if self._image.isNull():
            draw_empty_state(self, "This picture is missing or damaged." if frame else self.empty)
            return
        with QPainter(self) as painter:
            painter.setFont(small_font(self.font()))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self._area(), self._image)
            self._draw_boxes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("#454b57"), 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(self._area().adjusted(-1, -1, 1, 1), 5, 5)
            for line, gesture in enumerate(self.scene.gestures):
                self._draw_gesture(painter, gesture, line)
            if self.scene.remark:
                painter.setPen(QColor("white"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self._area().adjusted(10, 0, -10, 0), flags, self.scene.remark)

    def _area(self) -> QRectF:
        size = self._image.size().scaled(
            self.size() - QSize(6, 6), Qt.AspectRatioMode.KeepAspectRatio
        )
        left, top = (self.width() - size.width()) // 2, (self.height() - size.height()) // 2
        return QRectF(left, top, size.width(), size.height())

    def _from_phone(self) -> QTransform:
        area = self._area()
        scale = area.width() / self.painted.size[0] if self.painted else 1.0
        return QTransform(scale, 0, 0, scale, area.left(), area.top())

    def _draw_boxes(self, painter: QPainter) -> None:
        area, transform = self._area(), self._from_phone()

        def box(bounds: Bounds) -> QRectF:
            left, top, right, bottom = bounds
            return transform.mapRect(QRectF(left, top, right - left, bottom - top)) & area

        painter.setPen(tint(COLOURS["probe"], 0.55))
        painter.drawRects([box(each.bounds) for each in self.scene.boxes if each.tappable])
        painter.setPen(QPen(QColor(COLOURS["failure"]), 1.5, Qt.PenStyle.DashLine))
        painter.setBrush(tint(COLOURS["failure"], 0.1))
        painter.drawRects([box(bounds) for bounds in self.scene.differences])
        if self.scene.selected:
            painter.setPen(QPen(QColor(colours().accent), 2))
            painter.setBrush(tint(colours().accent, 0.25))
            painter.drawRect(box(self.scene.selected.bounds))

    def _draw_gesture(self, painter: QPainter, gesture: Gesture, line: int) -> None:
        action, colour = gesture.action, COLOURS[gesture.category]
        if action.point:
            start = self.to_view(action.point)
            painter.setPen(QPen(QColor(colour), 2.5, c=Qt.PenCapStyle.RoundCap))
            painter.setBrush(tint(colour, 0.25))
            # Rings differ in size, so that two answers on one spot both show.
            painter.drawEllipse(start, 12 + 6 * line, 12 + 6 * line)
            if action.end:
                draw_arrow(painter, QLineF(start, self.to_view(action.end)))
            draw_mark(painter, gesture.category, start, 9)
        area, metrics = self._area(), painter.fontMetrics()
        words = flattened(gesture.caption or action.describe())
        words = metrics.elidedText(words, Qt.TextElideMode.ElideRight, self.width() - 34)
        pill = QRectF(0, 0, metrics.horizontalAdvance(words) + 28, metrics.height() + 6)
        offset = (pill.height() + 3) * (line + 1)
        covers_target = action.point and self.to_view(action.point).y() > area.bottom() - 80
        y = area.top() + offset if covers_target else area.bottom() - offset
        pill.moveCenter(QPointF(area.center().x(), y))
        painter.setPen(QPen(QColor(colour), 1.5))
        painter.setBrush(QColor(colours().surface))
        painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
        draw_mark(painter, gesture.category, QPointF(pill.left() + 12, pill.center().y()), 8)
        painter.setPen(colours().text)
        painter.drawText(pill.adjusted(20, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, words)


def draw_arrow(painter: QPainter, line: QLineF, head: float = 9) -> None:
    painter.drawLine(line)
    painter.drawPolyline(arrow_head(line, head))


def arrow_head(line: QLineF, length: float) -> QPolygonF:
    backwards = math.atan2(-line.dy(), -line.dx())
    left, right = (
        line.p2() + QPointF(math.cos(backwards + turn), math.sin(backwards + turn)) * length
        for turn in (-0.5, 0.5)
    )
    return QPolygonF([left, line.p2(), right])
