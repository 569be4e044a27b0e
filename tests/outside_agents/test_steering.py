"""Published agents, unchanged, with a scripted model. See docs/reference/tests.md."""

import json
import os
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from mobile_explorer_core._analysis.problems import problems
from mobile_explorer_core._attach.adb.target import open_target
from mobile_explorer_core._attach.presets import find_preset
from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._control.run_control import Breakpoints, RunControl
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._screens.actions import Action
from tests.outside_agents.agents import (
    KEY,
    Midscene,
    MobileAgent,
    OpenAutoGlm,
    if_installed,
    thousandths,
    where,
)
from tests.support.attached_run import attached, replies
from tests.support.phones.adb_server import serve_phone

pytestmark = pytest.mark.slow


@pytest.fixture(params=[if_installed(each()) for each in (OpenAutoGlm, Midscene, MobileAgent)])
def agent(request):
    return request.param


@pytest.fixture
def start(agent, chat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["env", f"HOME={tmp_path}", *agent.command(Path(os.environ[agent.variable]))]

    @contextmanager
    def start(goal, device, script, breakpoints=None, **options):
        chat.replies = replies(*agent.greetings, *script, agent.done)
        control = RunControl()
        control.breakpoints = breakpoints or Breakpoints()
        options |= {"clock": WallClock(), "control": control, "preset": find_preset(agent.preset)}
        with attached([*command, goal], device, chat.url, **options) as run:
            yield run
        assert "not understood" not in run.notes
        assert "warning" not in [each.kind for each in problems(run.sink.events)]
        assert set(chat.keys) == {f"Bearer {KEY}"}

    return start


@pytest.mark.parametrize("through", ["virtual", "a second adb server"])
def test_it_is_held_at_a_breakpoint_and_its_action_is_changed(agent, start, through):
    wrong = agent.tap(*thousandths("Settings", "Display", "Auto-rotate screen"))
    script = agent.launch_settings(), agent.tap(*thousandths("Settings", "Display")), wrong
    with serve_phone(clock=WallClock()) as server:
        phone, server.android.focus_section = server.android.phone, []
        wanted = phone.truth.data()
        wanted["settings"]["dark_theme"] = True
        device = phone if through == "virtual" else open_target("adb", WallClock(), False)
        at_step = Breakpoints(steps=frozenset({3}))
        with closing(device), start("Turn on dark theme", device, script, at_step) as run:
            paused = run.next_pause()
            assert (paused.step, paused.hold.kind) == (3, "reply")
            run.control.step()
            paused = run.next_pause()
            assert (paused.pending.kind, paused.hold.kind) == ("tap", "input")
            run.control.change_action(Action("tap", where("Settings", "Display", "Dark theme")))
            run.control.resume()
            assert run.finish().outcome == "done"
    assert phone.truth.data() == wanted
    sent = [[each.started.action.kind for each in step.inputs] for step in run.state.steps]
    assert sent == [["open_app"], ["tap"], ["tap"], []]


def test_its_reply_is_edited_after_a_hold_that_has_to_be_kept_alive(agent, start):
    phone, points = VirtualPhone(WallClock()), Breakpoints(steps=frozenset({1}))
    with start("Open the clock", phone, [agent.launch_settings()], points) as run:
        run.next_pause()
        run.thread.join(6)
        run.control.edit_reply(agent.tap(*thousandths("Clock")))
        run.control.resume()
        assert run.finish().outcome == "done"
    assert [each.action.label for each in run.events("input_started")] == ["Clock"]
    assert len(run.state.steps[0].calls) == 1


@pytest.mark.parametrize("title", ["it's 5 & up", "买牛奶"])
def test_its_typing_arrives_and_is_recorded(agent, start, title):
    phone, path = VirtualPhone(WallClock()), ("Notes", "New note")
    script = [agent.tap(*thousandths(*path[:end])) for end in (1, 2)]
    script += [*agent.type(title, *thousandths(*path, "Title"))]
    script += [agent.tap(*thousandths(*path, "Save"))]
    with start("Write a note", phone, script) as run:
        assert run.finish().outcome == "done"
    assert title in [note["title"] for note in phone.truth.app("notes")["notes"]]
    assert title in [each.action.text for each in run.events("input_started")]


def test_exploring_adds_to_its_prompt_and_leaves_no_trace(agent, start, chat):
    phone, path = VirtualPhone(WallClock()), ("Settings", "Display", "Dark theme")
    wanted = phone.truth.data()
    wanted["settings"]["dark_theme"] = True

    def slowly(reply):
        return lambda body: time.sleep(4) or reply

    taps = [agent.tap(*thousandths(*path[:end])) for end in (1, 2, 3)]
    script = *map(slowly, taps[:2]), taps[2]
    with start("Turn on dark theme", phone, script, explore=True) as run:
        assert run.finish().outcome == "done"
    own = [each.action.label for each in run.events("input_started") if each.role == "action"]
    assert any(run.state.probes())
    assert tuple(own) == path and phone.truth.data() == wanted
    assert any("looking ahead" in json.dumps(body["messages"][-1]) for body in chat.bodies)
