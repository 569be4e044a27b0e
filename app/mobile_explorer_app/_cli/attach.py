"""`attach`: record and debug an agent that runs as a command of its own."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import errors, print_summary
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.stopping import stopping_on_signals

if TYPE_CHECKING:
    from mobile_explorer_core._analysis.summary import Summary

_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2


def attach_command(
    context: typer.Context,
    command: Annotated[
        list[str],
        typer.Argument(
            help="The agent's command, after --. {model_url} in it is filled in.",
            metavar="-- COMMAND...",
        ),
    ],
    device: Annotated[
        str | None,
        typer.Option(help=f"{options.DEVICES}. The default is adb.", metavar="SPEC"),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(help="The OpenAI-compatible server to pass calls on to.", metavar="URL"),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(help="open-autoglm, midscene, mobilerun or mobile-agent.", metavar="NAME"),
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
    session: Annotated[
        Path | None,
        typer.Option(help="A new file to record to, not in the library.", metavar="FILE"),
    ] = None,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Run anybody's agent, unchanged, behind proxies for adb and its model, and record it."""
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
    settings = options.settings_of(context, {"device": "adb"}, model=None)
    output = _STANDARD_ERROR if as_json else None
    agent = OutsideAgent(command, model or served_model(settings), find_preset(preset), output)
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
            preset=(preset or "").strip().lower(),
            device=settings.device,
            goal=goal,
            explore=explore,
        )
        tuned = config or any(each is not None for each in (*sliders, seed))
        attachment = Attachment(form, agent, session, approve_all=yes)
        _end(
            *attach_in_window(
                attachment, settings if tuned else None, paused, echo=output or _STANDARD_OUTPUT
            ),
            as_json,
        )
    control = RunControl(attended=sys.stdin is not None and sys.stdin.isatty())
    watcher = TerminalWatcher(control, quiet=as_json and not errors.is_terminal)
    driver = AttachedCommand(goal, agent, explore)
    with (
        stopping_on_signals(control.stop, control.abort),
        open_run(driver, settings, session, control, watcher, approve_all=yes) as run,
    ):
        run.run()
    _end(*run.result(), as_json)


def _end(summary: "Summary", session: Path, as_json: bool) -> NoReturn:
    print_summary(summary, session, as_json)
    raise typer.Exit(0 if summary.outcome == "done" else 1)
