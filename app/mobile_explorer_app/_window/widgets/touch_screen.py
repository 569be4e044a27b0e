"""Turns the mouse and the keyboard on a frame into a phone's inputs."""

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent

from mobile_explorer_app._window.widgets.frame_view import FrameView
from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.frame import Frame

_DRAG_PIXELS = 8  # A mouse slips less than this during a click.
_LONG_PRESS_MS = 600  # Over Android's own delay, so that a slow click stays a tap.
_TYPING_MS = 700  # Longer than the gap between keys, so that a word is sent whole.


class TouchScreen(FrameView):
    acted = Signal(object, object)
    """An Action, and the Frame that the person was looking at when they began it."""
    typed = Signal()
    """`unsent` changed."""

    def __init__(self) -> None:
        super().__init__("Phone mirror")
        self.takes_keys = False
        self.secret = False
        """Whether to hold text until it is complete: a password is masked as a whole."""
        self.unsent = ""
        self._press: tuple[QPointF, Point, Frame, int] | None = None
        self._set_off: int | None = None
        """When the pressed mouse began to move. Events carry their time, as the window may lag."""
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self.send_text)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def send(self, action: Action, shown: Frame | None = None) -> None:
        self.send_text()
        if shown := shown or self.painted:
            self.acted.emit(action, shown)

    def send_text(self) -> None:
        text = self.unsent
        self._set_unsent("")
        if text and self.painted and self.takes_keys:
            self.acted.emit(Action("type", text=text), self.painted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.to_phone(event.position())
        left = event.button() == Qt.MouseButton.LeftButton
        if left and point and self.painted:
            self._press = event.position(), point, self.painted, event.timestamp()
            self._set_off = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._press and self._set_off is None and _has_moved(self._press[0], event):
            self._set_off = event.timestamp()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        if press is None:
            return
        position, point, shown, began = press
        if not _has_moved(position, event):
            is_long = event.timestamp() - began > _LONG_PRESS_MS
            self.send(Action("long_press" if is_long else "tap", point), shown)
            return
        set_off = began if self._set_off is None else self._set_off
        seconds = round(min(max((event.timestamp() - set_off) / 1000, 0.15), 2), 2)
        end, hold = self.to_phone(event.position(), nearest=True), set_off - began > _LONG_PRESS_MS
        self.send(Action("swipe", point, end, seconds=seconds, hold=hold), shown)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.takes_keys:
            super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.Paste):
            self._set_unsent(self.unsent + QGuiApplication.clipboard().text())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.send(Action("enter"))
        elif event.key() == Qt.Key.Key_Escape:
            self.send(Action("back"))
        elif event.key() == Qt.Key.Key_Home:
            self.send(Action("home"))
        elif event.key() == Qt.Key.Key_Delete:
            self._set_unsent("")
            self.send(Action("type", clear=True))
        elif event.key() == Qt.Key.Key_Backspace:
            self._set_unsent(self.unsent[:-1])
        elif event.text() and event.text().isprintable():
            self._set_unsent(self.unsent + event.text())
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.send_text()

    def _set_unsent(self, text: str) -> None:
        if text and not self.secret:
            self._typing.start()
        if text != self.unsent:
            self.unsent = text
            self.typed.emit()


def _has_moved(pressed: QPointF, event: QMouseEvent) -> bool:
    return (event.position() - pressed).manhattanLength() > _DRAG_PIXELS
