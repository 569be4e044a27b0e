"""Writes a session out, for people or for other tools."""

from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QProgressBar, QRadioButton, QWidget

from mobile_explorer_app._window.background.jobs import poster, run_job
from mobile_explorer_app._window.widgets.basic import column, label, named
from mobile_explorer_app._window.widgets.dialogs import Dialog, choose_path
from mobile_explorer_core._basics.errors import ExplorerError

Format = Literal["html", "jsonl", "otlp"]

_FORMATS: dict[Format, tuple[str, str, str]] = {
    "html": ("HTML report", ".html", "One file that steps through the run in a browser, offline."),
    "jsonl": ("JSON lines", ".jsonl", "One event a line, for scripts."),
    "otlp": ("OpenTelemetry spans", ".json", "OTLP JSON, with the GenAI attribute names."),
}


class ExportDialog(Dialog):
    exported = Signal(object)

    def __init__(self, parent: QWidget, session: Path) -> None:
        super().__init__(parent, "Export")
        self._session = session
        self._cancelled = False
        self._formats: dict[Format, QRadioButton] = {}
        layout = column(margin=14, spacing=4)
        for key, (name, _, about) in _FORMATS.items():
            self._formats[key] = named(QRadioButton(name), name)
            self._formats[key].setChecked(key == "html")
            layout.addWidget(self._formats[key])
            layout.addWidget(_aside(about))
        self._redact = named(QCheckBox("Redact"), "Redact")
        self._progress = named(QProgressBar(textVisible=False), "Progress")
        self._progress.hide()
        self._trouble = label(tone="strong", wrap=True)
        for part in (
            self._redact,
            _aside("Leaves out all pictures, text and touch points."),
            self._progress,
            self._trouble,
            self.footer("Export…"),
        ):
            layout.addWidget(part)
        self.setLayout(layout)

    def submit(self) -> None:
        key = next(key for key, choice in self._formats.items() if choice.isChecked())
        name, suffix, _ = _FORMATS[key]
        write = partial(self._write, key)
        choose_path(self, "Export", write, f"{name} (*{suffix})", self._session.stem + suffix)

    def reject(self) -> None:
        self._cancelled = True
        super().reject()

    def _write(self, key: Format, target: Path) -> None:
        post, redact = poster(self), self._redact.isChecked()

        def tell(fraction: float) -> None:
            if self._cancelled:
                raise ExplorerError("Cancelled.")
            post(lambda: self._progress.setValue(round(fraction * 100)))

        def work() -> Path:
            from mobile_explorer_sessions import export_session

            # The file dialog has asked about replacing it.
            export_session(self._session, target, key, redact=redact, overwrite=True, progress=tell)
            return target

        self.go.setEnabled(False)
        self._progress.show()
        run_job(self, work, self._written, self._failed, must_finish=True)

    def _written(self, target: Path) -> None:
        self.exported.emit(target)
        self.accept()

    def _failed(self, message: str) -> None:
        self._trouble.setText(message)
        self._progress.hide()
        self.go.setEnabled(True)


def _aside(text: str) -> QWidget:
    words = label(text, "muted")
    words.setContentsMargins(20, 0, 0, 6)
    return words
