"""An experiment's results as JSON, CSV and a page with plots."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict

import jinja2

from mobile_explorer_app._experiments import tables, tuning
from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_core._basics.paths import write_whole
from mobile_explorer_core._evaluation.episode import Result
from mobile_explorer_core._evaluation.statistics import figures, paired
from mobile_explorer_resources import ROOT


def build_report(experiment: Experiment, results: Sequence[Result]) -> tables.Figures:
    """Rows are compared with the plan's baseline, or else `sequential`, or else the first."""
    plan = experiment.plan
    rows = {
        each.name: [result for result in results if result.agent == each.name]
        for each in plan.variants
    }
    rows = {name: found for name, found in rows.items() if found}
    ranked = sorted(rows, key=lambda x: (x != plan.baseline, not x.startswith("sequential")))
    baseline = next(iter(ranked), "")
    agents = {name: figures(found) for name, found in rows.items()}
    virtual = {each.name for each in plan.variants if plan.on_virtual_clock(each)}
    report = {
        "simulated": any(each.simulated for each in results if not each.crashed),
        "suite": plan.suite.name,
        "tasks": len(plan.suite.tasks),
        "seeds": list(plan.seeds),
        "agents": agents,
        "baseline": baseline,
        "paired": {
            name: paired(found, rows[baseline], (name in virtual) == (baseline in virtual))
            for name, found in rows.items()
            if name != baseline
        },
        "folder": str(experiment.folder),
    }
    if plan.kind == "tune":
        points = [asdict(each) for each in tuning.points(plan, agents)]
        report |= {"points": points, "best": next(iter(points), None)}
    return report


def write_report(experiment: Experiment) -> None:
    results = experiment.results()
    report = build_report(experiment, results)
    write_whole(experiment.folder / "episodes.csv", _csv(results).encode("utf-8-sig"))
    write_whole(experiment.folder / "report.html", _page(experiment, report).encode())
    write_whole(experiment.folder / "results.json", json.dumps(report, indent=1).encode())


def _csv(results: Sequence[Result]) -> str:
    columns = [name for name in Result.model_fields if name != "rollbacks"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_cell(getattr(each, name)) for name in columns] for each in results)
    return text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would take such text for a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def _page(experiment: Experiment, report: tables.Figures) -> str:
    source = (ROOT / "experiment-report.html").read_text(encoding="utf-8")
    points = tuning.points(experiment.plan, report["agents"]) if "points" in report else []
    pages = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return pages.from_string(source).render(
        report=report,
        tables=tables.tables(report),
        notice=tables.SIMULATED if report["simulated"] else "",
        measures=tables.MEASURES,
        shown=tables.shown,
        points=points,
        heat_maps=tuning.heat_maps(points),
        merit=tuning.merit,
    )
