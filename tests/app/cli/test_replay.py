"""The `replay` command."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from mobile_explorer_app import main
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Library
from tests.support import scripted_run
from tests.support.replaying import Settled, agent, record
from tests.support.sessions.session_files import MARKUP, state_of


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return record(tmp_path_factory.mktemp("tapes") / "dark.mxs", goal=MARKUP)


@pytest.fixture
def suite(recorded, tmp_path):
    folder = tmp_path / "mes essais [é]"
    (folder / "deeper").mkdir(parents=True)
    for name in ("a.mxs", "b.MXS", "deeper/c.mxs", ".hidden.mxs"):
        shutil.copyfile(recorded, folder / name)
    Library().mark(folder / "b.MXS", 2, Action("tap", label="Night Light"))
    Library().mark(folder / "deeper/c.mxs", 1, Action("tap", label="Display"))
    return folder


def replay(*arguments, code="loop()"):
    return main(["replay", *map(str, arguments), "--", *agent(code)])


def test_json_is_one_object_whatever_the_command_prints(recorded, capfd):
    assert replay(recorded, "--json", code="print('noise'); loop()") == 0
    (run,) = json.loads(capfd.readouterr().out)["runs"]
    fixed = {name: run[name] for name in ("session", "result", "step", "difference")}
    assert fixed == {"session": str(recorded), "result": "same", "step": None, "difference": None}
    assert Path(run["replay"]).parent == Library().folder


def test_a_folder_gives_a_table_a_status_and_junit(suite, tmp_path, capfd):
    junit = tmp_path / "results" / "replay.xml"
    code = "print('\\x1b[2J\\0' + goal, flush=True); loop()"
    assert replay(suite, suite / "a.mxs", "--jobs", 3, "--junit", junit, code=code) == 1
    printed = capfd.readouterr()
    assert printed.out.endswith("2 of 3 passed: 1 same, 1 unfixed, 1 fixed.\n")
    assert "The right action is tap 'Night Light'" in printed.out
    assert "3/3" in printed.err
    root = ElementTree.parse(junit).getroot()
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "0"]
    (failed,) = root.findall(".//testcase[failure]")
    assert (Path(failed.get("name")).name, failed[0].get("message")) == (
        "b.MXS",
        "unfixed at step 2",
    )
    assert MARKUP in failed.find("system-out").text
    with Image.open(junit.with_name("b-step-2.png")) as picture:
        rings = [picture.getpixel((540, y)) for y in (785 - 60, 585 - 42)]
    assert [green > red for red, green, _ in rings] == [True, False]


def test_an_agent_that_hangs_is_ended_by_the_timeout(recorded, capfd):
    assert replay(recorded, "--timeout", 1, "--json", code="import time; time.sleep(600)") == 1
    (run,) = json.loads(capfd.readouterr().out)["runs"]
    assert run["result"] == "error"
    assert run["difference"] == "It had not ended after 1 s. --timeout allows more."


def test_an_error_shows_what_the_command_printed(suite, capfd):
    assert replay(suite, "--jobs", 2, code="raise KeyError('gone')") == 1
    assert capfd.readouterr().out.count("| KeyError: 'gone'") == 3


def test_with_no_model_given_no_server_is_asked(recorded, closed_port, monkeypatch, capfd):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{closed_port}/v1")
    assert replay(recorded, code="loop(lambda: ['Other', texts()])") == 1
    assert "differs at step 1" in capfd.readouterr().out


def test_replays_are_recorded_beside_one_another(recorded, tmp_path):
    for _ in range(2):
        replay(recorded, "--record-to", tmp_path / "out", "--until", 1)
    names = sorted(each.name for each in (tmp_path / "out").glob("*.mxs"))
    assert names == ["dark-replay-2.mxs", "dark-replay.mxs"]


def test_unusable_input_is_refused_before_anything_runs(command, recorded, tmp_path):
    def refusal(*arguments):
        return command.refusal("replay", recorded, *arguments, "--", *agent("open('ran', 'w')"))

    blind = record(tmp_path / "blind.mxs", ["done"], "ask('Hi')")
    (tmp_path / "empty").mkdir()
    assert "blind.mxs cannot be replayed: it has no screens" in refusal(blind)
    assert "holds no session" in refusal(tmp_path / "empty")
    assert "missing.mxs" in refusal(tmp_path / "missing.mxs")
    assert "regular expression" in refusal("--ignore", "(")
    assert "--until" in refusal("--until", "0")
    assert "address" in refusal("--model", "navigator")
    assert "XML file" in refusal("--junit", recorded)
    assert "no device" in refusal("--device", "toaster")
    assert "no such program" in command.refusal("replay", recorded, "--", "no-such-agent")
    assert Library().entries() == []


def test_a_sessions_goal_never_becomes_code_or_an_option(command, recorded, tmp_path):
    in_a_script = "--", "sh", "-c", 'echo "{goal}"'
    assert "argument of its own" in command.refusal("replay", recorded, *in_a_script)
    dashed = record(tmp_path / "dashed.mxs", ["done"], goal="--delete")
    assert "dash" in command.refusal("replay", dashed, "--", *agent())


def test_a_password_for_a_live_phone_must_be_given(command, tmp_path):
    phone = Settled("Settings", "Network & internet", "Wi-Fi", "Studio")
    path = record(tmp_path / "wifi.mxs", ["input text hunter2", "done"], phone=phone)
    refusal = command.refusal("replay", path, "--device", "virtual", "--", *agent())
    assert "password at step 1" in refusal


def test_with_no_command_our_own_agent_is_replayed(tmp_path, capfd):
    ours, config = tmp_path / "ours.mxs", tmp_path / "changed.toml"
    scripted_run.record(ours)
    assert main(["replay", str(ours), "--json"]) == 0
    (run,) = json.loads(capfd.readouterr().out)["runs"]
    assert (run["result"], state_of(run["replay"]).started.replay_of) == ("same", "ours.mxs")
    config.write_text("[switches]\nnotes = true")
    assert main(["replay", str(ours), "--config", str(config)]) == 1
    assert "differs at step 1" in capfd.readouterr().out


def test_another_agents_run_needs_its_command(recorded, capfd):
    assert main(["replay", str(recorded)]) == 2
    assert "Give its command" in capfd.readouterr().err
