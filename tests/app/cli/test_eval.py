"""`eval` and `tune`, with real worker processes."""

import csv
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from mobile_explorer_app import main
from mobile_explorer_core import load_settings
from mobile_explorer_sessions import Session

TASKS = ("--task", "dark-theme", "--task", "battery-option")
MEASURED = ("cpu_seconds", "peak_megabytes", "joules")


def outcomes(folder):
    """Everything about each episode but what it cost this machine."""
    read = {
        path.name: json.loads(path.read_text()) for path in Path(folder).glob("episodes/*.json")
    }
    return {
        name: {k: v for k, v in each.items() if k not in MEASURED} for name, each in read.items()
    }


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
def test_agents_are_compared_in_pairs_and_each_episode_is_a_session(command, tmp_path):
    arguments = "eval", "builtin", *TASKS, "--seeds", 1, "--workers", 1, "--output", tmp_path / "e"
    report = command.json(*arguments)
    assert report["simulated"] and report["baseline"] == "sequential"
    assert [row["success_rate"] for row in report["agents"].values()] == [1, 1]
    assert report["paired"]["explorer"]["model_calls"]["difference"] == -1
    assert json.loads((tmp_path / "e" / "results.json").read_text()) == report
    with (tmp_path / "e" / "episodes.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 4
    for row in rows:
        with Session(tmp_path / "e" / "episodes" / row["session"]) as session:
            assert session.summary().seconds == float(row["seconds"])
            said = session.annotations()
            assert (said.verdict.passed, said.task, said.tags) == (
                True,
                row["task"],
                (row["agent"],),
            )

    stamps = {path: path.stat().st_mtime_ns for path in tmp_path.glob("e/episodes/*")}
    printed = command.text(*arguments)
    assert "Paired differences from sequential" in printed and "Simulated" in printed
    assert "To run anew" in printed
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}
    assert "holds something else" in command.refusal(*arguments, "--depth", 1)


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        (["eval", "missing.toml"], "missing.toml"),
        (["eval", "builtin", "--task", "nothing"], "'nothing'"),
        (["eval", "builtin", "--agent", "nobody"], "'nobody'"),
        (["eval", "builtin", "--agent", "paper:no-wings"], "'no-wings'"),
        (["eval", "builtin", "--seeds", "0"], "--seeds"),
        (["eval", "builtin", "--seeds", "1000"], "the limit is"),
        (["eval", "builtin", "--model", "missing.gguf"], "missing.gguf"),
        (["eval", "builtin", "--resolution", "big"], "resolution"),
        (["eval", "builtin", "--device", "adb"], "needs the virtual phone"),
        (["eval", "mobilegym"], "Name your checkout"),
        (["eval", "mobilegym:http://localhost:3000"], "Name your checkout"),
        (["eval", "mobilegym:nowhere"], "not a checkout of MobileGym"),
        (["tune", "builtin", "--depth", "9"], "depth"),
        (["tune", "builtin", "--save", __file__], "a new file"),
    ],
)
def test_unusable_input(command, arguments, complaint):
    assert complaint in command.refusal(*arguments)


@pytest.mark.slow
def test_tuning_finds_the_depth_that_helps_and_saves_it(command, tmp_path):
    grid = "--depth", 0, "--depth", 2, "--revisit-penalty", 0.3, "--delta", 8
    arguments = "tune", "builtin", *TASKS, *grid, "--workers", 1, "--output", tmp_path / "t"
    report = command.json(*arguments, "--save", tmp_path / "best.toml")
    assert [(each["depth"], each["pareto"]) for each in report["points"]] == [(2, True), (0, False)]
    assert load_settings(tmp_path / "best.toml").depth == 2
    assert "Best: --depth 2" in command.text(*arguments)


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_results(command, home, tmp_path):
    arguments = "eval", "builtin", *TASKS, "--seeds", "3", "--workers", "1"
    whole = command.json(*arguments, "--output", tmp_path / "whole")
    with subprocess.Popen([sys.executable, "-m", "mobile_explorer_app", *arguments]) as process:
        wait_for(lambda: len(list(home.glob("experiments/*/episodes/*.json"))) >= 2)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    wait_for(
        lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers)
    )
    (folder,) = home.glob("experiments/*")
    assert len(outcomes(folder)) < 12
    assert command.json(*arguments)["folder"] == str(folder)
    assert outcomes(folder) == outcomes(whole["folder"])


