"""Draws the exploration tree. Shapes follow the zoom; text keeps its size, so it stays readable."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from mobile_explorer_app._window.kit.frame_view import draw_arrow
from mobile_explorer_app._window.kit.marks import COLOURS, draw_mark
from mobile_explorer_app._window.kit.pictures import Thumbnails
from mobile_explorer_app._window.kit.theme import colours, tint
from mobile_explorer_app._window.kit.widgets import flattened
from mobile_explorer_app._window.reading.branches import Branch
from mobile_explorer_app._window.reading.meanings import Meaning, probe_meaning
from mobile_explorer_app._window.reading.narration import OUTCOMES, PROBE_RESULTS, counted
from mobile_explorer_app._window.reading.tree_layout import COLUMN, Limb
from mobile_explorer_app._window.session_model import SessionModel
from mobile_explorer_core._record.state import Probe

#: Below these zooms there is no room for labels, and then none for pictures.
_LABELS, _PICTURES = 0.6, 0.35
_SHORT = {"level1": "L1", "level2": "L2", "failure": "failed", "action": "kept"}


class TreeDrawing:
    """One repaint."""

    def __init__(
        self, painter: QPainter, view: QTransform, model: SessionModel, thumbnails: Thumbnails
    ) -> None:
        self._painter, self._view = painter, view
        self._model, self._thumbnails = model, thumbnails
        self._zoom = view.m11()
        self._line = painter.fontMetrics().height()
        self._harmful = [effect.seq for effect in model.state.side_effects]

    def limb(self, limb: Limb, current: Branch | None, breaks: bool) -> None:
        for node in limb.nodes():
            self._node(limb, node, node is current)
        self._fade(limb.root.seqs[0])
        self._trunk(limb, breaks)

    def _box(self, limb: Limb, node: Branch) -> QRectF:
        return self._view.mapRect(QRectF(*limb.box(node)))

    def _fade(self, seq: int) -> None:
        self._painter.setOpacity(0.45 if seq > self._model.playhead else 1.0)

    def _text(self, text: str, corner: QPointF, width: float, colour: str) -> None:
        metrics = self._painter.fontMetrics()
        short = metrics.elidedText(flattened(text), Qt.TextElideMode.ElideRight, int(width))
        self._painter.setPen(colour)
        self._painter.drawText(corner + QPointF(0, metrics.ascent()), short)

    def _node(self, limb: Limb, node: Branch, current: bool) -> None:
        painter, box, look = self._painter, self._box(limb, node), colours()
        for child in () if limb.collapsed else node.children.values():
            self._fade(child.seqs[0])
            self._edge(box, self._box(limb, child), labelled=node.depth > 0)
        self._fade(node.seqs[0])
        divergence = self._model.divergence
        unsure = divergence is not None and node.seqs[0] >= divergence
        wanted = node.screen if self._zoom >= _PICTURES else None
        image = self._thumbnails.get(self._model.blobs, wanted.frame) if wanted else None
        if image and not image.isNull():
            fitted = QRectF(box)
            fitted.setHeight(min(box.height(), box.width() * image.height() / image.width() * 1.05))
            fitted.moveCenter(box.center())
            painter.drawImage(fitted, image)
        else:
            painter.fillRect(box, tint(COLOURS["probe" if node.depth else "action"], 0.25))
        if unsure:
            painter.fillRect(box, tint(look.border, 0.85))
            painter.setPen(look.muted)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "?")
        style = Qt.PenStyle.DashLine if unsure else Qt.PenStyle.SolidLine
        painter.setPen(QPen(tint(look.muted, 0.7), 1, style))
        painter.drawRoundedRect(box, 2, 2)
        if current:
            painter.setPen(QPen(QColor(look.accent), 2.5))
            painter.drawRoundedRect(box.adjusted(-2.5, -2.5, 2.5, 2.5), 4, 4)
        if node.depth and self._zoom >= _LABELS:
            corner = box.bottomLeft() + QPointF(-4, 2)
            self._text(
                node.label, corner, COLUMN * self._zoom - 6, look.muted if unsure else look.text
            )
        for line, probe in enumerate(node.ended[-3:]):
            self._ending(probe, QPointF(box.right() + 11, box.top() + 8 + line * self._line))

    def _edge(self, parent: QRectF, child: QRectF, labelled: bool) -> None:
        start = parent.bottom() + (self._line + 1 if labelled and self._zoom >= _LABELS else 0)
        bend = max(start, child.top() - 7 * self._zoom)
        x, to_x = parent.center().x(), child.center().x()
        self._painter.setPen(QPen(QColor(COLOURS["probe"]), 1.3))
        corners = (x, start), (x, bend), (to_x, bend), (to_x, child.top())
        self._painter.drawPolyline([QPointF(*corner) for corner in corners])

    def _ending(self, probe: Probe, centre: QPointF) -> None:
        if probe.finished is None or probe.finished.seq > self._model.playhead:
            return
        meaning: Meaning = probe_meaning(probe)
        words = _SHORT.get(
            meaning, PROBE_RESULTS[probe.finished.result].replace("no change", "same")
        )
        if any(probe.started.seq <= seq <= probe.finished.seq for seq in self._harmful):
            meaning, words = "failure", "effect"
        draw_mark(self._painter, meaning, centre, 9 if self._zoom >= _PICTURES else 6)
        if self._zoom >= _LABELS:
            corner = centre + QPointF(7, -self._line / 2)
            self._text(words, corner, 58 * self._zoom - 17, colours().muted)

    def _trunk(self, limb: Limb, breaks: bool) -> None:
        box, step, look = self._box(limb, limb.root), limb.step, colours()
        width = limb.width * self._zoom
        title = f"{step.number}" if step else ""
        if self._zoom >= _PICTURES:
            title += f"  {limb.root.label}" + (f" (as in {limb.same_as})" if limb.same_as else "")
        colour = COLOURS["failure"] if breaks else look.text
        corner = box.topLeft() - QPointF(0, self._line + 3)
        self._text("● " * breaks + title, corner, width - 4, colour)
        if limb.collapsed and limb.root.children and self._zoom >= _LABELS:
            hidden = counted(sum(len(node.ended) for node in limb.root.walk()), "probe")
            self._text(f"+ {hidden}", box.bottomLeft() + QPointF(0, 5), width, look.muted)
        if step is None:
            return
        state = self._model.state
        ending = state.finished if step is state.steps[-1] else None
        if step is state.steps[-1] and not ending and not step.action:
            return
        by_person = any(each.started.role == "person" for each in step.inputs)
        y, gap = box.center().y(), 5 * min(self._zoom, 1)
        arrow = QLineF(box.right() + gap, y, box.left() + width - gap, y)
        self._painter.setPen(QPen(QColor(COLOURS["person" if by_person else "action"]), 2))
        draw_arrow(self._painter, arrow, 7 * min(self._zoom, 1))
        if self._zoom >= _LABELS:
            words = step.action.describe() if step.action else ""
            corner = arrow.p1() + QPointF(2, -self._line - 3)
            self._text(words, corner, arrow.length() - 4, look.text)
            if by_person:
                self._text("you stepped in", arrow.p1() + QPointF(2, 4), arrow.length(), look.muted)
        if ending:
            corner = arrow.p2() + QPointF(6, -self._line / 2)
            self._text(OUTCOMES[ending.outcome], corner, 100, look.text)
