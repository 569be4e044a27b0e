"""What the attached command prints."""

import re

from PySide6.QtGui import QFontDatabase, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from mobile_explorer_app._window.models.runner import Runner

_MOST_LINES = 5000
#: Qt lays a line out whole, and an agent may print a picture as one.
_LONGEST_LINE = 2000
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\r(?=\n)")


class Output(QPlainTextEdit):
    def __init__(self, runner: Runner) -> None:
        super().__init__(readOnly=True, maximumBlockCount=_MOST_LINES)
        self.setAccessibleName("Output")
        self.setPlaceholderText("What the command prints appears here. It is not stored.")
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        runner.requested.connect(self.clear)
        runner.printed.connect(self._add)

    def last_line(self) -> str:
        return self.toPlainText().strip().rpartition("\n")[2]

    def _add(self, text: str) -> None:
        bar, end = self.verticalScrollBar(), QTextCursor(self.document())
        following = bar.value() == bar.maximum()
        end.movePosition(QTextCursor.MoveOperation.End)
        first, *rest = re.split(r"[\r\n]", _TERMINAL_CODES.sub("", text))
        room = max(0, _LONGEST_LINE - end.positionInBlock())
        lines = first[:room], *(line[:_LONGEST_LINE] for line in rest[-_MOST_LINES:])
        end.insertText("\n".join(lines))
        if following:
            bar.setValue(bar.maximum())
