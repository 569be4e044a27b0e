"""Why the shown run failed, with the evidence, and what models and assistants made of it."""

from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from mobile_explorer_app._window.widgets.basic import (
    button,
    column,
    flattened,
    row,
    tip,
    tool_button,
)
from mobile_explorer_app._window.widgets.cause_page import LONGEST_PREAMBLE, write_cause
from mobile_explorer_app._window.widgets.marks import mark_icon
from mobile_explorer_app._window.widgets.page import Page, PageView
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._analysis.causes.kinds import suggestion_text
from mobile_explorer_core._record.annotations import Suggestion

#: In lines: above a transcript, and above the tree, which has no room to spare.
_TALLEST = {True: 12, False: 3}


class CausePanel(QWidget):
    """Hidden while it has nothing to say."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._roomy = bench, False
        self._waiting: Suggestion | None = None
        commands = bench.commands
        self._words = PageView("Cause")
        self._words.setFrameShape(QFrame.Shape.NoFrame)
        self._words.document().setDocumentMargin(5)
        self.first_wrong = button("First wrong step", commands.first_wrong.trigger)
        self.first_wrong.setIcon(mark_icon("failure"))
        self.divergence = button("Compare with a passing run", lambda: None)
        self._others = [tool_button(x, with_text=True) for x in (commands.cause, commands.explain)]
        self._answers = [
            button(name, partial(self._decide, accept))
            for name, accept in (("Accept", True), ("Discard", False))
        ]
        buttons = row(
            *self._answers, self.first_wrong, self.divergence, None, *self._others, spacing=3
        )
        buttons.setContentsMargins(0, 0, 0, 4)
        self.setLayout(column(self._words, buttons, spacing=3))
        # Its buttons must not make the window wider than a small screen.
        self.setMinimumWidth(200)
        bench.review.changed.connect(self.refresh)
        self.refresh()

    def make_roomy(self, roomy: bool) -> None:
        """With room, it also has the goal and the verdict."""
        self._roomy = roomy
        self.refresh()

    def refresh(self) -> None:
        review, started = self._bench.review, self._bench.session.state.started
        said, cause, parted, page = review.annotations, review.cause, review.divergence, Page()
        failed = bool(cause or (said.verdict and not said.verdict.passed))
        self._waiting = next((each for each in said.suggestions if not each.accepted), None)
        if self._waiting:
            page.stressed(f"Waits for you: {suggestion_text(self._waiting)}")
        if self._roomy and started:
            page.text(flattened(started.goal, LONGEST_PREAMBLE), strong=True)
            if said.verdict:
                reason = flattened(said.verdict.reason, LONGEST_PREAMBLE)
                page.aside(f"{said.verdict.word.title()}. {reason}")
        write_cause(page, cause, said.opinions, failed)
        self._words.display(page)
        self._words.setVisible(bool(page.parts))
        self._fit()
        for each in self._answers:
            each.setVisible(self._waiting is not None)
        for other in self._others:
            other.setVisible(failed and self._roomy and not self._waiting)
        self.first_wrong.setVisible(bool(cause and cause.step))
        self.first_wrong.setText(f"First wrong step: {cause.step if cause else ''}")
        self.divergence.setVisible(parted is not None and (self._roomy or not self._waiting))
        if parted:
            self.divergence.setText(f"A passing run differs at step {parted.step}")
            self.divergence.setToolTip(tip(f"Compare with a run that passed: {parted.reason}."))
        self.setVisible(bool(page.parts or parted))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        document = self._words.document()
        document.setTextWidth(self.width() - 12)
        tallest = _TALLEST[self._roomy] * self.fontMetrics().lineSpacing() + 14
        self._words.setFixedHeight(min(round(document.size().height()) + 2, tallest))

    def _decide(self, accept: bool) -> None:
        path, suggestion = self._bench.session.path, self._waiting
        if path and suggestion:
            self._bench.library.edit(lambda library: library.decide(path, suggestion, accept))
