"""What the person has answered about probing each app, to see and to take back."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mobile_explorer_app._window.widgets.basic import Line, Table, button, column, label, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._safety.consent_store import KeptAnswer, kept_answers


class ConsentDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Consent to probe")
        self.resize(680, 380)
        self._kept: list[KeptAnswer] = []
        self._apps = Table(
            "Answers", ["App", "Phone", "Answer"], 0, "No answer is kept for any app."
        )
        self._apps.setColumnWidth(1, 160)
        self._apps.setColumnWidth(2, 130)
        self._status = Line("muted")
        self._forget = button("Take back", self._take_back)
        about = label(
            "On your own phone, an app is probed only once you have agreed. Take an answer back, "
            "and the next run asks again.",
            "muted",
            wrap=True,
        )
        footer = row(self._status, self._forget, button("Close", self.reject), spacing=10)
        self.setLayout(column(about, self._apps, footer, margin=12, spacing=10))

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _list(self) -> None:
        self._kept = kept_answers()
        self._apps.clear()
        for each in self._kept:
            self._apps.add(f"{each.name} ({each.package})", each.phone, each.verdict)
        if first := self._apps.topLevelItem(0):
            self._apps.setCurrentItem(first)
        self._forget.setEnabled(bool(self._kept))

    def _take_back(self) -> None:
        try:
            self._kept[self._apps.currentIndex().row()].forget()
        except UsageError as error:
            self._status.say(str(error))
        self._list()
