"""`import`: other tools' runs as sessions."""

from pathlib import Path
from typing import Annotated

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import console, errors, one_line, print_json, progress_bar
from mobile_explorer_app._cli.show import show_command
from mobile_explorer_core._basics.errors import UsageError


def import_command(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="A run, a bundle, a report, or a folder of them."),
    ],
    session: Annotated[
        Path | None,
        typer.Option(help="A new file to import one run to, not in the library.", metavar="FILE"),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace sessions that are there already.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Make sessions of MobileWorld, Midscene and mobilerun runs, to replay and compare."""
    from mobile_explorer_sessions._importers.batch import import_one, import_runs

    if session:
        if len(sources) > 1:
            raise UsageError("--session takes one run. Leave it out to import several.")
        show_command(import_one(sources[0], session, overwrite), as_json)
        return
    with progress_bar("Importing") as show:
        done = import_runs(*sources, overwrite=overwrite, progress=show)
    if not done.sessions and len(done.skipped) == 1:
        raise UsageError(done.skipped[0])
    for reason in done.skipped:
        errors.print(one_line(f"Skipped: {reason}"))
    if not done.sessions:
        raise UsageError("None of these could be imported.")
    if len(done.sessions) == 1 and not done.skipped:
        show_command(done.sessions[0], as_json)
    elif as_json:
        print_json({"sessions": [str(path) for path in done.sessions]})
    else:
        console.print(
            f"{len(done.sessions) - done.already_there} imported, {done.already_there} there "
            f"already, {len(done.skipped)} skipped.\n"
            "'sessions list --verdict failed --group-by cause' counts what went wrong."
        )
