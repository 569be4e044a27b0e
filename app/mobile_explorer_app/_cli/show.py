"""`show`: a session's summary."""

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.library import SessionFile, locate
from mobile_explorer_app._cli.output import console, one_line, print_summary

_MOST_PROBLEMS = 12


def show_command(file: SessionFile, as_json: options.Json = False) -> None:
    """Print a session's summary, and what went wrong in it."""
    from mobile_explorer_core._analysis.problems import problems
    from mobile_explorer_sessions import Session
    from mobile_explorer_sessions._store.session import summary_of

    with Session(locate(file)) as session:
        live, state = session.live, session.state()
        print_summary(summary_of(state, live), session.path, as_json)
        if as_json:
            return
        rows = [("Title", session.title), *(("Notes", line) for line in session.notes.splitlines())]
    rows += [("Inferred", guess) for guess in (state.started.inferred if state.started else ())]
    lines = [(f"Step {p.step}", f"{p.kind}. {p.message}") for p in problems(state.events)]
    if (unlisted := len(lines) - _MOST_PROBLEMS) > 1:
        # The first are the likely cause, and the last says how the run ended.
        lines[_MOST_PROBLEMS - 1 : -1] = [("…", f"{unlisted} more. 'open' lists them all.")]
    for name, value in (*rows, *lines):
        if value:
            console.print(f"{name:<10} {one_line(value)}")
