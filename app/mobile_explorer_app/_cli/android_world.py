"""`android-world`: agents on AndroidWorld's tasks, in its own harness."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from mobile_explorer_app._android_world.installed import require_android_world
from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.experiment_options import print_report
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
    console_port: Annotated[
        int, typer.Option(min=1, max=65_535, metavar="PORT", help="The emulator's console port.")
    ] = 5554,
    grpc_port: Annotated[
        int, typer.Option(min=1, max=65_535, metavar="PORT", help="The emulator's gRPC port.")
    ] = 8554,
    adb: Annotated[Path | None, typer.Option(metavar="PATH", help="The adb program.")] = None,
) -> None:
    """Compare agents on AndroidWorld's tasks. Run it again to resume after an interruption."""
    from mobile_explorer_app._experiments.android_world_folder import android_world_suite
    from mobile_explorer_app._experiments.experiment import Experiment
    from mobile_explorer_app._experiments.plan import Plan
    from mobile_explorer_app._experiments.report import build_report, write_report
    from mobile_explorer_core._evaluation.variants import parse_variant
    from mobile_explorer_core._reasoners.registry import open_reasoner

    base = options.settings_of(context)
    named = (parse_variant(spec, base) for spec in agents or ["explorer", "sequential"])
    variants = tuple({variant.name: variant for variant in named}.values())
    if any(variant.warm for variant in variants):
        raise UsageError("--agent: on AndroidWorld every episode has an empty map, so drop :warm.")
    # A mistyped model is refused before the emulator is touched.
    open_reasoner(base).close()
    require_android_world()
    from mobile_explorer_app._android_world import comparison

    # A suite each: a task keeps state from its episode.
    suites = [comparison.create_suite(tasks, instances, seed) for _ in variants]
    plan = Plan(
        suite=android_world_suite(suites[0]),
        variants=variants,
        seeds=tuple(range(instances)),
        baseline=variants[-1].name,
    )
    experiment = Experiment.extend(plan, output.expanduser())
    with closing(comparison.open_env(console_port, grpc_port, adb, set_up)) as env:
        for suite, variant in zip(suites, variants, strict=True):
            comparison.run_agent(env, suite, experiment, variant)
    write_report(experiment)
    print_report(build_report(experiment, experiment.results()))
