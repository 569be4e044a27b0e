"""Recorded steps put to a model on a real socket."""

import json
import sys

import pytest
from PIL import Image

from mobile_explorer_app import main
from mobile_explorer_sessions import Library, Recorder, Session
from mobile_explorer_sessions._library.recheck import last_recheck
from tests.support.attached_run import SMALL_AGENT, needs_adb
from tests.support.attached_run import replies as served
from tests.support.models.chat_server import ChatServer, connect, fails, lists, says
from tests.support.scripted_run import record
from tests.support.sessions.session_files import contents, released_session


def tool(action, **arguments):
    call = {"name": "mobile_use", "arguments": {"action": action, **arguments}}
    return f"<tool_call>\n{json.dumps(call)}\n</tool_call>"


def click(x, y):
    return tool("click", coordinate=[x, y])


DEAD, DONE = click(500, 15), tool("terminate", status="success")
REPLIES = [DEAD, DEAD, DEAD, DONE]


@pytest.fixture
def server():
    with ChatServer() as server:
        yield server


@pytest.fixture
def run(server, tmp_path):
    """In a dialect that the model's name does not suggest."""
    server.replies = [says(each) for each in REPLIES]
    record(tmp_path / "run.mxs", connect(server, dialect="qwen3-vl"))
    return tmp_path / "run.mxs"


@pytest.fixture
def recheck(capsys, server):
    def ask(replies, *arguments):
        server.replies, server.bodies = [says(each) for each in replies], []
        status = main(["recheck", *map(str, arguments), "--model", server.url, "--json"])
        return json.loads(capsys.readouterr().out) | {"status": status}

    return ask


def changes(result):
    return [each["change"] for each in result["results"]]


def test_with_nothing_changed_the_original_requests_are_sent(server, run, recheck):
    original = server.bodies
    result = recheck(REPLIES, run)
    assert server.bodies == original and len(original) == 4
    assert result.items() >= {"steps": 4, "same": 4, "changed": 0, "fixed": 0, "broken": 0}.items()


