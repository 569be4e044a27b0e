"""Chooses the form, and writes the file."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Literal

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_core._record.state import RunState
from mobile_explorer_sessions._export import html, jsonl, otlp, redaction
from mobile_explorer_sessions._export.run import Progress, Run
from mobile_explorer_sessions._library.review import Review, full_review, own_review
from mobile_explorer_sessions._store.drafts import drafting
from mobile_explorer_sessions._store.schema import SUFFIX
from mobile_explorer_sessions._store.session import Session

_FORMATS = {"html": html.render, "jsonl": jsonl.render, "otlp": otlp.render}


def export_session(
    session: str | os.PathLike[str],
    output: str | os.PathLike[str],
    format: Literal["html", "jsonl", "otlp"] = "html",
    *,
    redact: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write a session as an offline report, as JSON lines, or as OpenTelemetry spans.

    `redact` keeps only the structure, the kinds of action, times and problems. `progress` is told
    the fraction done.
    """
    if format not in _FORMATS:
        raise UsageError(f"There is no format {format!r}. Choose from {', '.join(_FORMATS)}.")
    target = Path(output).expanduser()
    tell = progress or (lambda _: None)
    share = 0.5 if redact else 0.0
    with Session(session) as source, drafting(target, overwrite) as draft:
        if target.suffix.lower() == SUFFIX or (target.exists() and target.samefile(source.path)):
            raise UsageError(f"{target} is the name of a session. Give the export another.")
        live, state = source.live, source.state()
        own = own_review(source, state)
        verdict, found = own.annotations.verdict, own.diagnosis.problems
        run = Run(state, source, source.title, source.notes, False, live, verdict, found)
        if redact:
            run = redaction.redact(run, lambda done: tell(done * share))
        elif format == "html":
            run = replace(run, cause=_cause(source, state, own))
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(_FORMATS[format](run, lambda done: tell(share + done * (1 - share))))
    tell(1.0)


def _cause(source: Session, state: RunState, own: Review) -> Cause | None:
    """The one that the window shows, but with none of the other runs' words."""
    cause = full_review(source, state, own).cause
    if cause is None or cause == own.cause:
        return cause
    marked = own.diagnosis.conduct.marked
    shown = "Runs that passed this task show that."
    return replace(cause, evidence=marked.evidence if marked else shown)
