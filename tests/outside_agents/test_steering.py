"""Published agents, unchanged, with a scripted model. docs/attach.md shows how to run these."""

import json
import os
import re
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from mobile_explorer_core._attach.adb.target import open_target
from mobile_explorer_core._attach.presets import find_preset
from mobile_explorer_core._basics.clock import VirtualClock, WallClock
from mobile_explorer_core._control.run_control import Breakpoints, RunControl
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._screens.actions import Action
from tests.support.attached_run import attached, replies
from tests.support.phones.adb_server import serve_phone

pytestmark = pytest.mark.slow

KEY = "sk-for-no-server-0123456789"
MIDSCENE_SCRIPT = """
const { agentFromAdbDevice } = require('@midscene/android');
agentFromAdbDevice().then((agent) => agent.aiAct(process.argv[1])).then(() => process.exit(0));
"""


class OpenAutoGlm:
    """It has no telemetry."""

    preset, variable = "open-autoglm", "OPEN_AUTOGLM"
    greetings = ("Hello",)
    done = 'finish(message="Done")'

    def command(self, folder):
        return [f"PHONE_AGENT_API_KEY={KEY}", f"{folder}/.venv/bin/python", f"{folder}/main.py"]

    def tap(self, x, y):
        return f'It is there. do(action="Tap", element=[{x}, {y}])'

    def type(self, text, x, y):
        return [self.tap(x, y), f'do(action="Type", text="{text}")']

    def launch_settings(self):
        return 'do(action="Launch", app="Settings")'


class Midscene:
    """It reports and traces only to servers that it is given, and is given none."""

    preset, variable = "midscene", "MIDSCENE"
    greetings = ()
    done = '<complete success="true">Done</complete>'

    def command(self, folder):
        model = f"API_KEY={KEY}", "NAME=scripted", "FAMILY=qwen3-vl"
        variables = [f"MIDSCENE_MODEL_{each}" for each in model]
        return [*variables, f"NODE_PATH={folder}/node_modules", "node", "-e", MIDSCENE_SCRIPT]

    def tap(self, x, y):
        return self._action("Tap", locate=self._place(x, y))

    def type(self, text, x, y):
        return [self._action("Input", value=text, locate=self._place(x, y))]

    def launch_settings(self):
        return self._action("Launch", uri="com.android.settings")

    def _place(self, x, y):
        return {"prompt": "it", "bbox": [x - 5, y - 5, x + 5, y + 5]}

    def _action(self, kind, **given):
        told = f"<action-param-json>{json.dumps(given)}</action-param-json>"
        return f"<thought>It is there.</thought><action-type>{kind}</action-type>{told}"


class MobileAgent:
    """Version 3.5. It has no telemetry, and no server but the one that it is given."""

    preset, variable = "mobile-agent", "MOBILE_AGENT"
    greetings = ()

    def __init__(self):
        self.done = self._action("terminate", status="success")

    def command(self, folder):
        # It imports this, and so PyTorch, for a function that it then replaces.
        Path("qwen_vl_utils.py").write_text("smart_resize = None")
        # It opens its screenshots as "file://" and a relative path.
        Path("file:").symlink_to(".")
        script = f"{folder}/Mobile-Agent-v3.5/mobile_use/run_gui_owl_1_5_for_mobile.py"
        options = "--api_key", KEY, "--model", "scripted", "--instruction"
        return ["PYTHONPATH=.", f"{folder}/.venv/bin/python", script, *options]

    def tap(self, x, y):
        return self._action("click", coordinate=[x, y])

    def type(self, text, x, y):
        if " " in text:
            pytest.skip("It does not quote a text for the phone's shell.")
        return [self.tap(x, y), self._action("type", text=text)]

    def launch_settings(self):
        return self._action("open", text="settings")

    def _action(self, kind, **given):
        call = {"name": "mobile_use", "arguments": {"action": kind, **given}}
        return f"Action: It is there.\n<tool_call>\n{json.dumps(call)}\n</tool_call>"


def if_installed(agent):
    """A mark, so that it is skipped before the network namespace is checked."""
    reason = f"{agent.variable} does not name its folder"
    absent = pytest.mark.skipif(not os.environ.get(agent.variable), reason=reason)
    return pytest.param(agent, marks=absent, id=agent.preset)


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
        # Midscene closes the keyboard with Escape, for which we have no action.
        assert set(re.findall(r"not understood: (.*)\.", run.notes)) <= {"input keyevent"}
        assert "HEARD" not in run.notes
        assert set(chat.keys) == {f"Bearer {KEY}"}

    return start


def where(*path):
    """The last of these labels, once the others have been tapped on a new phone."""
    phone = VirtualPhone(clock := VirtualClock())
    for label in path:
        element = next(each for each in phone.capture().elements if each.label == label)
        phone.perform(element.tap())
        clock.sleep(2)
    return element.centre


def thousandths(*path):
    x, y = where(*path)
    return round(x / 1.08), round(y / 2.4)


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
