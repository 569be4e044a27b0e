"""Asks why a run failed."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from mobile_explorer_app._window.widgets.basic import button, column, label, named, row, tip
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_core._analysis.causes.kinds import CAUSES, cause_kind, cause_title
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.annotations import Cause

#: Takes the cause, its step and its evidence. With no cause, the person's is taken back.
Keep = Callable[[str | None, int | None, str], None]


class CauseDialog(Dialog):
    def __init__(
        self, parent: QWidget, now: Cause | None, step: int | None, steps: int, keep: Keep
    ) -> None:
        super().__init__(parent, "Cause")
        self._keep = keep
        own = now if now and now.source == "person" and now.kind != "wrong_action" else None
        self._kind = named(QComboBox(editable=True), "Kind of cause")
        for position, (title, meaning) in enumerate(CAUSES.values()):
            self._kind.addItem(title)
            self._kind.setItemData(position, tip(meaning), Qt.ItemDataRole.ToolTipRole)
        self._kind.setMaxVisibleItems(len(CAUSES))
        self._kind.setEditText(cause_title(now.kind) if now else "")
        self._step = named(QSpinBox(maximum=steps), "First wrong step")
        self._step.setSpecialValueText("Not known")
        self._step.setValue((own.step if own else step) or 0)
        self._evidence = named(QLineEdit(own.evidence if own else ""), "Evidence")
        self._advice = label(
            "Choose one, or write your own. It stands above ours.", "muted", wrap=True
        )
        form = QFormLayout()
        form.addRow("Cause", self._kind)
        form.addRow("First wrong step", self._step)
        form.addRow("What shows it", self._evidence)
        withdraw = [button("Take mine back", self._withdraw)] if own else []
        footer = row(*withdraw, None, self.footer("Save"))
        self.setLayout(column(self._advice, form, footer, margin=14, spacing=8))
        self.setMinimumWidth(480)

    def submit(self) -> None:
        try:
            kind = cause_kind(self._kind.currentText())
        except UsageError as error:
            self._advice.setText(str(error))
        else:
            self._keep(kind, self._step.value() or None, self._evidence.text())
            self.accept()

    def _withdraw(self) -> None:
        self._keep(None, None, "")
        self.accept()
