"""What commands print. Text from phones, models and files stays text."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console

if TYPE_CHECKING:
    from mobile_explorer_core._record.summary import Summary

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")


def one_line(text: object) -> str:
    """Without line breaks, or escape sequences that a terminal would obey."""
    return _CONTROL.sub(" ", str(text))


def print_json(value: Any) -> None:
    print(json.dumps(value))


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
        "Steps": f"{summary.steps}, with {summary.model_calls} model calls",
        "Time": f"{summary.seconds:.1f} s" + (" (simulated)" if summary.simulated else ""),
        "Probes": f"{summary.probes}, with {summary.side_effects} side effects found",
        "Rollbacks": f"{rollbacks.level1} at Level 1, {rollbacks.level2} at Level 2, "
        f"{rollbacks.failed} failed",
        "Session": session,
    }
    for name, value in rows.items():
        if value:
            console.print(f"{name:<10} {one_line(value)}")
