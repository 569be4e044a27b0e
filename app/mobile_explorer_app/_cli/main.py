"""The `mobile-explorer` command."""

import atexit
import gc
import multiprocessing
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.android_world import android_world_command
from mobile_explorer_app._cli.attach import attach_command
from mobile_explorer_app._cli.consent import consent_app
from mobile_explorer_app._cli.diff import diff_command
from mobile_explorer_app._cli.doctor import doctor_command
from mobile_explorer_app._cli.eval import eval_command
from mobile_explorer_app._cli.explain import explain_command
from mobile_explorer_app._cli.export import export_command
from mobile_explorer_app._cli.import_run import import_command
from mobile_explorer_app._cli.library import locate, sessions_app
from mobile_explorer_app._cli.maps import map_app
from mobile_explorer_app._cli.mcp import mcp_command
from mobile_explorer_app._cli.output import errors, one_line, print_any_text
from mobile_explorer_app._cli.recheck import recheck_command
from mobile_explorer_app._cli.replay import WithCommand, replay_command
from mobile_explorer_app._cli.run import run_command
from mobile_explorer_app._cli.show import show_command
from mobile_explorer_app._cli.tune import tune_command
from mobile_explorer_app._common.error_messages import explain, foreseen
from mobile_explorer_app._common.log_file import start_logging
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.stopping import interrupt, stopping_on_signals

_TYPER_INTERRUPTED = 130
#: PyTorch brings a million lasting objects. Walking them over and over, and once more at the
#: end, took a third of the time that loading it costs.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

cli = typer.Typer(
    name="mobile-explorer",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 when a run ended as done or a command succeeded, "
    "1 for any other outcome, 2 for unusable input.",
)


@cli.callback(invoke_without_command=True)
def window_command(
    context: typer.Context,
    device: options.Device = None,
    model: options.Model = None,
    config: options.Config = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A workbench for debugging Android GUI agents. With no command, opens the window."""
    if show_version:
        print(f"mobile-explorer {version('mobile-explorer')}")
        raise typer.Exit
    given = device or model or config
    if context.invoked_subcommand is None:
        from mobile_explorer_app._window.launch import open_window

        settings = options.settings_from(config, device=device, model=model) if given else None
        raise typer.Exit(open_window(settings=settings))
    if given:
        raise UsageError(f"Put the options after '{context.invoked_subcommand}'.")


def open_command(file: Annotated[Path, typer.Argument(help="A session file (.mxs).")]) -> None:
    """Open the window, replaying a session."""
    from mobile_explorer_app._window.launch import open_window
    from mobile_explorer_sessions import Session

    file = locate(file)
    Session(file).close()
    raise typer.Exit(open_window(session=file))


cli.command("open")(open_command)
cli.command("run")(run_command)
cli.command("attach", context_settings={"allow_interspersed_args": False})(attach_command)
cli.command("replay", cls=WithCommand)(replay_command)
cli.command("show")(show_command)
cli.command("diff")(diff_command)
cli.command("export")(export_command)
cli.command("import")(import_command)
cli.command("recheck")(recheck_command)
cli.command("explain")(explain_command)
cli.command("mcp")(mcp_command)
cli.command("eval")(eval_command)
cli.command("tune")(tune_command)
cli.command("android-world")(android_world_command)
cli.command("doctor")(doctor_command)
cli.add_typer(sessions_app, name="sessions")
cli.add_typer(map_app, name="map")
cli.add_typer(consent_app, name="consent")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    multiprocessing.freeze_support()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    print_any_text()
    start_logging()
    try:
        # Unless a command has a phone to put back first, it unwinds, which removes its drafts.
        with stopping_on_signals(interrupt):
            status = cli(args=arguments, prog_name="mobile-explorer", standalone_mode=False)
        if status != _TYPER_INTERRUPTED:
            return int(status or 0)
        message, status = "Interrupted.", 1
    except (typer.Abort, KeyboardInterrupt):
        message, status = "Interrupted.", 1
    except typer.TyperException as error:
        message, status = f"{error.format_message()} See --help.", 2
    except Exception as error:
        failure = foreseen(error)
        message, status = explain(failure), 2 if isinstance(failure, UsageError) else 1
    errors.print(f"mobile-explorer: {one_line(message)}")
    return int(status)
