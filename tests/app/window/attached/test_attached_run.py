"""An outside agent, steered from the window."""

import shlex
import sys

import pytest

from mobile_explorer_app._window.background.attachment import Attachment
from mobile_explorer_app._window.presenters.attach_form import AttachForm
from mobile_explorer_app._window.presenters.held_call import hold_text
from mobile_explorer_core._attach import silence
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action
from tests.support.attached_run import SMALL_AGENT, needs_adb, replies
from tests.support.models.chat_server import ChatServer
from tests.support.phones.adb_server import serve_phone

pytestmark = needs_adb

PYTHON = [sys.executable, "-I", "-S", "-c"]
OPEN_SETTINGS, OPEN_DISPLAY = "input tap 162 1956", "input tap 540 1689"


@pytest.fixture
def model():
    with ChatServer() as server:
        yield server


def attach(user, command, model=None, stepping=False, **choices):
    user.menu("Attach an agent…")
    user.fill("Command", command if isinstance(command, str) else shlex.join(command))
    user.fill("Model address", model.url if model else "")
    for name, entry in choices.items():
        user.choose(name, entry)
    if stepping:
        user.press("Step")
    user.press("Attach")


def sent(user):
    return [(x.role, x.action.label or x.action.kind) for x in user.events(ev.InputStarted)]


def test_its_action_is_changed_skipped_and_taken_over(user, model):
    model.replies = replies(OPEN_SETTINGS, OPEN_DISPLAY, OPEN_DISPLAY, "done")
    attach(user, [*SMALL_AGENT, "Look around"], model, stepping=True, Preset="Midscene")
    assert user.wait_for_pause().pending.label == "Settings"
    assert user.find("Hold").text()[:-3] in ("The agent times out in 0", "The agent times out in 1")
    edit = user.window.bench.commands.edit_reply
    assert not edit.isEnabled() and "not waiting for its model" in edit.toolTip()
    user.press("Pick target")
    user.tap("Clock")
    user.wait(lambda: "tap 'Clock'" in user.status())
    user.press("Step")
    user.wait_for_pause()
    user.press("Skip action")
    assert user.wait_for_pause().step == 3
    user.press("Take over")
    user.wait(lambda: user.panels.mirror.controlling)
    user.press("Home")
    user.press("Hand back")
    assert user.wait_for_end().outcome == "done"
    assert sent(user) == [("action", "Clock"), ("person", "home")]
    user.tab("Output")
    assert user.find("Output").toPlainText().split("\n")[:2] == [OPEN_SETTINGS, OPEN_DISPLAY]


def test_its_prompt_and_its_reply_are_edited(user, model):
    def obey(body):
        return OPEN_SETTINGS if "Settings" in body["messages"][0]["content"] else "input keyevent 3"

    model.replies = replies(obey)
    user.tab("Breakpoints")
    user.press("Before each reply")
    attach(user, [*SMALL_AGENT, "--stream", "Go home"], model)
    user.wait_for_pause()
    assert user.status().endswith("Reply: input keyevent 3")
    assert "only once it sends it" in user.find("Change action…").toolTip()
    user.press("Edit prompt…")
    user.fill("Prompt text 1", "Open Settings")
    user.press("Ask the model")
    user.wait(lambda: user.status().endswith(OPEN_SETTINGS))
    user.press("Resume")
    assert user.wait_for_pause().step == 2
    user.press("Edit reply…")
    user.fill("Reply", "done")
    user.press("Change")
    user.press("Resume")
    assert user.wait_for_end().outcome == "done"
    assert sent(user) == [("action", "Settings")]
    assert ["A person edited the reply" in row[0] for row in user.rows("Steps")] == [False, True]


def test_pause_and_stop_reach_an_agent_on_an_adb_phone(open_window, model):
    model.replies = replies("input keyevent 3")
    with serve_phone() as server:
        user = open_window()
        attach(user, [*SMALL_AGENT, "Go home"], model, Device="adb")
        user.wait(lambda: server.android.inputs)
        user.press("Pause")
        user.wait_for_pause()
        before = len(server.android.inputs)
        probe = user.find("Step probe")
        assert not probe.isEnabled() and "--explore" in probe.toolTip()
        user.press("Stop")
        assert user.wait_for_end().outcome == "stopped"
    assert len(server.android.inputs) == before and server.android.calls == []


