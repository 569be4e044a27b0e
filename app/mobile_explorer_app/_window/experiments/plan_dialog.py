"""The dialog that plans a new experiment."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from mobile_explorer_app._experiments import tuning
from mobile_explorer_app._experiments.defaults import THINK_TIME
from mobile_explorer_app._experiments.plan import Plan
from mobile_explorer_app._experiments.selection import chosen_tasks
from mobile_explorer_app._window.widgets.basic import button, column, holding, label, named, row
from mobile_explorer_app._window.widgets.dialogs import Dialog, choose_path
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._devices.registry import is_simulated
from mobile_explorer_core._evaluation.variants import parse_variant
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_core._settings.switches import AGENTS

_USUAL_AGENTS = ("explorer", "sequential")


class PlanDialog(Dialog):
    planned = Signal(object)

    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent, "New experiment")
        self._settings = settings
        self._kind = named(QComboBox(), "Kind")
        self._kind.addItems(["Compare agents", f"Tune d, λ and δ for {settings.agent}"])
        self._suite = named(QLineEdit("builtin"), "Suite", "builtin, or a TOML file.")
        self._tasks = named(QLineEdit(), "Tasks", "Ids or categories, with spaces between.")
        self._tasks.setPlaceholderText(f"All, or {tuning.TASKS} for tuning. * matches any text.")
        self._seeds = named(QSpinBox(minimum=1, maximum=1000), "Seeds")
        self._think = named(
            QDoubleSpinBox(maximum=3600, value=THINK_TIME, decimals=1, suffix=" s"),
            "Navigator's think time",
            "As in 'mobile-explorer eval', it starts at about what a local VLM takes.",
        )
        self._agents = {name: QCheckBox(name) for name in (*AGENTS, "explorer:warm")}
        boxes = QGridLayout()
        boxes.setContentsMargins(0, 0, 0, 0)
        for position, (name, box) in enumerate(self._agents.items()):
            box.setChecked(name in _USUAL_AGENTS)
            boxes.addWidget(box, *divmod(position, 4))
        agents = holding(boxes)
        self._problem = label(tone="strong", wrap=True)
        form = QFormLayout()
        form.addRow("Kind", self._kind)
        form.addRow("Suite", row(self._suite, button("Browse…", self._browse)))
        form.addRow("Tasks", self._tasks)
        form.addRow("Seeds", self._seeds)
        form.addRow("Think time", self._think)
        form.setRowVisible(self._think, settings.model == "navigator")
        form.addRow("Agents", agents)
        using = f"Uses the main window's other settings: {settings.device}, {settings.model}."
        parts = form, label(using, "muted", wrap=True), self._problem, self.footer("Start")
        self.setLayout(column(*parts, margin=12, spacing=10))
        self.setMinimumWidth(520)
        self._kind.currentIndexChanged.connect(lambda tune: agents.setEnabled(not tune))

    def submit(self) -> None:
        try:
            plan = self._plan()
        except ExplorerError as error:
            self._problem.setText(str(error))
            return
        self.planned.emit(plan)
        self.accept()

    def _plan(self) -> Plan:
        settings = self._settings.changed(think_time=self._think.value())
        if not is_simulated(settings.device):
            raise UsageError(
                "The window is using that phone. Close it, and run 'mobile-explorer eval' instead."
            )
        suite = chosen_tasks(self._suite.text().strip(), self._tasks.text().split())
        seeds = tuple(range(settings.seed, settings.seed + self._seeds.value()))
        if self._kind.currentIndex():
            variant = parse_variant(settings.agent, settings)
            return tuning.tuning_plan(tuning.spread(suite, tuning.TASKS), variant, seeds)
        names = [name for name, box in self._agents.items() if box.isChecked()]
        if not names:
            raise UsageError("Tick at least one agent.")
        variants = tuple(parse_variant(name, settings) for name in names)
        return Plan(suite=suite, variants=variants, seeds=seeds)

    def _browse(self) -> None:
        def take(path: Path) -> None:
            self._suite.setText(str(path))

        choose_path(self, "Choose a suite", take, "Suites (*.toml)")
