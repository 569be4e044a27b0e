"""The conditions on which a run pauses."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QScrollArea, QSpinBox, QWidget

from mobile_explorer_app._window.models.runner import Runner
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.widgets.basic import (
    button,
    column,
    holding,
    label,
    named,
    row,
    tip,
)
from mobile_explorer_core._control.run_control import Breakpoints

_CONDITIONS = {
    "before_action": "Before each action",
    "before_reply": "Before each reply",
    "before_probe": "Before each probe",
    "level2": "On Level 2",
    "failed_rollback": "On a failed rollback",
    "side_effect": "On a side effect",
    "parse_error": "On an unusable reply",
    "loop": "On a loop",
}
_NAMES = _CONDITIONS | {"distance_above": "Distance", "app": "App", "text": "Text", "steps": "Step"}


class BreakpointList(QScrollArea):
    ignored = Signal(str)
    """Which of those that are set cannot be hit in this run, and why. Empty once all can."""

    def __init__(self, settings: SettingsModel, runner: Runner) -> None:
        super().__init__(widgetResizable=True)
        self._settings, self._runner = settings, runner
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
        self.steps.setToolTip("F9 sets or clears a breakpoint at the selected step")
        self.clear = button("Clear", lambda: self._set("steps", frozenset()))
        form = QFormLayout()
        form.setVerticalSpacing(3)
        form.addRow(label("Distance >"), self.distance)
        form.addRow(label("App"), self.app)
        form.addRow(label("Text"), self.text)
        steps = row(self.steps, self.clear)
        self._why = named(label(tone="muted", wrap=True), "Why some are off")
        parts = steps, *self.boxes.values(), form, self._why, None
        self.setWidget(holding(column(*parts, margin=8, spacing=3)))
        others = {"distance_above": self.distance, "app": self.app, "text": self.text}
        self._fields: dict[str, QWidget] = {**self.boxes, **others}
        self._tips = {name: field.toolTip() for name, field in self._fields.items()}
        self._reasons: dict[str, str] = {}
        self._told = ""
        runner.changed.connect(self._show_reasons)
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
        self.steps.setText(f"● At step {numbers}" if numbers else "Pause at a step (F9), or:")
        self.clear.setVisible(bool(numbers))

    def _show_reasons(self) -> None:
        runner, chosen, unset = self._runner, self._settings.breakpoints, Breakpoints()
        reasons: dict[str, str] = {
            name: why for name, why in runner.unavailable.items() if name in _NAMES
        }
        if reasons != self._reasons:
            self._reasons = reasons
            for name, field in self._fields.items():
                field.setEnabled(name not in reasons)
                field.setToolTip(tip(reasons.get(name, "")) or self._tips[name])
            self._why.setText("\n".join(dict.fromkeys(reasons.values())))
        told = " ".join(
            f"The breakpoint “{_NAMES[name]}” cannot be hit. {why}"
            for name, why in reasons.items()
            if getattr(chosen, name) != getattr(unset, name)
            if runner.steered or runner.script.refusal
        )
        if told != self._told:
            self._told = told
            self.ignored.emit(told)
