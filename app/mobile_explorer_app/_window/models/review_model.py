"""What is said of the shown run once it has ended: its verdict, its problems and its marks."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_core._analysis.diagnosis import Diagnosis, diagnose
from mobile_explorer_core._analysis.problems import Problem
from mobile_explorer_core._record.annotations import Annotations
from mobile_explorer_core._record.state import RunState

if TYPE_CHECKING:
    from mobile_explorer_sessions._library.parting import Parting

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
        self.parting: Parting | None = None
        self.problem_at: dict[int, Problem] = {}
        """Each step's first."""
        session.replaced.connect(self._start_over)
        session.ended.connect(self.read)

    def read(self) -> None:
        this = self._reading = object()
        path, state = self._session.path, self._session.state
        if path and state.events and not self._session.live:
            run_job(
                self, partial(_review, path, state), partial(self._take, this), self.failed.emit
            )

    def _start_over(self) -> None:
        self.annotations, self.diagnosis, self.parting = Annotations(), None, None
        self.problem_at = {}
        self.changed.emit()
        self.read()

    def _take(self, which: object, review: tuple[Annotations, Diagnosis]) -> None:
        if which is self._reading and (path := self._session.path):
            self.annotations, self.diagnosis = review
            self.problem_at = {each.step: each for each in reversed(self.diagnosis.problems)}
            self.changed.emit()
            QTimer.singleShot(_PAINTED_MS, self, partial(self._find_parting, which, path))

    def _find_parting(self, which: object, path: Path) -> None:
        """This reads the whole index, which would double the time of the run's first painting."""
        if which is self._reading:
            work = partial(_parting, path, self._session.state)
            run_job(self, work, partial(self._take_parting, which), self.failed.emit)

    def _take_parting(self, which: object, parting: "Parting | None") -> None:
        if which is self._reading and parting != self.parting:
            self.parting = parting
            self.changed.emit()


def _review(path: Path, state: RunState) -> tuple[Annotations, Diagnosis]:
    from mobile_explorer_sessions import Session

    with Session(path) as session:
        said = session.annotations()
        return said, diagnose(state, session, said)


def _parting(path: Path, state: RunState) -> "Parting | None":
    from mobile_explorer_sessions import Session
    from mobile_explorer_sessions._library.parting import parting

    with Session(path) as session:
        return parting(session, state)
