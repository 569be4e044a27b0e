"""`run`, and what the command line does with unusable input."""

import json
import subprocess
import sys
from importlib.metadata import version

import pytest

from mobile_explorer_app import main
from mobile_explorer_app._cli.terminal_watcher import TerminalWatcher
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._record.events import Noted
from mobile_explorer_core._settings.settings import Settings, load_settings, save_settings
from mobile_explorer_sessions import Session

GOAL = "Turn on dark theme"
QUICK = ("--think-time", "0", "--agent", "sequential", "--max-steps", "1")


def test_the_first_run_probes_and_turns_the_setting_on(command):
    summary = command.json("run", GOAL, "--think-time", "4")
    assert (summary["outcome"], summary["simulated"]) == ("done", True) and summary["probes"]
    assert command.json("show", summary["session"]).items() >= summary.items()
    with Session(summary["session"]) as session:
        last = ELEMENTS.load(session, session.state().steps[-1].started.screen.elements)
    assert next(each.checked for each in last if each.label == "Dark theme") is True


def test_any_other_outcome_has_exit_status_1(capsys):
    assert main(["run", GOAL, *QUICK]) == 1
    assert "step_limit" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        (["--model", "missing.gguf"], "missing.gguf"),
        (["--device", "recording:nowhere"], "nowhere"),
        (["--device", "adb:none"], "adb"),
        (["--device", "toaster"], "toaster"),
        (["--depth", "9"], "--depth"),
        (["--depth", "deep"], "--depth"),
        (["--delta", "65"], "--delta"),
        (["--revisit-penalty", "nan"], "--revisit-penalty"),
        (["--think-time", "-1"], "--think-time"),
        (["--agent", "other"], "explorer"),
        (["--config", "missing.toml"], "missing.toml"),
        (["--colour"], "--colour"),
    ],
)
def test_unusable_input_gets_one_line_and_leaves_no_session(command, home, arguments, complaint):
    assert complaint in command.refusal("run", GOAL, *arguments)
    assert not list(home.rglob("*.mxs"))


@pytest.mark.parametrize("goal", [" ", "x" * 10_001])
def test_an_empty_or_endless_goal_is_refused(command, goal):
    assert "The goal is" in command.refusal("run", goal)


def test_an_existing_file_is_not_recorded_over(command, tmp_path):
    path = tmp_path / "mine.mxs"
    path.write_text("precious")
    assert "mine.mxs" in command.refusal("run", GOAL, "--session", path)
    assert path.read_text() == "precious"


def test_options_override_a_config_as_notepad_saves_it(tmp_path, capsys):
    path = tmp_path / "réglages à moi.toml"
    path.write_bytes("\ufeffagent = 'Paper'\r\ndepth = 4\r\n\r\ndelta = 3 # δ\r\n".encode())
    main(["run", GOAL, "--config", str(path), "--delta", "5", *QUICK, "--json"])
    with Session(json.loads(capsys.readouterr().out)["session"]) as session:
        used = session.state().started.settings
    assert (used["depth"], used["delta"]) == (4, 5)


@pytest.mark.parametrize(
    "content, complaint",
    [
        (b"dept = 1", "dept: there is no such setting"),
        (b"depth = 99", "depth"),
        (b"depth = ", "not valid TOML"),
        (b"[switches]\nflying = true", "switches.flying"),
        ("depth = 1".encode("utf-16"), "Save it as UTF-8"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_config_is_named_with_its_fault(command, tmp_path, content, complaint):
    (path := tmp_path / "bad.toml").write_bytes(content)
    line = command.refusal("run", GOAL, "--config", path)
    assert "bad.toml" in line and complaint in line


def test_a_warning_is_told_even_when_only_json_is_wanted(tmp_path, capsys):
    (path := tmp_path / "rules.toml").write_text("deny = [{ app = 'Bnak' }]")
    main(["run", GOAL, "--config", str(path), *QUICK, "--json"])
    printed = capsys.readouterr()
    assert json.loads(printed.out) and "Step 1" not in printed.err
    assert printed.err.startswith("WARNING: The deny rule for the app 'Bnak'")


@pytest.mark.parametrize("kind", ["untrusted_tree", "disconnected"])
def test_so_is_a_run_that_goes_on_blind_or_waits(kind, capsys):
    TerminalWatcher(RunControl(), quiet=True).event(Noted(kind=kind, message="Mind this."))
    assert "Mind this." in capsys.readouterr().err


def test_saved_settings_load_the_same(tmp_path):
    settings = Settings(budget=2.5, switches={"routes": False}, deny=[{"label": '删除 "x"'}])
    save_settings(settings, tmp_path / "saved.toml")
    assert load_settings(tmp_path / "saved.toml") == settings


def test_version_and_help_load_neither_qt_nor_torch():
    code = (
        "import sys; from mobile_explorer_app import main; main(['--version']); main(['--help']);"
        "print({'torch', 'PySide6'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, encoding="utf-8")
    assert printed.startswith(f"mobile-explorer {version('mobile-explorer')}\n")
    assert "tune" in printed and printed.endswith("set()\n")
