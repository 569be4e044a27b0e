"""`run`: one run, with no display needed."""

from typing import Annotated

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import errors, print_summary
from mobile_explorer_app._cli.own_terminal import is_at_terminal
from mobile_explorer_core._basics.stopping import stopping_on_signals


def run_command(
    context: typer.Context,
    goal: Annotated[str, typer.Argument(help='What to do, such as "Turn on dark theme".')],
    device: options.Device = None,
    model: options.Model = None,
    mmproj: options.Mmproj = None,
    model_name: options.ModelName = None,
    dialect: options.Dialect = None,
    think_time: options.ThinkTime = None,
    agent: options.Agent = None,
    depth: options.Depth = None,
    revisit_penalty: options.RevisitPenalty = None,
    delta: options.Delta = None,
    budget: options.Budget = None,
    max_steps: options.MaxSteps = None,
    config: options.Config = None,
    session: options.NewSession = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
    yes: options.Yes = False,
    probe: options.Probe = None,
) -> None:
    """Run the agent on one goal, and record it. Needs no display."""
    settings = options.settings_of(context)
    from mobile_explorer_app._cli.terminal_watcher import TerminalWatcher
    from mobile_explorer_app._common.recorded_run import run_our_agent
    from mobile_explorer_core._control.run_control import RunControl

    control = RunControl(is_at_terminal(), probe or (), yes)
    watcher = TerminalWatcher(control, quiet=as_json and not errors.is_terminal)
    with stopping_on_signals(control.stop, control.abort):
        summary, path = run_our_agent(goal, settings, session, control, watcher)
    print_summary(summary, path, as_json)
    raise typer.Exit(0 if summary.outcome == "done" else 1)
