"""Experiments: start one, follow it, read its figures, and open its sessions."""

import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl, Signal, SignalInstance
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QProgressBar, QTabWidget, QWidget

from mobile_explorer_app._experiments import tuning
from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_app._experiments.plan import Plan
from mobile_explorer_app._experiments.tables import Figures
from mobile_explorer_app._window.background.jobs import poster, run_job
from mobile_explorer_app._window.experiments.plan_dialog import PlanDialog
from mobile_explorer_app._window.experiments.results import EpisodeList, ResultTables
from mobile_explorer_app._window.experiments.sweep import SweepView
from mobile_explorer_app._window.widgets.basic import (
    Line,
    Table,
    button,
    column,
    named,
    row,
    splitter,
)
from mobile_explorer_app._window.widgets.dialogs import choose_path
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._devices.registry import is_simulated
from mobile_explorer_core._evaluation.episode import Result
from mobile_explorer_core._settings.settings import save_settings

_REFRESH_MILLISECONDS = 3000


@dataclass(frozen=True, slots=True)
class _Reading:
    experiment: Experiment
    results: list[Result]
    report: Figures


class ExperimentsView(QWidget):
    open_wanted = Signal(object)

    def __init__(self, bench: Workbench, closing: SignalInstance) -> None:
        super().__init__(bench.window, Qt.WindowType.Window)
        self.setWindowTitle("Experiments")
        self.resize(1180, 660)
        self._bench = bench
        self._known: dict[Path, Experiment] = {}
        self._running: Experiment | None = None
        self._cancelled = threading.Event()
        empty = "None yet. Start one here, or with 'mobile-explorer eval'."
        self._list = Table("Experiments", ["Experiment", "Folder"], 0, empty)
        self._list.setColumnWidth(1, 125)
        self._tables, self._episodes, self._sweep = ResultTables(), EpisodeList(), SweepView()
        self._tabs = QTabWidget()
        self._tabs.addTab(self._sweep, "Tuning")
        self._tabs.addTab(self._tables, "Results")
        self._tabs.addTab(self._episodes, "Episodes")
        self._status = Line("muted")
        self._progress = named(QProgressBar(textVisible=False), "Progress")
        self._progress.setFixedWidth(160)
        self._new = button("New experiment…", self._plan, primary=True)
        self._resume = button("Resume the experiment", lambda: self._start(self._current()))
        self._stop = button("Stop the experiment", self._cancelled.set)
        self._page = button("Open the report", self._open_page)
        panes = splitter(self._list, self._tabs)
        panes.setSizes([300, 880])
        browse = button("Open a folder…", lambda: choose_path(self, "Experiment", self._open))
        controls = self._status, self._progress, self._resume, self._stop, self._page
        self.setLayout(column(row(self._new, browse, *controls), panes, margin=8, shares=(0, 1)))
        self._refresh = QTimer(self, interval=_REFRESH_MILLISECONDS)

        self._refresh.timeout.connect(self._read)
        self._list.currentItemChanged.connect(self._read)
        self._episodes.chosen.connect(self._replay)
        self._sweep.applied.connect(self._apply)
        self._sweep.saved.connect(self._ask_where)
        closing.connect(self._cancelled.set)
        self._present(None)

    def showEvent(self, event: QShowEvent) -> None:
        run_job(self, lambda: list(Experiment.stored()), self._learn, self._status.say)

    def _current(self) -> Experiment | None:
        item = self._list.currentItem()
        return self._known[Path(item.data(0, Qt.ItemDataRole.UserRole))] if item else None

    def _learn(self, experiments: list[Experiment], choose: bool = False) -> None:
        chosen = experiments[0] if choose else self._current()
        self._known = {each.folder: each for each in experiments} | self._known
        self._list.clear()
        for folder, each in sorted(self._known.items(), key=lambda pair: pair[0].name)[::-1]:
            item = self._list.add(_name(each.plan), folder.name, key=str(folder))
            if chosen is None or chosen.folder == folder:
                chosen = each
                self._list.setCurrentItem(item)

    def _open(self, folder: Path) -> None:
        found = partial(self._learn, choose=True)
        run_job(self, lambda: [Experiment.open(folder)], found, self._status.say)

    def _read(self) -> None:
        if experiment := self._current():
            run_job(self, partial(_reading, experiment), self._present, self._status.say)

    def _present(self, reading: _Reading | None) -> None:
        if (reading and reading.experiment) != self._current():
            return
        report = reading.report if reading else None
        points = [tuning.Point(**each) for each in (report or {}).get("points", ())]
        self._tables.present(report)
        self._episodes.present(reading.results if reading else ())
        self._sweep.present(points)
        appears = bool(points) and not self._tabs.isTabVisible(0)
        self._tabs.setTabVisible(0, bool(points))
        if appears:
            self._tabs.setCurrentIndex(0)
        self._enable()

    def _enable(self) -> None:
        current, busy = self._current(), self._running is not None
        # Only the command line has the phone, the benchmark, or the suite's file with passwords.
        elsewhere = current and (
            not current.plan.self_contained or not is_simulated(_device(current))
        )
        self._new.setEnabled(not busy)
        self._resume.setVisible(bool(current and not (current.finished or busy or elsewhere)))
        self._page.setEnabled(bool(current and current.finished))
        self._stop.setVisible(busy)
        self._progress.setVisible(busy)

    def _plan(self) -> None:
        def begin(plan: Plan) -> None:
            run_job(self, lambda: Experiment.begin(plan), self._start, self._status.say)

        dialog = PlanDialog(self, self._bench.settings.value)
        dialog.planned.connect(begin)
        dialog.open()

    def _start(self, experiment: Experiment | None) -> None:
        if experiment is None or self._running:
            return
        self._running = experiment
        self._cancelled.clear()
        self._learn([experiment], choose=True)
        self._progress.setRange(0, experiment.plan.size)
        self._enable()
        self._refresh.start()
        post = poster(self)

        def work() -> str:
            from mobile_explorer_app._experiments.runner import check_plan, run_experiment

            devices = [_device(experiment)]
            check_plan(experiment.plan, devices)
            run_experiment(
                experiment,
                devices,
                progress=lambda done: post(partial(self._advance, done)),
                cancelled=self._cancelled.is_set,
            )
            return "Finished." if experiment.finished else "Stopped. Resume goes on from here."

        run_job(self, work, self._ended, self._ended, must_finish=True)

    def _advance(self, done: int) -> None:
        self._progress.setValue(done)
        self._status.say(f"{done} of {self._progress.maximum()} episodes")

    def _ended(self, message: str) -> None:
        self._running = None
        self._refresh.stop()
        self._status.say(message)
        self._enable()
        self._read()

    def _open_page(self) -> None:
        if experiment := self._current():
            QDesktopServices.openUrl(QUrl.fromLocalFile(experiment.folder / "report.html"))

    def _replay(self, name: str) -> None:
        if experiment := self._current():
            self.open_wanted.emit(experiment.session_path(name))
            self._bench.window.activateWindow()
            self.lower()

    def _apply(self, point: tuning.Point) -> None:
        self._bench.settings.set(point.applied_to(self._bench.settings.value))
        self._status.say("The sliders are set.")

    def _ask_where(self, point: tuning.Point) -> None:
        settings, say = point.applied_to(self._bench.settings.value), self._status.say

        def save(path: Path) -> None:
            run_job(
                self, lambda: save_settings(settings, path), lambda _: say(f"Wrote {path}"), say
            )

        choose_path(self, "Save the settings", save, "Settings (*.toml)", "tuned.toml")


def _reading(experiment: Experiment) -> _Reading:
    # SciPy is slow to import, so that happens on this thread too.
    from mobile_explorer_app._experiments.report import build_report

    results = experiment.results()
    return _Reading(experiment, results, build_report(experiment, results))


def _device(experiment: Experiment) -> str:
    return experiment.plan.variants[0].settings.device


def _name(plan: Plan) -> str:
    names = ", ".join(each.name for each in plan.variants)
    return f"{plan.suite.name}: {'tuning' if plan.kind == 'tune' else names}"
