"""`eval --command`: an outside agent on a suite."""

import json
import shlex
import sys

import pytest

from mobile_explorer_app import main
from mobile_explorer_app._experiments.experiment import Experiment
from mobile_explorer_sessions import Session
from tests.support.phones.adb_server import serve_phone

AWKWARD = """Open it; say "$HOME" 'twice' `now` é \\ {{model_url}}"""
AGENT = """
import os, socket, sys, time

def shell(line):
    with socket.create_connection(("127.0.0.1", int(os.environ["ANDROID_ADB_SERVER_PORT"]))) as adb:
        for request in ("host:transport-any", "shell:" + line):
            adb.sendall(b"%04x%s" % (len(request), request.encode()))
            adb.recv(4)
        adb.makefile("rb").read()

key, goal = sys.argv[1:]
shell("uiautomator dump")
if goal == "Hang":
    time.sleep(200)
while goal == "Loop":
    shell("input keyevent 4")
    shell("uiautomator dump")
shell("monkey -p com.android.settings 1")
print("The answer is not 7.")
print(len(goal))
sys.exit(goal == "Fail")
"""
IN_SETTINGS = {"app": "com.android.settings"}


@pytest.fixture
def evaluate(command, tmp_path):
    (tmp_path / "my agent.py").write_text(AGENT)
    line = shlex.join([sys.executable, str(tmp_path / "my agent.py"), "sk-secret", "{goal}"])

    def run(tasks, *options):
        tables = (
            f"[[task]]\nid = '{id}'\ngoal = {json.dumps(goal)}\nmax_steps = 3\n"
            f"checks = [{{ {kind} = '{value}' }}]\n"
            for id, (goal, check) in tasks.items()
            for kind, value in check.items()
        )
        (tmp_path / "suite.toml").write_text("".join(tables))
        folder = tmp_path / "e"
        shared = "--command", line, "--seeds", 1, "--output", folder
        run.last_line = "eval", tmp_path / "suite.toml", *shared, *options
        report = command.json(*run.last_line)
        experiment = Experiment.open(folder)
        return report, {x.task: x for x in experiment.results() if x.agent == "command"}, experiment

    return run


@pytest.mark.slow
def test_it_is_scored_beside_ours_and_its_command_is_not_stored(evaluate):
    length = len(AWKWARD.replace("{{", "{").replace("}}", "}"))
    tasks = {
        "open": ("Open Settings", IN_SETTINGS),
        "whole": (AWKWARD, {"answer": length}),
        "wrong": ("Count", {"answer": 7}),
        "fail": ("Fail", IN_SETTINGS),
    }
    report, results, experiment = evaluate(tasks, "--agent", "sequential")
    assert list(report["agents"]) == ["sequential", "command"] and "command" in report["paired"]
    assert [task for task, result in results.items() if result.success] == ["open", "whole"]
    assert "status 1" in results["fail"].error
    with Session(experiment.session_path(results["open"].session)) as session:
        assert session.state().started.goal == "Open Settings"
    assert not experiment.plan.self_contained
    assert not [x for x in experiment.folder.rglob("*.*") if b"sk-secret" in x.read_bytes()]
    assert evaluate(tasks, "--agent", "sequential")[0] == report


@pytest.mark.slow
@pytest.mark.parametrize("removed", ["", "results.json report.html episodes.csv"])
def test_a_gate_fails_once_the_agent_is_broken(evaluate, tmp_path, capsys, removed):
    gate = "--agent", "command", "--min-success", 1
    evaluate({"open": ("Open", IN_SETTINGS)}, *gate)
    (tmp_path / "my agent.py").write_text("raise SystemExit(1)")
    for name in removed.split():
        (tmp_path / "e" / name).unlink()
    assert main([str(each) for each in evaluate.last_line]) == 1
    assert "command has 0.0%" in capsys.readouterr().err
    (earlier,) = (tmp_path / "e" / "earlier").iterdir()
    assert [result.success for result in Experiment.open(earlier).results()] == [True]


@pytest.mark.slow
def test_one_that_never_ends_is_stopped_and_the_rest_go_on(evaluate):
    tasks = {name.lower(): (name, IN_SETTINGS) for name in ("Loop", "Hang", "Open")}
    report, results, _ = evaluate(tasks, "--agent", "command", "--timeout", 10)
    assert list(report["agents"]) == ["command"]
    assert (results["loop"].outcome, results["loop"].steps) == ("step_limit", 3)
    assert "had not ended after 10 s" in results["hang"].error
    assert [result.success for result in results.values()] == [False, False, True]


@pytest.mark.slow
def test_on_an_adb_phone_our_service_is_off_while_it_runs(evaluate):
    with serve_phone() as server:
        command, services = server.android.command, []

        def noting(words):
            services.extend([server.service] if words[0] == "uiautomator" else [])
            return command(words)

        server.android.command = noting
        tasks = {"open": ("Open", IN_SETTINGS)}
        _, results, _ = evaluate(tasks, "--agent", "command", "--device", "adb")
    assert results["open"].success and services == [None]


@pytest.mark.slow
def test_one_that_goes_round_the_proxies_is_warned_of_once(capfd):
    options = "--task", "dark-theme", "--seeds", "2", "--agent", "command", "--json"
    assert main(["eval", "builtin", *options, "--command", "true {goal}"]) == 0
    assert capfd.readouterr().err.count("WARNING: THE ADB PROXY HAS HEARD NO") == 1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--command", "python main.py"), "must take the goal"),
        (("--command", "python 'main.py {goal}"), "No closing quotation"),
        (("--command", "no-such-program {goal}"), "no such program"),
        (("--command", "true {goal}", "--preset", "other"), "no preset"),
        (("--agent", "command"), "with --command"),
        (("--preset", "midscene"), "Give its --command"),
    ],
)
def test_an_unusable_command_is_refused_before_anything_runs(command, home, options, complaint):
    assert complaint in command.refusal("eval", "builtin", *options)
    assert not (home / "experiments").exists()
