"""`show`: a session's summary, its cause, and its transcript."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.library import SessionFile, locate
from mobile_explorer_app._cli.output import console, one_line, print_json, print_summary

if TYPE_CHECKING:
    from mobile_explorer_sessions._library.review import Review

_MOST_PROBLEMS = 12


def show_command(
    file: SessionFile,
    as_json: options.Json = False,
    steps: Annotated[
        bool, typer.Option("--steps", help="Also each step: its reasoning, action and result.")
    ] = False,
) -> None:
    """Print a session's summary, and what went wrong in it."""
    from mobile_explorer_core._analysis.transcript import transcript
    from mobile_explorer_sessions import Session
    from mobile_explorer_sessions._library.reports import run_report, step_report
    from mobile_explorer_sessions._library.review import full_review
    from mobile_explorer_sessions._store.session import summary_of

    with Session(locate(file)) as session:
        live, state = session.live, session.state()
        summary, review = summary_of(state, live), full_review(session, state)
        title, notes = session.title, session.notes
    told = transcript(state, review.diagnosis.problems) if steps else []
    if as_json:
        whole = {"transcript": [*map(step_report, told)]} if steps else {}
        print_json(run_report(session, summary, review) | whole)
        return
    print_summary(summary, session.path)
    rows = [
        ("Title", title),
        *(("Notes", line) for line in notes.splitlines()),
        ("Tags", ", ".join(review.annotations.tags)),
        *(("Inferred", guess) for guess in (state.started.inferred if state.started else ())),
        *_judgements(review),
        *(() if steps else _problems(review)),
    ]
    for name, value in rows:
        if value:
            console.print(f"{name:<10} {one_line(value)}")
    for step in told:
        console.out("", *map(one_line, step.lines()), sep="\n")


def _judgements(review: "Review") -> Iterator[tuple[str, str]]:
    from mobile_explorer_core._analysis.causes.kinds import cause_text, suggestion_text

    said, parted = review.annotations, review.divergence
    if verdict := said.verdict:
        yield "Verdict", f"{verdict.word} ({verdict.source}) {verdict.reason}".strip()
    if cause := review.cause:
        yield "Cause", cause_text(cause)
        yield "Begin at", f"step {cause.step}, the first that went wrong" if cause.step else ""
    yield from (("Opinion", cause_text(opinion)) for opinion in said.opinions)
    yield from (("Suggested", suggestion_text(x)) for x in said.suggestions if not x.accepted)
    if parted:
        passed = f"{parted.passed.stem}, which passed"
        yield "Parts at", f"step {parted.step} from {passed}: {parted.reason}"


def _problems(review: "Review") -> list[tuple[str, str]]:
    lines = [(f"Step {x.step}", f"{x.title}. {x.message}") for x in review.diagnosis.problems]
    if (unlisted := len(lines) - _MOST_PROBLEMS) > 1:
        # The first are the likely cause, and the last says how the run ended.
        lines[_MOST_PROBLEMS - 1 : -1] = [("…", f"{unlisted} more. --steps lists them all.")]
    return lines
