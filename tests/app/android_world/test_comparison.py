"""`android-world`, and its folder of results."""

import json
import math
import sys

import numpy as np
import pytest

from mobile_explorer_app import main
from mobile_explorer_app._android_world.results import Checkpoints, compare, overview
from mobile_explorer_core import Settings, UsageError
from mobile_explorer_core._evaluation.variants import parse_variant
from mobile_explorer_sessions import Library
from tests.support.phones.emulator import needs_android_world
from tests.support.sessions.other_agent import record_other_agent


def open_row(folder, agent="explorer", **settings):
    return Checkpoints(folder, parse_variant(agent, Settings(**settings)))


def save(row, task, score, seconds=10.0):
    """An episode as the harness passes it. A score of NaN stands for an exception."""
    raised = math.isnan(score)
    summary = {"outcome": "done", "steps": 2, "seconds": seconds, "agent": "x", "goal": "Do it"}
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
    ours, baseline = open_row(tmp_path, "explorer:no-routes"), open_row(tmp_path, "sequential")
    for task, score in {"A": np.float32(1), "B": 0.5, "C": math.nan, "D": True}.items():
        save(ours, task, score, seconds=8)
        save(baseline, task, 0.0)
    report = compare([ours, baseline])
    row = report["agents"]["explorer:no-routes"]
    assert (row["score"], row["success_rate"]) == (pytest.approx(2.5 / 3), 0.5)
    assert report["paired"]["explorer:no-routes"]["time_ratio"] == 0.8
    assert overview(report).rows[0][:4] == ["explorer:no-routes", "4", "1", "83.3%"]
    assert ours.results()[2].error == "RuntimeError: no snapshot"


@pytest.mark.parametrize(("score", "verdict"), [(np.float32(1), "passed"), (0.5, "failed")])
def test_a_session_gets_the_harnesss_verdict(tmp_path, score, verdict):
    row = open_row(tmp_path)
    (row.folder / "sessions").mkdir()
    record_other_agent(row.folder / "sessions" / "run.mxs", ["Display"], "Do it", None)
    save(row, "A", score)
    (entry,) = Library(row.folder / "sessions").entries()
    assert (entry.verdict, entry.task, entry.tags) == (verdict, "A", ("explorer",))
    assert entry.reason == f"AndroidWorld scored it {score:g}."


def test_a_folder_is_resumed_only_with_the_same_settings(tmp_path):
    open_row(tmp_path, depth=4)
    save(open_row(tmp_path), "A", 1.0)
    fields = ["task_template", "aux_data"]
    assert open_row(tmp_path).load(fields) == [{"task_template": "A", "aux_data": None}]
    with pytest.raises(UsageError, match="other settings"):
        open_row(tmp_path, depth=4)


def test_a_damaged_episode_is_named(tmp_path):
    row = open_row(tmp_path)
    (row.folder / "episodes" / "A_0.json").write_text("{")
    with pytest.raises(UsageError, match=r"A_0\.json is damaged"):
        row.load()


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
        assert len(list((output / name / "sessions").glob("*.mxs"))) == 2
    assert report["agents"]["explorer"]["probes"]
    emulator.inputs.clear()
    assert main(command) == 0
    assert not emulator.inputs
    assert json.loads((output / "results.json").read_text()) == report
