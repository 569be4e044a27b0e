"""`android-world`, and its folder of results."""

import json
import math
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from mobile_explorer_app import main
from mobile_explorer_app._android_world.checkpoints import Checkpoints
from mobile_explorer_app._experiments.android_world_folder import android_world_suite
from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_app._experiments.plan import Plan
from mobile_explorer_app._experiments.report import build_report
from mobile_explorer_app._experiments.tables import tables
from mobile_explorer_core import Settings, UsageError
from mobile_explorer_core._evaluation.variants import parse_variant
from mobile_explorer_sessions import Library, Session
from tests.support import made_up_experiment
from tests.support.phones.emulator import needs_android_world
from tests.support.sessions.other_agent import record_other_agent

FIRST_RELEASE = Path(__file__).parents[2] / "fixtures" / "experiments" / "android-world-1"


def begin(folder, *agents, tasks="ABCD", **settings):
    variants = [parse_variant(each, Settings(**settings)) for each in agents or ["explorer"]]
    suite = android_world_suite(tasks)
    plan = Plan(suite=suite, variants=variants, seeds=[0], baseline=variants[-1].name)
    return Experiment.extend(plan, folder)


def open_row(folder, **how):
    return Checkpoints(begin(folder, **how), "explorer")


def save(row, task, score, seconds=10.0):
    """An episode as the harness passes it. A score of NaN stands for an exception."""
    raised = math.isnan(score)
    summary = {
        "outcome": "done",
        "steps": 2,
        "probes": 1,
        "seconds": seconds,
        "agent": "x",
        "goal": "Do it",
    }
    steps = {"session": ["a/run.mxs"] * 2, "summary": [None, summary]}
    episode = {
        "goal": "Do it",
        "task_template": task,
        "instance_id": 0,
        "is_successful": score,
        "episode_length": math.nan if raised else 2,
        "run_time": 12.0,
        "exception_info": "Traceback:\nRuntimeError: no snapshot\n" if raised else None,
        "episode_data": math.nan if raised else steps,
    }
    row.save_episodes([episode], f"{task}_0")


def test_the_score_is_android_worlds_while_success_counts_exceptions_as_failures(tmp_path):
    experiment = begin(tmp_path, "explorer:no-routes", "sequential")
    ours, baseline = (Checkpoints(experiment, each.name) for each in experiment.plan.variants)
    for task, score in {"A": np.float32(1), "B": 0.5, "C": math.nan, "D": True}.items():
        save(ours, task, score, seconds=8)
        save(baseline, task, 0.0)
    report = build_report(experiment, experiment.results())
    row = report["agents"]["explorer:no-routes"]
    assert (row["score"], row["success_rate"]) == (round(2.5 / 3, 4), 0.5)
    assert report["paired"]["explorer:no-routes"]["time_ratio"] == 0.8
    cells = dict(zip(tables(report)[0].header, tables(report)[0].rows[0], strict=True))
    assert (cells["Episodes"], cells["Score"]) == ("4, 1 crashed", "83.3%")
    assert experiment.results()[4].error == "RuntimeError: no snapshot"


@pytest.mark.parametrize(("score", "verdict"), [(np.float32(1), "passed"), (0.5, "failed")])
def test_a_session_gets_the_harnesss_verdict(tmp_path, score, verdict):
    row = open_row(tmp_path)
    record_other_agent(tmp_path / "episodes" / "run.mxs", ["Display"], "Do it", None)
    save(row, "A", score)
    (entry,) = Library(tmp_path / "episodes").entries()
    assert (entry.verdict, entry.task, entry.tags) == (verdict, "A", ("explorer",))
    assert entry.reason == f"AndroidWorld scored it {score:g}."


def test_a_folder_is_resumed_only_with_the_same_settings(tmp_path):
    open_row(tmp_path, depth=4)
    save(open_row(tmp_path), "A", 1.0)
    fields = ["task_template", "aux_data"]
    assert open_row(tmp_path).load(fields) == [{"task_template": "A", "aux_data": None}]
    with pytest.raises(UsageError, match="other settings"):
        open_row(tmp_path, depth=4)


def test_an_agent_that_never_looks_for_side_effects_is_not_said_to_have_none(tmp_path):
    experiment = begin(tmp_path, "paper", "explorer")
    for agent in ("paper", "explorer"):
        save(Checkpoints(experiment, agent), "A", 1.0)
    rows = build_report(experiment, experiment.results())["agents"]
    assert [row["side_effects"] for row in rows.values()] == [None, 0]


