"""Works the window with the mouse and the keyboard, finding widgets by their accessible names."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QTextDocumentFragment, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListView,
    QPlainTextEdit,
    QTabBar,
    QTextEdit,
    QWidget,
)

from mobile_explorer_app._window.widgets.card_list import CardList

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
#: A Script's moves that turn on dark theme, with no shortcut past the launcher.
BY_TAPS = ("Settings", "Display", "Dark theme")


class User:
    def __init__(self, window, qtbot):
        self.window, self._qtbot = window, qtbot
        self.panels, self.session = window.panels, window.bench.session
        self.runner = window.bench.runner

    # Looking.

    @property
    def dialog(self):
        """The newest one that is open."""
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return shown[-1] if shown else None

    @property
    def state(self):
        return self.session.state

    def find(self, name, kind=QWidget):
        """The visible widget with that name, in the dialog if one is open and has it."""
        settle()
        for root in filter(None, (self.dialog, self.window)):
            for each in root.findChildren(kind):
                text = each.text() if isinstance(each, QAbstractButton) else None
                if each.isVisible() and name in (each.accessibleName(), text):
                    return each
        raise AssertionError(f"Nothing named {name!r} is showing")

    def read(self, name):
        widget = self.find(name, QTextEdit)
        return widget.toPlainText()

    def labels(self, root=None):
        settle()
        shown = (root or self.dialog or self.window).findChildren(QLabel)
        return "\n".join(each.text() for each in shown if each.isVisible())

    def status(self):
        settle()
        return f"{self.panels.status.state.text()}: {self.panels.status.detail.text()}"

    def notices(self):
        return "\n".join(each.text for each in self.window.bench.notices.shown.values())

    def rows(self, name):
        view = self._list(name)
        if isinstance(view, CardList):
            return [[*map(_words_on, view.cards(row))] for row in range(view.count)]
        model = view.model()
        columns = 1 if isinstance(view, QListView) else model.columnCount()
        return [
            [model.index(row, column).data() for column in range(columns)]
            for row in range(model.rowCount())
        ]

    def _list(self, name):
        """Beside the tree, the transcript is behind its tab."""
        settle()
        if name == "Steps" and self.panels.transcript.visibleRegion().isEmpty():
            self.tab("Transcript")
        return self.find(name)

    def scene(self):
        """What the mirror shows, once it has been painted."""
        settle()
        self.panels.mirror.view.repaint()
        return self.panels.mirror.view.scene

    def events(self, kind, **fields):
        return [
            event
            for event in self.state.events
            if isinstance(event, kind) and all(getattr(event, k) == v for k, v in fields.items())
        ]

    # Waiting.

    def wait(self, condition, seconds=90):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=seconds * 1000)
        settle()

    def pauses(self):
        """Whether the run comes to a pause before it ends."""
        self.wait(lambda: self.runner.pause or not self.runner.control)
        return self.runner.pause is not None

    def wait_for_pause(self):
        assert self.pauses(), f"The run did not pause. {self.status()} {self.notices()}"
        return self.runner.pause

    def wait_for_end(self):
        self.wait(lambda: not self.runner.control)
        return self.state.finished

    # Acting.

    def press(self, name):
        button = self.find(name, QAbstractButton)
        assert button.isEnabled(), f"{name} is disabled"
        # A check box takes clicks only on its box and its words.
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        settle()

    def menu(self, text):
        for menu in (each.menu() for each in self.window.menuBar().actions()):
            for action in menu.actions():
                if action.text().replace("&", "") == text:
                    assert action.isEnabled(), f"{text} is disabled"
                    menu.popup(QPoint())
                    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
                    settle()
                    return
        raise AssertionError(f"No menu has {text!r}")

    def key(self, keys, widget=None):
        self.window.activateWindow()
        self.wait(lambda: QApplication.focusWindow() is self.window.windowHandle(), 5)
        if widget:
            widget.setFocus()
        QTest.keySequence(widget or self.window, QKeySequence(keys))
        settle()

    def fill(self, name, text):
        field = self.find(name)
        field.selectAll()
        if isinstance(field, QPlainTextEdit):
            field.insertPlainText(text)
        elif isinstance(field, QLineEdit):
            field.insert(text)
        else:
            QTest.keyClicks(field, text)
        settle()

    def choose(self, name, entry):
        """Open a drop-down list, and click the entry that begins so once it is there."""
        box = self.find(name, QComboBox)
        box.showPopup()
        self.wait(lambda: box.findText(entry, Qt.MatchFlag.MatchStartsWith) >= 0, 20)
        box.view().setCurrentIndex(
            box.model().index(box.findText(entry, Qt.MatchFlag.MatchStartsWith), 0)
        )
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        settle()

    def tab(self, title):
        settle()
        for bar in (self.dialog or self.window).findChildren(QTabBar):
            for index in range(bar.count()):
                if bar.isVisible() and bar.tabText(index).startswith(title):
                    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
                    settle()
                    return
        raise AssertionError(f"There is no tab {title!r}")

    def click_row(self, name, row):
        view = self._list(name)
        if isinstance(view, CardList):
            was = view.current
            view.select(row)
            view.current = was
            self.click(view.viewport(), view.box_of(row).topLeft() + QPointF(30, 10))
            return
        index = view.model().index(row, 0)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center())

    def click(self, widget, position):
        QTest.mouseClick(widget, LEFT, pos=QPointF(position).toPoint())
        settle()

    def drag(self, widget, start, end):
        start, end = QPointF(start).toPoint(), QPointF(end).toPoint()
        QTest.mousePress(widget, LEFT, pos=start)
        for position in ((start + end) / 2, end):
            QTest.mouseMove(widget, position)
        QTest.mouseRelease(widget, LEFT, pos=end)
        settle()

    def scroll(self, widget, position, turn):
        rest = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        where = QPointF(position)
        QApplication.sendEvent(widget, QWheelEvent(where, where, QPoint(), QPoint(0, turn), *rest))
        settle()

    def slide(self, name, position):
        self.find(name).setSliderPosition(position)
        settle()

    def pick_file(self, path):
        self.wait(lambda: isinstance(self.dialog, QFileDialog), 5)
        dialog = self.dialog
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        settle()

    def on_mirror(self, target):
        """Where the mirror shows a point of the phone, or the element with that label."""
        scene = self.scene()
        if isinstance(target, str):
            target = next(e.centre for e in scene.boxes if e.tappable and e.label == target)
        return self.panels.mirror.view.to_view(target)

    def tap(self, target):
        self.click(self.panels.mirror.view, self.on_mirror(target))

    def start(self, button="Run", goal="Turn on dark theme"):
        self.fill("Goal", goal)
        self.press(button)

    def open(self, path):
        self.window.open_session(path)
        self.wait(lambda: not self.window.bench.loader.opening)
        return self


def _words_on(card):
    return card and QTextDocumentFragment.fromHtml("".join(card.page.parts)).toPlainText()


def settle():
    """Let the panels catch up, and then paint."""
    for _ in range(2):
        QApplication.processEvents()
