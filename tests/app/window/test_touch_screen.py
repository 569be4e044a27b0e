"""The mouse on the mirror, as a finger on the phone."""

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from mobile_explorer_app._window.widgets.touch_screen import TouchScreen
from tests.support.phones.trees import BLANK

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.mark.parametrize(
    ("rests", "moves", "done"),
    [(100, 0, "tap"), (900, 0, "long"), (50, 90, "swipe down"), (900, 90, "drag down")],
)
def test_resting_the_mouse_holds_the_finger_down(qtbot, rests, moves, done):
    qtbot.addWidget(mirror := TouchScreen())
    mirror.resize(300, 600)
    mirror.painted, actions = BLANK, []
    mirror.acted.connect(lambda action, _: actions.append(action.describe()))
    for kind, y, time in (
        (QEvent.Type.MouseButtonPress, 200, 0),
        (QEvent.Type.MouseMove, 200 + moves, rests),
        (QEvent.Type.MouseButtonRelease, 200 + moves, rests + 200),
    ):
        event = QMouseEvent(kind, QPointF(150, y), QPointF(150, y), LEFT, LEFT, PLAIN)
        event.setTimestamp(time)
        QApplication.sendEvent(mirror, event)
    assert [each[: len(done)] for each in actions] == [done]
