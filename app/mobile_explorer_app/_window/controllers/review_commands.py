"""Judging the shown run: its verdict, its right actions, a recheck, and a task made of it."""

from pathlib import Path

from PySide6.QtCore import QObject

from mobile_explorer_app._window.dialogs.right_action import RightActionDialog
from mobile_explorer_app._window.dialogs.verdict import VerdictDialog
from mobile_explorer_app._window.panels.all_panels import Panels
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._screens.actions import Action


class ReviewCommands(QObject):
    def __init__(self, bench: Workbench, panels: Panels) -> None:
        super().__init__(bench.window)
        self._bench = bench
        self._suite: Path | None = None
        commands = bench.commands
        commands.first_wrong.triggered.connect(self._go_to_first_wrong)
        commands.judge.triggered.connect(self._judge)
        commands.mark.triggered.connect(self._mark)
        commands.recheck.triggered.connect(self._recheck)
        commands.make_task.triggered.connect(self._make_task)
        panels.tree.addAction(commands.mark)
        bench.library.edited.connect(bench.review.read)
        for signal in (bench.runner.changed, bench.session.moved, bench.review.changed):
            signal.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        bench, cause = self._bench, self._bench.review.cause
        commands, session = bench.commands, bench.session
        ended = bool(session.state.steps) and not (session.live or bench.runner.control)
        for each in (commands.judge, commands.recheck, commands.make_task):
            each.setEnabled(ended)
        commands.mark.setEnabled(ended and session.step is not None)
        commands.first_wrong.setEnabled(bool(cause and cause.step))

    def _go_to_first_wrong(self) -> None:
        session, cause = self._bench.session, self._bench.review.cause
        if cause and cause.step and cause.step <= len(session.state.steps):
            session.reveal_step(session.state.steps[cause.step - 1])

    def _judge(self) -> None:
        bench = self._bench
        if path := bench.session.path:

            def keep(passed: bool | None, reason: str) -> None:
                bench.library.edit(lambda library: library.judge(path, passed, reason))

            VerdictDialog(bench.window, bench.review.annotations.verdict, keep).open()

    def _mark(self) -> None:
        bench = self._bench
        if (path := bench.session.path) and (step := bench.session.step):

            def keep(action: Action | None) -> None:
                bench.library.edit(lambda library: library.mark(path, step.number, action))

            RightActionDialog(bench, step, keep).open()

    def _recheck(self) -> None:
        from mobile_explorer_app._window.dialogs.runs.recheck import RecheckDialog

        bench, started = self._bench, self._bench.session.state.started
        if bench.session.path and started:
            RecheckDialog(bench.window, bench, {bench.session.path: started.goal}).open()

    def _make_task(self) -> None:
        from mobile_explorer_app._window.dialogs.make_task import MakeTaskDialog

        try:
            dialog = MakeTaskDialog(self._bench, self._suite)
        except ExplorerError as error:
            self._bench.notices.complain(str(error))
        else:
            dialog.added.connect(self._task_added)
            dialog.open()

    def _task_added(self, suite: Path) -> None:
        self._suite = suite
        self._bench.notices.tell("outcome", f"Added the task to {suite}.")
