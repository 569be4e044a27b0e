"""The goal, what it is run with, and the buttons that steer the run."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QToolBar

from mobile_explorer_app._window.settings_editors.agent_picker import AgentPicker
from mobile_explorer_app._window.settings_editors.device_picker import DevicePicker
from mobile_explorer_app._window.settings_editors.model_picker import ModelPicker
from mobile_explorer_app._window.widgets.basic import Line, holding, label, named, row, tool_button
from mobile_explorer_app._window.widgets.hold_clock import HoldClock
from mobile_explorer_app._window.workbench.parts import Workbench


class RunBar(QToolBar):
    def __init__(self, bench: Workbench) -> None:
        super().__init__("Run", movable=False)
        self.setObjectName("Run")
        self.setIconSize(QSize(16, 16))
        commands = bench.commands
        self.goal = named(QLineEdit(placeholderText="Goal, such as: Turn on dark theme"), "Goal")
        self.goal.setMinimumWidth(160)
        self.goal.setAcceptDrops(False)
        self.devices = DevicePicker(bench.settings, bench.runner, bench.notices)
        self.models = ModelPicker(bench.settings, bench.models, bench.notices)
        self.agents = AgentPicker(bench.settings)
        self._pickers = self.devices, self.models, self.agents
        self._ours = [self.addWidget(each) for each in (self.goal, *self._pickers)]
        self._runner = bench.runner
        self._command, self._clock = named(Line(), "Attached command"), HoldClock()
        buttons = tool_button(commands.attach), tool_button(commands.detach)
        theirs = holding(row(label("Attached", "chip"), self._command, self._clock, *buttons))
        theirs.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._theirs = self.addWidget(theirs)
        self.addWidget(tool_button(commands.settings))
        self.addSeparator()
        run = tool_button(commands.run, with_text=True)
        # As wide as "Resume" needs, so that the bar stands still.
        run.setMinimumWidth(run.fontMetrics().horizontalAdvance("Resume") + 40)
        self.addWidget(run)
        for action in (commands.pause, commands.step, commands.step_probe):
            self.addWidget(tool_button(action, with_text=True))
        self.addWidget(tool_button(commands.step_operation))
        self.addWidget(tool_button(commands.stop, with_text=True))
        self.addWidget(tool_button(commands.abort))
        bench.runner.changed.connect(self._show_agent)
        self._show_agent()

    def lock(self, running: bool) -> None:
        self.goal.setReadOnly(running)
        for each in self._pickers:
            if running and each.hasFocus():
                self.goal.setFocus()
            each.setEnabled(not running)

    def _show_agent(self) -> None:
        attachment = self._runner.attachment
        for each in self._ours:
            each.setVisible(attachment is None)
        self._theirs.setVisible(attachment is not None)
        self._clock.follow(self._runner.pause)
        if attachment:
            form = attachment.safe_form()
            parts = form.device, "exploring" * form.explore, form.command
            self._command.say(" · ".join(filter(None, parts)))
