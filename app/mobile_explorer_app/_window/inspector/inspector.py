"""The inspector's tabs."""

from itertools import takewhile

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QTabWidget

from mobile_explorer_app._window.inspector.candidates import CandidatesTab
from mobile_explorer_app._window.inspector.elements import ElementsTab
from mobile_explorer_app._window.inspector.hints import HintsTab
from mobile_explorer_app._window.inspector.prompt import PromptTab
from mobile_explorer_app._window.inspector.rollback import RollbackTab
from mobile_explorer_app._window.inspector.step import StepTab
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.presenters.run_shape import RunShape
from mobile_explorer_app._window.widgets.basic import tool_button
from mobile_explorer_app._window.workbench.commands import Commands
from mobile_explorer_core._record import events as ev


class Inspector(QTabWidget):
    def __init__(self, model: SessionModel, settings: SettingsModel, commands: Commands) -> None:
        super().__init__()
        self._model = model
        self.step = StepTab(model)
        self.prompt = PromptTab(model)
        self.hints = HintsTab(model, settings)
        self.candidates = CandidatesTab(model, settings)
        self.elements = ElementsTab(model, commands)
        self.rollback = RollbackTab(model)
        for name in ("Step", "Prompt", "Hints", "Candidates", "Elements", "Rollback"):
            self.addTab(getattr(self, name.lower()), name)
        self.setCornerWidget(tool_button(commands.read))
        self.setAccessibleName("Inspector")
        model.replaced.connect(self._leave_rollback)
        model.revealed.connect(self._turn_to_event)
        model.grew.connect(self._turn_to_trouble)
        model.picked.connect(self._turn_to_element)

    def sizeHint(self) -> QSize:
        return QSize(400, 400)

    def suit(self, shape: RunShape) -> None:
        """Hides the tabs that would be empty at every step."""
        wanted = {
            self.prompt: shape.prompts,
            self.hints: shape.hints,
            self.elements: shape.elements,
        }
        wanted |= dict.fromkeys((self.candidates, self.rollback), shape.exploring)
        for tab, shown in wanted.items():
            if not shown and self.currentWidget() is tab:
                self.setCurrentWidget(self.step)
            self.setTabVisible(self.indexOf(tab), shown)

    def _turn_to_event(self) -> None:
        match self._model.selected:
            case (
                ev.RollbackStarted()
                | ev.RollbackFinished()
                | ev.ScreenChecked()
                | ev.ProbeFinished()
                | ev.SideEffectFound()
            ):
                self.setCurrentWidget(self.rollback)
            case ev.CandidatesRanked() | ev.ProbeStarted():
                self.setCurrentWidget(self.candidates)
            case ev.HintsChosen():
                self.setCurrentWidget(self.hints)
            case ev.ModelAsked():
                self.setCurrentWidget(self.prompt)
            case _:
                self._leave_rollback()

    def _turn_to_trouble(self) -> None:
        """A breakpoint on a failed rollback pauses a few events after it."""
        state = self._model.state
        if state.paused and state.paused is state.events[-1]:
            since = takewhile(lambda each: not isinstance(each, ev.Resumed), reversed(state.events))
            if any(map(_is_trouble, since)):
                self.setCurrentWidget(self.rollback)

    def _leave_rollback(self) -> None:
        """Someone comparing prompts or hints from step to step stays on their tab."""
        if self.currentWidget() is self.rollback:
            self.setCurrentWidget(self.step)

    def _turn_to_element(self) -> None:
        if self._model.element and self.currentWidget() is not self.candidates:
            self.setCurrentWidget(self.elements)


def _is_trouble(event: ev.Event) -> bool:
    failed = isinstance(event, ev.ProbeFinished) and event.result == "failed"
    return failed or isinstance(event, ev.SideEffectFound)
