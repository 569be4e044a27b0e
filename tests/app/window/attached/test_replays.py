"""A replay in the window, and the fork of an attached run."""

import pytest

from mobile_explorer_app._common.replays import Replay
from mobile_explorer_app._window.background.attachment import Attachment
from mobile_explorer_core._attach.command import OutsideAgent
from mobile_explorer_core._replay.plan import ReplayPlan
from mobile_explorer_core._settings.settings import Settings
from tests.app.window.attached.test_attached_run import OPEN_DISPLAY, OPEN_SETTINGS, attach, sent
from tests.support import replaying, scripted_run
from tests.support.attached_run import SMALL_AGENT, needs_adb, replies
from tests.support.models.chat_server import ChatServer


def open_replay(user, session, command=()):
    replay = Replay(session, ReplayPlan(), Settings(), OutsideAgent(command))
    user.window.attach(Attachment.of_replay(replay), stepping=True)


def test_our_agents_replay_is_stepped_changed_and_compared(user, tmp_path):
    scripted_run.record(tmp_path / "ours.mxs")
    open_replay(user, tmp_path / "ours.mxs")
    assert user.wait_for_pause().step == 1
    user.press("Step")
    assert user.wait_for_pause().pending.label == "Display"
    user.press("Resume")
    assert user.wait_for_end().outcome == "done"
    assert "Replay of ours.mxs: same." in user.notices()
    user.press("Step")
    user.wait_for_pause()
    user.press("Pick target")
    user.tap("Clock")
    user.wait(lambda: "tap 'Clock'" in user.status())
    user.press("Resume")
    user.wait(lambda: "differs at step 1" in user.notices())
    captions = [gesture.caption for gesture in user.scene().gestures]
    assert captions == ["Expected: open app 'Settings'", "Took: tap 'Clock'"]
    user.wait(lambda: user.window.bench.review.diagnosis)
    assert user.window.bench.review.cause is None
    assert "Replay of ours.mxs: differs at step 1" in user.rows("Steps")[0][0]
    user.press("Compare with the original")
    user.wait(lambda: "original" in user.find("Name of A").text())
    assert user.find("Name of B").text().startswith("B · replay")


def test_a_commands_replay_stops_at_a_breakpoint(user, tmp_path):
    session = replaying.record(tmp_path / "theirs.mxs")
    user.window.bench.settings.toggle_step(3)
    open_replay(user, session, replaying.agent())
    user.wait_for_pause()
    user.press("Resume")
    assert user.wait_for_pause().reason == "Breakpoint on step 3"
    user.press("Resume")
    user.wait(lambda: "Replay of theirs.mxs: same." in user.notices())


@needs_adb
@pytest.mark.slow
def test_the_fork_of_an_attached_run_goes_on_with_the_same_agent(user):
    with ChatServer() as model:
        model.replies = replies(OPEN_SETTINGS, OPEN_DISPLAY, "done")
        attach(user, [*SMALL_AGENT, "Look around"], model)
        user.wait_for_end()
        original, asked = user.window.bench.session.path, len(model.bodies)
        model.replies = replies("input keyevent 3", "done")
        user.window.bench.commands.fork.trigger()
        user.find("Step").setValue(2)
        user.press("Fork")
        user.press("Attach")
        user.wait(lambda: "The fork has ended" in user.notices())
    assert (user.state.driver, user.state.started.replay_of) == ("command", original.name)
    assert sent(user) == [("action", "Settings"), ("action", "home")]
    assert len(model.bodies) - asked == 2, "the first step's reply came from the tape"


def test_a_session_of_the_library_is_chosen_as_the_phone(user, home):
    path = home / "sessions" / "ours.mxs"
    path.parent.mkdir(parents=True, exist_ok=True)
    scripted_run.record(path)
    user.window.bench.library.rescan()
    user.wait(lambda: user.window.bench.library.entries)
    user.panels.run_bar.devices.extras["Session…"]()
    user.press("Use as the phone")
    assert user.window.bench.settings.value.device == f"session:{path}"
    user.wait(lambda: user.runner.device_info and "Tape" in user.runner.device_info.name)
