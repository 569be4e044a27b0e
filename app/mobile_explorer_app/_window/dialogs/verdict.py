"""Asks whether a run reached its goal."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from mobile_explorer_app._window.widgets.basic import column, flattened, label, named
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_core._record.annotations import RunVerdict

_CHOICES = {"Passed": True, "Failed": False, "No verdict of mine": None}
_SOURCES = {"check": "its checks", "import": "its import", "recorder": "its agent", "person": "you"}


class VerdictDialog(Dialog):
    def __init__(
        self, parent: QWidget, now: RunVerdict | None, then: Callable[[bool | None, str], None]
    ) -> None:
        super().__init__(parent, "Verdict")
        self._then = then
        self._choices = {named(QRadioButton(name), name): is_ for name, is_ in _CHOICES.items()}
        for choice, passed in self._choices.items():
            choice.setChecked(passed is bool(now and now.passed))
        own = now.reason if now and now.source == "person" else ""
        self._reason = named(QLineEdit(own, placeholderText="Why, in a few words"), "Reason")
        state = "The agent's own “done” proves nothing, and this run has no verdict yet."
        if now:
            state = f"It {now.word}, according to {_SOURCES[now.source]}. {flattened(now.reason)}"
        parts = label(state, "muted", wrap=True), *self._choices, self._reason, self.footer("Save")
        self.setLayout(column(*parts, margin=14, spacing=8))
        self.setMinimumWidth(420)

    def submit(self) -> None:
        passed = next(passed for choice, passed in self._choices.items() if choice.isChecked())
        self._then(passed, self._reason.text().strip())
        self.accept()