def test_a_folder_takes_further_agents_and_tasks(tmp_path):
    save(open_row(tmp_path, tasks="A"), "A", 1.0)
    wider = begin(tmp_path, "paper", "explorer", tasks="BA")
    save(Checkpoints(wider, "paper"), "B", 0.0)
    kept = Experiment.open(tmp_path).results()
    assert [(each.agent, each.task) for each in kept] == [("explorer", "A"), ("paper", "B")]
    assert build_report(wider, kept)["baseline"] == "explorer"


def test_an_evaluations_folder_is_not_taken_over():
    with pytest.raises(UsageError, match="holds something else"):
        begin(made_up_experiment.comparison().folder)


def test_a_folder_of_the_first_release_opens_whole(tmp_path):
    experiment = Experiment.open(shutil.copytree(FIRST_RELEASE, tmp_path / "old"))
    report = json.loads(json.dumps(build_report(experiment, experiment.results())))
    written = json.loads((FIRST_RELEASE / "results.json").read_text())
    assert (report["baseline"], report["paired"]) == (written["baseline"], written["paired"])
    for name, row in written["agents"].items():
        assert row.items() <= report["agents"][name].items()
    for result in experiment.results():
        if not result.crashed:
            with Session(experiment.session_path(result.session)) as session:
                assert session.annotations().verdict.passed == result.success


def test_a_folder_of_the_first_release_is_resumed(tmp_path):
    folder = shutil.copytree(FIRST_RELEASE, tmp_path / "old")
    before = Experiment.open(folder)
    row = Checkpoints(Experiment.extend(before.plan, folder), "sequential")
    assert [bool(each["exception_info"]) for each in row.load()] == [True, False]
    save(row, "ContactsAddContact", 1.0)
    assert [each.score for each in Experiment.open(folder).results()] == [None, 1, 0.5, 1]


def test_a_damaged_episode_of_the_first_release_is_named(tmp_path):
    folder = shutil.copytree(FIRST_RELEASE, tmp_path / "old")
    (folder / "sequential" / "episodes" / "SystemDarkTheme_0.json").write_text("{")
    with pytest.raises(UsageError, match=r"SystemDarkTheme_0\.json is damaged"):
        Experiment.open(folder)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--agent", "explorer:warm"], "empty map"),
        (["--agent", "nobody"], "no agent"),
        (["--model", "absent.gguf"], "absent.gguf"),
        pytest.param(["--task", "SystemWifiTurnOf"], "Did you mean", marks=needs_android_world),
    ],
)
def test_unusable_input_is_one_line_and_leaves_no_folder(tmp_path, capsys, arguments, said):
    assert main(["android-world", "--output", str(tmp_path / "out"), *arguments]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert said in line
    assert not (tmp_path / "out").exists()


@needs_android_world
def test_the_default_suite_has_116_tasks_whose_apps_open_by_name():
    from android_world.env.adb_utils import get_adb_activity

    from mobile_explorer_app._android_world.comparison import create_suite
    from mobile_explorer_core._devices.interface.app_names import find_package, name_apps

    suite = create_suite(None, 1, 30)
    assert len(suite) == 116
    names = {name for [task] in suite.values() for name in task.app_names if name}
    packages = {name: get_adb_activity(name).partition("/")[0] for name in names}
    apps = name_apps(packages.values())
    # The one name that no goal uses: the app calls itself OpenTracks.
    del packages["open tracks sports tracker"]
    assert {name: find_package(name, apps) for name in packages} == packages


@needs_android_world
def test_a_missing_adb_or_emulator_is_explained(tmp_path, capsys, monkeypatch):
    def no_emulator(**_):
        raise RuntimeError("no such device")

    monkeypatch.setattr("android_world.env.env_launcher.load_and_setup_env", no_emulator)
    for adb, said in [(str(tmp_path / "gone"), "no adb at"), (sys.executable, "-grpc 8554")]:
        assert main(["android-world", "--output", str(tmp_path / "out"), "--adb", adb]) == 2
        assert said in capsys.readouterr().err


@needs_android_world
def test_real_tasks_run_in_the_real_harness_and_resume(env, emulator, tmp_path, monkeypatch):
    monkeypatch.setattr("android_world.env.env_launcher.load_and_setup_env", lambda **_: env)
    output = tmp_path / "résultats 1"
    command = ["android-world", "--output", str(output), "--adb", sys.executable]
    command += ["--task", "SystemBluetoothTurnOff", "--task", "SystemBluetoothTurnOn"]
    assert main(command) == 0
    report = json.loads((output / "results.json").read_text())
    for name in ("explorer", "sequential"):
        assert (report["agents"][name]["episodes"], report["agents"][name]["score"]) == (2, 1)
    assert len(list(output.glob("episodes/*.mxs"))) == 4
    assert report["agents"]["explorer"]["probes"]
    emulator.inputs.clear()
    assert main(command) == 0
    assert not emulator.inputs
    assert json.loads((output / "results.json").read_text()) == report
