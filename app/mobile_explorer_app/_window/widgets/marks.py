"""The colour and the shape of each category, the same in both themes."""

import math
from functools import cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from mobile_explorer_app._window.presenters.event_categories import Category
from mobile_explorer_app._window.widgets.theme import colours, tint

COLOURS: dict[Category, str] = {
    "model": "#9268ee",
    "probe": "#2f8fe8",
    "level1": "#1fa368",
    "level2": "#dd8a0b",
    "failure": "#e5484d",
    "action": "#11a0ad",
    "person": "#dc55a8",
    "note": "#828c9c",
    "success": "#1fa368",
}

#: The radii of each shape's corners, which are evenly spaced, and the angle of the first.
_OUTLINES: dict[Category, tuple[list[float], float]] = {
    "model": ([0.52] * 6, 0),
    "probe": ([0.46] * 24, 0),
    "level1": ([0.58] * 3, 180),
    "level2": ([0.58] * 4, 0),
    "failure": ([0.18, 0.6, 0.6] * 4, 0),
    "action": ([0.58] * 4, 45),
    "person": ([0.6, 0.26] * 5, -90),
    "note": ([0.24] * 16, 0),
}
_TICK = ((-0.58, 0.06), (-0.4, -0.12), (-0.18, 0.1), (0.4, -0.48), (0.58, -0.3), (-0.18, 0.46))


@cache
def shape(category: Category) -> QPainterPath:
    """About one unit across, centred on the origin."""
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(*corner) for corner in _corners(category)]))
    path.closeSubpath()
    return path


def _corners(category: Category) -> list[tuple[float, float]]:
    if category == "success":
        return list(_TICK)
    radii, first = _OUTLINES[category]
    angles = (math.radians(first + 360 * corner / len(radii)) for corner in range(len(radii)))
    return [(r * math.cos(a), r * math.sin(a)) for r, a in zip(radii, angles, strict=True)]


def draw_mark(
    painter: QPainter, category: Category, centre: QPointF, size: float, colour: str = ""
) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(centre)
    painter.scale(size, size)
    painter.fillPath(shape(category), QColor(colour or COLOURS[category]))
    painter.restore()


@cache
def mark_icon(category: Category) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        draw_mark(painter, category, QPointF(32, 32), 42)
    return QIcon(pixmap)


def draw_divergence(painter: QPainter, area: QRectF) -> None:
    """Grey out what other settings would have changed, behind a dashed edge."""
    painter.fillRect(area, tint(colours().raised, 0.8))
    painter.setPen(QPen(QColor(colours().text), 1.5, Qt.PenStyle.DashLine))
    painter.drawLine(QLineF(area.topLeft(), area.bottomLeft()))
    painter.drawText(area.adjusted(5, 1, 0, 0), "≠")
