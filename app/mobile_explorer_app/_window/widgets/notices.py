"""What the person must be told, above the tree."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from mobile_explorer_app._window.presenters.event_categories import Category
from mobile_explorer_app._window.widgets.basic import (
    button,
    column,
    flattened,
    label,
    named,
    row,
    tip,
    tool_button,
)
from mobile_explorer_app._window.widgets.icons import icon
from mobile_explorer_app._window.widgets.marks import COLOURS, mark_icon

Choice = tuple[str, Callable[[], object]]
_LONGEST = 600  # A few lines. The tooltip has more.
#: In letters. With more, buttons beside the words would squeeze them on a small screen.
_ONE_ROW = 100


class Notice(QFrame):
    def __init__(
        self, text: str, category: Category, choices: Sequence[Choice], loud: bool
    ) -> None:
        super().__init__()
        self.text = text
        self.setProperty("card", True)
        border = f"{3 if loud else 1}px solid {COLOURS[category]}"
        self.setStyleSheet(f'QFrame[card="true"] {{ border: {border}; }}')
        mark = label()
        mark.setPixmap(mark_icon(category).pixmap(16, 16))
        shown = flattened(text, _LONGEST)
        words = label(shown, "strong" if loud else "", wrap=True)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        words.setToolTip(tip(text))
        self.buttons = {name: button(name, then) for name, then in choices}
        buttons = list(self.buttons.values())
        beside = len(shown) + sum(map(len, self.buttons)) <= _ONE_ROW
        self.row = row(mark, words, *(buttons if beside else ()))
        self.row.setStretchFactor(words, 1)
        beneath = [row(None, *buttons)] if buttons and not beside else []
        self.setLayout(column(self.row, *beneath, margin=5, spacing=3))
        named(self, text[:_LONGEST])


class Notices(QWidget):
    """At most one on each topic."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, Notice] = {}
        self._column = column(margin=3, spacing=3)
        self.setLayout(self._column)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def tell(
        self,
        topic: str,
        text: str,
        category: Category = "note",
        choices: Sequence[Choice] = (),
        lasting: bool = False,
        loud: bool = False,
    ) -> None:
        """A `lasting` notice cannot be dismissed. No text withdraws the topic's notice."""
        if topic in self.shown and self.shown[topic].text == text:
            return
        self.withdraw(topic)
        if text and all(each.text != text for each in self.shown.values()):
            notice = self.shown[topic] = Notice(text, category, choices, loud)
            if not lasting:
                dismiss = QAction(icon("close"), "Dismiss", notice)
                dismiss.triggered.connect(partial(self.withdraw, topic))
                notice.row.addWidget(tool_button(dismiss))
            self._column.addWidget(notice)
            self.show()

    def complain(self, text: str) -> None:
        self.tell("failure", text, "failure")

    def withdraw(self, *topics: str) -> None:
        for topic in topics:
            if notice := self.shown.pop(topic, None):
                notice.hide()
                notice.deleteLater()
        self.setVisible(bool(self.shown))
