"""Each step in full, to be read, searched and copied. It follows the playhead."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.review_model import ReviewModel
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.widgets.basic import button, column, label, named, row
from mobile_explorer_app._window.widgets.card import Card
from mobile_explorer_app._window.widgets.card_list import CardList
from mobile_explorer_app._window.widgets.panel import Panel
from mobile_explorer_app._window.widgets.step_card import Flag, step_card, wrong_step_flag
from mobile_explorer_app._window.widgets.theme import colours
from mobile_explorer_core._analysis.problems import Problem
from mobile_explorer_core._analysis.transcript import transcript_step
from mobile_explorer_core._record.state import RunState

_TYPING_MS = 200


class TranscriptPanel(Panel):
    def __init__(self, model: SessionModel, review: ReviewModel) -> None:
        super().__init__(model.settled, model.grew, review.changed)
        self._model, self._review = model, review
        self._search, self._drawn_for = object(), object()
        self._found: list[int] = []
        self._reviews = 0
        hint = "Search the transcript"
        self.query = named(QLineEdit(placeholderText=hint, clearButtonEnabled=True), hint)
        self._count = named(label(tone="muted"), "Steps found")
        self.steps = CardList("Steps", self._cards, "No steps yet.")
        tools = row(self.query, self._count, button("Copy all", self.steps.copy_all))
        self.setLayout(column(tools, self.steps, spacing=3))
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._look)
        self.query.textChanged.connect(lambda: self._typing.start())
        self.query.returnPressed.connect(self._next)
        self.steps.picked.connect(self._go)
        model.replaced.connect(self._start_over)
        review.changed.connect(self._reviewed)

    def refresh(self) -> None:
        model = self._model
        content = len(model.state.events), self._reviews, colours()
        if content != self._drawn_for:
            self._drawn_for = content
            self.steps.display(len(model.state.steps))
        current = model.step.number - 1 if model.step else None
        # A click must not move the words from under the pointer.
        if current != self.steps.current or (model.live and model.following):
            self.steps.select(current)

    def _start_over(self) -> None:
        self._drawn_for, self.steps.current = None, None
        self.steps.display(0)
        self.query.clear()
        self.invalidate()

    def _reviewed(self) -> None:
        self._reviews += 1

    def _cards(self, position: int) -> list[Card | None]:
        model, number = self._model, position + 1
        if number > len(model.state.steps):
            return [None]
        problems = self._review.problems_at.get(number, ())
        step = model.state.steps[position]
        return [step_card(model.state, model.blobs, step, problems, [*self._flags(number)])]

    def _flags(self, number: int) -> Iterator[Flag]:
        said = self._review.annotations
        yield from wrong_step_flag(self._review.cause, number)
        if right := said.right_actions.get(number):
            yield "person", f"Right: {right.describe()}"
        for opinion in (each for each in said.opinions if each.step == number):
            yield "model", f"First wrong step, says {opinion.author}"

    def _go(self, position: int) -> None:
        self._model.reveal_step(self._model.state.steps[position])

    def _look(self) -> None:
        self._typing.stop()
        this, sought = object(), self.query.text().strip()
        self._search, self._found = this, []
        self.steps.highlight(sought)
        self._count.setText("…" if sought else "")
        if sought:
            state, problems = self._model.state, self._review.problems_at
            work = partial(_found, state, problems, sought, lambda: self._search is this)
            run_job(self, work, partial(self._take, this), self._count.setText)

    def _take(self, which: object, found: list[int]) -> None:
        if which is self._search:
            self._found = found
            self._show_found(0)

    def _next(self) -> None:
        if self._typing.isActive() or not self._found:
            self._look()
        else:
            here = -1 if self.steps.current is None else self.steps.current
            self._show_found(next((n for n, at in enumerate(self._found) if at > here), 0))

    def _show_found(self, which: int) -> None:
        self._count.setText(f"{which + 1} of {len(self._found):,}" if self._found else "Not found")
        if self._found:
            self.steps.select(self._found[which])
            self._go(self._found[which])


def _found(
    state: RunState, problems: dict[int, list[Problem]], sought: str, wanted: Callable[[], bool]
) -> list[int]:
    sought, found = sought.casefold(), []
    for position, step in enumerate(list(state.steps)):
        if not wanted():
            break
        lines = transcript_step(state, step, problems.get(step.number, ())).lines()
        if sought in "\n".join(lines).casefold():
            found.append(position)
    return found
