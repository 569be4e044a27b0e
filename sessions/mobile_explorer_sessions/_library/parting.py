"""Where a run parts from one of the same goal that passed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from mobile_explorer_core._analysis.diff import first_divergence
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.state import RunState
from mobile_explorer_sessions._library.scan import Scan
from mobile_explorer_sessions._library.table import same_goal
from mobile_explorer_sessions._store.session import Session

#: Each is read whole, and a few are enough to find one that went the same way for long.
_MOST_COMPARED = 8
#: About a second's worth.
_MOST_GLANCES = 500


@dataclass(frozen=True, slots=True)
class Parting:
    passed: Path
    step: int
    reason: str


def parting(session: Session, state: RunState) -> Parting | None:
    """Of the passed runs in its folder, the one that it follows longest. None if it passed."""
    verdict = session.annotations().verdict
    if state.started is None or not state.steps or (verdict and verdict.passed):
        return None
    found = []
    for path in islice(_passed(session.path, state.started.goal), _MOST_COMPARED):
        with suppress(UsageError), Session(path) as other:
            step, reason = first_divergence(state, session, other.state(), other)
            if step is not None:
                found.append(Parting(path, step, reason))
    return max(found, key=lambda each: each.step, default=None)


def _passed(beside: Path, goal: str) -> Iterator[Path]:
    """Indexing a large folder takes long, so files that are not in the index get only a glance."""
    scan, goal = Scan(beside.parent), same_goal(goal)
    try:
        unread = scan.stale()
    except UsageError:
        return
    yield from (x.path for x in scan.found() if x.verdict == "passed" and same_goal(x.goal) == goal)
    # Imported runs and episodes are named after their task.
    unread.sort(key=lambda path: -len(os.path.commonprefix([path.name, beside.name])))  # noqa: RUF071
    for path in unread[:_MOST_GLANCES]:
        with suppress(UsageError), Session(path) as other:
            verdict = other.annotations().verdict
            if verdict and verdict.passed and same_goal(other.goal) == goal:
                yield path
