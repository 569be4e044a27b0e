"""`explain`: the user's own model reads failed runs."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.library import AlsoTagged, SessionsOrFolders, sessions_to_ask_about
from mobile_explorer_app._cli.output import console, one_line, print_json, progress_bar
from mobile_explorer_core._basics.errors import UsageError

if TYPE_CHECKING:
    from mobile_explorer_sessions._library.explain import Explained


def explain_command(
    context: typer.Context,
    files: SessionsOrFolders = None,
    model: options.Model = None,
    mmproj: options.Mmproj = None,
    model_name: options.ModelName = None,
    dialect: options.Dialect = None,
    think_time: options.ThinkTime = None,
    tag: AlsoTagged = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Ask again where this model's opinion is kept.")
    ] = False,
    config: options.Config = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Send failed runs' transcripts to your model, to name each cause. Run it again to resume."""
    from mobile_explorer_core._analysis.explainer import Explainer
    from mobile_explorer_core._reasoners.registry import open_reasoner
    from mobile_explorer_sessions._library.explain import agreement, explain
    from mobile_explorer_sessions._library.reports import explained_report

    settings, paths = options.settings_of(context), sessions_to_ask_about(files, tag)
    if settings.model == "navigator":
        raise UsageError("Give the --model that is to read the runs. 'show' needs none.")
    results: list[Explained] = []
    with closing(open_reasoner(settings)) as reasoner:
        with progress_bar("Loading") as show:
            reasoner.load(lambda what, done: show(done or 0))
        explainer = Explainer(reasoner, settings)
        for result in explain(paths, explainer, afresh):
            results.append(result)
            if not as_json and not (result.skipped and len(paths) > 1):
                console.print(one_line(f"{result.path.stem}: {_in_words(result)}"))
    report = explained_report(explainer.model, results)
    if as_json:
        print_json(report)
    else:
        counts = f"{report['explained']} explained ({report['reused']} kept from before)"
        rest = f"{report['unexplained']} unexplained, {report['skipped']} not known to have failed"
        console.print(
            one_line(f"{explainer.model}: {counts}, {rest}. {agreement(results)}".strip())
        )
    if any(each.problem for each in results):
        raise typer.Exit(1)


def _in_words(result: "Explained") -> str:
    from mobile_explorer_core._analysis.causes.kinds import cause_heading, cause_text

    opinion = cause_text(result.opinion) if result.opinion else ""
    differs = result.marked and False in (result.same_step, result.same_cause)
    yours = f"Against: {cause_heading(result.marked)}." if differs and result.marked else ""
    return " ".join(filter(None, (result.skipped, opinion, yours, result.problem)))
