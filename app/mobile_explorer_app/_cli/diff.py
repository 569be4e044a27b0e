"""`diff`: where two sessions part."""

from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.library import SessionFile, locate
from mobile_explorer_app._cli.output import console, one_line, print_json, time_taken

if TYPE_CHECKING:
    from mobile_explorer_core._analysis.diff import RunDiff, StepPair
    from mobile_explorer_core._analysis.summary import Summary
    from mobile_explorer_core._record.state import RunState

_COLUMN = 36


def diff_command(first: SessionFile, second: SessionFile, as_json: options.Json = False) -> None:
    """Compare two sessions: the first step that differs, their settings, time and calls."""
    from mobile_explorer_core._analysis.diff import diff_runs, prompt_diff
    from mobile_explorer_sessions import Session

    with Session(locate(first)) as a, Session(locate(second)) as b:
        ours, theirs = a.state(), b.state()
        diff = diff_runs(ours, a, theirs, b)
        if as_json:
            print_json(asdict(diff))
            return
        lines = [_verdict(diff), "", _row("", first.name, second.name), *_figures(diff)]
        lines += ["", *_steps(diff, ours, theirs)]
        imported = "import" in (ours.driver, theirs.driver)
        # The prompts of the first step that differs are the likeliest cause.
        if (
            (step := diff.first_divergence)
            and step <= min(diff.a.steps, diff.b.steps)
            and not imported
        ):
            changes = prompt_diff(ours.steps[step - 1], a, theirs.steps[step - 1], b)
            heading = f"The prompts of step {step} " + ("differ:" if changes else "are the same.")
            lines += ["", heading, *changes]
    console.print("\n".join(map(one_line, lines)))


def _verdict(diff: "RunDiff") -> str:
    if diff.first_divergence is None:
        return "The runs see the same screens and take the same actions."
    return f"The runs part at step {diff.first_divergence}: {diff.reason}."


def _figures(diff: "RunDiff") -> list[str]:
    def figures(run: "Summary") -> dict[str, object]:
        return {
            "outcome": run.outcome,
            "steps": run.steps,
            "model calls": run.model_calls,
            "probes": run.probes,
            "time": time_taken(run),
        }

    theirs = figures(diff.b)
    rows = [(name, value, theirs[name]) for name, value in figures(diff.a).items()]
    return [_row(*row) for row in (*rows, *((s.name, s.a, s.b) for s in diff.settings))]


def _steps(diff: "RunDiff", ours: "RunState", theirs: "RunState") -> list[str]:
    from mobile_explorer_core._analysis.step_actions import describe_step

    def cell(state: "RunState", number: int | None) -> str:
        return f"{number}. {describe_step(state.steps[number - 1])}" if number else ""

    lines = []
    for mark, group in groupby(diff.pairs, _mark):
        rows = [_row(mark, cell(ours, pair.a), cell(theirs, pair.b)) for pair in group]
        if not mark.startswith(("other", "by a")) and len(rows) > 5:
            rows[2:-2] = [_row(mark, f"… {len(rows) - 4} more", "")]
        lines += rows
    for pair in diff.pairs:
        sides = ("First", pair.a, pair.a_intervention), ("Second", pair.b, pair.b_intervention)
        lines += [f"{run} run, step {step}: {what}" for run, step, what in sides if what]
    return lines


def _mark(pair: "StepPair") -> str:
    if pair.a_intervention or pair.b_intervention:
        return "by a person"
    if pair.a is None or pair.b is None:
        return "only first" if pair.a else "only second"
    if not pair.same_screen:
        return "other screen"
    return "same" if pair.same_action else "other action"


def _row(name: str, ours: object, theirs: object) -> str:
    ours, theirs = ("–" if value is None else value for value in (ours, theirs))
    return f"{name:<18} {ours!s:<{_COLUMN}}  {theirs}".rstrip()
