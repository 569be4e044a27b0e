"""Dialogs that return at once, and call back with their answer."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from mobile_explorer_app._window.widgets.basic import button, column, label, named


class Dialog(QDialog):
    """Deleted when closed. Its accepting button calls `submit`."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def footer(self, verb: str, drastic: bool = False) -> QDialogButtonBox:
        """For a `drastic` action, such as a deletion, the Enter key cancels."""
        box = QDialogButtonBox()
        # Both are kept here, since the box does not take a button made in Python for its own.
        self.go = button(verb, self.submit, primary=not drastic)
        self._cancel = button("Cancel", self.reject, primary=drastic)
        box.addButton(self.go, QDialogButtonBox.ButtonRole.AcceptRole)
        box.addButton(self._cancel, QDialogButtonBox.ButtonRole.RejectRole)
        (self._cancel if drastic else self.go).setDefault(True)
        return box

    def submit(self) -> None:
        self.accept()


def confirm(parent: QWidget, question: str, verb: str, then: Callable[[], object]) -> None:
    dialog = Dialog(parent, verb)
    parts = label(question, wrap=True), dialog.footer(verb, drastic=True)
    dialog.setLayout(column(*parts, margin=16, spacing=16))
    dialog.setMinimumWidth(380)
    dialog.accepted.connect(then)
    dialog.open()


def choose_path(
    parent: QWidget,
    title: str,
    then: Callable[[Path], object],
    kinds: str = "",
    save_as: str = "",
    folder: Path | None = None,
) -> None:
    """Ask for a file of some `kinds` to open or to `save_as`; with no kinds, for a folder."""
    dialog = QFileDialog(parent, title, str(folder or ""), kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
    else:
        mode = QFileDialog.FileMode
        dialog.setFileMode(mode.ExistingFile if kinds else mode.Directory)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    dialog.open()


def choose_files(parent: QWidget, title: str, then: Callable[..., object], kinds: str) -> None:
    """`then` is given each of them as an argument."""
    dialog = QFileDialog(parent, title, "", kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda names: then(*map(Path, names)))
    dialog.open()


def ask_text(
    parent: QWidget,
    title: str,
    prompt: str,
    text: str,
    then: Callable[[str], object],
    lines: bool = False,
) -> None:
    dialog = Dialog(parent, title)
    field: QPlainTextEdit | QLineEdit
    if lines:
        field = QPlainTextEdit(text, tabChangesFocus=True)
        read = field.toPlainText
    else:
        field = QLineEdit(text)
        field.selectAll()
        read = field.text
    parts = label(prompt, wrap=True), named(field, title), dialog.footer("OK")
    dialog.setLayout(column(*parts, margin=12, spacing=8))
    dialog.setMinimumWidth(460)
    dialog.accepted.connect(lambda: then(read()))
    dialog.open()