@pytest.mark.slow
def test_a_crashed_episode_counts_as_a_failure(command, tmp_path):
    def crash_the_worker():
        wait_for(lambda: list(tmp_path.glob("e/episodes/*.json")))
        time.sleep(0.05)
        for child in psutil.Process().children():
            if "spawn_main" in " ".join(child.cmdline()):
                child.kill()

    threading.Thread(target=crash_the_worker, daemon=True).start()
    how = "--agent", "explorer", "--seeds", 8, "--workers", 1, "--output", tmp_path / "e"
    row = command.json("eval", "builtin", "--task", "dark-theme", *how)["agents"]["explorer"]
    assert (row["episodes"], row["crashes"], row["success_rate"]) == (8, 1, 0.875)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_results_and_survives_a_killed_worker(command, tmp_path):
    from distributed import Client, LocalCluster

    arguments = "eval", "builtin", *TASKS, "--seeds", 3
    local = command.json(*arguments, "--workers", 1, "--output", tmp_path / "local")
    shape = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "memory_limit": 0}
    with LocalCluster(host="127.0.0.1", scheduler_port=0, **shape) as cluster, Client(cluster) as c:
        victim, killed = min(c.run(os.getpid).values()), []

        def kill_a_worker():
            wait_for(lambda: list(tmp_path.glob("dask/episodes/*.json")))
            os.kill(victim, signal.SIGKILL)
            killed.append(len(outcomes(tmp_path / "dask")))

        threading.Thread(target=kill_a_worker, daemon=True).start()
        remote = "--scheduler", cluster.scheduler_address, "--output", tmp_path / "dask", "--json"
        line = [sys.executable, "-m", "mobile_explorer_app", *map(str, (*arguments, *remote))]
        report = json.loads(subprocess.check_output(line))
    assert killed[0] < 12
    assert outcomes(report["folder"]) == outcomes(local["folder"])
    assert len(list(tmp_path.glob("dask/episodes/*.mxs"))) == 12


@pytest.mark.parametrize("address", ["tcp://me:SECRET@127.0.0.1:1", "tcp://127.0.0.1:x", "a b"])
def test_a_malformed_scheduler_address_is_refused_unquoted(command, address):
    refusal = command.refusal("eval", "builtin", *TASKS, "--scheduler", address)
    assert "a host and a port" in refusal and "SECRET" not in refusal


@pytest.mark.slow
def test_a_missing_scheduler_is_named(command, closed_port):
    address = f"tcp://127.0.0.1:{closed_port}"
    assert address in command.refusal("eval", "builtin", *TASKS, "--scheduler", address)


@pytest.mark.slow
def test_a_task_made_from_a_run_is_a_gate_and_a_failure_names_its_check(command, tmp_path, capsys):
    run, suite = command.json("run", "Turn on dark theme")["session"], tmp_path / "suite.toml"
    command.text("sessions", "make-task", run, suite)
    command.text("sessions", "make-task", run, suite, "--text", "Never shown")
    options = "--agent", "sequential", "--seeds", "1", "--workers", "1"
    arguments = "eval", str(suite), *options, "--output", str(tmp_path / "e"), "--min-success"
    assert command.json(*arguments, 0.5)["agents"]["sequential"]["success_rate"] == 0.5
    assert main([*arguments, "0.51", "--json"]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["agents"] and "sequential has 50.0%" in printed.err
    assert "Running anew" in printed.err
    listing = "sessions", "list", "--folder", tmp_path / "e", "--verdict", "failed"
    (failed,) = command.json(*listing)["sessions"]
    assert failed["reason"] == 'This check failed: text = "Never shown"'


@pytest.mark.parametrize("fraction", ["80", "-0.1", "nan"])
def test_a_gate_that_is_no_fraction_is_refused(command, fraction):
    assert "from 0 to 1" in command.refusal("eval", "builtin", "--min-success", fraction)
