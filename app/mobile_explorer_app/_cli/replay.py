"""`replay`: an agent run again against what its sessions hold."""

import getpass
import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.library import SessionsOrFolders, sessions_named
from mobile_explorer_app._cli.own_terminal import STANDARD_ERROR, STANDARD_OUTPUT, is_at_terminal
from mobile_explorer_core._basics.errors import UsageError

if TYPE_CHECKING:
    from mobile_explorer_core._replay.tape import Tape

PASSWORD_VARIABLE = "MOBILE_EXPLORER_PASSWORD"
_COMMAND = "mobile_explorer.command"


class WithCommand(TyperCommand):
    """Keeps what follows `--` apart from the files before it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args:
            args, ctx.meta[_COMMAND] = args[: args.index("--")], args[args.index("--") + 1 :]
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


def replay_command(
    context: typer.Context,
    files: SessionsOrFolders,
    model: Annotated[
        str | None,
        typer.Option(help="Ask this server, in place of the taped replies.", metavar="URL"),
    ] = None,
    device: Annotated[
        str | None,
        typer.Option(help="Use this phone, in place of the taped one.", metavar="SPEC"),
    ] = None,
    until: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="STEP", help="End as this step begins; with --model, go live there."
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN",
            help="A regular expression for text in prompts that changes with every run. "
            "UUIDs, times and temporary names are ignored already. Repeatable.",
        ),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(help="As for attach, or none. By default, the recorded one.", metavar="NAME"),
    ] = None,
    model_port: Annotated[
        int | None, typer.Option(help="As for attach: listen for its calls here.", metavar="PORT")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="How many to run side by side (one for each core)."),
    ] = None,
    timeout: Annotated[
        int | None,
        typer.Option(
            min=1, max=86_400, metavar="SECONDS", help="End a replay as an error after this long."
        ),
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(help="Also write the results as JUnit XML.", metavar="FILE")
    ] = None,
    record_to: Annotated[
        Path | None,
        typer.Option(help="Put the replays' own sessions here, not in the library.", metavar="DIR"),
    ] = None,
    window: Annotated[
        bool, typer.Option("--window", help="Step through one replay in the window.")
    ] = False,
    config: options.Config = None,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Run an agent again with no phone and no model, and say whether it does the same.

    The command after -- is run for each session, with {goal} filled in. With no command, our own
    agent is replayed, with the recorded settings but for those of --config.
    """
    from mobile_explorer_app._cli.replay_report import check_junit, report
    from mobile_explorer_app._cli.replay_suite import run_suite
    from mobile_explorer_app._common.replays import Replay, recorded_preset
    from mobile_explorer_core._attach.command import OutsideAgent
    from mobile_explorer_core._attach.presets import Preset, find_preset
    from mobile_explorer_core._devices.registry import is_simulated
    from mobile_explorer_core._replay.engine import check_is_ours
    from mobile_explorer_core._replay.plan import ReplayPlan
    from mobile_explorer_core._replay.volatile import Volatile
    from mobile_explorer_sessions._store.tapes import open_tape

    paths = sessions_named(files)
    if window and len(paths) > 1:
        raise UsageError(f"--window shows one replay, not {len(paths)}. Name one session.")
    if window and timeout:
        raise UsageError("--window waits for you at each pause, so it takes no --timeout.")
    for name, value in (("--model", model), ("--device", device)):
        if value is not None and not value.strip():
            raise UsageError(f"{name} is empty. Leave it out to use the tape.")
    plan = ReplayPlan(bool(device), bool(model), until, tuple(ignore or ()))
    Volatile(plan.ignore)
    command = context.meta.get(_COMMAND, ())
    if _COMMAND in context.meta and not command:
        raise UsageError("Name the agent's command after --, or leave -- out to replay our own.")
    settings = options.settings_from(config, device=device, model=None if command else model)
    agent = OutsideAgent(command, model or "", model_port=model_port or 0)
    if command:
        agent.check()
    chosen = Preset() if preset == "none" else preset and find_preset(preset)
    if junit:
        check_junit(junit)
    replays = []
    # All that can be refused or asked is, before the first of them runs.
    for path, new_path in zip(paths, _new_paths(paths, record_to), strict=True):
        with open_tape(path) as tape:
            if not command:
                check_is_ours(tape)
            own_plan = replace(plan, passwords=_passwords(tape, until) if device else {})
            own_agent = replace(agent, preset=chosen or recorded_preset(tape))
        replays.append(Replay(path, own_plan, settings, own_agent, yes, new_path))
    shares_port = model_port or any(each.agent.preset.address_file for each in replays)
    in_turn = shares_port or (device and not is_simulated(device))
    if window:
        from mobile_explorer_app._window.launch import replay_in_window

        results = [replay_in_window(replays[0], STANDARD_ERROR if as_json else STANDARD_OUTPUT)]
    else:
        at_once = 1 if in_turn else jobs or os.cpu_count() or 1
        results = run_suite(replays, at_once, timeout, as_json)
    report(results, as_json, junit)
    raise typer.Exit(0 if all(each.judgement.passes for each in results) else 1)


def _new_paths(paths: list[Path], folder: Path | None) -> Iterator[Path | None]:
    """Nothing is overwritten."""
    taken = set()
    for path in paths:
        names = (f"{path.stem}-replay{f'-{n}' if n > 1 else ''}.mxs" for n in count(1))
        free = (x for x in names if x not in taken and not (folder and os.path.lexists(folder / x)))
        taken.add(name := next(free))
        yield folder and folder / name


def _passwords(tape: "Tape", until: int | None) -> dict[int, str]:
    from mobile_explorer_app._cli.output import one_line
    from mobile_explorer_core._replay.passwords import password_steps

    passwords = {}
    for step in password_steps(tape, until):
        password = os.environ.get(PASSWORD_VARIABLE, "")
        if not password and is_at_terminal():
            password = getpass.getpass(one_line(f"The password for step {step} of {tape.name}: "))
        if not password:
            raise UsageError(
                f"{tape.name} typed a password at step {step}, which was not stored. Run this in "
                f"a terminal to be asked for it, or set {PASSWORD_VARIABLE}."
            )
        passwords[step] = password
    return passwords
