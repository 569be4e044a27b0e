"""Counts down how long an outside agent will go on waiting."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLabel

from mobile_explorer_app._window.presenters.held_call import hold_text, seconds_left
from mobile_explorer_app._window.widgets.basic import named
from mobile_explorer_app._window.widgets.marks import COLOURS
from mobile_explorer_core._record.events import Paused

_TICK_MS = 200
#: About what it takes to finish an edit and go on.
_HURRY_SECONDS = 15
_ABOUT = (
    "After this the agent gives up: it asks its model again, or its input is dropped. A limit is "
    "known only from its preset or its client."
)


class HoldClock(QLabel):
    def __init__(self) -> None:
        super().__init__()
        named(self, "Hold", _ABOUT)
        self.setProperty("tone", "strong")
        self._paused: Paused | None = None
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)

    def follow(self, paused: Paused | None) -> None:
        self._paused = paused
        self._timer.start() if paused and paused.hold else self._timer.stop()
        self._tick()

    def _tick(self) -> None:
        paused, now = self._paused, time.time()
        left = seconds_left(paused, now) if paused else None
        self.setText(hold_text(paused, now) if paused else "")
        look = f"color: {COLOURS['failure']};" if left is not None and left < _HURRY_SECONDS else ""
        if look != self.styleSheet():
            self.setStyleSheet(look)
