"""A view that is brought up to date only while it can be seen."""

from PySide6.QtCore import QEvent, QTimer, SignalInstance
from PySide6.QtWidgets import QWidget


class Panel(QWidget):
    """Calls `refresh` once after any number of `signals`, and when the theme changes."""

    def __init__(self, *signals: SignalInstance) -> None:
        super().__init__()
        self._stale = True
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._catch_up)
        for signal in signals:
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = True
        self._soon.start()

    def showEvent(self, event: QEvent) -> None:
        self._catch_up()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.invalidate()

    def _catch_up(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh()
