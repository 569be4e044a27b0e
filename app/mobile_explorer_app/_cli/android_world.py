"""`android-world`: agents on AndroidWorld's tasks, in its own harness."""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from mobile_explorer_app._android_world.installed import require_android_world
from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.experiment_options import print_table
from mobile_explorer_app._cli.output import console, one_line
from mobile_explorer_core._basics.errors import UsageError


def android_world_command(
    context: typer.Context,
    output: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where results go, and are resumed from.")
    ],
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent",
            metavar="NAME",
            help="Repeat for each row (explorer and sequential). The last is the baseline.",
        ),
    ] = None,
    tasks: Annotated[
        list[str] | None,
        typer.Option("--task", metavar="NAME", help="Repeat for each task (all 116)."),
    ] = None,
    instances: Annotated[
        int, typer.Option(min=1, max=100, metavar="N", help="Episodes of each task.")
    ] = 1,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the tasks and the agents.")] = 30,
    model: options.Model = None,
    mmproj: options.Mmproj = None,
    model_name: options.ModelName = None,
    dialect: options.Dialect = None,
    config: options.Config = None,
    set_up: Annotated[
        bool, typer.Option("--set-up", help="Install AndroidWorld's apps: once for an emulator.")
    ] = False,
    console_port: Annotated[int, typer.Option(min=1, max=65_535, metavar="PORT")] = 5554,
    grpc_port: Annotated[int, typer.Option(min=1, max=65_535, metavar="PORT")] = 8554,
    adb: Annotated[Path | None, typer.Option(metavar="PATH", help="The adb program.")] = None,
) -> None:
    """Compare agents on AndroidWorld's tasks. Run it again to resume after an interruption."""
    from mobile_explorer_app._android_world.results import Checkpoints, compare, overview
    from mobile_explorer_app._experiments.tables import paired_table
    from mobile_explorer_core._basics.paths import write_whole
    from mobile_explorer_core._evaluation.variants import parse_variant
    from mobile_explorer_core._reasoners.registry import open_reasoner

    base = options.settings_of(context)
    named = (parse_variant(spec, base) for spec in agents or ["explorer", "sequential"])
    variants = {variant.name: variant for variant in named}.values()
    if any(variant.warm for variant in variants):
        raise UsageError("--agent: on AndroidWorld every episode has an empty map, so drop :warm.")
    # A mistyped model is refused before the emulator is touched.
    open_reasoner(base).close()
    require_android_world()
    from mobile_explorer_app._android_world import comparison

    # A suite each: a task keeps state from its episode.
    suites = [comparison.create_suite(tasks, instances, seed) for _ in variants]
    rows = [Checkpoints(output.expanduser(), variant) for variant in variants]
    with closing(comparison.open_env(console_port, grpc_port, adb, set_up)) as env:
        for suite, row in zip(suites, rows, strict=True):
            comparison.run_agent(env, suite, row)
    report = compare(rows)
    write_whole(output.expanduser() / "results.json", json.dumps(report, indent=1).encode())
    for table in (overview(report), paired_table(report)):
        if table.rows:
            print_table(table)
    console.print(f"Sessions and results.json are in {one_line(output)}")
