"""A view that is brought up to date only while it can be seen."""

from PySide6.QtCore import QEvent, Qt, Signal, SignalInstance
from PySide6.QtWidgets import QWidget


class Panel(QWidget):
    """Calls `refresh` once after any number of `signals`, and when the theme changes."""

    _invalidated = Signal()

    def __init__(self, *signals: SignalInstance) -> None:
        super().__init__()
        self._stale = True
        # Unlike a timer, a queued call comes before the paint, so all panels change in one frame.
        self._invalidated.connect(self._catch_up, Qt.ConnectionType.QueuedConnection)
        for signal in signals:
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        if not self._stale:
            self._stale = True
            self._invalidated.emit()

    def showEvent(self, event: QEvent) -> None:
        self._catch_up()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.invalidate()

    def _catch_up(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh()
