"""`import`: another tool's run as a session."""

from pathlib import Path
from typing import Annotated

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.library import Overwrite
from mobile_explorer_app._cli.show import show_command


def import_command(
    folder: Annotated[Path, typer.Argument(help="One run's folder, with its trajectory.json.")],
    session: Annotated[
        Path | None,
        typer.Option(help="A new file to import to, not in the library.", metavar="FILE"),
    ] = None,
    overwrite: Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Make a session of a mobilerun (droidrun) trajectory, to replay and compare."""
    from mobile_explorer_sessions import import_mobilerun

    show_command(import_mobilerun(folder, session, overwrite=overwrite), as_json)
