"""An experiment's figures, page and spreadsheet."""

import csv
import json
from pathlib import Path

import pytest
from lxml import html
from scipy import stats

from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_app._experiments.report import build_report
from mobile_explorer_core._evaluation.episode import Result
from mobile_explorer_core._evaluation.statistics import figures, interval, paired
from mobile_explorer_core._evaluation.variants import Command
from tests.support import made_up_experiment

MARKUP = '=<img src=x onerror="alert(1)">'


def result(task, seed=0, **fields):
    return Result(agent="a", task=task, category="c", seed=seed, **fields)


def test_the_interval_is_students_over_the_means_of_tasks():
    values = [("a", 1), ("a", 3), ("b", 4), ("b", 6), ("c", 9), ("c", 9)]
    expected = stats.ttest_1samp([2, 5, 9], 0).confidence_interval()
    assert interval(values) == pytest.approx(expected, abs=1e-3)
    assert interval([("a", 1)]) is None


def test_pairs_share_a_task_and_a_seed():
    ours = [result("a", 0, seconds=8), result("a", 1, seconds=30), result("b", 0, seconds=99)]
    theirs = [result("a", 1, seconds=40), result("a", 0, seconds=10)]
    compared = paired(ours, theirs)
    assert (compared["pairs"], compared["seconds"]["difference"]) == (2, -6)
    assert compared["time_ratio"] == 0.76


def test_a_crash_is_a_failure_and_stays_out_of_the_means():
    row = figures([result("a", success=True, seconds=10), result("b", crashed=True)])
    assert (row["success_rate"], row["seconds"], row["crashes"]) == (0.5, 10, 1)


def test_markup_and_formulas_stay_text():
    folder = made_up_experiment.comparison([MARKUP, "sequential"], error=MARKUP).folder
    page = html.fromstring((folder / "report.html").read_text("utf-8"))
    assert MARKUP in page.text_content() and not page.xpath("//img | //script")
    with (folder / "episodes.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["error"] for row in csv.DictReader(file)} == {f"'{MARKUP}"}


def test_the_best_point_does_no_harm_and_the_front_keeps_the_trade_off():
    report = json.loads((made_up_experiment.sweep().folder / "results.json").read_text())
    assert [report["best"][key] for key in ("depth", "revisit_penalty", "delta")] == [2, 0.3, 8]
    front = {(each["depth"], each["delta"]) for each in report["points"] if each["pareto"]}
    assert front == {(2, 8), (3, 8)}


def test_an_experiment_of_format_1_opens_whole():
    folder = Path(__file__).parents[1] / "fixtures" / "experiments" / "format-1"
    experiment = Experiment.open(folder)
    report = build_report(experiment, experiment.results())
    assert [row["steps"] for row in report["agents"].values()] == [3, 4]


def test_an_experiment_of_format_2_opens_whole():
    experiment = Experiment.open(
        Path(__file__).parents[1] / "fixtures" / "experiments" / "format-2"
    )
    results = sorted((each.task, each.seed, each.agent) for each in experiment.results())
    assert results == [("dark-theme", 0, "sequential"), ("dark-theme", 1, "sequential")]


def test_only_an_experiment_that_was_cut_short_counts_as_stopped():
    experiment = made_up_experiment.comparison()
    next(experiment.folder.glob("episodes/*.json")).unlink()
    assert experiment.ran_to_its_end
    for name in ("results.json", "report.html", "episodes.csv"):
        (experiment.folder / name).unlink()
    assert not experiment.ran_to_its_end


def test_what_was_not_measured_is_not_shown_as_zero():
    row = figures([result("a", success=True)])
    assert (row["false_restores"], row["cpu_seconds"], row["score"]) == (None, None, None)


def test_times_on_two_clocks_are_not_compared():
    begun = made_up_experiment.comparison()
    outside, ours = begun.plan.variants
    outside = outside.model_copy(update={"command": Command(words=("agent",), seconds=9)})
    for wall_clock, ratio in ((False, None), (True, 1)):
        plan = begun.plan.model_copy(update={"variants": (outside, ours), "wall_clock": wall_clock})
        compared = build_report(Experiment(begun.folder, plan), begun.results())["paired"]
        assert compared["explorer"]["time_ratio"] == ratio
        assert compared["explorer"]["steps"]["difference"] == 0


def test_each_row_goes_first_in_turn():
    order = [each.variant.name for _, each in made_up_experiment.comparison().plan.in_turns()]
    assert order == ["explorer", "sequential", "sequential", "explorer"]


def test_a_success_rate_that_never_varies_still_has_an_interval():
    failures = [result(task) for task in "abc"]
    wilson = stats.binomtest(0, 3).proportion_ci(method="wilson")
    assert figures(failures)["intervals"]["success_rate"] == pytest.approx(wilson, abs=1e-3)
    successes = [result("a", seed, success=True) for seed in range(3)]
    assert figures(successes)["intervals"]["success_rate"] == pytest.approx(
        (1 - wilson.high, 1), abs=1e-3
    )
    low, high = paired(failures, failures)["success"]["interval"]
    assert low < 0 < high


def test_an_experiment_of_the_first_release_goes_on_with_its_own_defaults():
    begun = made_up_experiment.comparison()
    stored = json.loads((begun.folder / "plan.json").read_text("utf-8"))
    for variant in stored["variants"]:
        variant["settings"]["hint_tokens"] = 120
        del variant["settings"]["reply_tokens"], variant["command"]
    (begun.folder / "plan.json").write_text(json.dumps(stored))
    (begun.folder / "results.json").unlink()
    for folder in (begun.folder, None):
        resumed = Experiment.begin(begun.plan, folder)
        assert (resumed.folder, resumed.plan.variants[0].settings.hint_tokens) == (
            begun.folder,
            120,
        )
