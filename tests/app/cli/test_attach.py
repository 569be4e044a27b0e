import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from mobile_explorer_app import main
from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._attach.presets import presets
from tests.support.attached_run import SMALL_AGENT, eventually, needs_adb, replies
from tests.support.models.chat_server import ChatServer
from tests.support.phones.adb_server import serve_phone
from tests.support.sessions.session_files import state_of

PYTHON = [sys.executable, "-I", "-S", "-c"]
TELL = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"


@pytest.fixture(autouse=True)
def no_model_named(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.fixture
def attach(capfd):
    def attach(*arguments):
        status = main(["attach", "--json", *map(str, arguments)])
        printed = capfd.readouterr()
        return status, json.loads(printed.out), printed.err

    return attach


@needs_adb
def test_it_records_a_run_on_the_phone_that_adb_has(attach, tmp_path):
    key, session = "sk-Zq81xv0p3LmT7", tmp_path / "é run.mxs"
    with serve_phone() as server, ChatServer() as model:
        model.replies = replies("input keyevent 3", "done")
        agent = [*SMALL_AGENT, "--base-url", "{model_url}", "--key", key, "Go home"]
        status, summary, errors = attach("--model", model.url, "--session", session, "--", *agent)
    assert status == 0 and len(server.android.inputs) == 1
    wanted = {"goal": "Go home", "outcome": "done", "steps": 2, "model_calls": 2}
    assert summary == summary | wanted | {"agent": "outside_agent.py", "session": str(session)}
    assert "input keyevent 3" in errors, "the command's own output"
    assert "HEARD" not in errors
    assert key.encode() not in session.read_bytes()


def test_the_sliders_override_a_config_whose_rules_hold_too(attach, tmp_path):
    config, session = tmp_path / "mine.toml", tmp_path / "run.mxs"
    config.write_text('device = "virtual"\ndepth = 1\ndelta = 3\ndeny = [{app = "Nowhere"}]')
    options = "--config", config, "--depth", 4, "--session", session
    status, _, errors = attach("--explore", *options, "--goal", "Look", "--", *PYTHON, "")
    settings = state_of(session).started.settings
    assert (status, settings["depth"], settings["delta"]) == (0, 4, 3)
    assert "Nowhere" in errors


def test_a_slider_with_nothing_to_tune_is_refused(capfd):
    assert main(["attach", "--device", "virtual", "--depth", "1", "--", *PYTHON, ""]) == 2
    assert "Add --explore" in capfd.readouterr().err


def test_a_command_that_fails_is_an_error_and_silence_is_loud(attach):
    status, summary, errors = attach("--device", "virtual", "--", *PYTHON, "raise SystemExit(3)")
    assert (status, summary["error"]) == (1, "The command ended with status 3.")
    assert "WARNING: THE ADB PROXY" in errors and "WARNING: THE MODEL PROXY" in errors


@pytest.mark.parametrize("preset", presets())
def test_each_preset_leads_its_agent_to_the_proxies(attach, preset):
    options = ["--device", "virtual", "--preset", preset.upper()]
    errors = attach(*options, "--", *PYTHON, TELL, "{x}", "--base_url=http://localhost:1/v1")[2]
    arguments, environment = json.loads(errors.splitlines()[0])
    url, port = environment["OPENAI_BASE_URL"], environment["ANDROID_ADB_SERVER_PORT"]
    assert environment["ADB_SERVER_SOCKET"] == f"tcp:127.0.0.1:{port}"
    assert arguments[0] == "{x}"
    told = {
        "open-autoglm": environment.get("PHONE_AGENT_BASE_URL"),
        "midscene": environment.get("MIDSCENE_MODEL_BASE_URL"),
        "mobilerun": arguments[-2:] == ["--api_base", url] and url,
        "mobile-agent": arguments[1:4] == ["--base_url", url, "--adb_path"] and url,
    }
    assert told[preset] == url


@pytest.mark.parametrize(
    ("options", "given", "told"),
    [
        (["--preset", "open-autoglm"], [], []),
        (["--preset", "open-autoglm"], ["--base-url", "http://localhost:1"], ["--base-url", "URL"]),
        (["--model", "localhost:1"], ["--to=http://localhost:1/v1/"], ["--to=URL"]),
        (
            ["--model", "localhost:1"],
            ["http://localhost:1/v1/page"],
            ["http://localhost:1/v1/page"],
        ),
    ],
)
def test_a_command_that_names_the_models_server_gets_the_proxy(attach, options, given, told):
    errors = attach("--device", "virtual", *options, "--", *PYTHON, TELL, *given)[2]
    arguments, environment = json.loads(errors.splitlines()[0])
    assert [each.replace(environment["OPENAI_BASE_URL"], "URL") for each in arguments] == told


def test_the_model_is_the_one_that_the_command_would_have_used(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:2/v1")
    command = ["agent", "--base_url=http://localhost:1/v1"]
    assert OutsideAgent(command).model_url() == "http://localhost:2/v1"
    assert OutsideAgent(command, "", presets()["mobile-agent"]).model_url().endswith(":1/v1")
    assert OutsideAgent(command, "localhost:3").model_url() == "http://localhost:3/v1"


@pytest.mark.parametrize(
    ("words", "goal"),
    [
        (["main.py", "打开设置", "--steps", "5"], "打开设置"),
        (["main.py", "--task=Turn on Wi-Fi"], "Turn on Wi-Fi"),
        (["main.py", "--instruction", "Go home", "--add_info", "It is an icon"], "Go home"),
        (["main.py", "--goal=Settings", "--language", "en US"], "Settings"),
        (["-c", "run('a b')"], ""),
        (["--header", "Authorization: Bearer sk-Zq81xv0p3LmT7Zq81xv0p3"], ""),
    ],
)
def test_the_goal_is_taken_from_the_command(words, goal):
    assert OutsideAgent(["python", *words]).likely_goal() == goal


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "COMMAND"),
        (["--", "no-such-program"], "no such program"),
        (["--", "python main.py"], "Leave out the quotes"),
        (["--preset", "x", "--", *PYTHON, ""], "Choose from: open-autoglm"),
        (["--model", "qwen3-vl-4b", "--", *PYTHON, ""], "server's address"),
        (["--model", "http://me:pw@localhost:1", "--", *PYTHON, ""], "password"),
        (["--device", "nokia", "--", *PYTHON, ""], "no device"),
        (["--goal", " ", "--", *PYTHON, ""], "goal is empty"),
    ],
)
def test_unusable_input_leaves_no_session(command, home, arguments, reason):
    assert reason in command.refusal("attach", *arguments)
    assert not list(home.rglob("*.mxs"))


