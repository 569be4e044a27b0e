"""Lanes of model calls, probes, rollbacks and actions, with the playhead."""

import math
import time
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.presenters.event_categories import NAMES, Category
from mobile_explorer_app._window.presenters.event_text import clock_time
from mobile_explorer_app._window.presenters.run_shape import RunShape
from mobile_explorer_app._window.presenters.timeline_spans import LANES, Span, Spans
from mobile_explorer_app._window.widgets.basic import flattened, named, tip
from mobile_explorer_app._window.widgets.marks import COLOURS, draw_divergence, draw_mark
from mobile_explorer_app._window.widgets.theme import colours, small_font, tint

_GUTTER, _HEADER, _AXIS, _RIGHT = 84, 17, 15, 8
_SHORTEST_VIEW = 0.5
_LANE_MARKS: tuple[Category, ...] = ("model", "probe", "level1", "action")
_start = attrgetter("start")
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class Timeline(QWidget):
    """The lanes are drawn once into a picture, so that scrubbing redraws only the playhead."""

    def __init__(self, model: SessionModel, settings: SettingsModel) -> None:
        super().__init__()
        self._model, self._settings = model, settings
        self.spans = Spans(model.state)
        self._zoomed: tuple[float, float] | None = None
        self._picture = QPixmap()
        self._drawn_for: object = None
        self._lanes: tuple[str, ...] = LANES
        self._grab = 0.0
        self._grew_at = time.monotonic()
        self._now = 0.0
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._tick)
        named(self, "Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(_HEADER + _AXIS + 15 * len(LANES))
        model.replaced.connect(self._start_over)
        model.grew.connect(self._catch_up)
        model.ticked.connect(self._keep_playhead_in_view)
        model.diverged.connect(self.update)
        settings.breakpoints_changed.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(800, _HEADER + _AXIS + 19 * len(self._lanes))

    def suit(self, shape: RunShape) -> None:
        self._lanes = LANES if shape.exploring else ("model", "actions")
        self._drawn_for = None
        self.setMinimumHeight(_HEADER + _AXIS + 15 * len(self._lanes))
        self.setVisible(shape.times)

    @property
    def view(self) -> tuple[float, float]:
        """The first second shown, and how many are."""
        growing = self._model.live or not self._model.state.events
        start = self._beginning()
        passed = self._now - start
        return self._zoomed or (start, max(passed * 1.1, 20.0) if growing else max(passed, 1.0))

    def _beginning(self) -> float:
        """Another agent's program may take long to start, and that says nothing of its run."""
        firsts = (
            spans[0].start for spans in (self.spans.steps, *self.spans.lanes.values()) if spans
        )
        return min(firsts, default=self._now)

    def fit(self) -> None:
        self._zoomed = None
        self.update()

    def x_of(self, seconds: float) -> float:
        start, length = self.view
        return _GUTTER + (seconds - start) / length * self._track()

    def lane_box(self, lane: str) -> QRectF:
        height = (self.height() - _HEADER - _AXIS) / len(self._lanes)
        return QRectF(_GUTTER, _HEADER + self._lanes.index(lane) * height, self._track(), height)

    def _track(self) -> float:
        return max(self.width() - _GUTTER - _RIGHT, 1)

    def _time_at(self, x: float) -> float:
        start, length = self.view
        return start + (x - _GUTTER) / self._track() * length

    def _start_over(self) -> None:
        self.spans, self._zoomed, self._drawn_for = Spans(self._model.state), None, None
        self._catch_up()

    def _catch_up(self) -> None:
        state = self._model.state
        self.spans.catch_up()
        self._now, self._grew_at = state.time, time.monotonic()
        real_time = state.started and not state.started.virtual_time
        if self._model.live and real_time and not state.paused and not state.finished:
            self._ticker.start()
        else:
            self._ticker.stop()
        self.update()

    def _tick(self) -> None:
        self._now = self._model.state.time + time.monotonic() - self._grew_at
        self.update()

    def _keep_playhead_in_view(self) -> None:
        start, length = self.view
        if self._zoomed and not start <= self._model.time <= start + length:
            self._show(self._model.time - length * 0.2, length)
        self.update()

    def _show(self, start: float, length: float) -> None:
        length, first = max(length, _SHORTEST_VIEW), self._beginning()
        latest = self._now - length * (0.2 if self._model.live else 1)
        self._zoomed = (
            (max(first, min(start, latest)), length) if length < self._now - first else None
        )
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        start, length = self.view
        turn = event.angleDelta()
        if turn.x() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._show(start - (turn.x() or turn.y()) / 1200 * length, length)
        else:
            anchor = self._time_at(event.position().x())
            zoomed = max(length * 0.998 ** turn.y(), _SHORTEST_VIEW)
            self._show(anchor - (anchor - start) * zoomed / length, zoomed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        start, length = self.view
        match event.key():
            case Qt.Key.Key_Left | Qt.Key.Key_Right:
                self._model.seek(self._model.playhead + (event.key() == Qt.Key.Key_Right) * 2 - 1)
            case Qt.Key.Key_Plus | Qt.Key.Key_Equal:
                self._show(self._model.time - length / 4, length / 2)
            case Qt.Key.Key_Minus:
                self._show(start - length / 2, length * 2)
            case _:
                super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grab = self._time_at(event.position().x())
        if event.button() == Qt.MouseButton.MiddleButton or event.position().x() < _GUTTER:
            return
        if span := self._span_at(event.position()):
            self._model.reveal(span.seq)
        else:
            self._model.seek_time(self._grab)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        under = self._time_at(event.position().x())
        if event.buttons() & Qt.MouseButton.MiddleButton:
            self._show(self.view[0] + self._grab - under, self.view[1])
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self._model.seek_time(under, dragging=True)

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().event(event)
        text = "Drag to scrub. Scroll to zoom, and with Shift to pan."
        if span := self._span_at(QPointF(event.pos())):
            seconds = (self._now if span.end is None else span.end) - span.start
            text = f"{NAMES[span.category]}: {span.label}\n{seconds:.2f} s"
        QToolTip.showText(event.globalPos(), tip(text), self)
        return True

    def _span_at(self, position: QPointF) -> Span | None:
        lane = next((each for each in self._lanes if self.lane_box(each).contains(position)), None)
        slack = 2 * self.view[1] / self._track()
        return self.spans.at(lane, self._time_at(position.x()), slack) if lane else None

    def paintEvent(self, event: QPaintEvent) -> None:
        model, ratio = self._model, self.devicePixelRatioF()
        steps = self._settings.breakpoints.steps
        content = (
            self.size(),
            ratio,
            self.view,
            self._now,
            len(model.state.events),
            colours(),
            steps,
        )
        if content != self._drawn_for:
            self._drawn_for, self._picture = content, QPixmap(self.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(colours().surface)
            with QPainter(self._picture) as painter:
                painter.setFont(small_font(self.font()))
                self._draw_lanes(painter)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setClipRect(QRectF(_GUTTER - 4, 0, self.width(), self.height()))
            if model.divergence is not None:
                left = max(self.x_of(model.state.events[model.divergence].time), 0)
                draw_divergence(painter, QRectF(left, 0, self.width(), self.height() - _AXIS))
            if model.selected:
                x = self.x_of(self._now if model.live and model.following else model.time)
                painter.setPen(QPen(QColor(colours().text), 1.5))
                painter.drawLine(QLineF(x, 0, x, self.height() - _AXIS + 3))

    def _draw_lanes(self, painter: QPainter) -> None:
        started = self._model.state.started
        thinker = "Navigator" if started and started.model.simulated else "VLM"
        titles = dict(zip(LANES, (thinker, "Probes", "Rollback", "Actions"), strict=True))
        painter.setPen(colours().muted)
        painter.drawText(QRectF(20, 0, _GUTTER, _HEADER), _MIDDLE, "Step")
        for lane in self._lanes:
            box, title, category = self.lane_box(lane), titles[lane], _LANE_MARKS[LANES.index(lane)]
            painter.fillRect(box.adjusted(0, 1, 0, -1), tint(colours().window, 0.7))
            draw_mark(painter, category, QPointF(11, box.center().y()), 8)
            painter.drawText(QRectF(20, box.top(), _GUTTER, box.height()), _MIDDLE, title)
        painter.setClipRect(QRectF(_GUTTER, 0, self.width(), self.height()))
        self._draw_steps(painter)
        self._draw_axis(painter)
        for lane in self._lanes:
            box = self.lane_box(lane).adjusted(0, 2, 0, -2)
            for span in self._visible(self.spans.lanes[lane], 3):
                self._draw_span(painter, span, box)
        for flag in self._visible(self.spans.flags, 6):
            draw_mark(painter, flag.category, QPointF(self.x_of(flag.start), _HEADER - 3), 9)

    def _visible(self, spans: list[Span], pixels: float) -> Iterator[Span]:
        """Those in view, at most one in so many pixels: drawing costs the same for any run."""
        start, length = self.view
        grain = pixels * length / self._track()
        index = max(bisect_right(spans, start, key=_start) - 1, 0)
        while index < len(spans) and spans[index].start <= start + length:
            span = spans[index]
            yield span
            after = bisect_right(spans, span.start + grain, lo=index, key=_start)
            # The last of those skipped may be a long one, which has to be drawn.
            last = spans[after - 1]
            long = last is not span and (last.end is None or last.end - last.start > grain)
            index = after - 1 if long else after

    def _draw_span(self, painter: QPainter, span: Span, lane: QRectF) -> None:
        left = max(self.x_of(span.start), _GUTTER - 4)
        right = min(self.x_of(self._now if span.end is None else span.end), self.width())
        box = QRectF(left, lane.top(), max(right - left - 1, 2), lane.height())
        if right < _GUTTER:
            return
        if box.width() < 7:
            painter.fillRect(box, COLOURS[span.category])
            return
        painter.setPen(COLOURS[span.category])
        painter.setBrush(tint(COLOURS[span.category], 0.25))
        painter.drawRect(box)
        centre = box.center() + QPointF(0.5, 0.5)
        draw_mark(painter, span.category, QPointF(min(box.left() + 7, centre.x()), centre.y()), 7)
        if box.width() > 32:
            room = box.adjusted(14, 0, -1, 0)
            words = flattened(span.label)
            text = painter.fontMetrics().elidedText(
                words, Qt.TextElideMode.ElideRight, int(room.width())
            )
            painter.setPen(colours().text)
            painter.drawText(room, _MIDDLE, text if len(text) > 3 or text == words else "")

    def _draw_steps(self, painter: QPainter) -> None:
        for step in self._visible(self.spans.steps, 40):
            x = self.x_of(step.start)
            painter.setPen(colours().border)
            painter.drawLine(QLineF(x, 2, x, self.height() - _AXIS))
            breaks = int(step.label) in self._settings.breakpoints.steps
            painter.setPen(COLOURS["failure"] if breaks else colours().text)
            painter.drawText(QPointF(x + 7, _HEADER - 4), step.label + " ●" * breaks)

    def _draw_axis(self, painter: QPainter) -> None:
        start, length = self.view
        least = 80 * length / self._track()
        round_gaps = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300)
        gap = next((each for each in round_gaps if each >= least), math.ceil(least / 600) * 600)
        painter.setPen(colours().muted)
        for tick in range(math.ceil(start / gap), math.floor((start + length) / gap) + 1):
            x, text = self.x_of(tick * gap), clock_time(tick * gap)
            painter.drawLine(QLineF(x, self.height() - _AXIS, x, self.height() - _AXIS + 4))
            if x + painter.fontMetrics().horizontalAdvance(text) < self.width():
                painter.drawText(QPointF(x + 3, self.height() - 3), text.removesuffix(".0"))
