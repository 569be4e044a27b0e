"""Asks whether an action with consequences may be carried out."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from mobile_explorer_app._window.widgets.basic import button, column, label, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.frame_view import FrameView, Gesture, Scene
from mobile_explorer_core._record.events import Paused
from mobile_explorer_core._screens.frame import Frame

_LONGEST = 800  # More would push the buttons off a small screen.


class ApprovalDialog(Dialog):
    """Only the Allow button allows. The window stays usable, so that the step can be inspected."""

    decided = Signal(bool)
    stop_wanted = Signal()

    def __init__(self, parent: QWidget, pause: Paused, frame: Frame) -> None:
        super().__init__(parent, "Approval")
        # It appears unasked, and must not take keys that were meant for something else.
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        view = FrameView("The action on the screen")
        view.setMinimumSize(170, 370)
        gestures = (Gesture(pause.pending, "action"),) if pause.pending else ()
        view.display(Scene(frame, gestures=gestures))
        question = pause.question
        if len(question) > _LONGEST:
            question = f"{question[: _LONGEST // 2]} … {question[-_LONGEST // 2 :]}"
        decline = button("Decline", self.reject, primary=True)
        decline.setDefault(True)
        words = column(
            label("Allow this on the phone?", "title"),
            label(question, wrap=True),
            label(
                "The run waits until you answer. If you decline, it goes on without it.",
                "muted",
                wrap=True,
            ),
            None,
            row(
                button("Stop the run", self.stop_wanted.emit),
                None,
                button("Allow", self.accept),
                decline,
            ),
            spacing=10,
        )
        self.setLayout(row(view, words, margin=14, spacing=14))
        decline.setFocus()
        self.finished.connect(self._answer)

    def withdraw(self) -> None:
        """Close with no answer, since the question no longer stands."""
        self.finished.disconnect(self._answer)
        self.close()

    def _answer(self, result: int) -> None:
        self.decided.emit(result == Dialog.DialogCode.Accepted)
