"""`sessions`: the library of recorded runs."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mobile_explorer_app._cli.output import console, one_line
from mobile_explorer_app._cli.runs_table import compare_batches, list_sessions
from mobile_explorer_app._common.action_words import ACTION_WORDS, parsed_action
from mobile_explorer_core._basics.errors import UsageError

sessions_app = typer.Typer(help="List, search, compare, judge and tidy recorded sessions.")

_FILE_HELP = "A session file (.mxs), or a name that 'sessions' lists."
SessionFile = Annotated[Path, typer.Argument(metavar="FILE", help=_FILE_HELP)]
SessionFiles = Annotated[list[Path], typer.Argument(metavar="FILE...", help=_FILE_HELP)]
SessionsOrFolders = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE...", help="Sessions, their names, or folders of them."),
]
AlsoTagged = Annotated[
    str | None, typer.Option(metavar="NAME", help="Also the library's sessions with this tag.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]


def locate(file: Path) -> Path:
    """Imports the store only when it is called, so that `--help` is quick."""
    from mobile_explorer_sessions._library import library

    return library.locate(file)


def sessions_named(
    files: list[Path] | None, tag: str | None = None, empty_folders: bool = False
) -> list[Path]:
    """Each once, however often it is named."""
    from mobile_explorer_sessions import Library

    paths = [entry.path for entry in Library().entries(tag=tag)][::-1] if tag else []
    for file in map(locate, files or ()):
        if not file.is_dir():
            paths.append(file)
        elif found := [x for x in file.rglob("[!.]*") if x.suffix.lower() == ".mxs"]:
            paths += sorted(found)
        elif not empty_folders:
            raise UsageError(f"{file} holds no session (.mxs). Give a folder of sessions.")
    if not paths:
        raise UsageError("There is no session to read. Give files, a folder or a --tag of some.")
    return list({path.resolve(): path for path in paths}.values())


def sessions_to_ask_about(files: list[Path] | None, tag: str | None) -> list[Path]:
    """Each is opened once, before a model is loaded for nothing."""
    from mobile_explorer_sessions import Session

    paths = sessions_named(files, tag, empty_folders=True)
    for path in paths:
        Session(path).close()
    return [path.resolve() for path in paths]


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
    action: Annotated[
        list[str],
        typer.Argument(metavar="ACTION...", help=f"{ACTION_WORDS}; or none, to take a mark back."),
    ],
) -> None:
    """Mark the right action on a step, for a recheck to hold answers against."""
    from mobile_explorer_sessions import Library

    words = " ".join(action)
    Library().mark(locate(file), step, None if words.lower() == "none" else parsed_action(words))


@sessions_app.command("cause")
def set_cause(
    file: SessionFile,
    cause: Annotated[
        str, typer.Argument(help="A kind such as wrong_value, your own words, or none.")
    ],
    evidence: Annotated[str, typer.Argument(help="What shows it.")] = "",
    step: Annotated[int | None, typer.Option(metavar="N", help="The first wrong step.")] = None,
) -> None:
    """Say why a run failed. Your cause stands above the one that is worked out."""
    from mobile_explorer_sessions import Library

    Library().set_cause(locate(file), None if cause.lower() == "none" else cause, step, evidence)


@sessions_app.command("accept")
def accept_suggestions(
    files: SessionFiles,
    discard: Annotated[bool, typer.Option("--discard", help="Throw them away instead.")] = False,
) -> None:
    """Take the marks that an assistant made through 'mcp' as your own."""
    from mobile_explorer_core._analysis.causes.kinds import suggestion_text
    from mobile_explorer_sessions import Library, Session

    for file in map(locate, files):
        with Session(file) as session:
            waiting = [each for each in session.annotations().suggestions if not each.accepted]
        for suggestion in waiting:
            Library().decide(file, suggestion, accept=not discard)
            done = "Discarded" if discard else "Accepted"
            console.print(one_line(f"{done}: {suggestion_text(suggestion)}"))
        if not waiting:
            console.print(one_line(f"No mark waits in {file}."))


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
        added = add_task(suite, proposed_task(state, session, verdict, text or ()))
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
