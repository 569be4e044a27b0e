"""The pHash distance of each screen check against δ, and how the distances are distributed."""

from bisect import bisect_right
from functools import cache
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QBrush, QColor, QPen

from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.panels.histogram import Histogram
from mobile_explorer_app._window.presenters.event_categories import category_of
from mobile_explorer_app._window.widgets.basic import named, row
from mobile_explorer_app._window.widgets.marks import COLOURS, shape
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_app._window.widgets.theme import colours, small_font, tint
from mobile_explorer_core._analysis.what_if import Distribution, same_under

#: A long run is shown this many checks at a time, around the playhead.
_PAGE = 40


class DistancePlot(Panel):
    def __init__(self, model: SessionModel, settings: SettingsModel) -> None:
        super().__init__(
            model.replaced, model.grew, model.settled, model.diverged, settings.changed
        )
        self._model, self._settings = model, settings
        self._drawn_for: object = None
        self._styled_for: object = None
        self.plot = named(
            pg.PlotWidget(enableMenu=False),
            "pHash distances",
            "Each check's distance from the screen it should match. A triangle is Level 1, a "
            "diamond Level 2, a dot any other check; hollow means judged different. "
            "Click a mark to inspect it, or drag the δ line.",
        )
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.points = pg.ScatterPlotItem(size=10)
        self.points.sigClicked.connect(self._clicked)
        self.delta_line = pg.InfiniteLine(angle=0, movable=True, bounds=(0, 64))
        self.delta_line.sigDragged.connect(self._dragged)
        self.delta_line.sigPositionChangeFinished.connect(self.invalidate)
        self._delta_label = pg.InfLineLabel(self.delta_line, "δ", position=0.02)
        self._playhead = pg.InfiniteLine(angle=90)
        for item in (self._playhead, self.delta_line, self.points):
            self.plot.addItem(item)
        self.histogram = Histogram()
        self.setLayout(row(self.plot, self.histogram, spacing=4, shares=(3, 2)))
        self.setMinimumHeight(90)
        model.replaced.connect(self._start_over)
        model.grew.connect(self._count)
        self._counted = 0

    def sizeHint(self) -> QSize:
        return QSize(500, 110)

    def _start_over(self) -> None:
        self.histogram.distribution, self._counted, self._drawn_for = Distribution(), 0, None
        self._count()

    def _count(self) -> None:
        checks = self._model.state.checks
        for check in checks[self._counted :]:
            self.histogram.distribution.add(check.verdict)
        self._counted = len(checks)

    def refresh(self) -> None:
        model, delta = self._model, self._settings.value.delta
        checks = model.state.checks
        passed = bisect_right(checks, model.playhead, key=lambda check: check.seq)
        first = max(0, min((passed - 1) // (_PAGE // 2) * (_PAGE // 2) - 5, len(checks) - _PAGE))
        on_check = passed and checks[passed - 1].seq == model.playhead
        self._playhead.setValue(passed - 1 if on_check else passed - 0.5)
        self._playhead.setVisible(bool(checks))
        if not self.delta_line.moving:
            self.delta_line.setValue(delta)
        if self._styled_for != colours():
            self._restyle()
        content = first, len(checks), delta, model.divergence, model.live, colours()
        if content != self._drawn_for:
            self._drawn_for = content
            self._draw_page(first, delta)
            self.histogram.delta = delta
            self.histogram.update()
            # Left until the paint, the new range would ask for a second one.
            self.plot.scene().prepareForPaint()

    def _restyle(self) -> None:
        look = self._styled_for = colours()
        self.plot.setBackground(look.surface)
        for side, title in (("left", "pHash bits"), ("bottom", "")):
            axis = self.plot.getAxis(side)
            axis.setPen(look.border)
            axis.setTextPen(look.muted)
            axis.setStyle(tickFont=small_font(self.font()), tickLength=3, maxTickLevel=0)
            if title:
                axis.setLabel(title, color=look.muted, **{"font-size": "8pt"})
        self.plot.getAxis("bottom").setHeight(self.fontMetrics().height() + 6)
        self.plot.getAxis("left").setTicks([[(bits, str(bits)) for bits in range(0, 65, 16)]])
        self.delta_line.setPen(pg.mkPen(look.text, style=Qt.PenStyle.DashLine))
        self.delta_line.setHoverPen(pg.mkPen(look.accent, width=2))
        self._delta_label.setColor(look.text)
        self._playhead.setPen(pg.mkPen(tint(look.accent, 0.7), width=2))

    def _draw_page(self, first: int, delta: int) -> None:
        model = self._model
        page = model.state.checks[first : first + _PAGE]
        tried = not model.live and delta != model.settings.get("delta")
        spots = []
        ticks: list[tuple[float, str]] = []
        shown = max(len(page), 12) + 1
        room = shown * self.fontMetrics().horizontalAdvance("step 888") / max(self.plot.width(), 1)
        for position, check in enumerate(page, first):
            category = category_of(model.state, check)
            unsure = model.divergence is not None and check.seq > model.divergence
            colour = colours().border if unsure else COLOURS[category]
            same = same_under(check.verdict, delta) if tried else check.verdict.same
            spots.append(
                {
                    "pos": (position, check.verdict.distance),
                    "data": check.seq,
                    "symbol": shape(category),
                    "pen": _pen(colour),
                    "brush": _brush(colour if same else colours().surface),
                }
            )
            begins = position == first or model.state.checks[position - 1].step != check.step
            if check.step and begins and (not ticks or position - ticks[-1][0] > room):
                ticks.append((position, f"step {check.step}"))
        self.points.setData(spots)
        self.plot.getAxis("bottom").setTicks([ticks])
        # The whole run's, so that the axis stands still from page to page.
        highest = max(32, delta + 6, self.histogram.distribution.largest())
        heights = -0.12 * highest, 1.16 * highest
        self.plot.setRange(xRange=(first - 1, first - 1 + shown), yRange=heights, padding=0)

    def _clicked(self, _item: object, points: Any, _event: object = None) -> None:
        self._model.reveal(points[0].data())

    def _dragged(self) -> None:
        self._settings.change(delta=round(self.delta_line.value()))


# pyqtgraph draws a symbol anew for each pen and brush object that it has not met before.
@cache
def _pen(colour: str) -> QPen:
    pen: QPen = pg.mkPen(colour, width=1.5)
    return pen


@cache
def _brush(colour: str) -> QBrush:
    return QBrush(QColor(colour))
