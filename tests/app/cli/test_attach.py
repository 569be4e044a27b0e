import json
import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from mobile_explorer_app import main
from mobile_explorer_core._attach.command import MODEL_VARIABLES, OutsideAgent
from mobile_explorer_core._attach.presets import presets
from mobile_explorer_core._attach.processes import windows_arguments
from mobile_explorer_core._basics.errors import UsageError
from tests.support.attached_run import SMALL_AGENT, eventually, needs_adb, replies
from tests.support.models.chat_server import ChatServer
from tests.support.phones.adb_server import serve_phone
from tests.support.sessions.session_files import state_of

PYTHON = [sys.executable, "-I", "-S", "-c"]
TELL = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"


@pytest.fixture(autouse=True)
def no_model_named(monkeypatch):
    for name in MODEL_VARIABLES:
        monkeypatch.delenv(name, raising=False)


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


@pytest.mark.parametrize("preset", [name for name, x in presets().items() if not x.address_file])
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
        "minitap": environment.get("ADB_PORT") == port and url,
        "mobile-mcp": "mobile-explorer-" in environment.get("MOBILECLI_HOME", "") and url,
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
        (["--model-port", "70000", "--", *PYTHON, ""], "up to 65535"),
        (["--model", "localhost:1", "--model-port", "1", "--", *PYTHON, ""], "where we listen"),
        (["--preset", "appagent", "--", *PYTHON, ""], 'OPENAI_API_BASE: "http://127.0.0.1:8765/'),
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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def test_every_vendors_client_is_given_the_port_that_was_asked_for(attach):
    root = f"http://127.0.0.1:{(port := free_port())}"
    options = "--device", "virtual", "--model", "localhost:1", "--model-port", port
    errors = attach(*options, "--", *PYTHON, TELL, "{model_root}", "--host=http://localhost:1")[2]
    arguments, environment = json.loads(errors.splitlines()[0])
    assert arguments == [root, f"--host={root}"]
    others = "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST"
    assert {environment[name] for name in others} == {root}
    assert environment["OPENAI_BASE_URL"] == f"{root}/v1"


def test_a_port_that_is_taken_is_named(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = "--device", "virtual", "--model-port", str(port := taken.getsockname()[1])
        assert f"port {port}" in command.refusal("attach", *options, "--", *PYTHON, "")


def test_one_vendors_server_is_not_sent_anothers_calls(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "localhost")
    assert OutsideAgent(["agent"]).model_url() == "http://localhost:11434/v1"
    assert list(OutsideAgent(["agent"]).model_variables()) == ["OLLAMA_HOST"]


@pytest.mark.parametrize(
    ("line", "asked", "port"),
    [
        ('api_base: "http://localhost:8001/v1"', 0, 8001),
        ("api_base: http://127.0.0.1:8001/v1", 8001, 8001),
        ("api_base: http://127.0.0.1:8001/v1", 8002, None),
        ('api_base: "http://localhost:11434/v1"', 0, None),
        ('# api_base: "http://localhost:8001/v1"', 0, None),
    ],
)
def test_an_address_in_the_agents_own_file_must_lead_to_us(tmp_path, line, asked, port):
    (tmp_path / "model_config.yaml").write_text(f"local:\r\n  {line}\r\n", encoding="utf-8-sig")
    options = {"folder": tmp_path, "model_port": asked}
    agent = OutsideAgent(["agent"], "localhost:11434", presets()["gelab-zero"], **options)
    if port:
        assert agent.proxy_port() == port
    else:
        with pytest.raises(UsageError, match=f'api_base: "http://127.0.0.1:{asked or 8765}/v1"'):
            agent.proxy_port()


@pytest.mark.skipif(os.name == "nt", reason="POSIX sessions")
@pytest.mark.parametrize("environment", [None, *[{}] * (sys.platform == "linux")])
def test_a_daemon_ends_with_a_command_that_exits_by_itself(attach, environment):
    started = f"subprocess.Popen(['/bin/sleep', '60'], start_new_session=True, env={environment})"
    script = f"import subprocess; print({started}.pid)"
    pid = int(attach("--device", "virtual", "--", *PYTHON, script)[2].splitlines()[0])
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"


def test_on_windows_the_program_that_was_found_is_started(tmp_path, monkeypatch):
    for name in ("python.exe", "npx.cmd"):
        (tmp_path / name).touch(0o700)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setenv("PATHEXT", os.pathsep.join((".exe", ".cmd")))
        python = windows_arguments(["python", "a&b"], None, str(tmp_path))
        npx = windows_arguments(["npx", "this & that"], None, str(tmp_path))
        with pytest.raises(UsageError, match="batch file"):
            windows_arguments(["npx", "a&b"], None, str(tmp_path))
    assert python == [str(tmp_path / "python.exe"), "a&b"]
    assert npx == [str(tmp_path / "npx.cmd"), "this & that"]


@needs_adb
@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="POSIX terminals")
def test_a_servers_streams_pass_untouched_and_questions_go_to_the_terminal():
    ours, theirs = os.openpty()
    # It opens the terminal as the leader of a new session, and so gets it for its own.
    opening = ["sh", "-c", f'exec 9<>{os.ttyname(theirs)}; exec "$@"', "sh"]
    agent = "sh", "-c", "adb shell pm clear a.b </dev/null >&2; cat"
    data = b'{"jsonrpc": "2.0"}\r\n\xff\x00y\n'
    with (
        serve_phone() as server,
        subprocess.Popen(
            [*opening, sys.executable, "-m", "mobile_explorer_app", "attach", "--", *agent],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        ) as attached,
        open(ours, "r+b", buffering=0) as terminal,  # noqa: PTH123
    ):
        attached.stdin.write(data)
        attached.stdin.flush()
        assert b"`pm clear a.b`" in terminal.read(1000)
        terminal.write(b"n\n")
        assert attached.communicate()[0] == data
    os.close(theirs)
    assert attached.returncode == 0 and not any("clear" in each for each in server.requests)
