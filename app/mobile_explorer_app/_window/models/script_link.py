"""Steers the script whose session is being followed, for as long as that session is shown."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from mobile_explorer_core._basics.errors import UsageError

if TYPE_CHECKING:
    from mobile_explorer_sessions._scripts.orders import RemoteControl


class ScriptLink(QObject):
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.control: RemoteControl | None = None
        self.refusal = ""
        """Why the followed run cannot be steered."""
        self._path: Path | None = None

    def follow(self, path: Path | None) -> None:
        """With None, the script is let go."""
        if path == self._path:
            return
        if self.control:
            self.control.leave()
        self._path, self.control, self.refusal = path, None, ""
        if path:
            from mobile_explorer_sessions._scripts.orders import RemoteControl

            try:
                self.control = RemoteControl(path)
            except UsageError as error:
                self.refusal = str(error)

    def send(self) -> None:
        try:
            if self.control:
                self.control.send()
        except UsageError as error:
            self.failed.emit(str(error))
