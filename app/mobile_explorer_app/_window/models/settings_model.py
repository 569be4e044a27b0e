"""What the next step, or the next run, will use."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from mobile_explorer_core._control.run_control import Breakpoints
from mobile_explorer_core._settings.settings import Settings


class SettingsModel(QObject):
    changed = Signal()
    breakpoints_changed = Signal()

    def __init__(self, value: Settings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.value = value
        self.marked = value
        """The value when the shown run was opened or begun, to tell what has changed since."""
        self.breakpoints = Breakpoints()

    def mark(self) -> None:
        self.marked = self.value

    def set(self, value: Settings) -> None:
        if value != self.value:
            self.value = value
            self.changed.emit()

    def change(self, **values: Any) -> None:
        """Raises UsageError if a value is out of range."""
        self.set(self.value.changed(**values))

    def change_breakpoints(self, **values: Any) -> None:
        self.breakpoints = replace(self.breakpoints, **values)
        self.breakpoints_changed.emit()

    def toggle_step(self, number: int) -> None:
        self.change_breakpoints(steps=self.breakpoints.steps ^ {number})
