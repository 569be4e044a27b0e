"""Draws the exploration tree. Shapes follow the zoom; text keeps its size, so it stays readable."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QStaticText, QTransform

from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.deeds import deed_of
from mobile_explorer_app._window.presenters.event_categories import Category, probe_category
from mobile_explorer_app._window.presenters.event_text import PROBE_RESULTS, counted
from mobile_explorer_app._window.presenters.probe_tree import Branch
from mobile_explorer_app._window.presenters.tree_layout import COLUMN, Limb
from mobile_explorer_app._window.widgets.basic import flattened
from mobile_explorer_app._window.widgets.frame_view import draw_arrow
from mobile_explorer_app._window.widgets.marks import COLOURS, draw_mark
from mobile_explorer_app._window.widgets.pictures import Thumbnails
from mobile_explorer_app._window.widgets.theme import colours, tint
from mobile_explorer_core._record.state import Probe

#: Below these zooms there is no room for labels, and then none for pictures.
_LABELS, _PICTURES = 0.6, 0.35
_SHORT = {"level1": "L1", "level2": "L2", "failure": "failed", "action": "kept"}


class Labels:
    """Keeps words as they were laid out, which takes far longer than drawing them."""

    def __init__(self, font: QFont) -> None:
        self.font, self.metrics = font, QFontMetrics(font)
        self.fitted = lru_cache(maxsize=4000)(self._fit)

    def _fit(self, text: str, width: int) -> QStaticText:
        short = self.metrics.elidedText(flattened(text), Qt.TextElideMode.ElideRight, width)
        label = QStaticText(short)
        label.setTextFormat(Qt.TextFormat.PlainText)
        return label


class TreeDrawing:
    """One repaint. Upright lines are left unsmoothed, which is both sharper and quicker."""

    def __init__(
        self,
        painter: QPainter,
        view: QTransform,
        model: SessionModel,
        thumbnails: Thumbnails,
        labels: Labels,
    ) -> None:
        self._painter, self._view = painter, view
        self._model, self._thumbnails = model, thumbnails
        self._zoom = view.m11()
        self._labels, self._line = labels, labels.metrics.height()
        painter.setFont(labels.font)
        self._harmful = [effect.seq for effect in model.state.side_effects]
        # A node's label and marks reach a column to the right of it.
        self._sight = QRectF(painter.window()).adjusted(-COLUMN * self._zoom, -self._line, 8, 8)
        self._outline = QPen(tint(colours().muted, 0.7))
        self._edge_pen = QPen(QColor(COLOURS["probe"]))
        self._blanks = tint(COLOURS["action"], 0.2), tint(COLOURS["probe"], 0.2)

    def limb(self, limb: Limb, current: Branch | None, breaks: bool) -> None:
        root = self._box(limb, limb.root)
        self._branch(limb, limb.root, root, current)
        if root.bottom() + self._line >= self._sight.top():
            self._fade(limb.root.seqs[0])
            self._trunk(limb, root, breaks)

    def _box(self, limb: Limb, node: Branch) -> QRectF:
        return self._view.mapRect(QRectF(*limb.box(node)))

    def _fade(self, seq: int) -> None:
        self._painter.setOpacity(0.45 if seq > self._model.playhead else 1.0)

    def _text(self, text: str, left: float, top: float, width: float, colour: str) -> None:
        self._painter.setPen(colour)
        self._painter.drawStaticText(round(left), round(top), self._labels.fitted(text, int(width)))

    def _branch(self, limb: Limb, node: Branch, box: QRectF, current: Branch | None) -> None:
        shown = not limb.collapsed and box.bottom() <= self._sight.bottom()
        for child in reversed(node.children) if shown else ():
            below = self._box(limb, child)
            if below.top() >= 0:
                self._fade(child.seqs[0])
                self._edge(box, below, labelled=node.depth > 0)
            self._branch(limb, child, below, current)
        if self._sight.intersects(box):
            self._fade(node.seqs[0])
            self._node(node, box, node is current, limb.room(node) * self._zoom)

    def _node(self, node: Branch, box: QRectF, current: bool, room: float) -> None:
        painter, look, divergence = self._painter, colours(), self._model.divergence
        unsure = divergence is not None and node.seqs[0] >= divergence
        wanted = node.screen if self._zoom >= _PICTURES else None
        image = self._thumbnails.get(self._model.blobs, wanted.frame) if wanted else None
        if image and not image.isNull():
            scale = box.width() / image.width()
            top = QRectF(0, 0, image.width(), min(image.height(), box.height() / scale))
            fitted = QRectF(box.topLeft(), top.size() * scale)
            fitted.moveCenter(box.center())
            painter.drawImage(fitted, image, top)
        else:
            painter.fillRect(box, self._blanks[node.depth > 0])
        if unsure:
            painter.fillRect(box, tint(look.border, 0.85))
            painter.setPen(look.muted)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "?")
        painter.setPen(self._outline)
        painter.drawRect(box)
        if current:
            with self._smoothing():
                painter.setPen(QPen(QColor(look.accent), 2.5))
                painter.drawRoundedRect(box.adjusted(-2, -2, 3, 3), 4, 4)
        if node.depth and self._zoom >= _LABELS:
            colour = look.muted if unsure else look.text
            self._text(node.label, box.left() - 4, box.bottom() + 3, room - 6, colour)
        for line, probe in enumerate(node.ended[-3:]):
            beside = room - box.width() - 19
            self._ending(probe, box.right() + 11, box.top() + 8 + line * self._line, beside)

    def _edge(self, parent: QRectF, child: QRectF, labelled: bool) -> None:
        start = parent.bottom() + (self._line + 2 if labelled and self._zoom >= _LABELS else 0)
        bend = max(start, child.top() - 7 * self._zoom)
        x, to_x = parent.center().x(), child.center().x()
        self._painter.setPen(self._edge_pen)
        corners = (x, start), (x, bend), (to_x, bend), (to_x, child.top())
        self._painter.drawPolyline([QPointF(*corner) for corner in corners])

    @contextmanager
    def _smoothing(self) -> Iterator[None]:
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _ending(self, probe: Probe, x: float, y: float, room: float) -> None:
        if probe.finished is None or probe.finished.seq > self._model.playhead:
            return
        category: Category = probe_category(probe)
        result = probe.finished.result
        words = "same" if result == "unchanged" else _SHORT.get(category, PROBE_RESULTS[result])
        if any(probe.started.seq <= seq <= probe.finished.seq for seq in self._harmful):
            category, words = "failure", "effect"
        draw_mark(self._painter, category, QPointF(x, y), 9 if self._zoom >= _PICTURES else 6)
        if self._zoom >= _LABELS:
            self._text(words, x + 7, y - self._line / 2, room, colours().muted)

    def _trunk(self, limb: Limb, box: QRectF, breaks: bool) -> None:
        step, look = limb.step, colours()
        width = limb.width * self._zoom
        title = f"{step.number}" if step else ""
        if self._zoom >= _PICTURES:
            title += f"  {limb.root.label}" + (f" (as in {limb.same_as})" if limb.same_as else "")
        colour = COLOURS["failure"] if breaks else look.text
        self._text("● " * breaks + title, box.left(), box.top() - self._line - 3, width - 4, colour)
        if limb.collapsed and limb.root.children and self._zoom >= _LABELS:
            hidden = counted(sum(len(node.ended) for node in limb.root.walk()), "probe")
            self._text(f"+ {hidden}", box.left(), box.bottom() + 5, width, look.muted)
        if step is None:
            return
        deed = deed_of(self._model.state, step)
        if not deed.words:
            return
        y, gap = box.center().y(), 5 * min(self._zoom, 1)
        arrow = QLineF(box.right() + gap, y, box.left() + width - gap, y)
        self._painter.setPen(QPen(QColor(COLOURS[deed.category]), 2))
        with self._smoothing():
            draw_arrow(self._painter, arrow, 7 * min(self._zoom, 1))
        if self._zoom >= _LABELS:
            left, room = arrow.x1() + 2, arrow.length() - 2
            most = max(1, int(box.height() / 2) // self._line)
            lines = self._wrapped(deed.words, room, most)
            for line, words in enumerate(lines, -len(lines)):
                self._text(words, left, y - 3 + line * self._line, room, look.text)
            for line, words in enumerate(deed.remarks[:most]):
                self._text(words, left, y + 4 + line * self._line, room, look.muted)

    def _wrapped(self, text: str, width: float, most: int) -> list[str]:
        """The last line takes whatever is left."""
        first, *words = flattened(text).split(" ")
        lines = [first]
        for word in words:
            longer = f"{lines[-1]} {word}"
            if len(lines) < most and self._labels.metrics.horizontalAdvance(longer) > width:
                lines.append(word)
            else:
                lines[-1] = longer
        return lines