def test_marks_and_a_pass_tell_fixed_from_broken(command, run, recheck):
    command.text("sessions", "mark", run, 1, "tap", "settings")
    with Session(run) as session:
        x, y = session.annotations().right_actions[1].point
    on_settings = click(x * 1000 // 1080 + 20, y * 1000 // 2400)
    replies = [on_settings, on_settings, click(505, 15), "no idea"]
    assert changes(recheck(replies, run)) == ["fixed", "changed", "same", "changed"]
    command.text("sessions", "judge", run, "passed")
    assert [each.change for each in last_recheck(run)] == ["fixed", "broken", "same", "broken"]
    assert changes(recheck(replies, run, "--marked")) == ["fixed"]


@pytest.mark.slow
def test_a_step_that_is_broken_or_still_wrong_fails(command, server, run, recheck, capsys):
    assert recheck(REPLIES, run)["status"] == 0
    command.text("sessions", "mark", run, 1, "back")
    for reply in (DEAD, click(500, 900), "no idea"):
        result = recheck([reply], run, "--marked", "--afresh")
        assert (changes(result), result["still_wrong"], result["status"]) == (["still_wrong"], 1, 1)
    assert main(["recheck", str(run), "--model", server.url, "--marked"]) == 1
    assert capsys.readouterr().out.startswith("still wrong")
    back = tool("system_button", button="Back")
    assert recheck([back, *REPLIES[1:]], run, "--afresh")["status"] == 0
    command.text("sessions", "judge", run, "passed")
    assert recheck([back], run, "--afresh")["status"] == 1


def test_a_marked_step_that_got_no_answer_does_not_pass(command, server, run, capsys):
    command.text("sessions", "mark", run, 4, "back")
    server.replies = [*map(says, REPLIES[:3]), fails(400, "Content filter")]
    assert main(["recheck", str(run), "--model", server.url]) == 1


@pytest.mark.slow
def test_an_interrupted_recheck_resumes(server, run, recheck, capsys):
    server.replies = [says(DEAD), says(DEAD), fails(401, "Bad key")]
    assert main(["recheck", str(run), "--model", server.url]) != 0
    capsys.readouterr()
    result = recheck(REPLIES[2:], run)
    assert (len(server.bodies), result["reused"], result["same"]) == (2, 2, 4)
    # That one came to its end, and another model may have the name by now.
    assert (recheck([DONE], run)["same"], len(server.bodies)) == (1, 4)
    server.replies = [says(DEAD), fails(401, "Bad key")]
    assert main(["recheck", str(run), "--model", server.url]) != 0
    capsys.readouterr()
    assert recheck(REPLIES, run, "--afresh")["reused"] == 0


@pytest.mark.parametrize("words", ["The maximum context length is 4096 tokens", "Content filter"])
def test_a_refused_prompt_neither_stops_a_recheck_nor_counts_as_broken(
    command, server, run, recheck, words
):
    command.text("sessions", "judge", run, "passed")
    server.replies = [*map(says, REPLIES[:3]), fails(400, words)]
    result = command.json("recheck", run, "--model", server.url)
    assert (changes(result)[3], result["same"], result["refused"]) == ("changed", 3, 1)
    assert recheck(REPLIES, run)["same"] == 4
    server.replies = [fails(400, words)]
    assert main(["recheck", str(run), "--model", server.url, "--afresh"]) == 1


@pytest.mark.slow
def test_another_prompt_or_dialect_is_built_from_the_recorded_request(
    server, run, recheck, tmp_path
):
    original = server.bodies
    (prompt := tmp_path / "my prompt.txt").write_text("Be brief.", "utf-8-sig")
    recheck(REPLIES, run, "--prompt-file", prompt)
    assert all("Be brief." in str(each["messages"][0]) for each in server.bodies)
    assert [x["messages"][1:] for x in server.bodies] == [x["messages"][1:] for x in original]
    prompt.write_text("Be thorough.")
    assert recheck(REPLIES, run, "--prompt-file", prompt)["reused"] == 0
    server.listings = [lists("another-model")]
    assert changes(recheck(["Action: back"], run)) == ["changed"] * 4
    assert "mobile_use" not in str(server.bodies[0])


def outside_run(path, *replies):
    picture = Image.new("RGB", (1000, 2000), "white")
    with Recorder("打开设置", path, agent="mine", settings={"depth": "deep"}) as recorder:
        for number, reply in enumerate(replies):
            recorder.screen(picture)
            recorder.model_call(f"第 {number} 步?", reply, system="Mine.", pictures=[picture])
            recorder.action("tap", (500, 600))
        recorder.verdict(True)
    return path


def test_an_outside_agent_is_sent_its_own_prompt_and_read_in_its_own_format(
    server, recheck, tmp_path
):
    path = outside_run(tmp_path / "mine.mxs", *['do(action="Tap", element=[500, 300])'] * 2)
    replies = ['Hm.\ndo(action="Tap", element=[505, 301])', 'do(action="Back")']
    assert changes(recheck(replies, path)) == ["same", "broken"]
    system, user = server.bodies[1]["messages"]
    assert "Mine." in str(system["content"])
    assert [part["type"] for part in user["content"]] == ["text", "image_url"]
    assert user["content"][0]["text"] == "第 1 步?"


def test_a_scripts_tool_calls_and_their_answers_are_sent_as_it_sent_them(server, recheck, tmp_path):
    call = {"id": "c7", "type": "function", "function": {"name": "poke", "arguments": "{}"}}
    chat = [
        {"role": "user", "content": "Go"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c7", "content": "Poked."},
    ]
    with Recorder("Go", tmp_path / "mine.mxs") as recorder:
        recorder.screen(Image.new("RGB", (100, 200)))
        recorder.model_call(chat, "Done.")
    assert changes(recheck(["Done."], recorder.path)) == ["same"]
    assert (server.bodies[0]["messages"], server.bodies[0]["temperature"]) == (chat, 0)


def test_a_format_that_no_dialect_reads_is_never_called_broken(recheck, tmp_path):
    path = outside_run(tmp_path / "mine.mxs", "§ poke 7", "§ poke 7")
    assert changes(recheck(["§ poke 7", "§ poke 7, then"], path)) == ["same", "changed"]


def test_a_read_only_file_of_format_1_is_rechecked_and_left_alone(server, tmp_path, capsys):
    path = released_session(tmp_path / "old" / "run.mxs")
    path.chmod(0o444)
    before = contents(path.parent)
    assert main(["recheck", str(path.parent), "--model", server.url]) == 0
    printed = capsys.readouterr()
    assert "on 3 of the steps" in printed.out and "not kept" in printed.err
    assert contents(path.parent) == before


def test_steps_with_no_prompt_and_no_screenshot_are_left_out(command, server, recheck, tmp_path):
    step = {"task_goal": "Go", "prediction": "Home.", "action": {"action_type": "navigate_home"}}
    (tmp_path / "night.json").write_text(json.dumps({"Task": {"traj": [step], "result": None}}))
    command.text("import", tmp_path / "night.json")
    result = recheck([DEAD], "--tag", "night")
    assert (result["steps"], result["skipped"], server.bodies) == (0, 1, [])


def test_unusable_input_is_refused(command, run):
    assert "There is no session to" in command.refusal("recheck")
    assert "--model" in command.refusal("recheck", run, "--prompt-file", __file__)
    assert "No such file" in command.refusal("recheck", run, "missing.mxs")
    for words, message in [
        ((9, "back"), "no step 9"),
        ((1, "tap"), "no action"),
        ((1, "tap", 5000, 5), "off the screen"),
        ((1, "tap", "Nothing such"), "no controls called"),
    ]:
        assert message in command.refusal("sessions", "mark", run, *words)
    assert not Library(run.parent).entries(problem="wrong_action")


ASKS_WITH_TOOLS = """
import json, os, subprocess, urllib.request
subprocess.run(["adb", "exec-out", "screencap", "-p"], stdout=subprocess.DEVNULL)
tools = [{"type": "function", "function": {"name": "poke"}}]
body = {"model": "m", "messages": [{"role": "user", "content": "Go"}], "tools": tools, "top_p": 0.5}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
urllib.request.urlopen(url, json.dumps(body).encode()).read()
"""


@pytest.fixture
def attach(server, tmp_path, capsys):
    def attach(replies, *agent):
        server.replies, path = served(*replies), tmp_path / "attached.mxs"
        where = ["--device", "virtual", "--model", server.url, "--session", str(path)]
        assert main(["attach", *where, "--", *agent]) == 0
        capsys.readouterr()
        return path, server.bodies

    return attach


@needs_adb
@pytest.mark.slow
def test_an_attached_run_is_diagnosed_and_sent_its_own_prompts(command, server, attach, recheck):
    replies = [*["input tap 540 40"] * 3, "done"]
    path, original = attach(replies, *SMALL_AGENT, "Go")
    assert {each["kind"] for each in command.json("show", path)["problems"]} == {
        "loop",
        "no_control",
    }
    assert changes(recheck(replies, path)) == ["same"] * 4
    assert [each["messages"] for each in server.bodies] == [each["messages"] for each in original]


@needs_adb
@pytest.mark.slow
def test_an_attached_agents_tools_and_sampling_go_with_its_prompt(server, attach, recheck):
    path, (original,) = attach(["done"], sys.executable, "-I", "-S", "-c", ASKS_WITH_TOOLS)
    recheck(["done"], path)
    assert server.bodies[0].items() >= (original | {"model": "some-model"}).items()
