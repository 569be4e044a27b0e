"""`doctor`: whether a set-up works, and what to do where it does not."""

from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer
from rich.text import Text

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import console, errors, one_line, print_json

if TYPE_CHECKING:
    from mobile_explorer_core._doctor.checks import Check

_STYLES = {"ok": "green", "info": "cyan", "failed": "bold red", "skipped": "dim"}


def doctor_command(
    context: typer.Context,
    device: options.Device = None,
    model: options.Model = None,
    mmproj: options.Mmproj = None,
    model_name: options.ModelName = None,
    dialect: options.Dialect = None,
    config: options.Config = None,
    as_json: options.Json = False,
) -> None:
    """Check adb, the phone and the models, with a remedy for each failure. Taps nothing."""
    settings = options.settings_of(context)
    from mobile_explorer_core._doctor.checks import run_checks

    # A spinner shows only on a terminal, and is taken down before each result is printed.
    spinner = errors.status("")

    def progress(what: str, fraction: float | None) -> None:
        spinner.update(Text(one_line(what) + ("" if fraction is None else f" {fraction:.0%}")))
        spinner.start()

    checks = []
    try:
        with closing(run_checks(settings, progress)) as results:
            for check in results:
                spinner.stop()
                checks.append(check)
                if not as_json:
                    _print_check(check)
    finally:
        spinner.stop()
    failed = [check.name for check in checks if check.status == "failed"]
    if as_json:
        print_json({"ok": not failed, "checks": [asdict(check) for check in checks]})
    else:
        console.print(f"\nFailed: {', '.join(failed)}." if failed else "\nNo check failed.")
    raise typer.Exit(1 if failed else 0)


def _print_check(check: "Check") -> None:
    status = f"{check.status:<8}"
    seconds = "" if check.status == "skipped" else f"{check.seconds:.1f} s"
    columns = f"{check.name:<12}{seconds:>7}  "
    console.print(Text.assemble((status, _STYLES[check.status]), columns, one_line(check.detail)))
    if check.remedy:
        console.print(" " * len(status + columns) + f"Remedy: {one_line(check.remedy)}")
