"""`show`: a session's summary."""

from dataclasses import asdict
from typing import Any

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.library import SessionFile, locate
from mobile_explorer_app._cli.output import console, one_line, print_json, print_summary

_MOST_PROBLEMS = 12


def show_command(file: SessionFile, as_json: options.Json = False) -> None:
    """Print a session's summary, and what went wrong in it."""
    from mobile_explorer_core._analysis.diagnosis import diagnose
    from mobile_explorer_sessions import Session
    from mobile_explorer_sessions._library.parting import parting
    from mobile_explorer_sessions._store.session import summary_of

    with Session(locate(file)) as session:
        live, state, said = session.live, session.state(), session.annotations()
        summary, found = summary_of(state, live), diagnose(state, session, said)
        parted, title, notes = parting(session, state), session.title, session.notes
    verdict, wrong = said.verdict, found.first_wrong
    if as_json:
        judged: dict[str, Any] = {
            "verdict": verdict and verdict.word,
            "reason": verdict.reason if verdict else "",
            "problems": [
                {"kind": x.kind, "step": x.step, "message": x.message} for x in found.problems
            ],
            "first_wrong_step": wrong and wrong.step,
            "parting": parted and asdict(parted) | {"passed": str(parted.passed)},
            "tags": said.tags,
            "task": said.task,
        }
        print_json({**asdict(summary), "session": str(session.path), **judged})
        return
    print_summary(summary, session.path)
    rows = [
        ("Title", title),
        *(("Notes", line) for line in notes.splitlines()),
        ("Tags", ", ".join(said.tags)),
        *(("Inferred", guess) for guess in (state.started.inferred if state.started else ())),
        ("Verdict", verdict and f"{verdict.word} ({verdict.source}) {verdict.reason}".strip()),
        ("Begin at", wrong and f"step {wrong.step}, the first that went wrong: {wrong.title}"),
        (
            "Parts at",
            parted
            and f"step {parted.step} from {parted.passed.stem}, which passed: {parted.reason}",
        ),
    ]
    lines = [(f"Step {each.step}", f"{each.title}. {each.message}") for each in found.problems]
    if (unlisted := len(lines) - _MOST_PROBLEMS) > 1:
        # The first are the likely cause, and the last says how the run ended.
        lines[_MOST_PROBLEMS - 1 : -1] = [("…", f"{unlisted} more. 'open' lists them all.")]
    for name, value in (*rows, *lines):
        if value:
            console.print(f"{name:<10} {one_line(value)}")
