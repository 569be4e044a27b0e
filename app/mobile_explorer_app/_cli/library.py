"""`sessions`: the library of recorded runs."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.filesize import decimal

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import console, one_line, print_json
from mobile_explorer_core._errors import UsageError

if TYPE_CHECKING:
    from mobile_explorer_sessions import LibraryEntry

sessions_app = typer.Typer(help="List, search, rename, annotate and delete recorded sessions.")

_FILE_HELP = "A session file (.mxs), or a name that 'sessions' lists."
SessionFile = Annotated[Path, typer.Argument(metavar="FILE", help=_FILE_HELP)]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]
State = Literal[
    "done", "gave_up", "step_limit", "stopped", "error", "interrupted", "running", "unreadable"
]


def locate(file: Path) -> Path:
    """The file itself, or failing that, the session of that name in the library."""
    from mobile_explorer_sessions import Library

    listed = Library().folder / (file.name.removesuffix(".mxs") + ".mxs")
    try:
        return listed if len(file.parts) == 1 and not file.exists() and listed.exists() else file
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from error


@sessions_app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_sessions()


@sessions_app.command("list")
def list_sessions(
    search: Annotated[
        list[str] | None,
        typer.Argument(help="Words to find in goals, titles, notes, models and phones."),
    ] = None,
    outcome: Annotated[
        State | None, typer.Option(case_sensitive=False, help="Only runs that ended so.")
    ] = None,
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="Only this agent's.")] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only those of a model with this in its name."),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Look here, not in the library."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """The sessions, newest first."""
    from mobile_explorer_sessions import Library

    library = Library(folder)
    found = library.entries(" ".join(search or ()), outcome=outcome, agent=agent, model=model)
    if as_json:
        print_json({"sessions": [asdict(each) | {"path": str(each.path)} for each in found]})
    elif found:
        _print_table([_cells(entry) for entry in found])
    elif library.entries():
        console.print("No session matches.")
    else:
        console.print(one_line(f"There is no session in {library.folder} yet. 'run' records one."))


@sessions_app.command("rename")
def rename_session(
    file: SessionFile,
    title: Annotated[str, typer.Argument(help="Shown in place of the goal. Empty removes it.")],
) -> None:
    """Give a session a title. Its file keeps its name."""
    from mobile_explorer_sessions import Library

    Library().rename(locate(file), title)


@sessions_app.command("annotate")
def annotate_session(
    file: SessionFile, notes: Annotated[str, typer.Argument(help="Empty removes them.")]
) -> None:
    """Replace a session's notes."""
    from mobile_explorer_sessions import Library

    Library().annotate(locate(file), notes)


@sessions_app.command("delete")
def delete_sessions(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=_FILE_HELP)],
) -> None:
    """Move sessions to the trash."""
    from mobile_explorer_sessions import Library

    for file in map(locate, files):
        Library().delete(file)
        console.print(one_line(f"Moved {file} to the trash."))


def _cells(entry: "LibraryEntry") -> dict[str, str]:
    fork = f" (fork at step {entry.fork_step})" if entry.fork_step else ""
    return {
        "Session": entry.path.stem,
        "Started": time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.started)),
        "Outcome": entry.outcome,
        "Steps": str(entry.steps),
        "Agent": entry.agent[:16],
        "Model": entry.model[:28],
        "Size": decimal(entry.size),
        "Title or goal": entry.problem or entry.name[:100] + fork,
    }


def _print_table(rows: list[dict[str, str]]) -> None:
    """One line a session, so that it can be piped to grep."""
    widths = [max(len(name), *(len(row[name]) for row in rows)) for name in rows[0]]
    lines = (
        "  ".join(map(str.ljust, cells, widths)) for cells in (rows[0], *map(dict.values, rows))
    )
    console.print("\n".join(one_line(line).rstrip() for line in lines))
