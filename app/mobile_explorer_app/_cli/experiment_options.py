"""What `eval` and `tune` share: their options, the progress bar, and tables."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mobile_explorer_app._cli.output import console, errors, one_line
from mobile_explorer_app._experiments.defaults import THINK_TIME
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._basics.stopping import stopping_on_signals

if TYPE_CHECKING:
    from mobile_explorer_app._experiments.plan import Plan
    from mobile_explorer_app._experiments.tables import Table

DEFAULTS = {"think_time": THINK_TIME}

SuiteName = Annotated[
    str,
    typer.Argument(
        metavar="SUITE", help="builtin, a TOML file, or mobilegym:FOLDER for a checkout of it."
    ),
]
Seeds = Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Seeds for each task.")]
Tasks = Annotated[
    list[str] | None,
    typer.Option(
        "--task", metavar="PATTERN", help="Only tasks with this id or category; * matches."
    ),
]
Devices = Annotated[
    list[str] | None,
    typer.Option(
        "--device", metavar="SPEC", help="As for run. Repeat adb:SERIAL to share the work."
    ),
]
Output = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Where results go, and are resumed from.")
]
Workers = Annotated[int | None, typer.Option(min=1, max=256, metavar="N", help="Local processes.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


def run_with_progress(
    plan: "Plan",
    devices: Sequence[str],
    output: Path | None,
    as_json: bool,
    gate: bool = False,
    **how: Any,
) -> dict[str, Any]:
    from rich.progress import MofNCompleteColumn, Progress

    from mobile_explorer_app._cli.consent_prompt import ConsentPrompt
    from mobile_explorer_app._experiments.experiment import Experiment
    from mobile_explorer_app._experiments.report import build_report
    from mobile_explorer_app._experiments.runner import check_plan, run_experiment

    check_plan(plan, devices)
    experiment = Experiment.begin(plan, output)
    if experiment.ran_to_its_end and gate:
        # The agent may have changed since, and a gate must not pass on what it once did.
        kept = experiment.set_aside()
        experiment = Experiment.begin(plan, experiment.folder)
        errors.print(one_line(f"Running anew. The earlier results are now in {kept}"))
    elif experiment.finished and not as_json:
        console.print(one_line(f"These are the results that {output} held. To run anew, empty it."))
    plan = experiment.plan
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    stopped = threading.Event()
    with (
        stopping_on_signals(stopped.set),
        Progress(
            *columns, console=errors, disable=not errors.is_terminal, redirect_stdout=False
        ) as bar,
    ):
        row = bar.add_task("Episodes", total=plan.size)
        run_experiment(
            experiment,
            devices,
            progress=lambda done: bar.update(row, completed=done),
            cancelled=stopped.is_set,
            ask=ConsentPrompt(bar).ask,
            **how,
        )
    if stopped.is_set():
        raise ExplorerError(
            f"Stopped after {len(experiment.results())} of {plan.size} episodes, which are in "
            f"{experiment.folder}. Run the same command to go on."
        )
    return build_report(experiment, experiment.results())


def print_table(table: "Table") -> None:
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    columns = (
        Column(
            Text(one_line(cells[0])),
            justify="right" if position else "left",
            min_width=max(len(word) for cell in cells for word in cell.split(" ")),
        )
        for position, cells in enumerate(zip(table.header, *table.rows, strict=True))
    )
    drawn = Table(*columns, box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0))
    console.print(one_line(table.title))
    for row in table.rows:
        drawn.add_row(*(Text(one_line(cell)) for cell in row))
    console.print(drawn, soft_wrap=False, crop=False)


def print_report(report: dict[str, Any]) -> None:
    from mobile_explorer_app._experiments.tables import tables

    for table in tables(report):
        print_table(table)
    print_closing(report)


def print_closing(report: dict[str, Any]) -> None:
    from mobile_explorer_app._experiments.tables import SIMULATED

    if report["simulated"]:
        console.print(SIMULATED)
    console.print(
        f"Sessions, results.json, episodes.csv and report.html are in {one_line(report['folder'])}"
    )
