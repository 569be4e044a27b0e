"""What is said of the shown run once it has ended: its verdict, its problems and its marks."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_core._analysis.diagnosis import Diagnosis
from mobile_explorer_core._analysis.problems import Problem
from mobile_explorer_core._analysis.transcript import by_step
from mobile_explorer_core._record.annotations import Annotations, Cause
from mobile_explorer_core._record.state import RunState

if TYPE_CHECKING:
    from mobile_explorer_sessions._library.review import Divergence, Review

_PAINTED_MS = 150


class ReviewModel(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, session: SessionModel) -> None:
        super().__init__(session)
        self._session = session
        self._reading = object()
        self.annotations = Annotations()
        self.diagnosis: Diagnosis | None = None
        """None while the run goes on, or is being read."""
        self.cause: Cause | None = None
        self.divergence: Divergence | None = None
        self.problems_at: dict[int, list[Problem]] = {}
        """By step."""
        session.replaced.connect(self._start_over)
        session.ended.connect(self.read)

    def read(self) -> None:
        this = self._reading = object()
        path, state = self._session.path, self._session.state
        if path and state.events and not self._session.live:
            run_job(
                self, partial(_review, path, state), partial(self._take_own, this), self.failed.emit
            )

    def _start_over(self) -> None:
        self.annotations, self.diagnosis = Annotations(), None
        self.cause, self.divergence, self.problems_at = None, None, {}
        self.changed.emit()
        self.read()

    def _take_own(self, which: object, review: "Review") -> None:
        if which is self._reading and (path := self._session.path):
            # The passing runs have their say soon, and until then the cause should not flicker.
            same = self.diagnosis and self.diagnosis.conduct == review.diagnosis.conduct
            known = replace(review, cause=self.cause) if same else review
            self._take(which, replace(known, divergence=self.divergence))
            QTimer.singleShot(_PAINTED_MS, self, partial(self._widen, which, path, review))

    def _widen(self, which: object, path: Path, own: "Review") -> None:
        """This reads the whole index, which would double the time of the run's first painting."""
        if which is self._reading:
            work = partial(_review, path, self._session.state, own)
            run_job(self, work, partial(self._take, which), self.failed.emit)

    def _take(self, which: object, review: "Review") -> None:
        news = review.annotations, review.diagnosis, review.cause, review.divergence
        known = self.annotations, self.diagnosis, self.cause, self.divergence
        if which is self._reading and news != known:
            self.annotations, self.diagnosis, self.cause, self.divergence = news
            self.problems_at = by_step(review.diagnosis.problems)
            self.changed.emit()


def _review(path: Path, state: RunState, own: "Review | None" = None) -> "Review":
    from mobile_explorer_sessions import Session
    from mobile_explorer_sessions._library.review import full_review, own_review

    with Session(path) as session:
        return full_review(session, state, own) if own else own_review(session, state)
