"""`export`: a session as a report, JSON lines or OpenTelemetry spans."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mobile_explorer_app._cli.library import Overwrite, SessionFile, locate
from mobile_explorer_app._cli.output import console, one_line
from mobile_explorer_core._basics.errors import UsageError

Format = Literal["html", "jsonl", "otlp"]
_BY_SUFFIX: dict[str, Format] = {".html": "html", ".htm": "html", ".jsonl": "jsonl"}


def export_command(
    file: SessionFile,
    output: Annotated[Path, typer.Option(metavar="PATH", help="The file to write.")],
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="Not needed if the output ends in .html or .jsonl.",
            show_default=False,
        ),
    ] = None,
    redact: Annotated[
        bool, typer.Option("--redact", help="Leave out all pictures, text and touch points.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a session as an offline HTML report, JSON lines or OpenTelemetry spans."""
    from mobile_explorer_sessions import export_session

    form = form or _BY_SUFFIX.get(output.suffix.lower())
    if form is None:
        raise UsageError(f"Say what {output} should hold: --format html, jsonl or otlp.")
    export_session(locate(file), output, form, redact=redact, overwrite=overwrite)
    console.print(one_line(f"Wrote {output}."))
