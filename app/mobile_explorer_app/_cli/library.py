"""`sessions`: the library of recorded runs."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mobile_explorer_app._cli.output import console, one_line
from mobile_explorer_app._cli.runs_table import compare_batches, list_sessions
from mobile_explorer_core._basics.errors import UsageError

if TYPE_CHECKING:
    from mobile_explorer_core import Action

sessions_app = typer.Typer(help="List, search, compare, judge and tidy recorded sessions.")

_FILE_HELP = "A session file (.mxs), or a name that 'sessions' lists."
SessionFile = Annotated[Path, typer.Argument(metavar="FILE", help=_FILE_HELP)]
SessionFiles = Annotated[list[Path], typer.Argument(metavar="FILE...", help=_FILE_HELP)]
_ACTIONS = (
    "tap or long_press with X Y or a control's label; swipe X Y X Y; type, open_app or answer "
    "with text; back, home, enter, wait or finish; or none, to take a mark back."
)
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]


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


sessions_app.command("list")(list_sessions)
sessions_app.command("compare")(compare_batches)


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


@sessions_app.command("judge")
def judge_session(
    file: SessionFile,
    verdict: Annotated[
        Literal["passed", "failed", "none"],
        typer.Argument(case_sensitive=False, help="none takes your verdict back."),
    ],
    reason: Annotated[str, typer.Argument(help="Why.")] = "",
) -> None:
    """Say whether a run reached its goal. Your verdict stands above a check's."""
    from mobile_explorer_sessions import Library

    Library().judge(locate(file), None if verdict == "none" else verdict == "passed", reason)


@sessions_app.command("tag")
def tag_sessions(
    tag: Annotated[str, typer.Argument(help="Such as the name of a batch.")],
    files: SessionFiles,
    remove: Annotated[bool, typer.Option("--remove", help="Take the tag off.")] = False,
) -> None:
    """Put a tag on sessions."""
    from mobile_explorer_sessions import Library

    for file in map(locate, files):
        Library().tag(file, add=() if remove else tag, remove=tag if remove else ())


@sessions_app.command("mark")
def mark_step(
    file: SessionFile,
    step: Annotated[int, typer.Argument(help="From 1.")],
    action: Annotated[list[str], typer.Argument(metavar="ACTION...", help=_ACTIONS)],
) -> None:
    """Mark the right action on a step, for a recheck to hold answers against."""
    from mobile_explorer_sessions import Library

    Library().mark(locate(file), step, _action(*action))


@sessions_app.command("make-task")
def make_task(
    file: SessionFile,
    suite: Annotated[Path, typer.Argument(help="A suite's TOML file, which is made if need be.")],
    text: Annotated[
        list[str] | None, typer.Option(help="Also check for this on the last screen. Repeatable.")
    ] = None,
) -> None:
    """Add a run's goal to a suite, with checks proposed from its last screen."""
    from mobile_explorer_core._evaluation.task_from_run import add_task, proposed_task
    from mobile_explorer_sessions import Session

    with Session(locate(file)) as session:
        state, verdict = session.state(), session.annotations().verdict
        added = add_task(suite, proposed_task(state, session, text or ()))
    console.print("\n".join(map(one_line, added.splitlines())))
    doubt = "" if verdict and verdict.passed else ", as this run is not known to have passed"
    console.print(one_line(f"Added to {suite}. Look the checks over{doubt}."))


@sessions_app.command("delete")
def delete_sessions(files: SessionFiles) -> None:
    """Move sessions to the trash."""
    from mobile_explorer_sessions import Library

    for file in map(locate, files):
        Library().delete(file)
        console.print(one_line(f"Moved {file} to the trash."))


def _action(kind: str, *words: str) -> "Action | None":
    from mobile_explorer_core import Action

    given = " ".join(words)
    pixels = re.fullmatch(r"\(?\d{1,6}([, ]+\d{1,6})+\)?", given)
    match kind.lower(), [int(each) for each in re.findall(r"\d+", given)] if pixels else []:
        case "none", [] if not words:
            return None
        case ("tap" | "long_press") as press, [x, y]:
            return Action(press, (x, y))
        case ("tap" | "long_press") as press, [] if words:
            return Action(press, label=given)
        case "swipe", [x, y, to_x, to_y]:
            return Action("swipe", (x, y), (to_x, to_y))
        case ("type" | "open_app" | "answer") as worded, _ if words:
            return Action(worded, text=given)
        case ("back" | "home" | "enter" | "wait" | "finish") as plain, _ if not words:
            return Action(plain)
    raise UsageError(f"That is no action. Give {_ACTIONS}")
