"""`tune`: a sweep over depth × λ × δ."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mobile_explorer_app._cli import experiment_options as shared
from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import console, print_json
from mobile_explorer_core._basics.errors import ExplorerError, UsageError

if TYPE_CHECKING:
    from mobile_explorer_app._experiments.tuning import Point

_SHADES = " ░▒▓█"


def tune_command(
    context: typer.Context,
    suite: shared.SuiteName,
    depths: Annotated[
        list[int] | None, typer.Option("--depth", metavar="N", help="Repeat for each d (1, 2, 3).")
    ] = None,
    penalties: Annotated[
        list[float] | None,
        typer.Option("--revisit-penalty", metavar="X", help="Repeat for each λ (0, 0.3, 0.6)."),
    ] = None,
    deltas: Annotated[
        list[int] | None,
        typer.Option("--delta", metavar="BITS", help="Repeat for each δ (4, 8, 16)."),
    ] = None,
    agent: options.Agent = None,
    seeds: shared.Seeds = 1,
    tasks: shared.Tasks = None,
    sample: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="At most this many tasks, spread over the suite."),
    ] = 8,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the best point as a new config file.")
    ] = None,
    devices: shared.Devices = None,
    model: options.Model = None,
    mmproj: options.Mmproj = None,
    model_name: options.ModelName = None,
    dialect: options.Dialect = None,
    think_time: options.ThinkTime = None,
    budget: options.Budget = None,
    config: options.Config = None,
    seed: options.Seed = None,
    output: shared.Output = None,
    workers: shared.Workers = None,
    scheduler: shared.Scheduler = None,
    as_json: options.Json = False,
    yes: options.Yes = False,
    probe: options.Probe = None,
) -> None:
    """Find the depth, λ and δ that suit a model."""
    from mobile_explorer_app._experiments import tuning
    from mobile_explorer_app._experiments.selection import chosen_tasks
    from mobile_explorer_core._evaluation.variants import parse_variant
    from mobile_explorer_core._settings.settings import save_settings

    if save and (save.exists() or not save.parent.is_dir()):
        raise UsageError(f"--save: {save} must be a new file in a folder that exists.")
    device = devices[0] if devices else None
    base = options.settings_of(context, shared.DEFAULTS, device=device, agent=None)
    variant = parse_variant(agent or base.agent, base)
    plan = tuning.tuning_plan(
        tuning.spread(chosen_tasks(suite, tasks), sample),
        variant,
        range(base.seed, base.seed + seeds),
        depths or tuning.DEPTHS,
        penalties or tuning.PENALTIES,
        deltas or tuning.DELTAS,
    )
    report = shared.run_with_progress(
        plan,
        devices or [base.device],
        output,
        as_json,
        workers=workers,
        scheduler=scheduler,
        approve_all=yes,
        may_probe=probe or (),
    )
    points = tuning.points(plan, report["agents"])
    if not points:
        raise ExplorerError(
            "No episode counts: each crashed, or its checks held before it began. "
            f"episodes.csv in {report['folder']} says which."
        )
    if save:
        save_settings(points[0].applied_to(variant.settings), save)
    if as_json:
        print_json(report)
    else:
        _print_points(points)
        shared.print_closing(report)


def _print_points(points: list["Point"]) -> None:
    from mobile_explorer_app._experiments import tuning
    from mobile_explorer_app._experiments.tables import Table

    def cell(point: "Point") -> str:
        shade = _SHADES[round(tuning.merit(point, "seconds", points) * (len(_SHADES) - 1))]
        return f"{point.success_rate:.0%}, {point.seconds:.0f} s, {point.side_effects} {shade * 2}"

    for penalty, grid in tuning.heat_maps(points).items():
        deltas = sorted({delta for cells in grid.values() for delta in cells})
        rows = [
            [f"d = {depth}", *(cell(cells[delta]) if delta in cells else "–" for delta in deltas)]
            for depth, cells in grid.items()
        ]
        title = f"λ = {penalty}: success, time, side effects (the more solid the block, the faster)"
        shared.print_table(Table(title, ["", *(f"δ = {delta}" for delta in deltas)], rows))
    unbeaten = [
        {
            "d, λ, δ": f"{each.depth}, {each.revisit_penalty}, {each.delta}",
            "Success": f"{each.success_rate:.0%}",
            "Time (s)": f"{each.seconds:.0f}",
            "Side effects": str(each.side_effects),
            "False restores": str(each.false_restores),
        }
        for each in points
        if each.pareto
    ]
    shared.print_table(Table.of("Points that no other beats", unbeaten))
    best = points[0]
    console.print(
        f"Best: --depth {best.depth} --revisit-penalty {best.revisit_penalty} --delta {best.delta}"
    )
    if ties := sum(each.costs == best.costs for each in points[1:]):
        console.print(f"It ties with {ties} more, and is the nearest of them to the defaults.")
