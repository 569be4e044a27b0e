"""`show`: a session's summary."""

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.library import SessionFile, locate
from mobile_explorer_app._cli.output import console, one_line, print_summary


def show_command(file: SessionFile, as_json: options.Json = False) -> None:
    """Print a session's summary, and what went wrong in it."""
    from mobile_explorer_core._record.problems import problems
    from mobile_explorer_sessions import Session
    from mobile_explorer_sessions._store.session import summary_of

    with Session(locate(file)) as session:
        live, state = session.live, session.state()
        print_summary(summary_of(state, live), session.path, as_json)
        if as_json:
            return
        rows = [("Title", session.title), *(("Notes", line) for line in session.notes.splitlines())]
    rows += [("Inferred", guess) for guess in (state.started.inferred if state.started else ())]
    for problem in problems(state.events):
        rows.append((f"Step {problem.step}", f"{problem.kind}. {problem.message}"))
    for name, value in rows:
        if value:
            console.print(f"{name:<10} {one_line(value)}")
