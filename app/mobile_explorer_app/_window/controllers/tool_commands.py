"""Asking again, forking and comparing, and the windows that the Tools menu opens."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal, SignalInstance
from PySide6.QtWidgets import QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.controllers.file_commands import FileCommands
from mobile_explorer_app._window.dialogs.about import AboutDialog
from mobile_explorer_app._window.dialogs.ask_again import AskAgainDialog
from mobile_explorer_app._window.dialogs.choose_session import ChooseSessionDialog
from mobile_explorer_app._window.dialogs.compare import CompareDialog
from mobile_explorer_app._window.dialogs.consent import ConsentDialog
from mobile_explorer_app._window.dialogs.fork import ForkDialog
from mobile_explorer_app._window.dialogs.reader import Reader
from mobile_explorer_app._window.panels.all_panels import Panels
from mobile_explorer_app._window.presenters.event_categories import Category
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._basics.errors import ExplorerError

_RUNS_VIEW = "mobile_explorer_app._window.dialogs.runs.view"

if TYPE_CHECKING:
    from mobile_explorer_app._common.replays import Replayed


class ToolCommands(QObject):
    fork_of_theirs_wanted = Signal(object, object, bool)

    def __init__(
        self, bench: Workbench, panels: Panels, files: FileCommands, closing: SignalInstance
    ) -> None:
        super().__init__(bench.window)
        self._bench, self._panels, self._files, self._closing = bench, panels, files, closing
        self._views: dict[Callable[[], QWidget], QWidget] = {}
        self._forked_from: Path | None = None
        commands = bench.commands
        commands.ask_again.triggered.connect(self._ask_again)
        commands.fork.triggered.connect(lambda: self._fork(self._step()))
        commands.compare.triggered.connect(self._choose_other)
        commands.read.triggered.connect(lambda: Reader(bench).show())
        commands.experiments.triggered.connect(lambda: self._show(self._experiments))
        commands.runs.triggered.connect(self._show_runs)
        commands.app_maps.triggered.connect(lambda: self._show(self._app_maps))
        commands.consent.triggered.connect(lambda: ConsentDialog(bench.window).open())
        commands.about.triggered.connect(lambda: AboutDialog(bench.window).open())
        panels.tree.addActions([commands.ask_again, commands.fork])
        panels.tuning.rerun_wanted.connect(self._fork)
        panels.run_bar.devices.session_wanted.connect(self._choose_as_phone)
        panels.library.compare_wanted.connect(self._compare)
        panels.cause.divergence.clicked.connect(self._compare_with_a_pass)
        closing.connect(self._close_views)
        bench.runner.ended.connect(self._offer_comparison)
        for signal in (bench.runner.changed, bench.session.replaced, bench.session.grew):
            signal.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        commands = self._bench.commands
        ready = bool(self._bench.session.state.steps) and not self._bench.runner.control
        for each in (commands.ask_again, commands.fork, commands.compare):
            each.setEnabled(ready)
        self._panels.library.compare.setEnabled(ready)

    def _step(self) -> int:
        step = self._bench.session.step
        return step.number if step else 1

    def _ask_again(self) -> None:
        try:
            AskAgainDialog(self._bench, self._step()).open()
        except ExplorerError as error:
            self._bench.notices.complain(str(error))

    def _fork(self, step: int) -> None:
        if self._bench.commands.fork.isEnabled():
            dialog = ForkDialog(self._bench, step)
            dialog.forked.connect(partial(self._forked, self._bench.session.path))
            dialog.theirs_wanted.connect(self.fork_of_theirs_wanted)
            dialog.open()

    def _forked(self, original: Path | None, goal: str) -> None:
        self._forked_from = original
        self._panels.run_bar.goal.setText(goal)

    def _offer_comparison(self) -> None:
        original, self._forked_from = self._forked_from, None
        started = self._bench.session.state.started
        if replayed := self._bench.runner.replayed:
            self._tell_of_replay(replayed)
        elif original and started and started.forked_from:
            choice = "Compare with the original", partial(self._compare, original)
            self._bench.notices.tell("outcome", "The fork has ended.", "note", [choice])

    def _tell_of_replay(self, replayed: "Replayed") -> None:
        judgement, attachment = replayed.judgement, self._bench.runner.attachment
        text = judgement.describe(replayed.session.name).partition("\n")[0]
        category: Category = "success" if judgement.passes else "failure"
        if attachment and attachment.forks:
            text, category = _fork_ending(replayed), "note"
        choice = "Compare with the original", partial(self._compare, replayed.session)
        self._bench.notices.tell("outcome", text, category, [choice])

    def _choose_other(self) -> None:
        bench = self._bench
        ChooseSessionDialog(bench.window, bench.session, bench.library, self._compare).open()

    def _choose_as_phone(self) -> None:
        def take(path: Path) -> None:
            self._panels.run_bar.devices.choose(f"session:{path}")

        bench = self._bench
        ChooseSessionDialog(bench.window, bench.session, bench.library, take, True).open()

    def _compare(self, other: Path) -> None:
        if shown := self._bench.session.path:
            CompareDialog(self._bench.window, other, shown).show()

    def _compare_with_a_pass(self) -> None:
        if divergence := self._bench.review.divergence:
            self._compare(divergence.passed)

    def _show(self, make: Callable[[], QWidget]) -> None:
        view = self._views[make] = self._views.get(make) or make()
        view.show()
        view.raise_()
        view.activateWindow()

    def _show_runs(self) -> None:
        """Its code is first read on another thread, as that would hold up the window."""
        if self._runs in self._views:
            self._show(self._runs)
        else:
            read, complain = partial(import_module, _RUNS_VIEW), self._bench.notices.complain
            run_job(self, read, lambda _: self._show(self._runs), complain)

    def _close_views(self) -> None:
        for view in self._views.values():
            view.close()

    def _experiments(self) -> QWidget:
        from mobile_explorer_app._window.experiments.view import ExperimentsView

        view = ExperimentsView(self._bench, self._closing)
        view.open_wanted.connect(self._files.open)
        return view

    def _runs(self) -> QWidget:
        from mobile_explorer_app._window.dialogs.runs.view import RunsView

        view = RunsView(self._bench)
        self._files.imported.connect(view.show_imported)
        view.show_imported(self._files.last_imported)
        view.open_wanted.connect(self._files.open)
        view.compare_wanted.connect(lambda a, b: CompareDialog(view, a, b).show())
        return view

    def _app_maps(self) -> QWidget:
        from mobile_explorer_app._window.dialogs.app_maps import AppMapView

        return AppMapView(self._bench)


def _fork_ending(replayed: "Replayed") -> str:
    judgement = replayed.judgement
    if judgement.result != "differs":
        return "The fork has ended."
    why = judgement.difference.partition("\n")[0]
    return f"The fork has ended. It left the original at step {judgement.step}. {why}"
