"""`recheck`: recorded steps put to another model, prompt or dialect."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.library import AlsoTagged, SessionsOrFolders, sessions_to_ask_about
from mobile_explorer_app._cli.output import console, errors, one_line, print_json, progress_bar
from mobile_explorer_core._basics.errors import UsageError

if TYPE_CHECKING:
    from mobile_explorer_core._analysis.recheck import RecheckedStep
    from mobile_explorer_sessions._library.recheck import Recheck


def recheck_command(
    context: typer.Context,
    files: SessionsOrFolders = None,
    model: options.Model = None,
    mmproj: options.Mmproj = None,
    model_name: options.ModelName = None,
    dialect: options.Dialect = None,
    think_time: options.ThinkTime = None,
    prompt_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="Instructions in place of the recorded ones.")
    ] = None,
    tag: AlsoTagged = None,
    marked: Annotated[
        bool, typer.Option("--marked", help="Only steps whose right action is marked.")
    ] = False,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Do not resume a recheck that was cut short.")
    ] = False,
    config: options.Config = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Put recorded steps to a model, with no phone. Fails if one is broken or still wrong."""
    from mobile_explorer_sessions._library.recheck import loaded_model, recheck

    settings, paths = options.settings_of(context), sessions_to_ask_about(files, tag)
    if prompt_file and settings.model == "navigator":
        raise UsageError("The navigator reads no prompt. Give a --model to try --prompt-file on.")
    with ExitStack() as stack, progress_bar("Rechecking") as show:
        reasoner, settings = loaded_model(paths, settings, lambda what, done: show(done or 0))
        stack.callback(reasoner.close)
        result = recheck(
            paths,
            reasoner,
            settings,
            marked_only=marked,
            afresh=afresh,
            progress=lambda done, of: show(done / of),
        )
    if marked and not (result.steps or result.skipped):
        errors.print("No step of these is marked. 'sessions mark' marks one.")
    for reason in result.not_kept.values():
        errors.print(one_line(f"The answers were not kept. {reason}"))
    if as_json:
        rest = {x: getattr(result, x) for x in ("reused", "skipped", "in_our_words", "refused")}
        steps = [_as_json(*each) for each in result.steps]
        print_json({**result.counts(), **rest, "model": reasoner.info.name, "results": steps})
    else:
        _print(result, reasoner.info.name)
    if not all(step.passes for _, step in result.steps):
        raise typer.Exit(1)


def _as_json(path: Path, step: "RecheckedStep") -> dict[str, Any]:
    actions = {"before": step.before, "after": step.answer.action, "right": step.right}
    return {
        "session": str(path),
        "step": step.step,
        "change": step.change,
        **{name: action and asdict(action) for name, action in actions.items()},
        "reply": step.answer.raw,
        "problem": step.answer.problem,
    }


def _print(result: "Recheck", model: str) -> None:
    for path, step in result.steps:
        if step.change != "same":
            old = step.before.describe() if step.before else "no action"
            new = step.answer.action.describe() if step.answer.action else step.answer.problem
            change = step.change.replace("_", " ")
            console.print(one_line(f"{change:<11} {path.stem}, step {step.step}: {old} → {new}"))
    counts = result.counts()
    total = counts.pop("steps")
    changes = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items())
    console.print(one_line(f"{model}, on {total} of the steps: {changes}."))
    remarks = {
        "Answers from a recheck that was cut short (--afresh asks again)": result.reused,
        "Steps that had no recorded prompt, and got the workbench's own": result.in_our_words,
        "Steps left out, having neither a prompt nor a screenshot": result.skipped,
        "Steps whose prompt the model refused, counted as changed": result.refused,
    }
    for remark, count in remarks.items():
        if count:
            console.print(f"{remark}: {count}")
