"""The workbench's window: makes the models and the panels, and joins them."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QLineEdit, QMainWindow

from mobile_explorer_app._common.error_messages import explain
from mobile_explorer_app._window.background.attachment import Attachment
from mobile_explorer_app._window.background.reasoner_cache import ReasonerCache
from mobile_explorer_app._window.controllers.attach_commands import AttachCommands
from mobile_explorer_app._window.controllers.file_commands import FileCommands
from mobile_explorer_app._window.controllers.pause_commands import PauseCommands
from mobile_explorer_app._window.controllers.review_commands import ReviewCommands
from mobile_explorer_app._window.controllers.run_commands import RunCommands
from mobile_explorer_app._window.controllers.tool_commands import ToolCommands
from mobile_explorer_app._window.dock_layout import DockLayout
from mobile_explorer_app._window.models.library_model import LibraryModel
from mobile_explorer_app._window.models.review_model import ReviewModel
from mobile_explorer_app._window.models.runner import Runner
from mobile_explorer_app._window.models.session_loader import Loader
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.panels.all_panels import Panels
from mobile_explorer_app._window.preferences import Preferences
from mobile_explorer_app._window.widgets.dialogs import confirm
from mobile_explorer_app._window.widgets.notices import Notices
from mobile_explorer_app._window.widgets.theme import apply_theme
from mobile_explorer_app._window.workbench.commands import Commands
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._basics.clock import Clock, WallClock
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_resources import ROOT

TITLE = "MobileExplorer Workbench"


class MainWindow(QMainWindow):
    closing = Signal()

    def __init__(
        self,
        settings: Settings | None = None,
        device: Device | None = None,
        reasoner: Reasoner | None = None,
        new_clock: Callable[[], Clock] = WallClock,
    ) -> None:
        """A `device` or a `reasoner` takes the place of the one that the settings name."""
        super().__init__()
        self._preferences = Preferences()
        self._quitting = False
        apply_theme(self._preferences.theme())
        QGuiApplication.setWindowIcon(QIcon(str(ROOT / "app-icon.png")))
        self.setAcceptDrops(True)

        session, models = SessionModel(self), ReasonerCache(reasoner)
        chosen = SettingsModel(settings or self._preferences.settings(), self)
        runner = Runner(session, chosen, models, device, new_clock)
        bench = self.bench = Workbench(
            self,
            Commands(self),
            session,
            chosen,
            models,
            runner,
            Loader(session),
            Notices(),
            LibraryModel(self),
            ReviewModel(session),
        )
        panels = self.panels = Panels(bench)
        self.arrangement = DockLayout(bench, panels, self._preferences)
        self._files = FileCommands(bench, panels)
        RunCommands(bench, panels)
        PauseCommands(bench, panels.mirror)
        tools = ToolCommands(bench, panels, self._files, self.closing)
        ReviewCommands(bench, panels)
        self._attaching = AttachCommands(
            bench, panels, self._preferences, self.arrangement.show_output, self.closing
        )
        tools.fork_of_theirs_wanted.connect(self._attaching.fork)

        for choice in bench.commands.themes.actions():
            choice.setChecked(choice.data() == self._preferences.theme())
        bench.commands.themes.triggered.connect(self._take_theme)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._take_theme)
        bench.commands.quit.triggered.connect(self.close)
        session.replaced.connect(self._retitle)
        self._retitle()
        for field in self.findChildren(QLineEdit):
            field.installEventFilter(self)
        panels.run_bar.goal.setFocus()

    def open_session(self, path: Path) -> None:
        """Returns at once. A file that cannot be read is reported in the window."""
        self._files.open(path)

    def attach(self, attachment: Attachment, stepping: bool = False) -> None:
        """Start an outside agent. Returns at once."""
        self._attaching.start(attachment, stepping)

    def report(self, error: BaseException) -> None:
        self.bench.notices.complain(explain(error))

    def quit(self) -> None:
        """Close without asking. A run is stopped, and so rolled back, first."""
        self._quitting = True
        self.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """On Linux a text field takes Ctrl+E, Ctrl+D and others for itself, unless kept from it."""
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        keys = QKeySequence(event.keyCombination())
        return any(each.shortcut() == keys for each in self.bench.commands.with_ctrl)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.bench.runner.control and not self._quitting:
            event.ignore()
            question = "A run is going on. Stop it, roll the phone back, and quit?"
            confirm(self, question, "Stop and quit", self.quit)
            return
        self.arrangement.remember()
        self._preferences.keep(settings=self.bench.settings.value.model_dump_json())
        self.hide()
        self.closing.emit()
        self.bench.runner.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self._files.take([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def _take_theme(self) -> None:
        name = self.bench.commands.themes.checkedAction().data()
        self._preferences.keep(theme=name)
        apply_theme(name)

    def _retitle(self) -> None:
        path = self.bench.session.path
        self.setWindowTitle(f"{path.name} – {TITLE}" if path else TITLE)
