"""What commands print. Text from phones, models and files stays text."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console

if TYPE_CHECKING:
    from mobile_explorer_core._analysis.summary import Summary


class _Commentary(Console):
    """A closed terminal or pipe must not end a run in the middle of a probe."""

    def _check_buffer(self) -> None:
        try:
            super()._check_buffer()
        except OSError:
            self.on_broken_pipe()

    def on_broken_pipe(self) -> None:
        self.quiet = True


console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = _Commentary(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")


def print_any_text() -> None:
    """A character that the output's encoding lacks is printed as an escape."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def one_line(text: object) -> str:
    """Without line breaks, or escape sequences that a terminal would obey."""
    return _CONTROL.sub(" ", str(text))


def print_json(value: Any) -> None:
    print(json.dumps(value))


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[float], None]]:
    """Takes the fraction done. It shows on a terminal only, and not until it is first told."""
    from rich.progress import Progress

    bar = Progress(console=errors, transient=True, redirect_stdout=False)
    row = bar.add_task(what, total=1)

    def show(done: float) -> None:
        if errors.is_terminal:
            bar.start()
            bar.update(row, completed=done)

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def print_summary(summary: "Summary", session: Path, as_json: bool = False) -> None:
    if as_json:
        print_json({**asdict(summary), "session": str(session)})
        return
    rollbacks = summary.rollbacks
    rows = {
        "Goal": summary.goal,
        "Outcome": summary.outcome + (f": {summary.error}" if summary.error else ""),
        "Answer": summary.answer,
        "Ran on": f"{summary.device}, {summary.model}, agent {summary.agent or 'unknown'}",
        "Steps": f"{summary.steps}, with {summary.model_calls} model calls"
        + (f" and {summary.calls_saved} saved" if summary.calls_saved else ""),
        "Time": time_taken(summary),
        "Probes": f"{summary.probes}, with {summary.side_effects} side effects found",
        "Rollbacks": f"{rollbacks.level1} at Level 1, {rollbacks.level2} at Level 2, "
        f"{rollbacks.failed} failed"
        + (f", {summary.false_restores} on another screen" if summary.false_restores else ""),
        "Session": session,
    }
    for name, value in rows.items():
        if value:
            console.print(f"{name:<10} {one_line(value)}")


def time_taken(summary: "Summary") -> str:
    """Empty for a run that was imported without its times."""
    simulated = " (simulated)" if summary.simulated else ""
    return f"{summary.seconds:.1f} s{simulated}" if summary.seconds else ""
