"""Starts a new run from a step of the shown one."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox

from mobile_explorer_app._window.presenters.event_text import setting_value
from mobile_explorer_app._window.presenters.fork_settings import (
    Change,
    changes,
    with_changes,
)
from mobile_explorer_app._window.widgets.basic import column, flattened, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_app._window.widgets.frame_view import FrameView, Scene
from mobile_explorer_app._window.widgets.pictures import read_frame
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._devices.registry import is_simulated
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._settings.parts import recorded_settings
from mobile_explorer_core._settings.settings import Settings

_SIMULATED = "The simulated phone is put back exactly as it was at that step."
_REAL = (
    "The earlier actions are replayed on {device} and checked. "
    "You are asked before any that could repeat a side effect."
)
_FOREIGN = (
    "This run was made by {theirs}, which cannot be started from here. The fork goes on with this "
    "window's agent, {agent}, and its model, {model}."
)
_THEIRS = (
    "Your agent is started again, and is given the recorded replies until that step, as long as "
    "the phone shows the recorded screens. From there on its model is asked."
)
_WRONG_PHONE = "It ran on a real phone ({device}). Choose that phone in the window to fork it."


class ForkDialog(Dialog):
    forked = Signal(str)
    """With the goal."""
    theirs_wanted = Signal(object, object, bool)
    """With the session, the plan of its replay, and whether to pause at the step."""

    def __init__(self, bench: Workbench, step: int) -> None:
        super().__init__(bench.window, "Fork")
        self._bench = bench
        state, chosen = bench.session.state, bench.settings.value
        self._foreign = state.driver != "engine"
        self._recorded = recorded_settings({} if self._foreign else bench.session.settings, chosen)
        self._view = FrameView("The step's screen")
        self._view.setMinimumSize(160, 340)
        self._step = named(QSpinBox(minimum=1, maximum=len(state.steps), value=step), "Step")
        self._goal = named(QLineEdit(state.started.goal if state.started else ""), "Goal")
        self._secret = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), "Password")
        self._secret.setPlaceholderText("It was not stored, so type it again")
        self._form = QFormLayout()
        self._form.addRow("From step", self._step)
        self._form.addRow("Goal", self._goal)
        self._form.addRow("Password", self._secret)
        self._changes = [
            (each, _box(each)) for each in changes(self._recorded, chosen, bench.settings.marked)
        ]
        heading = "Settings to change" if self._changes else "The settings are as recorded"
        if self._foreign:
            theirs = flattened(str(bench.session.settings.get("agent") or "another agent"), 60)
            heading = _FOREIGN.format(theirs=theirs, agent=chosen.agent, model=chosen.model)
        self._theirs = named(QCheckBox("Go on with your agent"), "Go on with your agent")
        self._theirs.setChecked(self._foreign and "fork" not in state.unavailable)
        self._heading = label(heading, "strong", wrap=True)
        self._paused = named(QCheckBox("Pause before its first action"), "Start paused")
        self._how = label(tone="muted", wrap=True)
        options = column(
            self._form,
            *([self._theirs] if self._theirs.isChecked() else []),
            self._heading,
            *(box for _, box in self._changes),
            None,
            self._how,
            self._paused,
            self.footer("Fork"),
            spacing=8,
        )
        self.setLayout(row(self._view, options, margin=14, spacing=14, shares=(0, 1)))
        self.setMinimumWidth(620)
        toggles = (box.toggled for _, box in self._changes)
        for signal in (
            self._step.valueChanged,
            self._secret.textChanged,
            self._theirs.toggled,
            *toggles,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _fork(self) -> Fork:
        session = self._bench.session
        name = session.path.name if session.path else ""
        return Fork(session.state, session.blobs, self._step.value(), name, self._secret.text())

    def _settings(self) -> Settings:
        return with_changes(
            self._recorded, (each for each, box in self._changes if box.isChecked())
        )

    def _refresh(self) -> None:
        fork, device = self._fork(), self._settings().device
        self._view.display(Scene(read_frame(fork.blobs, fork.point.screen.frame)))
        self._form.setRowVisible(self._secret, fork.needs_secret)
        self.go.setEnabled(bool(fork.secret) or not fork.needs_secret)
        info = self._bench.runner.device_info
        if self._bench.runner.plugged and info:
            real, device = info.real, info.name
        else:
            real = not is_simulated(device)
        started = fork.state.started
        theirs = self._theirs.isChecked()
        self._heading.setVisible(not theirs)
        self._goal.setEnabled(not theirs)
        if theirs:
            self._how.setText(_THEIRS)
        elif self._foreign and started and started.device.real and not real:
            self._how.setText(_WRONG_PHONE.format(device=started.device.name[:80]))
            self.go.setEnabled(False)
        elif real or self._foreign:
            self._how.setText(_REAL.format(device=f"the phone ({device[:80]})"))
        else:
            self._how.setText(_SIMULATED)

    def submit(self) -> None:
        if self._theirs.isChecked():
            passwords = {1: self._secret.text()} if self._secret.text() else {}
            plan = ReplayPlan(True, True, self._step.value(), passwords=passwords)
            self.accept()
            self.theirs_wanted.emit(self._bench.session.path, plan, self._paused.isChecked())
            return
        control = RunControl()
        if self._paused.isChecked():
            control.step()
        self._bench.settings.set(self._settings())
        self.forked.emit(self._goal.text())
        self._bench.runner.start(self._goal.text(), control, self._fork())
        self.accept()


def _box(change: Change) -> QCheckBox:
    old, new = (flattened(setting_value(each)) for each in (change.recorded, change.chosen))
    text = f"{change.name}: {old[:48]} → {new[:48]}"
    box = QCheckBox(text.replace("&", "&&"))
    box.setChecked(change.wanted)
    return named(box, change.name, f"Ticked: {new}\nNot ticked, as recorded: {old}")
