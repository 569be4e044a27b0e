"""Adds the shown run's goal to a suite, with checks proposed from its last screen."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.widgets.basic import (
    Part,
    button,
    column,
    flattened,
    label,
    named,
    row,
)
from mobile_explorer_app._window.widgets.dialogs import Dialog, choose_path
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._evaluation.task_from_run import add_task, proposed_task


class MakeTaskDialog(Dialog):
    added = Signal(object)
    """With the suite's path."""

    def __init__(self, bench: Workbench, suite: Path | None) -> None:
        """Raises UsageError if the run failed, or its session is damaged."""
        self._state, self._blobs = bench.session.state, bench.session.blobs
        self._verdict = bench.review.annotations.verdict
        task = proposed_task(self._state, self._blobs, self._verdict)
        super().__init__(bench.window, "Make a task")
        self._checks = []
        for check in task["checks"]:
            words = flattened(_in_words(check), 80)
            self._checks.append((check, named(QCheckBox(words.replace("&", "&&")), words)))
            self._checks[-1][1].setChecked(True)
        self._text = named(QLineEdit(placeholderText="that must be on the last screen"), "Text")
        self._suite = named(QLineEdit(str(suite or ""), placeholderText="a TOML file"), "Suite")
        self._trouble = label(tone="strong", wrap=True)
        advice = "These hold on the run's last screen. Keep those that show that the goal is met."
        form = QFormLayout()
        form.addRow("Also a text", self._text)
        form.addRow("Add to the suite", row(self._suite, button("Browse…", self._browse)))
        parts: tuple[Part, ...] = (
            label(flattened(task["goal"]), "strong", wrap=True),
            label(advice, "muted", wrap=True),
            *(box for _, box in self._checks),
            form,
            self._trouble,
            self.footer("Add the task"),
        )
        self.setLayout(column(*parts, margin=14, spacing=8))
        self.setMinimumWidth(540)

    def submit(self) -> None:
        text, name = self._text.text().strip(), self._suite.text().strip()
        if not name:
            self._trouble.setText("Name the suite's file. A new one is made if need be.")
            return
        task = proposed_task(self._state, self._blobs, self._verdict, [text] if text else [])
        unwanted = [check for check, box in self._checks if not box.isChecked()]
        task["checks"] = [check for check in task["checks"] if check not in unwanted]
        suite = Path(name).expanduser()

        def done(_added: str) -> None:
            self.added.emit(suite)
            self.accept()

        run_job(self, lambda: add_task(suite, task), done, self._trouble.setText, must_finish=True)

    def _browse(self) -> None:
        def take(path: Path) -> None:
            self._suite.setText(str(path))

        choose_path(self, "Choose a suite", take, "Suites (*.toml)")


def _in_words(check: dict[str, Any]) -> str:
    if "switch" in check:
        return f"The switch '{check['switch']}' is {'on' if check['on'] else 'off'}"
    ((kind, value),) = check.items()
    return f"The text '{value}' shows" if kind == "text" else f"The {kind} is '{value}'"
