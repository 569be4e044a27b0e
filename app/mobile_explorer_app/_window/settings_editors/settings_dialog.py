"""The settings that have no place in the window itself."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QTabWidget, QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.background.reasoner_cache import ReasonerCache
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.settings_editors.fields import FIELDS, editor
from mobile_explorer_app._window.settings_editors.safety_rules import RulesEditor
from mobile_explorer_app._window.widgets.basic import column, holding, label, named
from mobile_explorer_app._window.widgets.dialogs import Dialog
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._settings.parts import MODEL_SETTINGS, model_part
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_core._settings.switches import AGENTS, Switch

_SWITCHES: dict[Switch, tuple[str, str]] = {
    "explore": ("Probing", "Probe while the model thinks"),
    "ranked_probing": ("Ranking by relevance", "Off, controls are probed at random"),
    "two_level_rollback": ("Level 2 rollback", "Replay the path when going back fails"),
    "alignment": ("Step alignment", "Keep only the observations that fit the new screen"),
    "safety_gate": ("Safety gate", "Never probe a risky control. Always on with a real phone"),
    "side_effect_detection": ("Side effect detection", "Notice and undo what a probe changed"),
    "verified_rollback": ("Verified rollback", "Check the tree and the pixels as well as pHash"),
    "app_map": ("App map", "Remember screens from one run to the next"),
    "look_ahead": ("Look-ahead", "Rank a control by what is known to lie behind it"),
    "scroll_probes": ("Scroll probes", "Look further down lists"),
    "routes": ("Routes", "Offer several known taps as one action"),
    "adaptive_budget": ("Adaptive budget", "Fit probing to the model's measured latency"),
    "outline": ("Outline", "Show all that is known to lie ahead, and not just three hints"),
    "branching": ("Branching", "After a probe, go back only as far as the next branch"),
    "plans": ("Plans", "Let one reply hold several actions"),
    "search": ("Search", "Look for a control that a plan names, anywhere in the app"),
    "follow_through": ("Follow-through", "Walk on for a model that cannot take routes"),
    "notes": ("Notes", "Let the model keep facts for later steps"),
}
_OF_THE_MODEL = MODEL_SETTINGS | {"resolution"}


class SettingsDialog(Dialog):
    def __init__(
        self, parent: QWidget, settings: SettingsModel, models: ReasonerCache, page: str = "Agent"
    ) -> None:
        super().__init__(parent, "Settings")
        self._settings, self._models = settings, models
        value = settings.value
        self._editors = {name: editor(name, value) for name in FIELDS}
        self._switches: dict[Switch, QCheckBox] = {}
        grid = QGridLayout()
        for position, (name, (title, about)) in enumerate(_SWITCHES.items()):
            box = self._switches[name] = named(QCheckBox(title), title, about)
            box.setChecked(getattr(value.resolved_agent(), name))
            grid.addWidget(box, position % 5, position // 5)
        self._rules = RulesEditor(value)
        parts = label(f"Parts of the agent '{value.agent}'", "strong")
        key = label("A server's key is read from the environment, and never stored.", "muted")
        forms = label(FIELDS["model"].about, "muted")
        pages = {
            "Agent": holding(column(self._form(False), parts, grid, None, margin=10, spacing=10)),
            "Model": holding(column(forms, self._form(True), key, None, margin=10)),
            "Safety rules": self._rules,
        }
        tabs = named(QTabWidget(), "Settings")
        for title, content in pages.items():
            tabs.addTab(content, title)
        tabs.setCurrentWidget(pages[page])
        self._trouble = named(label(tone="strong", wrap=True), "Problem")
        self.setLayout(column(tabs, self._trouble, self.footer("Apply"), margin=10))
        self.setMinimumWidth(720)

    def _form(self, of_the_model: bool) -> QFormLayout:
        form = QFormLayout()
        for name, each in self._editors.items():
            if (name in _OF_THE_MODEL) == of_the_model:
                form.addRow(label(FIELDS[name].title), each.widget)
        return form

    def submit(self) -> None:
        before = self._settings.value
        values: dict[str, Any] = {name: each.read() for name, each in self._editors.items()}
        values["switches"] = {
            name: box.isChecked()
            for name, box in self._switches.items()
            if box.isChecked() != getattr(AGENTS[before.agent], name)
        }
        try:
            after = before.changed(**values, **self._rules.values())
        except UsageError as error:
            self._refuse(str(error))
            return
        if model_part(after) == model_part(before):
            self._apply(after)
        else:
            self.go.setEnabled(False)
            check = partial(self._models.describe, after)
            run_job(self, check, lambda _: self._apply(after), self._refuse)

    def _apply(self, settings: Settings) -> None:
        if self.isVisible():
            self._settings.set(settings)
            self.accept()

    def _refuse(self, message: str) -> None:
        self._trouble.setText(message)
        self.go.setEnabled(True)
