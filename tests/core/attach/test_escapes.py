"""An agent that goes round us is told of, and one that only seemed to is cleared."""

import pytest

from mobile_explorer_core._analysis.problems import problems
from mobile_explorer_core._attach import silence
from mobile_explorer_core._attach.adb.target import open_target
from mobile_explorer_core._basics.clock import VirtualClock
from tests.support.attached_run import eventually, standing_by
from tests.support.models.chat_client import look_and_ask
from tests.support.phones.finger import Finger


def warnings(run):
    return [each.message for each in problems(run.sink.events) if each.kind == "warning"]


@pytest.mark.parametrize("look", ["screencap -p", "uiautomator dump /dev/tty"])
@pytest.mark.parametrize("touches_later", [False, True])
def test_a_screen_that_keeps_changing_with_no_input(
    tmp_path, listened, server, look, touches_later
):
    finger = Finger(server.android.phone, server.android.clock)
    with standing_by(tmp_path, listened) as run:
        for app in ("Settings", "Clock", "Notes"):
            finger.open(app).look()
            run.shell(look)
        run.wait_for_note(silence.NO_INPUTS)
        run.shell("input tap 540 60" if touches_later else "input keyevent 3")
    assert (silence.NO_INPUTS in warnings(run)) != touches_later


def test_a_screen_that_stays_or_follows_the_inputs_is_no_cause(tmp_path, listened, server):
    with standing_by(tmp_path, listened) as run:
        for package in ("com.android.settings", "com.example.notes", "com.android.settings"):
            run.shell(f"monkey -p {package} 1")
            for _ in range(3):
                run.shell("screencap -p")
                server.android.clock.sleep(61)
    assert silence.NO_INPUTS not in run.notes


def test_warnings_about_a_slow_start_are_withdrawn(tmp_path, listened, model, monkeypatch):
    monkeypatch.setattr(silence, "_PATIENCE_SECONDS", 0)
    with standing_by(tmp_path, listened, model.url) as run:
        eventually(lambda: warnings(run) == [silence.NO_ADB, silence.NO_MODEL_CALL])
        look_and_ask(run).result()
    assert not warnings(run)


@pytest.mark.slow
def test_an_agents_own_driver_is_told_that_exploring_holds_the_slot(tmp_path, server):
    device = open_target("adb", VirtualClock(), explore=True)
    with standing_by(tmp_path, device, explore=True, approve_all=True) as run:
        run.shell("am instrument -w io.appium.uiautomator2.server.test/.Runner")
        run.wait_for_note("--explore holds it")
    device.close()
