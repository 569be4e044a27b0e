"""Asks for an outside agent's command, and what it is to run with."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from mobile_explorer_app._window.background.attachment import Attachment
from mobile_explorer_app._window.presenters.attach_form import AttachForm
from mobile_explorer_app._window.widgets.basic import button, column, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog, choose_path
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.registry import BUILT_IN

_ABOUT = (
    "Your agent runs unchanged, behind one proxy for adb and one for its model. In the command, "
    "{model_url} and {goal} are filled in. It is remembered without its keys: write $NAME for one "
    "that is in the environment."
)


class AttachDialog(Dialog):
    def __init__(
        self, parent: QWidget, form: AttachForm, then: Callable[[Attachment, bool], None]
    ) -> None:
        """`then` is also told whether to pause at the first action."""
        from mobile_explorer_core._attach.presets import presets

        super().__init__(parent, "Attach an agent")
        self._then = then
        self._command = QLineEdit(form.command, placeholderText='python main.py "Turn on Wi-Fi"')
        self._folder = QLineEdit(form.folder, placeholderText="Where the workbench was started")
        self._model = QLineEdit(form.model, placeholderText="http://localhost:8000/v1")
        self._port = QSpinBox(maximum=65535, value=form.model_port)
        self._port.setSpecialValueText("Any")
        self._goal = QLineEdit(form.goal, placeholderText="By default, the one in the command")
        self._preset, self._device = QComboBox(), QComboBox(editable=True)
        self._preset.addItem("None", "")
        for name, preset in presets().items():
            self._preset.addItem(preset.title, name)
        self._preset.setCurrentIndex(max(self._preset.findData(form.preset), 0))
        self._device.addItems(list(dict.fromkeys((form.device, "virtual", "adb"))))
        self._explore = QCheckBox("Probe while its model thinks, which taps things")
        self._explore.setChecked(form.explore)
        self._stepping = QCheckBox("Pause at its first action")
        self._problem = named(label(tone="strong", wrap=True), "What is wrong")

        def browse() -> None:
            choose_path(self, "The agent's folder", lambda at: self._folder.setText(str(at)))

        fields = QFormLayout()
        fields.addRow("Command", named(self._command, "Command"))
        fields.addRow("Folder", row(named(self._folder, "Folder"), button("Choose…", browse)))
        for name, field, about in (
            ("Model address", self._model, "The server that its calls are passed on to"),
            ("Model port", self._port, "Where we listen, if its address is in a file of its own"),
            ("Preset", self._preset, "What a known agent needs to go through the proxies"),
            ("Device", self._device, ", ".join(BUILT_IN)),
            ("Goal", self._goal, "The session's title, and what probes are ranked by"),
            ("Explore", self._explore, "What lies ahead is added to its next prompt"),
            ("Step", self._stepping, ""),
        ):
            fields.addRow(name, named(field, name, about))
        parts = label(_ABOUT, "muted", wrap=True), fields, self._problem, None
        self.setLayout(column(*parts, self.footer("Attach"), margin=12, spacing=8))
        self.setMinimumWidth(640)

    def submit(self) -> None:
        from mobile_explorer_core._run.run import check_goal

        try:
            goal = self._goal.text().strip()
            form = AttachForm(
                command=self._command.text().strip(),
                folder=self._folder.text().strip(),
                model=self._model.text().strip(),
                model_port=self._port.value(),
                preset=self._preset.currentData(),
                device=self._device.currentText().strip(),
                goal=goal and check_goal(goal),
                explore=self._explore.isChecked(),
            )
            attachment = Attachment(form, form.agent())
        except UsageError as error:
            self._problem.setText(
                str(error).replace("--model-port", "Model port").replace("--model", "Model address")
            )
            return
        self._then(attachment, self._stepping.isChecked())
        self.accept()