def test_what_the_command_line_agreed_to_holds_for_each_run(open_window, model, tmp_path):
    form = AttachForm(command=shlex.join([*SMALL_AGENT, "Tidy up"]), model=model.url, device="adb")
    with serve_phone():
        user, named = open_window(), tmp_path / "first.mxs"
        attachment = Attachment(form, form.agent(), named, approve_all=True, may_probe=("Notes",))
        for first in (True, False):
            model.replies = replies("settings put global wifi_on 0", "done")
            user.window.attach(attachment, stepping=False) if first else user.press("Run")
            assert user.window.bench.runner.control.may_probe == ("Notes",)
            assert user.wait_for_end().outcome == "done"
            assert [note.kind for note in user.state.notes].count("approval") == 1
            assert (user.window.bench.session.path == named) is first


def test_a_breakpoint_that_cannot_be_hit_is_not_ignored_in_silence(user, model):
    model.replies = replies(OPEN_SETTINGS, "done")
    user.tab("Breakpoints")
    user.press("On Level 2")
    attach(user, [*SMALL_AGENT, "Open Settings"], model, stepping=True)
    user.wait_for_pause()
    assert "“On Level 2” cannot be hit" in user.notices()
    assert not user.find("On Level 2").isEnabled()


def test_an_agent_that_goes_round_the_proxies_is_reported_with_its_output(user):
    attach(user, [*PYTHON, "raise SystemExit('\x1b[31m<b>No phone</b>')"])
    assert user.wait_for_end().outcome == "error"
    for words in ("ADB PROXY HAS HEARD NO", "MODEL PROXY HAS HEARD NO", "line: <b>No phone</b>"):
        assert words in user.notices()
    user.press("Output")
    assert user.panels.output.isVisible()


def test_a_warning_about_a_slow_start_is_taken_back(user, model, monkeypatch):
    monkeypatch.setattr(silence, "_PATIENCE_SECONDS", 0)
    model.replies = replies(OPEN_SETTINGS, "done")
    attach(user, [*SMALL_AGENT, "Look around"], model, stepping=True)
    user.wait_for_pause()
    assert "warning" in [note.kind for note in user.state.notes]
    assert "HEARD" not in user.notices() and not user.panels.problems.seqs()


def test_the_command_is_remembered_without_its_key(open_window, model, home):
    model.replies = replies("done")
    user = open_window()
    # Only the model proxy can tell that this word is a key.
    attach(user, [*SMALL_AGENT, "--k", "opensesame", "Do nothing"], model)
    user.wait_for_end()
    user.press("Run")
    assert user.wait_for_end().outcome == "done" and model.keys == ["Bearer opensesame"] * 2
    user.window.quit()
    assert not [x for x in home.rglob("*") if x.is_file() and b"opensesame" in x.read_bytes()]

    user = open_window()
    user.press("Attach your own agent…")
    assert user.find("Command").text().endswith("'Do nothing'")
    assert user.find("Model address").text() == model.url
    user.press("Attach")
    assert "not remembered" in user.find("What is wrong").text()


def test_detaching_brings_our_own_agent_back(open_window):
    user = open_window(["Settings"])
    attach(user, [*PYTHON, ""])
    user.wait_for_end()
    user.press("Detach")
    user.start()
    assert user.wait_for_end().outcome == "done" and user.state.driver == "engine"
    assert "HEARD" not in user.notices()


def test_a_phone_that_is_not_there_is_reported(user):
    attach(user, [*PYTHON, ""], Device="adb")
    user.wait_for_end()
    assert "adb" in user.notices() and user.session.path is None
    assert user.find("Run").isEnabled()


@pytest.mark.parametrize(
    ("limit", "text"),
    [(100, "times out in 1:10"), (30, "has timed out"), (None, "is waiting")],
)
def test_the_hold_is_counted_down(limit, text):
    paused = ev.Paused(reason="", pending=Action("back"), hold=ev.Hold("input", limit), wall=70)
    assert hold_text(paused, now=100) == f"The agent {text}"
