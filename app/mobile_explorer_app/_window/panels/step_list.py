"""The steps, one a line."""

from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.deeds import Deed, deed_of
from mobile_explorer_app._window.widgets.basic import column
from mobile_explorer_app._window.widgets.lazy_table import Column, LazyTable
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_core._record.state import Step


class StepList(Panel):
    def __init__(self, model: SessionModel) -> None:
        super().__init__(model.settled, model.grew)
        self._model = model
        self.table = LazyTable[Step](
            "Steps",
            [
                Column("#", lambda step: step.number, 3),
                Column("Action", self._action, mark=lambda step: self._deed(step).category),
                Column("The model said", _said),
            ],
            "No steps yet.",
        )
        self.table.picked.connect(self._go)
        self.setLayout(column(self.table))
        model.replaced.connect(lambda: self.table.display([]))
        model.replaced.connect(self.invalidate)

    def refresh(self) -> None:
        step = self._model.step
        self.table.display(self._model.state.steps)
        self.table.select(step.number - 1 if step else None)

    def _deed(self, step: Step) -> Deed:
        return deed_of(self._model.state, step)

    def _action(self, step: Step) -> str:
        deed = self._deed(step)
        return " · ".join((deed.words, *deed.remarks))

    def _go(self) -> None:
        if step := self.table.chosen:
            self._model.reveal_step(step)


def _said(step: Step) -> str:
    answers = (call.answered for call in step.calls if call.answered)
    return next((answer.thought or answer.raw for answer in answers), "")
