"""`eval`: agents × tasks × paired seeds."""

from typing import Annotated, Any

import typer

from mobile_explorer_app._cli import experiment_options as shared
from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import print_json
from mobile_explorer_core._basics.errors import ExplorerError, UsageError


def eval_command(
    context: typer.Context,
    suite: shared.SuiteName,
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent",
            metavar="NAME",
            help="Repeat for each row (explorer and sequential). "
            "Add :warm for a warm map, or :no-routes and the like for an ablation.",
        ),
    ] = None,
    seeds: shared.Seeds = 3,
    tasks: shared.Tasks = None,
    ablations: Annotated[
        bool, typer.Option("--ablations", help="Add explorer with each of its parts turned off.")
    ] = False,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="SPEC", help="As for run. Repeat to sweep."),
    ] = None,
    resolutions: Annotated[
        list[str] | None,
        typer.Option(
            "--resolution", metavar="WxH", help="Of screenshots (540x1200). Repeat to sweep."
        ),
    ] = None,
    wall_clock: Annotated[
        bool, typer.Option("--wall-clock", help="Run simulated phones in real time.")
    ] = False,
    devices: shared.Devices = None,
    mmproj: options.Mmproj = None,
    model_name: options.ModelName = None,
    dialect: options.Dialect = None,
    think_time: options.ThinkTime = None,
    depth: options.Depth = None,
    revisit_penalty: options.RevisitPenalty = None,
    delta: options.Delta = None,
    budget: options.Budget = None,
    max_steps: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, metavar="N", help="In place of each task's limit."),
    ] = None,
    config: options.Config = None,
    seed: options.Seed = None,
    output: shared.Output = None,
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = None,
    as_json: options.Json = False,
    yes: options.Yes = False,
    probe: options.Probe = None,
    min_success: Annotated[
        float | None,
        typer.Option(
            metavar="FRACTION", help="Exit with 1 if a row's success rate is below this, 0 to 1."
        ),
    ] = None,
    command: Annotated[
        str | None,
        typer.Option(metavar="LINE", help='Add an outside agent: "python main.py {goal}".'),
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="For --command, as for attach.")
    ] = None,
    timeout: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="The most that --command gets a task.")
    ] = 1800,
) -> None:
    """Compare agents on a suite of tasks. Run it again to resume after an interruption."""
    from mobile_explorer_app._experiments.plan import Plan
    from mobile_explorer_app._experiments.selection import chosen_tasks
    from mobile_explorer_core._evaluation.variants import (
        ABLATIONS,
        COMMAND,
        Command,
        parse_variant,
        sweep,
    )

    device = devices[0] if devices else None
    if min_success is not None and not 0 <= min_success <= 1:
        raise UsageError("--min-success is a fraction from 0 to 1, such as 0.8 for 80%.")
    base = options.settings_of(context, shared.DEFAULTS, device=device, max_steps=None)
    specs = [*(agents or ["explorer", "sequential"]), *(ABLATIONS if ablations else ())]
    if preset and command is None:
        raise UsageError("--preset is for an outside agent. Give its --command too.")
    outside = None if command is None else Command.parse(command, timeout, preset)
    rows = {row.name: row for row in (parse_variant(spec, base, outside) for spec in specs)}
    if outside and not any(row.command for row in rows.values()):
        rows[COMMAND] = parse_variant(COMMAND, base, outside)
    chosen = chosen_tasks(suite, tasks)
    if max_steps:
        limited = tuple(task.model_copy(update={"max_steps": max_steps}) for task in chosen.tasks)
        chosen = chosen.model_copy(update={"tasks": limited})
    plan = Plan(
        suite=chosen,
        variants=tuple(
            sweep(list(rows.values()), model=models or [], resolution=resolutions or [])
        ),
        seeds=tuple(range(base.seed, base.seed + seeds)),
        # An outside agent is timed in real time. The navigator would only wait out its think time.
        wall_clock=wall_clock or (bool(outside) and {*(models or [base.model])} != {"navigator"}),
    )
    report = shared.run_with_progress(
        plan,
        devices or [base.device],
        output,
        as_json,
        gate=min_success is not None,
        workers=workers,
        scheduler=scheduler,
        approve_all=yes,
        may_probe=probe or (),
    )
    if as_json:
        print_json(report)
    else:
        shared.print_report(report)
    if min_success is not None:
        _require(min_success, report["agents"])


def _require(least: float, rows: dict[str, Any]) -> None:
    # Rates are rounded to four places, and two of three must meet 0.66666.
    rates = {name: row["success_rate"] for name, row in rows.items()}
    if untried := [name for name, rate in rates.items() if rate is None]:
        raise ExplorerError(
            f"No episode of {', '.join(untried)} counts, as each task was done before it began. "
            "Put the phone back, and run again."
        )
    if below := [
        f"{name} has {rate:.1%}" for name, rate in rates.items() if rate < round(least, 4)
    ]:
        raise ExplorerError(f"Success is below {least:.1%}: {', '.join(below)}.")
