"""Opening, importing and exporting sessions, and loading and saving settings."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from mobile_explorer_app._window.dialogs.export import ExportDialog
from mobile_explorer_app._window.dialogs.importing import ImportDialog
from mobile_explorer_app._window.panels.all_panels import Panels
from mobile_explorer_app._window.presenters.run_shape import shape_of
from mobile_explorer_app._window.settings_editors.settings_dialog import SettingsDialog
from mobile_explorer_app._window.widgets.dialogs import choose_files, choose_path
from mobile_explorer_app._window.widgets.session_list import SESSION_FILES
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._settings.settings import load_settings, save_settings

_SETTINGS_FILES = "Settings (*.toml)"
_RUN_ENDINGS = (".json", ".gz", ".html", ".htm")
_RUN_FILES = f"Bundles, dumps and reports (*{' *'.join(_RUN_ENDINGS)})"


class FileCommands(QObject):
    imported = Signal(object)
    """With their paths, when several runs came into the library."""

    def __init__(self, bench: Workbench, panels: Panels) -> None:
        super().__init__(bench.window)
        self._bench, self._panels = bench, panels
        self._step_wanted: int | None = None
        self.last_imported: list[Path] = []
        commands, window, library = bench.commands, bench.window, panels.library
        choose = partial(choose_path, window)
        commands.open.triggered.connect(lambda: choose("Open", self.open, SESSION_FILES))
        commands.close_session.triggered.connect(self._close)
        commands.import_run.triggered.connect(lambda: choose("Import a folder", self._import))
        commands.import_file.triggered.connect(
            lambda: choose_files(window, "Import", self._import, _RUN_FILES)
        )
        panels.welcome.import_wanted.connect(commands.import_file.trigger)
        commands.export.triggered.connect(self._export)
        commands.settings.triggered.connect(
            lambda: SettingsDialog(window, bench.settings, bench.models).open()
        )
        commands.load_settings.triggered.connect(
            lambda: choose("Load settings", self._load_settings, _SETTINGS_FILES)
        )
        commands.save_settings.triggered.connect(
            lambda: choose("Save settings", self._save_settings, _SETTINGS_FILES, "settings.toml")
        )
        library.open_wanted.connect(self.open)
        library.deleted.connect(self._close_if_shown)
        for failed in (bench.library.failed, bench.loader.failed, bench.review.failed):
            failed.connect(bench.notices.complain)
        bench.loader.opened.connect(self._take_set_up)
        bench.loader.opened.connect(self._go_to_step)
        bench.runner.requested.connect(self._make_way)
        bench.runner.began.connect(bench.library.rescan)
        bench.runner.ended.connect(bench.library.rescan)
        bench.runner.ended.connect(bench.loader.mask)
        for signal in (bench.runner.changed, bench.session.replaced):
            signal.connect(self._enable)
        self._enable()
        QTimer.singleShot(0, self, bench.library.rescan)

    def open(self, path: Path, step: int | None = None) -> None:
        self._step_wanted = step
        if self._bench.runner.control:
            self._bench.notices.complain("Stop the run before opening another session.")
            self._panels.library.list.select(self._bench.session.path)
        else:
            self._make_way()
            self._bench.loader.open(path)

    def take(self, paths: list[Path]) -> None:
        """Whatever was dropped on the window."""
        runs = []
        for path in paths:
            if path.suffix.lower() == ".toml":
                self._load_settings(path)
            elif self._bench.runner.control:
                self._bench.notices.complain("Stop the run before opening anything else.")
            elif (path / "states").is_dir():
                self._close()
                self._bench.settings.change(device=f"recording:{path}")
            elif path.is_dir() or path.suffix.lower() in _RUN_ENDINGS:
                runs.append(path)
            else:
                self.open(path)
        if runs:
            self._import(*runs)

    def _enable(self) -> None:
        commands, idle = self._bench.commands, not self._bench.runner.control
        for each in (commands.open, commands.import_run, commands.import_file):
            each.setEnabled(idle)
        for each in (commands.close_session, commands.export):
            each.setEnabled(idle and self._bench.session.path is not None)

    def _make_way(self) -> None:
        self._bench.loader.cancel()
        self._bench.notices.withdraw("failure", "outcome")

    def _take_set_up(self) -> None:
        """Adopt the session's goal, agent and sliders. A file never picks the device or model."""
        bench, started = self._bench, self._bench.session.state.started
        if started:
            self._panels.run_bar.goal.setText(started.goal)
            self._panels.run_bar.goal.setCursorPosition(0)
            with suppress(UsageError):
                bench.settings.change(agent=started.settings.get("agent"))
        self._panels.tuning.adopt()
        bench.settings.mark()

    def _go_to_step(self) -> None:
        session = self._bench.session
        # With nothing but words to show, a run is read from its start.
        if session.state.steps and not shape_of(session.state, session.live).pictures:
            session.reveal_step(session.state.steps[0])
        session.reveal_wrong_step(self._step_wanted)

    def _close(self) -> None:
        if not self._bench.runner.control:
            self._make_way()
            self._bench.session.show(RunState(), MemorySink())
            self._bench.runner.connect_device()

    def _close_if_shown(self, path: Path) -> None:
        if path == self._bench.session.path:
            self._close()

    def _import(self, *sources: Path) -> None:
        dialog = ImportDialog(self._bench.window, sources)
        dialog.imported.connect(self._imported)
        dialog.failed.connect(self._bench.notices.complain)
        dialog.finished.connect(self._bench.library.rescan)
        dialog.open()

    def _imported(self, sessions: list[Path], report: str) -> None:
        if len(sessions) == 1:
            self.open(sessions[0])
        elif sessions:
            self.last_imported = sessions
            self.imported.emit(sessions)
            self._bench.commands.runs.trigger()
        self._bench.notices.tell("outcome", report)

    def _export(self) -> None:
        if path := self._bench.session.path:
            dialog = ExportDialog(self._bench.window, path)
            dialog.exported.connect(lambda to: self._bench.notices.tell("outcome", f"Wrote {to}."))
            dialog.open()

    def _load_settings(self, path: Path) -> None:
        settings = self._bench.settings
        self._try(lambda: settings.set(load_settings(path)), f"Loaded the settings in {path.name}.")

    def _save_settings(self, path: Path) -> None:
        save = partial(save_settings, self._bench.settings.value, path)
        self._try(save, f"Wrote {path}. The command line takes it as --config.")

    def _try(self, work: Callable[[], None], success: str) -> None:
        self._bench.notices.withdraw("failure", "outcome")
        try:
            work()
        except UsageError as error:
            self._bench.notices.complain(str(error))
        else:
            self._bench.notices.tell("outcome", success)
