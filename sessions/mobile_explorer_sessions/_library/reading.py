"""Reads a whole session for its row, and for the text that a search goes through."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mobile_explorer_core._analysis.causes.conduct import Conduct
from mobile_explorer_core._analysis.diagnosis import Diagnosis, diagnose
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_core._record.state import RunState
from mobile_explorer_sessions._library.entry import LibraryEntry
from mobile_explorer_sessions._store import side_files
from mobile_explorer_sessions._store.database import refusing
from mobile_explorer_sessions._store.opening import real_path
from mobile_explorer_sessions._store.session import Session, summary_of

#: A 500-step run has about a quarter of this, since most lines of a prompt repeat.
_MOST_CHARACTERS = 4_000_000
#: An error or a reason may hold a whole page. The row shows its start, and a search finds the rest.
_CELL = 500


def read_entry(path: Path, modified: float, size: int) -> tuple[LibraryEntry, Conduct, str]:
    """The entry's cause is that of its own record."""
    bare = LibraryEntry(path, "unreadable", modified, size)
    try:
        with Session(path) as session:
            entry, conduct, text = _read(session, bare)
        with refusing(path):
            files = (path, *side_files.present(real_path(path), ("-wal",)))
            return replace(entry, size=sum(each.stat().st_size for each in files)), conduct, text
    except UsageError as error:
        return replace(bare, problem=str(error)), Conduct(), ""


def _read(session: Session, bare: LibraryEntry) -> tuple[LibraryEntry, Conduct, str]:
    live, state, annotations = session.live, session.state(), session.annotations()
    summary, diagnosis = summary_of(state, live), diagnose(state, session, annotations)
    started, verdict = state.started, annotations.verdict
    cause = diagnosis.conduct.cause()
    entry = replace(
        bare,
        outcome=summary.outcome,
        started=started.wall if started else bare.started,
        title=session.title,
        notes=session.notes,
        goal=summary.goal,
        steps=summary.steps,
        seconds=summary.seconds,
        agent=summary.agent,
        model=summary.model,
        device=summary.device,
        simulated=summary.simulated,
        fork_step=started.fork_step if started else 0,
        settings=started.settings if started else {},
        verdict=verdict.word if verdict else None,
        reason=verdict.reason[:_CELL] if verdict else "",
        problems=diagnosis.kinds,
        first_wrong_step=cause.step if cause else None,
        cause=cause and _brief(cause),
        asked=diagnosis.conduct.asked,
        opinions=tuple(map(_brief, annotations.opinions)),
        suggestions=sum(not each.accepted for each in annotations.suggestions),
        model_calls=summary.model_calls,
        error=(summary.error or "")[:_CELL],
        tags=annotations.tags,
        task=annotations.task,
    )
    lines = {verdict.reason if verdict else "": None, summary.answer: None}
    room = _MOST_CHARACTERS
    for text in _texts(state, session, diagnosis):
        new = [line for line in text[:room].splitlines() if line not in lines]
        lines |= dict.fromkeys(new)
        if (room := room - sum(map(len, new))) <= 0:
            break
    return entry, diagnosis.conduct, "\n".join(lines)


def _brief(cause: Cause) -> Cause:
    return replace(cause, evidence=cause.evidence[: 2 * _CELL])


def _texts(state: RunState, session: Session, diagnosis: Diagnosis) -> Iterator[str]:
    """What matters most comes first, in case there is no room for the rest."""
    yield from (f"{each.title}: {each.message}" for each in diagnosis.problems)
    yield from (each.evidence for each in (diagnosis.conduct.marked,) if each)
    yield from (note.message for note in state.notes)
    yield from (each.started.action.text for step in state.steps for each in step.inputs)
    calls = [call for step in state.steps for call in step.calls]
    for answer in (call.answered for call in calls if call.answered):
        yield from (answer.raw, answer.thought)
    for sha in dict.fromkeys(call.asked.prompt for call in calls):
        # One damaged prompt need not keep the run out of the table.
        with suppress(UsageError):
            yield from [part.text for part in PROMPT.load(session, sha).parts]
