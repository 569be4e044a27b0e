"""The columns of the table of runs."""

from collections.abc import Sequence

from mobile_explorer_app._window.presenters.event_categories import Category
from mobile_explorer_app._window.widgets.lazy_table import Column
from mobile_explorer_app._window.widgets.session_list import STATES, start_time
from mobile_explorer_core._analysis.causes.kinds import cause_title
from mobile_explorer_core._analysis.problems import TITLES
from mobile_explorer_sessions import LibraryEntry

#: Marks for how a run, a task or a step fared.
MARKS: dict[str | None, Category] = {
    "passed": "success",
    "fixed": "success",
    "failed": "failure",
    "broken": "failure",
    "still_wrong": "failure",
    "changed": "model",
}


def problem_title(kind: str) -> str:
    return TITLES.get(kind, kind)


def cause_cell(run: LibraryEntry) -> str:
    """Where the record shows none, a model's opinion is the next best thing."""
    if run.cause:
        return cause_title(run.cause.kind) + (f", step {run.cause.step}" if run.cause.step else "")
    if run.suggestions:
        return "A mark waits for you"
    return f"{cause_title(run.opinions[0].kind)}? (a model)" if run.opinions else ""


def _why(run: LibraryEntry) -> str:
    return (run.cause and run.cause.evidence) or (run.reason if run.verdict == "failed" else "")


def telling_columns(runs: Sequence[LibraryEntry]) -> list[bool]:
    """For each column, whether it says anything of these runs that no other does."""
    telling = {
        "why": any(map(_why, runs)),
        "calls": any(run.model_calls != run.steps for run in runs),
        "time": any(run.seconds for run in runs),
        "agent": len({run.agent for run in runs}) > 1,
        "tags": any(run.tags not in ((), (run.model,)) for run in runs),
    }
    return [telling.get(key, True) for key in COLUMNS]


def sort_key(position: int) -> str:
    key = list(COLUMNS)[position]
    return "cause" if key == "why" else key


COLUMNS: dict[str, Column[LibraryEntry]] = {
    "name": Column("Run", lambda run: run.name, 26, grows=True),
    "model": Column("Model", lambda run: run.model, 12),
    "verdict": Column("Verdict", lambda run: run.verdict or "", 9, lambda x: MARKS.get(x.verdict)),
    "cause": Column("Cause", cause_cell, 21),
    "why": Column("Why", _why, 30, grows=True),
    "outcome": Column("Ended", lambda run: STATES[run.outcome], 9),
    "problems": Column("Problems", lambda run: ", ".join(map(problem_title, run.problems)), 20),
    "steps": Column("Steps", lambda run: run.steps, 6),
    "calls": Column("Calls", lambda run: run.model_calls, 6),
    "time": Column("Time", lambda run: f"{run.seconds:.0f} s" if run.seconds else "", 6),
    "agent": Column("Agent", lambda run: run.agent, 11),
    "tags": Column("Tags", lambda run: ", ".join(run.tags), 10),
    "started": Column("Started", start_time, 11),
}
