"""A script that records itself, steered from the window."""

import pytest

from tests.support.sessions.recording_script import RecordingScript


@pytest.fixture
def script(tmp_path):
    script = RecordingScript(tmp_path / "script.mxs", paused=True)
    script.start()
    return script


def held_at(user, step):
    user.wait(lambda: user.runner.pause and user.runner.pause.step == step)
    return user.runner.pause


def test_it_is_stepped_and_run_to_a_breakpoint(user, script):
    held_at(user.open(script.recorder.path), 1)
    user.press("Step")
    assert held_at(user, 1).pending.point == (1, 1) and script.sent == []
    change = user.find("Change action…")
    assert not change.isEnabled() and "sends its own inputs" in change.toolTip()
    user.tab("Breakpoints")
    user.fill("Break on Text", "page 3")
    user.press("Resume")
    assert "page 3" in held_at(user, 3).reason and script.sent == [1, 2]
    user.press("Resume")
    user.wait(lambda: user.status().startswith("Done"))
    assert script.sent == [1, 2, 3] and not user.find("Stop").isEnabled()


def test_stop_ends_it(user, script):
    held_at(user.open(script.recorder.path), 1)
    user.press("Stop")
    user.wait(lambda: user.state.finished and not script.is_alive())
    assert (user.state.finished.outcome, script.sent) == ("stopped", [])


def test_a_second_window_only_follows_and_closing_the_first_lets_it_go(open_window, script):
    first, second = open_window(), open_window()
    held_at(first.open(script.recorder.path), 1)
    pause = second.open(script.recorder.path).find("Pause")
    assert not pause.isEnabled() and "Another window" in pause.toolTip()
    first.window.quit()
    second.wait(lambda: second.state.finished)
    assert script.sent == [1, 2, 3]
