"""Starting, stepping and stopping a run."""

import shutil
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QSpinBox

from mobile_explorer_app._window.models.runner import Order
from mobile_explorer_app._window.panels.all_panels import Panels
from mobile_explorer_app._window.presenters.event_text import narrate
from mobile_explorer_app._window.widgets.basic import column, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.workbench.commands import allow
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._control.run_control import RunControl, Stride

if TYPE_CHECKING:
    from mobile_explorer_core._app_map.storage import MapStore

_LAST_STEP = 10_000  # The highest step limit that the settings allow.


class RunCommands(QObject):
    def __init__(self, bench: Workbench, panels: Panels) -> None:
        super().__init__(bench.window)
        self._bench, self._panels = bench, panels
        self._example = ""
        commands, runner = bench.commands, bench.runner
        commands.run.triggered.connect(lambda: self._go(RunControl.resume))
        commands.step.triggered.connect(lambda: self._stride("step"))
        commands.step_probe.triggered.connect(lambda: self._stride("probe"))
        commands.step_operation.triggered.connect(lambda: self._stride("operation"))
        commands.run_to.triggered.connect(self._ask_step)
        commands.pause.triggered.connect(lambda: runner.order(RunControl.pause))
        commands.stop.triggered.connect(lambda: runner.order(RunControl.stop))
        commands.abort.triggered.connect(lambda: runner.order(RunControl.abort))
        commands.toggle_breakpoint.triggered.connect(self._toggle_breakpoint)
        panels.run_bar.goal.returnPressed.connect(self._enter_goal)
        panels.welcome.example_chosen.connect(self._run_example)
        panels.tree.addAction(commands.toggle_breakpoint)
        panels.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        runner.failed.connect(bench.notices.complain)
        runner.ended.connect(self._ended)
        for signal in (runner.changed, bench.session.moved):
            signal.connect(self._enable)
        self._enable()
        QTimer.singleShot(0, self, self._connect_unless_replaying)

    def _connect_unless_replaying(self) -> None:
        if not self._bench.loader.opening:
            self._bench.runner.connect_device()

    def _enable(self) -> None:
        commands, runner = self._bench.commands, self._bench.runner
        running, pause, why = runner.steered is not None, runner.pause, runner.unavailable
        free = not running or bool(pause and not pause.question)
        for each in (commands.run, commands.step, commands.step_operation, commands.run_to):
            each.setEnabled(free)
        allow(commands.step_probe, free, why.get("probe"))
        commands.run.setIconText("Resume" if running else "Run")
        commands.run.setText("&Resume" if running else "&Run")
        allow(commands.pause, running and not pause and not runner.stopping, why.get("pause"))
        allow(commands.stop, running and not runner.stopping, why.get("stop"))
        commands.abort.setEnabled(running)
        allow(commands.toggle_breakpoint, self._bench.session.step is not None, why.get("steps"))
        self._panels.run_bar.lock(running)

    def _stride(self, stride: Stride) -> None:
        self._go(partial(RunControl.step, stride=stride))

    def _go(self, order: Order) -> None:
        """Leave the pause in that way, or start a run in that way."""
        bench, field = self._bench, self._panels.run_bar.goal
        control = RunControl()
        order(control)
        if bench.runner.steered:
            bench.runner.leave_pause(order)
        elif bench.runner.attachment:
            bench.runner.start_attached(bench.runner.attachment, control)
        elif not field.text().strip():
            bench.notices.complain("Type a goal first, such as “Turn on dark theme”.")
            field.setFocus()
        elif MASK in field.text():
            bench.notices.complain(
                f"The goal's password was not stored. Type it in place of {MASK}."
            )
            field.setFocus()
        else:
            bench.runner.start(field.text(), control, maps=self._maps_for(field.text()))

    def _maps_for(self, goal: str) -> "MapStore | None":
        """An example begins with nothing known, or its second run would have nothing to probe."""
        from mobile_explorer_core._app_map.storage import MapStore

        if goal != self._example or self._bench.settings.value.device != "virtual":
            return None
        store = MapStore.for_device("Latest example")
        shutil.rmtree(store.folder, ignore_errors=True)
        return store

    def _enter_goal(self) -> None:
        if not self._bench.runner.steered:
            self._go(RunControl.resume)

    def _run_example(self, goal: str) -> None:
        if not self._bench.runner.control:
            self._bench.runner.detach()
            self._panels.run_bar.goal.setText(goal)
            self._example = goal
            self._bench.settings.change(device="virtual", agent="explorer")
            self._go(RunControl.resume)

    def _ask_step(self) -> None:
        bench = self._bench
        reached = len(bench.session.state.steps) if bench.runner.steered else 0
        step = named(QSpinBox(minimum=reached + 1, maximum=_LAST_STEP), "Step")
        dialog = Dialog(bench.window, "Run to step")
        question = row(label("Pause at the start of step"), step)
        dialog.setLayout(column(question, dialog.footer("Run there"), margin=12, spacing=12))
        dialog.accepted.connect(lambda: self._go(partial(RunControl.run_to, step=step.value())))
        dialog.open()

    def _toggle_breakpoint(self) -> None:
        if step := self._bench.session.step:
            self._bench.settings.toggle_step(step.number)

    def _ended(self) -> None:
        finished = self._bench.session.state.finished
        if finished and finished.error and not self._bench.runner.attachment:
            self._bench.notices.complain(narrate(finished))
