"""The conditions on which a run pauses."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QScrollArea, QSpinBox

from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.widgets.basic import button, column, holding, label, named, row

_CONDITIONS = {
    "before_action": "Before each action",
    "before_probe": "Before each probe",
    "level2": "On Level 2",
    "failed_rollback": "On a failed rollback",
    "side_effect": "On a side effect",
    "parse_error": "On an unusable reply",
    "loop": "On a loop",
}


class BreakpointList(QScrollArea):
    def __init__(self, settings: SettingsModel) -> None:
        super().__init__(widgetResizable=True)
        self._settings = settings
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.boxes = {name: named(QCheckBox(text), text) for name, text in _CONDITIONS.items()}
        for name, box in self.boxes.items():
            box.toggled.connect(partial(self._set, name))
        self.distance = named(QSpinBox(), "Distance above", "Pause at a pHash distance above this")
        self.distance.setRange(-1, 63)
        self.distance.setSpecialValueText("off")
        self.distance.setValue(-1)
        self.distance.valueChanged.connect(
            lambda bits: self._set("distance_above", bits if bits >= 0 else None)
        )
        self.app = self._field(
            "app", "App", "its name", "an app with this name or package comes to the front"
        )
        self.text = self._field("text", "Text", "on the screen", "this text appears")
        self.steps = label(tone="muted", wrap=True)
        self.clear = button("Clear", lambda: self._set("steps", frozenset()))
        form = QFormLayout()
        form.setVerticalSpacing(3)
        form.addRow(label("Distance >"), self.distance)
        form.addRow(label("App"), self.app)
        form.addRow(label("Text"), self.text)
        steps = row(self.steps, self.clear)
        self.setWidget(
            holding(column(*self.boxes.values(), form, steps, None, margin=8, spacing=3))
        )
        settings.breakpoints_changed.connect(self._show_steps)
        self._show_steps()

    def _field(self, name: str, title: str, hint: str, when: str) -> QLineEdit:
        field = named(QLineEdit(placeholderText=hint), f"Break on {title}", f"Pause when {when}")
        field.textChanged.connect(lambda text: self._set(name, text.strip()))
        return field

    def _set(self, name: str, value: object) -> None:
        self._settings.change_breakpoints(**{name: value})

    def _show_steps(self) -> None:
        numbers = ", ".join(map(str, sorted(self._settings.breakpoints.steps)))
        self.steps.setText(f"● At step {numbers}" if numbers else "F9 breaks at the selected step.")
        self.clear.setVisible(bool(numbers))
