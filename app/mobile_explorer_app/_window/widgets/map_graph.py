"""An app map, drawn as places and the links between them."""

import networkx as nx
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsScene, QGraphicsView

from mobile_explorer_app._window.presenters.map_layout import cells
from mobile_explorer_app._window.widgets.basic import flattened, tip
from mobile_explorer_app._window.widgets.frame_view import arrow_head
from mobile_explorer_app._window.widgets.marks import COLOURS
from mobile_explorer_app._window.widgets.theme import colours, small_font, tint

_BOX = QRectF(0, 0, 140, 26)
_COLUMN, _ROW = 290, 38
_LABEL = 112


class MapGraph(QGraphicsView):
    """Links onwards are always drawn. The many that lead back show only for the chosen place."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setScene(QGraphicsScene(self))
        self.setAccessibleName("Graph of the map")
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.places: dict[str, QGraphicsItem] = {}
        self._graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        self._links_back: list[tuple[str, QGraphicsPathItem]] = []
        self.scene().selectionChanged.connect(self._choose)

    def display(self, graph: "nx.MultiDiGraph[str]") -> None:
        self._graph, self.places, self._links_back = graph, {}, []
        self.scene().clear()
        self.setBackgroundBrush(QColor(colours().surface))
        for node, (column, row) in cells(graph).items():
            self._add_place(node, QPointF(column * _COLUMN, row * _ROW))
        labelled: set[str] = set()
        for source, target, link in graph.edges(data=True):
            if source != target:
                self._add_link(source, target, link, labelled)
        self.setSceneRect(self.scene().itemsBoundingRect().adjusted(-20, -20, 20, 20))
        self.centerOn(0, 0)

    def _add_place(self, node: str, corner: QPointF) -> None:
        place, look = self._graph.nodes[node], colours()
        outline = QPen(QColor(look.accent), 2) if place["entry"] else QPen(QColor(look.muted))
        box = self.places[node] = self.scene().addRect(_BOX, outline, QColor(look.window))
        box.setPos(corner)
        box.setZValue(1)
        box.setData(0, node)
        box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)
        box.setToolTip(tip(f"{place['title']}\n{place['package']}"))
        self._write(box, place["title"], QPointF(6, 5), _BOX.width() - 12, look.text)

    def _add_link(self, source: str, target: str, link: dict[str, str], labelled: set[str]) -> None:
        start, end = (self.places[each].pos() + _BOX.center() for each in (source, target))
        onwards, side = end.x() > start.x(), QPointF(_BOX.width() / 2, 0)
        start, end = start + side, end - side if onwards else end + side
        bend = QPointF(start.x() + 30, end.y())
        path = QPainterPath(start)
        path.cubicTo(QPointF(bend.x(), start.y()), bend - QPointF(20 if onwards else 0, 0), bend)
        path.lineTo(end)
        path.addPolygon(arrow_head(QLineF(bend, end), 7))
        colour = COLOURS["failure" if link["side_effect"] else "probe" if onwards else "note"]
        style = Qt.PenStyle.SolidLine if link["navigates"] else Qt.PenStyle.DashLine
        item = self.scene().addPath(path, QPen(tint(colour, 0.85), 1.3, style))
        item.setToolTip(tip(link["label"]))
        if onwards and target not in labelled:
            labelled.add(target)
            self._write(item, link["label"], end - QPointF(_LABEL + 6, 17), _LABEL, colours().muted)
        elif not link["side_effect"]:
            item.hide()
            self._links_back.append((source, item))

    def _write(
        self, parent: QGraphicsItem, text: str, at: QPointF, width: float, colour: str
    ) -> None:
        short = self.fontMetrics().elidedText(
            flattened(text), Qt.TextElideMode.ElideRight, int(width * 1.08)
        )
        words = self.scene().addSimpleText(short, small_font(self.font()))
        words.setBrush(QColor(colour))
        words.setParentItem(parent)
        words.setPos(at)

    def _choose(self) -> None:
        node = next((each.data(0) for each in self.scene().selectedItems()), "")
        for source, item in self._links_back:
            item.setVisible(source == node)
        self.chosen.emit(node)

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = 1.0015 ** event.angleDelta().y()
        if 0.1 < self.transform().m11() * factor < 3:
            self.scale(factor, factor)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "places", None):
            self.display(self._graph)
