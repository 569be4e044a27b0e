"""`attach`: record and debug an agent that runs as a command of its own."""

import shlex
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import errors, print_summary
from mobile_explorer_app._cli.own_terminal import (
    STANDARD_ERROR,
    STANDARD_OUTPUT,
    is_piped_to,
    terminal,
)
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.stopping import stopping_on_signals


def attach_command(
    context: typer.Context,
    command: Annotated[
        list[str],
        typer.Argument(
            help="The agent's command, after --. {model_url}, {model_root} and {adb_port} in it "
            "are filled in.",
            metavar="-- COMMAND...",
        ),
    ],
    device: Annotated[
        str | None,
        typer.Option(help=f"{options.DEVICES}. The default is adb.", metavar="SPEC"),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            help="Where calls go on to: the base URL that the agent's own client would be given.",
            metavar="URL",
        ),
    ] = None,
    model_port: Annotated[
        int | None,
        typer.Option(
            help="Listen for its calls on this port, for an agent whose address is in a file.",
            metavar="PORT",
        ),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(
            help="open-autoglm, midscene, mobilerun, mobile-agent, minitap, appagent, gelab-zero "
            "or mobile-mcp.",
            metavar="NAME",
        ),
    ] = None,
    goal: Annotated[
        str | None,
        typer.Option(help="What the agent is to do, if its command does not say.", metavar="TEXT"),
    ] = None,
    explore: Annotated[
        bool,
        typer.Option("--explore", help="Probe while its model thinks, and add to its prompts."),
    ] = False,
    depth: options.Depth = None,
    revisit_penalty: options.RevisitPenalty = None,
    delta: options.Delta = None,
    budget: options.Budget = None,
    config: options.Config = None,
    seed: options.Seed = None,
    window: Annotated[
        bool, typer.Option("--window", help="Watch and steer the run in the window.")
    ] = False,
    paused: Annotated[
        bool, typer.Option("--paused", help="As --window, and wait at the agent's first action.")
    ] = False,
    session: options.NewSession = None,
    yes: options.Yes = False,
    probe: options.Probe = None,
    as_json: options.Json = False,
) -> None:
    """Run your own agent, unchanged, behind proxies for adb and its model, and record it."""
    from mobile_explorer_app._cli.terminal_watcher import TerminalWatcher
    from mobile_explorer_app._common.recorded_run import open_run
    from mobile_explorer_core._attach.command import OutsideAgent
    from mobile_explorer_core._attach.presets import find_preset
    from mobile_explorer_core._attach.run import AttachedCommand, served_model
    from mobile_explorer_core._control.run_control import RunControl
    from mobile_explorer_core._run.run import check_goal

    sliders = depth, revisit_penalty, delta, budget
    if not explore and any(each is not None for each in sliders):
        raise UsageError(
            "--depth, --revisit-penalty, --delta and --budget tune probes. Add --explore."
        )
    if probe and not explore:
        raise UsageError("--probe agrees to probes, and none is made without --explore. Add it.")
    settings = options.settings_of(context, {"device": "adb"}, model=None)
    output = STANDARD_ERROR if as_json else None
    serves = is_piped_to() and not as_json
    server = model or served_model(settings.model)
    agent = OutsideAgent(command, server, find_preset(preset), output, model_port=model_port or 0)
    agent.check()
    goal = "" if goal is None else check_goal(goal)
    if window or paused:
        from mobile_explorer_app._window.background.attachment import Attachment
        from mobile_explorer_app._window.launch import attach_in_window
        from mobile_explorer_app._window.presenters.attach_form import AttachForm

        form = AttachForm(
            command=shlex.join(command),
            folder=str(Path.cwd()),
            model=agent.model_url(),
            model_port=model_port or 0,
            preset=(preset or "").strip().lower(),
            device=settings.device,
            goal=goal,
            explore=explore,
        )
        tuned = config or any(each is not None for each in (*sliders, seed))
        attachment = Attachment(
            form,
            agent,
            session,
            may_probe=tuple(probe or ()),
            approve_all=yes,
            shows_output=not serves,
        )
        echo = STANDARD_ERROR if as_json or serves else STANDARD_OUTPUT
        summary, path = attach_in_window(attachment, settings if tuned else None, paused, echo)
    else:
        with terminal() as person:
            control = RunControl(person is not None, probe or (), yes)
            watcher = TerminalWatcher(control, as_json and not errors.is_terminal, person)
            driver = AttachedCommand(goal, agent, explore)
            with (
                stopping_on_signals(control.stop, control.abort),
                open_run(driver, settings, session, control, watcher) as run,
            ):
                run.run()
        summary, path = run.result()
    with redirect_stdout(sys.stderr) if serves else nullcontext():
        print_summary(summary, path, as_json)
    raise typer.Exit(0 if summary.outcome == "done" else 1)
