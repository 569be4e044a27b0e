"""The steps, one a line."""

import re

from mobile_explorer_app._window.models.review_model import ReviewModel
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.deeds import Deed, deed_of
from mobile_explorer_app._window.presenters.event_categories import Category
from mobile_explorer_app._window.widgets.basic import column
from mobile_explorer_app._window.widgets.lazy_table import Column, LazyTable
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_core._record.state import Step


class StepList(Panel):
    def __init__(self, model: SessionModel, review: ReviewModel) -> None:
        super().__init__(model.settled, model.grew, review.changed)
        self._model, self._review = model, review
        self.table = LazyTable[Step](
            "Steps",
            [
                Column("#", lambda step: step.number, 3),
                Column("Action", self._action, mark=lambda step: self._deed(step).category),
                Column("The model said", _said),
                Column("Problem", self._problem, 19, self._problem_mark),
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

    def _problem(self, step: Step) -> str:
        right = self._review.annotations.right_actions.get(step.number)
        problem = next(iter(self._review.problems_at.get(step.number, ())), None)
        return f"Right: {right.describe()}" if right else problem.title if problem else ""

    def _problem_mark(self, step: Step) -> Category | None:
        if step.number in self._review.annotations.right_actions:
            return "person"
        return "failure" if step.number in self._review.problems_at else None

    def _go(self) -> None:
        if step := self.table.chosen:
            self._model.reveal_step(step)


def _said(step: Step) -> str:
    answers = (call.answered for call in step.calls if call.answered)
    said = next((answer.thought or answer.raw for answer in answers), "")
    # The column has room for a few words, which an opening tag such as <think> would take up.
    return re.sub(r"^\s*<\w+>", "", said)