def test_the_command_keeps_variables_that_a_shell_would_drop(attach, monkeypatch):
    monkeypatch.setenv("my.setting-1", "a b")
    errors = attach("--device", "virtual", "--", *PYTHON, TELL)[2]
    assert json.loads(errors.splitlines()[0])[1]["my.setting-1"] == "a b"


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_the_agent_ends_even_if_we_are_killed_as_it_starts():
    agent = "sh", "-c", "kill -9 $PPID; sleep 100; echo alive"
    ours = sys.executable, "-m", "mobile_explorer_app", "attach", "--device", "virtual"
    # The pipe stays open for as long as any of them lives.
    ran = subprocess.run([*ours, "--", *agent], stdout=subprocess.PIPE)
    assert (ran.returncode, ran.stdout) == (-signal.SIGKILL, b"")


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_the_agent_and_its_children_end_with_us(name):
    script = "trap '' TERM; sleep 300 & echo $$ $! >&2; wait"
    arguments = ["attach", "--json", "--device", "virtual", "--", "sh", "-c", script]
    with subprocess.Popen(
        [sys.executable, "-m", "mobile_explorer_app", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as ours:
        family = [psutil.Process(int(pid)) for pid in ours.stderr.readline().split()]
        ours.send_signal(getattr(signal, name))
        printed = ours.communicate(timeout=60)[0]
    assert len(family) == 2
    eventually(lambda: not any(x.is_running() and x.status() != "zombie" for x in family))
    if name != "SIGKILL":
        assert (ours.returncode, json.loads(printed)["outcome"]) == (1, "stopped")
