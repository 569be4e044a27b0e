"""Published agents, unchanged, against their own sessions. REPLAYS says how many times."""

import json
import os
import socket
from functools import partial
from pathlib import Path

import pytest

from mobile_explorer_app import main
from mobile_explorer_core._basics.clock import WallClock
from tests.outside_agents import test_mobilerun
from tests.outside_agents.agents import (
    KEY,
    AppAgent,
    Minitap,
    OpenAutoGlm,
    if_installed,
    thousandths,
)
from tests.support.attached_run import replies
from tests.support.phones.adb_server import serve_phone
from tests.support.sessions.session_files import state_of

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

NEW_NOTE = ("Notes", "New note")
WRITE_NOTE = [("tap", NEW_NOTE[:1]), ("tap", NEW_NOTE), ("tap", (*NEW_NOTE, "Title"))]
WRITE_NOTE += [("type", "Call Ann"), ("tap", (*NEW_NOTE, "Save"))]
SAVE_TOO_SOON = [*WRITE_NOTE[:2], WRITE_NOTE[-1]]


class ScriptedAutoGlm(OpenAutoGlm):
    def prepare(self, folder, port, goal):
        return ["env", *self.command(folder), goal]

    def replies(self, steps):
        said = (
            self.tap(*thousandths(*value)) if kind == "tap" else self.type(value, 0, 0)[1]
            for kind, value in steps
        )
        return replies(*self.greetings, *said, self.done)


class Mobilerun:
    preset, variable = "mobilerun", "MOBILERUN"

    def prepare(self, program, port, goal):
        return [*test_mobilerun.command(Path.cwd()), goal]

    def replies(self, steps):
        clicks = (("click", value[-1]) if kind == "tap" else (kind, value) for kind, value in steps)
        return test_mobilerun.script(*clicks)


@pytest.mark.parametrize("device", ["virtual", "adb"])
@pytest.mark.parametrize(
    "agent", [if_installed(each()) for each in (ScriptedAutoGlm, Mobilerun, AppAgent, Minitap)]
)
def test_it_replays_the_same_and_a_change_is_told_at_its_step(
    agent, device, chat, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    prepare = partial(agent.prepare, Path(os.environ[agent.variable]), port)

    def run(*arguments, goal):
        main([*arguments, "--json", "--", "env", f"HOME={tmp_path}", *prepare(goal)])
        return json.loads(capfd.readouterr().out)

    def replay(*options, goal="{goal}"):
        (result,) = run("replay", "run.mxs", *options, goal=goal)["runs"]
        return result["result"], result["step"], result["difference"]

    chat.replies, goal = agent.replies(WRITE_NOTE), "Write a note"
    options = "--preset", agent.preset, "--device", device, "--model", chat.url, "--goal", goal
    with serve_phone(clock=WallClock()) as server:
        server.android.focus_section = []
        assert run("attach", *options, "--session", "run.mxs", goal=goal)["outcome"] == "done"
    calls = len(chat.bodies)
    for _ in range(int(os.environ.get("REPLAYS", 1))):
        assert replay() == ("same", None, None)
    result, step, difference = replay(goal="Write a letter")
    assert (result, step, len(chat.bodies)) == ("differs", 1, calls)
    assert "Write a letter" in difference
    chat.replies = agent.replies(SAVE_TOO_SOON)
    result, step, difference = replay("--model", chat.url)
    taps = [x for x in state_of("run.mxs").events if x.type == "input_started" and x.action.point]
    assert (result, step) == ("differs", taps[2].step)
    assert difference.startswith("The recording has tap ")
