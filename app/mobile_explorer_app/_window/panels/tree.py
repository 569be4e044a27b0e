"""The exploration tree: pans, zooms, collapses, and follows the playhead."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from mobile_explorer_app._window.models.review_model import ReviewModel
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.panels.tree_drawing import Labels, TreeDrawing
from mobile_explorer_app._window.presenters.deeds import deed_of
from mobile_explorer_app._window.presenters.event_categories import NAMES, probe_category
from mobile_explorer_app._window.presenters.probe_tree import Branch
from mobile_explorer_app._window.presenters.tree_layout import Limb, TreeLayout
from mobile_explorer_app._window.widgets.basic import (
    column,
    draw_empty_state,
    named,
    row,
    tip,
    tool_button,
)
from mobile_explorer_app._window.widgets.marks import draw_mark
from mobile_explorer_app._window.widgets.pictures import Thumbnails
from mobile_explorer_app._window.widgets.theme import colours, small_font
from mobile_explorer_app._window.workbench.commands import Commands

_LEAST_ZOOM, _MOST_ZOOM = 0.25, 3.0
#: From where thumbnails would blur, down to where labels would no longer fit.
_READABLE_ZOOMS = [twentieths / 20 for twentieths in range(40, 13, -1)]
_ORIGIN = QPointF(16, 26)
_MARGINS = QSizeF(24, 52)
#: Several screenfuls, and under 50 MB.
_THUMBNAIL, _KEPT_THUMBNAILS = (135, 300), 300


class TreeView(QWidget):
    """Draws only the steps in sight, so a long run costs no more than a short one."""

    def __init__(
        self, model: SessionModel, settings: SettingsModel, commands: Commands, review: ReviewModel
    ) -> None:
        super().__init__()
        self._model, self._settings, self._commands = model, settings, commands
        self._review = review
        self.thumbnails = Thumbnails(self, _THUMBNAIL, _KEPT_THUMBNAILS)
        self._labels = Labels(small_font(self.font()))
        self.tree = TreeLayout(model.state)
        self.zoom = 1.0
        self._fitting = True
        """Whether the zoom is chosen to fit, and not by hand."""
        self._offset = QPointF(_ORIGIN)
        self._pressed = self._dragged_to = QPointF()
        named(self, "Exploration tree")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(200, 120)
        tools = (
            tool_button(each) for each in (commands.follow, commands.collapse, commands.fit_tree)
        )
        self.setLayout(column(None, row(None, *tools, spacing=2), margin=4))
        model.replaced.connect(self._start_over)
        model.grew.connect(self._catch_up)
        model.moved.connect(self._follow)
        for signal in (
            model.diverged,
            self.thumbnails.arrived,
            settings.breakpoints_changed,
            review.changed,
        ):
            signal.connect(self.update)
        commands.follow.toggled.connect(self._follow)
        commands.collapse.toggled.connect(self._collapse_all)
        commands.fit_tree.triggered.connect(self._fit)

    def sizeHint(self) -> QSize:
        return QSize(500, 340)

    def box_of(self, limb: Limb, node: Branch) -> QRectF:
        return self._view().mapRect(QRectF(*limb.box(node)))

    def _view(self) -> QTransform:
        zoom = self.zoom
        return QTransform(zoom, 0, 0, zoom, self._offset.x(), self._offset.y())

    def _start_over(self) -> None:
        self.tree = TreeLayout(self._model.state, self._commands.collapse.isChecked())
        self._offset, self._fitting = QPointF(_ORIGIN), True
        self._commands.follow.setChecked(True)
        self._catch_up()

    def _catch_up(self) -> None:
        self.tree.catch_up()
        self._arrange()

    def _collapse_all(self, collapsed: bool) -> None:
        self.tree.collapse(collapsed)
        self._arrange()

    def _fit(self) -> None:
        """Probes are collapsed sooner than the tree is made unreadable."""
        self._offset, self._fitting = QPointF(_ORIGIN), True
        if not self._fits(_READABLE_ZOOMS[-1]) and any(self._model.state.probes()):
            self._commands.collapse.setChecked(True)
        self._arrange()

    def _room(self) -> QSizeF:
        return QSizeF(self.size()) - _MARGINS

    def _fits(self, zoom: float) -> bool:
        room = self._room() / zoom
        return self.tree.fits(room.width(), room.height())

    def _arrange(self) -> None:
        if self._fitting:
            # A run that has only begun would start large, and shrink at every probe.
            zooms = (each for each in _READABLE_ZOOMS if each <= 1 or not self._model.live)
            self.zoom = next(filter(self._fits, zooms), _READABLE_ZOOMS[-1])
        self.tree.wrap(self._room().width() / self.zoom)
        self._follow()

    def _follow(self) -> None:
        found = self.tree.locate(self._model.playhead)
        if found and self._commands.follow.isChecked():
            limb, node = found
            sight = QRectF(_ORIGIN, self._room())
            # The whole step if it fits, and in any case the node.
            whole = QRectF(limb.left, limb.top, limb.width, limb.height)
            for wanted in (whole, QRectF(*limb.box(node))):
                box = self._view().mapRect(wanted)
                self._offset += QPointF(
                    max(min(0.0, sight.right() - box.right()), sight.left() - box.left()),
                    max(min(0.0, sight.bottom() - box.bottom()), sight.top() - box.top()),
                )
        self._pan(QPointF())

    def _pan(self, by: QPointF) -> None:
        """Never so far that the tree is lost."""
        moved = self._offset + by - _ORIGIN
        spare = self._room() - QSizeF(self.tree.width, self.tree.height) * self.zoom
        self._offset = _ORIGIN + QPointF(
            min(max(moved.x(), spare.width()), 0), min(max(moved.y(), spare.height()), 0)
        )
        self.update()

    def _zoom_by(self, factor: float, anchor: QPointF) -> None:
        """The rows are filled anew, and the step nearest to `anchor` stays at its height."""

        def corner(limb: Limb) -> QPointF:
            return self.box_of(limb, limb.root).topLeft()

        near = min(
            self._in_sight(), key=lambda x: (corner(x) - anchor).manhattanLength(), default=None
        )
        if near is None:
            return
        before = corner(near)
        self.zoom, self._fitting = min(max(self.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM), False
        self.tree.wrap(self._room().width() / self.zoom)
        self._pan(before - corner(near))

    def _in_sight(self) -> list[Limb]:
        top = -self._offset.y() / self.zoom
        return self.tree.between(top, top + self.height() / self.zoom)

    def _node_at(self, position: QPointF) -> tuple[Limb, Branch] | None:
        nodes = ((limb, node) for limb in self._in_sight() for node in limb.nodes())
        return next((found for found in nodes if self.box_of(*found).contains(position)), None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if turn.x() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pan(QPointF(turn))
        else:
            self._zoom_by(1.0015 ** turn.y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Left:
                self._commands.previous_step.trigger()
            case Qt.Key.Key_Right:
                self._commands.next_step.trigger()
            case Qt.Key.Key_Plus | Qt.Key.Key_Equal | Qt.Key.Key_Minus:
                factor = 0.8 if event.key() == Qt.Key.Key_Minus else 1.25
                self._zoom_by(factor, QPointF(self.width() / 2, 0))
            case _:
                super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._dragged_to = event.position()
        if event.button() == Qt.MouseButton.RightButton:
            self._select(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (event.position() - self._pressed).manhattanLength() > 4:
            self._commands.follow.setChecked(False)
            self._pan(event.position() - self._dragged_to)
            self._dragged_to = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged_to == self._pressed and event.button() == Qt.MouseButton.LeftButton:
            self._select(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click may have moved the tree, so the playhead says which step is meant.
        found = self.tree.locate(self._model.playhead)
        if found and self._node_at(event.position()):
            self.tree.collapse(not found[0].collapsed, only=found[0])
            self._arrange()

    def _select(self, position: QPointF) -> None:
        if found := self._node_at(position):
            limb, node = found
            if limb.step and not node.depth:
                self._model.reveal_step(limb.step)
            else:
                self._model.reveal(node.seqs[0])

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().event(event)
        text = "Drag to pan, scroll to zoom. Double-click a step to collapse its probes."
        if found := self._node_at(QPointF(event.pos())):
            node = found[1]
            lines = [node.label]
            if node.depth and node.screen:
                lines.append(f"led to '{node.screen.title}' in {node.screen.package}")
            elif found[0].step and not node.depth:
                deed = deed_of(self._model.state, found[0].step)
                lines += [deed.words, *deed.remarks]
                lines += [x.text for x in self._review.problems_at.get(found[0].step.number, ())]
            lines += [f"Ended with: {NAMES[probe_category(probe)]}" for probe in node.ended]
            text = "\n".join(lines)
        QToolTip.showText(event.globalPos(), tip(text), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        found = self.tree.locate(self._model.playhead)
        if (font := small_font(self.font())) != self._labels.font:
            self._labels = Labels(font)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().surface)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            drawing = TreeDrawing(painter, self._view(), self._model, self.thumbnails, self._labels)
            for limb in self._in_sight():
                breaks = bool(limb.step and limb.step.number in self._settings.breakpoints.steps)
                drawing.limb(limb, found[1] if found else None, breaks)
                if limb.step and limb.step.number in self._review.problems_at:
                    draw_mark(painter, "failure", self.box_of(limb, limb.root).topRight(), 12)
        if not self.tree.limbs:
            draw_empty_state(self, "Steps will appear here, with their probes below them.")
