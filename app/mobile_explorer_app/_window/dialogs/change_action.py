"""Puts another action in place of the pending one."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from mobile_explorer_app._window.widgets.basic import column, label, named
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_core._screens.actions import Action, ActionKind
from mobile_explorer_core._screens.element import Element

#: Each kind's name, and the fields that it needs.
_KINDS: dict[ActionKind, tuple[str, set[str]]] = {
    "tap": ("Tap", {"Target"}),
    "long_press": ("Long press", {"Target"}),
    "type": ("Type", {"Target", "Text", "Replace", "Enter"}),
    "swipe": ("Swipe", {"Direction"}),
    "back": ("Back", set()),
    "home": ("Home", set()),
    "enter": ("Enter", set()),
    "open_app": ("Open app", {"Text"}),
    "wait": ("Wait", set()),
    "answer": ("Answer", {"Text"}),
    "finish": ("Finish", set()),
}
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class ActionDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        pending: Action,
        elements: tuple[Element, ...],
        size: tuple[int, int],
        then: Callable[[Action], None],
    ) -> None:
        super().__init__(parent, "Change action")
        self._size, self._then = size, then
        self._targets = [each.tap() for each in elements if each.tappable]
        meant = [each.element for each in self._targets]
        self._kind, self._target, self._direction = QComboBox(), QComboBox(), QComboBox()
        for kind, (name, _) in _KINDS.items():
            self._kind.addItem(name, kind)
        self._kind.setCurrentIndex(max(self._kind.findData(pending.kind), 0))
        self._target.addItems([f"{each.element}  {each.label[:60]}" for each in self._targets])
        if pending.element in meant:
            self._target.setCurrentIndex(meant.index(pending.element))
        elif pending.kind in ("tap", "long_press", "type"):
            self._targets.insert(0, Action("tap", pending.point))
            self._target.insertItem(0, str(pending.point or "The focused field"))
            self._target.setCurrentIndex(0)
        self._direction.addItems(list(_DIRECTIONS))
        self._direction.setCurrentText(pending.direction)
        self._text = QLineEdit(pending.text)
        self._clear, self._submit = QCheckBox("what the field holds"), QCheckBox("afterwards")
        self._clear.setChecked(pending.clear)
        self._submit.setChecked(pending.submit)
        self._fields: dict[str, QWidget] = {
            "Target": self._target,
            "Direction": self._direction,
            "Text": self._text,
            "Replace": self._clear,
            "Enter": self._submit,
        }
        self._form = QFormLayout()
        for name, field in {"Action": self._kind, **self._fields}.items():
            self._form.addRow(name, named(field, name))
        was = label(f"In place of: {pending.describe()[:200]}", "muted", wrap=True)
        self.setLayout(column(was, self._form, None, self.footer("Change"), margin=12, spacing=8))
        self.setMinimumSize(420, 240)
        self._kind.currentIndexChanged.connect(self._show_fields)
        self._text.textChanged.connect(self._show_fields)
        self._show_fields()

    def _show_fields(self) -> None:
        needed = _KINDS[self._kind.currentData()][1]
        for name, field in self._fields.items():
            self._form.setRowVisible(field, name in needed)
        lacking = {"Target": not self._targets, "Text": not self._text.text()}
        self.go.setEnabled(not any(lacking.get(name) for name in needed))

    def submit(self) -> None:
        kind = self._kind.currentData()
        needed = _KINDS[kind][1]
        aim = self._targets[self._target.currentIndex()] if "Target" in needed else Action(kind)
        action = replace(aim, kind=kind, text=self._text.text() if "Text" in needed else "")
        if kind == "type":
            action = replace(action, clear=self._clear.isChecked(), submit=self._submit.isChecked())
        elif kind == "swipe":
            (across, down), (width, height) = _DIRECTIONS[self._direction.currentText()], self._size
            start = width * (2 - across) // 4, height * (2 - down) // 4
            action = Action("swipe", start, (width - start[0], height - start[1]))
        self._then(action)
        self.accept()
