"""Judging the shown run: its verdict, its right actions, a recheck, and a task made of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from mobile_explorer_app._window.dialogs.cause import CauseDialog
from mobile_explorer_app._window.dialogs.right_action import RightActionDialog
from mobile_explorer_app._window.dialogs.verdict import VerdictDialog
from mobile_explorer_app._window.panels.all_panels import Panels
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._screens.actions import Action

if TYPE_CHECKING:
    from mobile_explorer_sessions import LibraryEntry


class ReviewCommands(QObject):
    def __init__(self, bench: Workbench, panels: Panels) -> None:
        super().__init__(bench.window)
        self._bench = bench
        self._suite: Path | None = None
        self._row: LibraryEntry | None = None
        commands = bench.commands
        commands.first_wrong.triggered.connect(self._go_to_first_wrong)
        commands.judge.triggered.connect(self._judge)
        commands.cause.triggered.connect(self._set_cause)
        commands.explain.triggered.connect(self._explain)
        for signal in (bench.library.changed, bench.session.replaced):
            signal.connect(self._notice_outside_marks)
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
        for each in (
            commands.judge,
            commands.cause,
            commands.explain,
            commands.recheck,
            commands.make_task,
        ):
            each.setEnabled(ended)
        commands.mark.setEnabled(ended and session.step is not None)
        commands.first_wrong.setEnabled(bool(cause and cause.step))

    def _go_to_first_wrong(self) -> None:
        cause = self._bench.review.cause
        self._bench.session.reveal_wrong_step(cause.step if cause else None)

    def _notice_outside_marks(self) -> None:
        """An assistant or a command may mark the run while it is shown."""
        path = self._bench.session.path
        named = (x for x in self._bench.library.entries if path and x.path.name == path.name)
        was, self._row = self._row, next(named, None)
        if was and self._row and was.path == self._row.path and was != self._row:
            self._bench.review.read()

    def _set_cause(self) -> None:
        bench, step = self._bench, self._bench.session.step
        if path := bench.session.path:

            def keep(cause: str | None, number: int | None, evidence: str) -> None:
                bench.library.edit(lambda library: library.set_cause(path, cause, number, evidence))

            steps = len(bench.session.state.steps)
            CauseDialog(
                bench.window, bench.review.cause, step.number if step else None, steps, keep
            ).open()

    def _explain(self) -> None:
        from mobile_explorer_app._window.dialogs.runs.explain import ExplainDialog

        bench, started = self._bench, self._bench.session.state.started
        if bench.session.path and started:
            ExplainDialog(bench.window, bench, {bench.session.path: started.goal}).open()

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
