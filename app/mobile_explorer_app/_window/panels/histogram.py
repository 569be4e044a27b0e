"""How a session's pHash distances are distributed, split by what the other tests said."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mobile_explorer_app._window.widgets.basic import named
from mobile_explorer_app._window.widgets.marks import COLOURS
from mobile_explorer_app._window.widgets.theme import colours, small_font
from mobile_explorer_core._analysis.what_if import Distribution


class Histogram(QWidget):
    """Above the axis, checks that the other tests found the same; below it, different."""

    def __init__(self) -> None:
        super().__init__()
        self.distribution = Distribution()
        self.delta = 0
        self.setMinimumWidth(130)
        named(
            self,
            "Distribution of distances",
            "All the session's distances, split by what the tree and pixel tests said. "
            "A good δ has the upper bars on its left and the lower bars on its right.",
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        counts, look = self.distribution, colours()
        groups = counts.same, counts.different, counts.untested
        widest = max(32, self.delta, counts.largest()) + 1
        tallest = max(1, *(max(group.values(), default=0) for group in groups))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), look.surface)
            painter.setFont(small_font(self.font()))
            line = painter.fontMetrics().height()
            area = QRectF(self.rect()).adjusted(8, 4, -8, -line - 4)
            bar, middle = area.width() / widest, area.center().y()
            for group, colour, direction in (
                (counts.untested, COLOURS["note"], -1),
                (counts.same, look.accent, -1),
                (counts.different, look.muted, 1),
            ):
                for distance, count in group.items():
                    # By square root, so that the rare distances near δ can be seen.
                    height = direction * max(2, (count / tallest) ** 0.5 * area.height() / 2)
                    box = QRectF(area.left() + distance * bar, middle, max(bar - 1, 1), height)
                    painter.fillRect(box.normalized(), colour)
            painter.fillRect(QRectF(area.left(), middle, area.width(), 1), look.border)
            painter.setPen(look.muted)
            align = Qt.AlignmentFlag
            right, top, bottom = align.AlignRight, align.AlignTop, align.AlignBottom
            hashes = counts.untested.total() > counts.same.total() + counts.different.total()
            painter.drawText(area, right | top, "" if hashes else "same")
            scale = area.adjusted(0, 0, 0, line + 2)
            end, mark = f"{widest - 1} bits", f"δ = {self.delta}"
            painter.drawText(scale, right | bottom, end)
            x = area.left() + (self.delta + 1) * bar
            painter.setPen(QPen(QColor(look.text), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            width = painter.fontMetrics().horizontalAdvance
            left = min(x - width(mark) / 2, scale.right() - width(f"{mark}  {end}"))
            painter.drawText(scale.adjusted(max(left - scale.left(), 0), 0, 0, 0), bottom, mark)
            painter.setPen(look.muted)
            painter.setBackground(QColor(look.surface))
            painter.setBackgroundMode(Qt.BGMode.OpaqueMode)
            if hashes:
                painter.drawText(area, right | bottom, "by pHash alone")
            else:
                painter.drawText(area, bottom, "different")
