"""One row of the table of runs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from mobile_explorer_core._analysis.causes.kinds import cause_title
from mobile_explorer_core._language.words import unaccented
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_core._record.events import Outcome


@dataclass(frozen=True, slots=True)
class LibraryEntry:
    path: Path
    outcome: Outcome | Literal["running", "unreadable"]
    started: float
    """Seconds since the Unix epoch."""
    size: int
    """In bytes."""
    title: str = ""
    notes: str = ""
    goal: str = ""
    problem: str = ""
    """Why the file is unreadable."""
    steps: int = 0
    seconds: float = 0.0
    agent: str = ""
    model: str = ""
    device: str = ""
    simulated: bool = False
    fork_step: int = 0
    """For a fork, the first step that it took anew."""
    settings: dict[str, Any] = field(default_factory=dict)
    verdict: Literal["passed", "failed"] | None = None
    reason: str = ""
    """Why it passed or failed."""
    problems: tuple[str, ...] = ()
    """The kinds of what went wrong in the run, in the order of their first showing."""
    first_wrong_step: int | None = None
    model_calls: int = 0
    error: str = ""
    tags: tuple[str, ...] = ()
    task: str = ""
    """The name of its task in a suite or a benchmark."""
    cause: Cause | None = None
    """Why it failed: as a person said, or else as its record and its task's passing runs show."""
    asked: bool = False
    """Whether it asked the user anything."""
    needed_asking: bool = False
    """It failed, and the runs that passed its task all asked the user."""
    opinions: tuple[Cause, ...] = ()
    """What models made of it, when asked to explain it."""
    suggestions: int = 0
    """How many marks of an assistant's wait to be accepted."""

    @property
    def name(self) -> str:
        return self.title or self.goal or self.path.stem


def description(entry: LibraryEntry) -> str:
    """Folded, as the terms of a search are."""
    said = (entry.title, entry.notes, entry.goal, entry.task, entry.path.name, *entry.tags)
    ending = (entry.outcome, entry.verdict or "", entry.reason, entry.error, *entry.problems)
    cause = (entry.cause.kind, cause_title(entry.cause.kind)) if entry.cause else ()
    return unaccented(" ".join((*said, *ending, *cause, entry.agent, entry.model, entry.device)))
