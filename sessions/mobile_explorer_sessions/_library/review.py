"""A run with all that is known of it, also from the runs beside it that passed its task."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from mobile_explorer_core._analysis.causes.conduct import Conduct
from mobile_explorer_core._analysis.causes.values import values_of
from mobile_explorer_core._analysis.diagnosis import Diagnosis, diagnose
from mobile_explorer_core._analysis.diff import first_divergence
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.annotations import Annotations, Cause
from mobile_explorer_core._record.state import RunState
from mobile_explorer_sessions._library.scan import MOST_PASSES, Scan
from mobile_explorer_sessions._library.table import same_goal
from mobile_explorer_sessions._store.session import Session

#: A few seconds' worth.
_MOST_GLANCES = 500


@dataclass(frozen=True, slots=True)
class Divergence:
    """Where a run leaves the way of one that passed."""

    passed: Path
    step: int
    reason: str


@dataclass(frozen=True, slots=True)
class Review:
    annotations: Annotations
    diagnosis: Diagnosis
    cause: Cause | None
    divergence: Divergence | None = None
    """From the passing run that it follows longest."""


def own_review(session: Session, state: RunState) -> Review:
    """From its own file alone, which is quick."""
    said = session.annotations()
    diagnosis = diagnose(state, session, said)
    return Review(said, diagnosis, diagnosis.conduct.cause())


def full_review(session: Session, state: RunState, own: Review | None = None) -> Review:
    """Reads the folder's index, and each passing run whole."""
    own = own or own_review(session, state)
    verdict = own.annotations.verdict
    if state.started is None or not state.steps or (verdict and verdict.passed):
        return own
    passes, found = [], []
    for path in islice(_passed(session.path, state.started.goal), MOST_PASSES):
        with suppress(UsageError), Session(path) as other:
            theirs = other.state()
            passes.append(Conduct(values=values_of(theirs.steps)))
            step, reason = first_divergence(state, session, theirs, other)
            if step is not None:
                found.append(Divergence(path, step, reason))
    longest = max(found, key=lambda each: each.step, default=None)
    return replace(own, cause=own.diagnosis.conduct.cause(passes), divergence=longest)


def _passed(beside: Path, goal: str) -> Iterator[Path]:
    """Indexing a large folder takes long, so files that are not in the index get only a glance."""
    scan = Scan(beside.parent)
    try:
        unread = scan.stale()
    except UsageError:
        return
    yield from scan.passing(goal)
    # Imported runs and episodes are named after their task.
    unread.sort(key=lambda path: -len(os.path.commonprefix([path.name, beside.name])))  # noqa: RUF071
    for path in unread[:_MOST_GLANCES]:
        with suppress(UsageError), Session(path) as other:
            verdict = other.annotations().verdict
            if verdict and verdict.passed and same_goal(other.goal) == same_goal(goal):
                yield path
