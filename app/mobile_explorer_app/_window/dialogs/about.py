"""The version, and what each mark means."""

from importlib.metadata import version

from PySide6.QtWidgets import QGridLayout, QWidget

from mobile_explorer_app._common.log_file import log_path
from mobile_explorer_app._window.presenters.event_categories import NAMES, Category
from mobile_explorer_app._window.widgets.basic import button, column, label, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.marks import mark_icon

_MARKS: dict[Category, str] = {
    "model": "The model thinks or answers",
    "probe": "A tap made only to see what lies behind a control",
    "level1": "Rollback by going back",
    "level2": "Rollback by replaying the path from the home screen",
    "failure": "A failed rollback, a side effect, a loop or an error",
    "success": "A run that passed, or a task or a step that was fixed",
    "action": "The action that the model chose",
    "person": "Something that you did",
    "note": "Anything else",
}


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "About")
        legend = QGridLayout()
        for line, (category, words) in enumerate(_MARKS.items()):
            mark = label()
            mark.setPixmap(mark_icon(category).pixmap(18, 18))
            for position, part in enumerate((mark, label(NAMES[category], "strong"), label(words))):
                legend.addWidget(part, line, position)
        self.setLayout(
            column(
                label("MobileExplorer Workbench", "title"),
                label(f"Version {version('mobile-explorer')}", "muted"),
                legend,
                label(f"Log file: {log_path()}", "muted", wrap=True),
                row(None, button("Close", self.accept, primary=True)),
                margin=16,
                spacing=10,
            )
        )
