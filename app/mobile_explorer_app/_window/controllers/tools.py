"""Asking again, forking and comparing, and the windows that the Tools menu opens."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import shiboken6
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from mobile_explorer_app._window.dialogs.about import AboutDialog
from mobile_explorer_app._window.dialogs.ask_again import AskAgainDialog
from mobile_explorer_app._window.dialogs.choose_session import ChooseSessionDialog
from mobile_explorer_app._window.dialogs.compare import CompareDialog
from mobile_explorer_app._window.dialogs.fork import ForkDialog
from mobile_explorer_app._window.panels.panels import Panels
from mobile_explorer_core._errors import ExplorerError

if TYPE_CHECKING:
    from mobile_explorer_app._window.main_window import MainWindow


class ToolCommands(QObject):
    def __init__(self, window: "MainWindow", panels: Panels) -> None:
        super().__init__(window)
        self._window, self._panels = window, panels
        bench = self._bench = window.bench
        self._views: dict[str, QWidget] = {}
        self._forked_from: Path | None = None
        commands = bench.commands
        commands.ask_again.triggered.connect(self._ask_again)
        commands.fork.triggered.connect(lambda: self._fork(self._step()))
        commands.compare.triggered.connect(self._choose_other)
        commands.experiments.triggered.connect(lambda: self._show("experiments", _experiments))
        commands.app_maps.triggered.connect(lambda: self._show("app maps", _app_maps))
        commands.about.triggered.connect(lambda: AboutDialog(window).open())
        panels.tree.addActions([commands.ask_again, commands.fork])
        panels.tuning.rerun_wanted.connect(self._fork)
        panels.library.compare_wanted.connect(self._compare)
        window.closing.connect(self._close_views)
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
            dialog.open()

    def _forked(self, original: Path | None, goal: str) -> None:
        self._forked_from = original
        self._panels.run_bar.goal.setText(goal)

    def _offer_comparison(self) -> None:
        original, self._forked_from = self._forked_from, None
        started = self._bench.session.state.started
        if original and started and started.forked_from:
            choice = "Compare with the original", partial(self._compare, original)
            self._bench.notices.tell("outcome", "The fork has ended.", "note", [choice])

    def _choose_other(self) -> None:
        entries = self._panels.library.entries
        ChooseSessionDialog(self._window, self._bench.session, entries, self._compare).open()

    def _compare(self, other: Path) -> None:
        if shown := self._bench.session.path:
            CompareDialog(self._window, other, shown).show()

    def _show(self, name: str, make: Callable[["MainWindow"], QWidget]) -> None:
        if name not in self._views or not shiboken6.isValid(self._views[name]):
            self._views[name] = make(self._window)
        self._views[name].show()
        self._views[name].raise_()
        self._views[name].activateWindow()

    def _close_views(self) -> None:
        for view in self._views.values():
            if shiboken6.isValid(view):
                view.close()


def _experiments(window: "MainWindow") -> QWidget:
    from mobile_explorer_app._window.experiments.view import ExperimentsView

    return ExperimentsView(window)


def _app_maps(window: "MainWindow") -> QWidget:
    from mobile_explorer_app._window.app_map.view import AppMapView

    return AppMapView(window)
