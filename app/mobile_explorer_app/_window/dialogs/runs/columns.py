"""The columns of the table of runs."""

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


#: By the key that each is sorted by.
COLUMNS: dict[str, Column[LibraryEntry]] = {
    "name": Column("Run", lambda run: run.name, 32, grows=True),
    "verdict": Column("Verdict", lambda run: run.verdict or "", 9, lambda x: MARKS.get(x.verdict)),
    "cause": Column("Cause", cause_cell, 21),
    "outcome": Column("Ended", lambda run: STATES[run.outcome], 9),
    "problems": Column("Problems", lambda run: ", ".join(map(problem_title, run.problems)), 20),
    "steps": Column("Steps", lambda run: run.steps, 6),
    "calls": Column("Calls", lambda run: run.model_calls, 6),
    "time": Column("Time", lambda run: f"{run.seconds:.0f} s" if run.seconds else "", 6),
    "agent": Column("Agent", lambda run: run.agent, 11),
    "model": Column("Model", lambda run: run.model, 11),
    "tags": Column("Tags", lambda run: ", ".join(run.tags), 10),
    "started": Column("Started", start_time, 11),
}
