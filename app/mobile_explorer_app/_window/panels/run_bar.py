"""The goal, what it is run with, and the buttons that steer the run."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLineEdit, QToolBar

from mobile_explorer_app._window.settings_editors.agent_picker import AgentPicker
from mobile_explorer_app._window.settings_editors.device_picker import DevicePicker
from mobile_explorer_app._window.settings_editors.model_picker import ModelPicker
from mobile_explorer_app._window.widgets.basic import named, tool_button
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
        for each in (self.goal, *self._pickers, tool_button(commands.settings)):
            self.addWidget(each)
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

    def lock(self, running: bool) -> None:
        self.goal.setReadOnly(running)
        for each in self._pickers:
            if running and each.hasFocus():
                self.goal.setFocus()
            each.setEnabled(not running)
