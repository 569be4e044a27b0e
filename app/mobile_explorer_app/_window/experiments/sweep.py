"""A tuning sweep: heat maps, the trade-off, and the point to take from it."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from mobile_explorer_app._experiments.tables import MEASURES
from mobile_explorer_app._experiments.tuning import Point, merit
from mobile_explorer_app._window.widgets.basic import Line, button, column, label, named, row
from mobile_explorer_app._window.widgets.marks import COLOURS
from mobile_explorer_app._window.widgets.theme import colours, tint

_STYLES = {"success_rate": "{:.0%}", "seconds": "{:.0f} s", "side_effects": "{}"}
_KEY = Qt.ItemDataRole.UserRole


class SweepView(QWidget):
    applied = Signal(object)
    saved = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._points: Sequence[Point] = ()
        self._chosen: Point | None = None
        self._measure = named(QComboBox(), "Measure")
        for key, name in MEASURES.items():
            self._measure.addItem(name, key)
        self._measure.setCurrentIndex(self._measure.findData("seconds"))
        self._grid = named(QTableWidget(), "Heat map")
        self._grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self._grid.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self._grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._plot = named(pg.PlotWidget(enableMenu=False), "Trade-off")
        self._plot.setLabels(bottom="Time (s)", left="Success (%)")
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.setYRange(0, 100, padding=0.06)
        self._spots = pg.ScatterPlotItem()
        self._plot.addItem(self._spots)
        self._choice = Line("strong")
        apply = button("Apply to the sliders", lambda: self.applied.emit(self._chosen), True)
        save = button("Save as a config…", lambda: self.saved.emit(self._chosen))
        legend = "Filled: no other point beats it. Cross: it did harm. Large: the chosen one."
        layout = column(
            row(self._measure, label("Stronger shading is better.", "muted"), None),
            self._grid,
            label(legend, "muted"),
            self._plot,
            row(self._choice, save, apply),
            margin=4,
            shares=(0, 0, 0, 1),
        )
        self.setLayout(layout)
        self._measure.currentIndexChanged.connect(self._draw)
        self._grid.currentItemChanged.connect(self._take_cell)
        self._spots.sigClicked.connect(lambda _, spots, *rest: self._choose(spots[0].data()))

    def present(self, points: Sequence[Point]) -> None:
        """Best first, which is the one chosen until the person picks another."""
        self._points, self._chosen = points, next(iter(points), None)
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()

    def _take_cell(self, item: QTableWidgetItem | None) -> None:
        if item:
            self._choose(item.data(_KEY))

    def _choose(self, position: int) -> None:
        self._chosen = self._points[position]
        self._mark_choice()

    def _draw(self) -> None:
        measure, points = self._measure.currentData(), self._points
        depths = sorted({each.depth for each in points})
        columns = sorted({(each.revisit_penalty, each.delta) for each in points})
        self._grid.clear()
        self._grid.setRowCount(len(depths))
        self._grid.setColumnCount(len(columns))
        self._grid.setVerticalHeaderLabels([f"d = {depth}" for depth in depths])
        self._grid.setHorizontalHeaderLabels([f"λ = {x}\nδ = {bits}" for x, bits in columns])
        for position, point in enumerate(points):
            item = QTableWidgetItem()
            item.setData(_KEY, position)
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            item.setBackground(tint(colours().accent, 0.05 + 0.5 * merit(point, measure, points)))
            cell = depths.index(point.depth), columns.index((point.revisit_penalty, point.delta))
            self._grid.setItem(*cell, item)
        rows = self._grid.verticalHeader().length()
        self._grid.setFixedHeight(rows + self._grid.horizontalHeader().sizeHint().height() + 4)
        self._plot.setBackground(colours().surface)
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setPen(colours().border)
            self._plot.getAxis(side).setTextPen(colours().muted)
        self._mark_choice()

    def _mark_choice(self) -> None:
        measure = self._measure.currentData()
        for at in range(self._grid.rowCount() * self._grid.columnCount()):
            if item := self._grid.item(*divmod(at, self._grid.columnCount())):
                point = self._points[item.data(_KEY)]
                value = _STYLES[measure].format(getattr(point, measure))
                item.setText(f"✓ {value}" if point is self._chosen else value)
        self._spots.setData([self._spot(position) for position in range(len(self._points))])
        if best := self._chosen:
            self._choice.say(
                f"d = {best.depth}, λ = {best.revisit_penalty}, δ = {best.delta}: "
                f"{best.success_rate:.0%} solved, {best.seconds:.0f} s, "
                f"{best.side_effects} side effects, {best.false_restores} false restores"
            )

    def _spot(self, position: int) -> dict[str, Any]:
        point = self._points[position]
        harmed = point.side_effects or point.false_restores
        colour = COLOURS["failure"] if harmed else colours().accent
        return {
            "pos": (point.seconds, 100 * point.success_rate),
            "data": position,
            "symbol": "x" if harmed else "o",
            "size": 20 if point is self._chosen else 10,
            "pen": pg.mkPen(colour),
            "brush": pg.mkBrush(colour if point.pareto else None),
        }
