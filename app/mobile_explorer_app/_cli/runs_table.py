"""`sessions list` and `sessions compare`: the table of runs."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer
from rich.cells import cell_len
from rich.filesize import decimal

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import console, one_line, print_json, progress_bar

if TYPE_CHECKING:
    from mobile_explorer_sessions import LibraryEntry
    from mobile_explorer_sessions._library.table import Group, TaskChange

State = Literal[
    "done", "gave_up", "step_limit", "stopped", "error", "interrupted", "running", "unreadable"
]
Folder = Annotated[
    Path | None, typer.Option(exists=True, file_okay=False, help="Look here, not in the library.")
]
_BATCH_HELP = "A tag, a model, an agent, or a folder of sessions."


def _named(text: str) -> Any:
    return typer.Option(metavar="NAME", help=text)


def list_sessions(
    search: Annotated[
        list[str] | None,
        typer.Argument(help="Words to find in goals, notes, errors, prompts, replies and more."),
    ] = None,
    outcome: Annotated[
        State | None, typer.Option(case_sensitive=False, help="Only runs that ended so.")
    ] = None,
    agent: Annotated[str | None, _named("Only this agent's.")] = None,
    model: Annotated[str | None, _named("Only those of a model with this in its name.")] = None,
    folder: Folder = None,
    as_json: options.Json = False,
    verdict: Annotated[
        Literal["passed", "failed", "none"] | None,
        typer.Option(case_sensitive=False, help="Only runs that were judged so."),
    ] = None,
    problem: Annotated[str | None, _named("Only those with this kind, such as loop.")] = None,
    tag: Annotated[str | None, _named("Only those with this tag.")] = None,
    sort: Annotated[str | None, _named("A column, such as steps, time or verdict.")] = None,
    reverse: Annotated[bool, typer.Option("--reverse", help="Turn the order round.")] = False,
    group_by: Annotated[
        str | None, _named("Count runs by cause, problem, reason, error, model, tag and the like.")
    ] = None,
    cause: Annotated[str | None, _named("Only those with this cause, such as stuck.")] = None,
) -> None:
    """The sessions, newest first."""
    from mobile_explorer_core._analysis.problems import TITLES
    from mobile_explorer_sessions import Library
    from mobile_explorer_sessions._library import table
    from mobile_explorer_sessions._library.contrasts import batch_contrasts
    from mobile_explorer_sessions._library.reports import listing_report

    problem = table.one_of(TITLES, problem, "--problem")
    sort = table.one_of(table.SORT_KEYS, sort, "--sort")
    group_by = table.one_of(table.GROUP_KEYS, group_by, "--group-by")
    words = " ".join(search or ())
    found = _entries(
        folder,
        words,
        outcome=outcome,
        agent=agent,
        model=model,
        verdict=verdict,
        problem=problem,
        tag=tag,
        cause=cause,
    )
    found = table.ordered(found, sort) if sort else found
    found = found[::-1] if reverse else found
    groups = table.grouped(found, group_by) if group_by else []
    everything = _entries(folder) if group_by == "cause" else []
    if as_json:
        print_json(listing_report(found, everything, group_by))
    elif groups:
        _print_table([_group_cells(each, str(group_by)) for each in groups])
        _print_lines(batch_contrasts(found, everything))
    elif found:
        _print_table([_cells(entry) for entry in found])
    elif _entries(folder):
        console.print("No session matches.")
    else:
        where = Library(folder).folder
        console.print(one_line(f"There is no session in {where} yet. 'run' records one."))


def compare_batches(
    before: Annotated[str, typer.Argument(help=_BATCH_HELP)],
    after: Annotated[str, typer.Argument(help=_BATCH_HELP)],
    folder: Folder = None,
    as_json: options.Json = False,
) -> None:
    """Compare two batches of runs task by task: what was fixed, and what broke."""
    from mobile_explorer_sessions._library import table
    from mobile_explorer_sessions._library.reports import batches_report

    batches = _batch(before, folder), _batch(after, folder)
    report = batches_report((before, after), *batches)
    if as_json:
        print_json(report)
        return
    if moved := [each for each in table.compared(*batches) if each.change in ("broken", "fixed")]:
        _print_table([_change_cells(each) for each in moved])
    told = (f"{report[x]} {x.replace('_', ' ')}" for x in get_args(table.Change) if report[x])
    _print_lines([*report["contrasts"], f"Tasks: {', '.join(told)}."])


def _entries(folder: Path | None, search: str = "", **filters: Any) -> "list[LibraryEntry]":
    from mobile_explorer_sessions import Library
    from mobile_explorer_sessions._library.scan import sessions_within

    folder = folder and sessions_within(folder)
    with progress_bar("Indexing") as show:
        return Library(folder).entries(search, progress=lambda done, of: show(done / of), **filters)


def _batch(name: str, folder: Path | None) -> "list[LibraryEntry]":
    from mobile_explorer_sessions._library.table import known_batch

    # The folder that a batch was imported from has the name of its tag, and holds no session.
    own = Path(name).expanduser()
    found = _entries(own) if name and os.path.isdir(own) else []  # noqa: PTH112
    return found or known_batch(_entries(folder), name)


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
        "Verdict": entry.verdict or "-",
        "Calls": str(entry.model_calls),
        "Time": f"{entry.seconds:.0f} s" if entry.seconds else "",
        "Cause": entry.cause.kind[:28] if entry.cause else "-",
        "Problems": ",".join(entry.problems)[:40] or "-",
        "Tags": ",".join(entry.tags)[:28] or "-",
        "Title or goal": entry.problem or entry.name[:100] + fork,
    }


def _group_cells(group: "Group", by: str) -> dict[str, str]:
    counts = {"Passed": str(group.count("passed")), "Failed": str(group.count("failed"))}
    return {"Runs": str(len(group.entries)), **counts, by.title(): group.name[:160] or "(none)"}


def _change_cells(change: "TaskChange") -> dict[str, str]:
    worse = change.after if change.change == "broken" else change.before
    failed = next(entry for entry in worse.entries if entry.verdict == "failed")
    return {
        "Change": change.change,
        "Passed before": f"{change.before.count('passed')} of {len(change.before.entries)}",
        "Passed after": f"{change.after.count('passed')} of {len(change.after.entries)}",
        "Task": change.task[:60],
        "The failed run": failed.path.stem,
        "Cause": failed.cause.kind[:28] if failed.cause else "-",
        "Why": failed.reason[:100],
    }


def _print_lines(lines: list[str]) -> None:
    for line in lines:
        console.print(one_line(line))


def _print_table(rows: list[dict[str, str]]) -> None:
    """One line a row, so that it can be piped to grep."""
    lines = [[one_line(cell) for cell in row] for row in (rows[0], *map(dict.values, rows))]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    padded = (
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        )
        for line in lines
    )
    console.print("\n".join(line.rstrip() for line in padded))
