"""Phones and served models, through the real clients and loopback servers."""

import pytest
from PySide6.QtTest import QTest

from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._screens.actions import Action
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.finger import Finger
from tests.support.scripted_run import DARK_THEME, HurriedClock, Script, record


@pytest.fixture
def server():
    with serve_phone(clock=HurriedClock()) as server:
        yield server


@pytest.fixture
def on_phone(server, open_window):
    def open_on_phone(moves):
        return open_window(
            moves, clock=lambda: server.android.clock, device="adb", agent="sequential"
        )

    return open_on_phone


def finger(server):
    return Finger(server.android.phone, server.android.clock)


def test_adb_is_left_alone_until_the_list_is_opened(server, user):
    user.wait(lambda: user.scene().frame)
    assert not server.requests
    user.choose("Device", "Loopback Phone (USB)")
    user.wait(lambda: user.runner.device_info and user.runner.device_info.real)


def test_with_no_adb_server_the_picker_says_what_to_do(user):
    user.choose("Device", "No phone is attached")
    user.wait(lambda: "adb" in user.notices() and user.scene().frame is None)


def test_the_picker_follows_a_phone_and_explains_each_state(server, on_phone):
    server.state = "unauthorized"
    user = on_phone(())
    user.wait(lambda: "Allow USB debugging" in user.notices())
    server.state, server.android.locked = "device", True
    user.wait(lambda: "locked" in user.notices())
    server.android.locked = False
    user.wait(lambda: user.scene().frame and not user.notices())
    server.state = None
    user.wait(lambda: "not attached" in user.notices() and user.scene().frame is None)


def test_the_idle_mirror_is_live_and_takes_taps_drags_and_keys(server, on_phone):
    user, android = on_phone(()), server.android
    user.wait(lambda: user.scene().frame)
    launcher = user.scene().frame.phash
    finger(server).open("Settings").tap("Search settings")
    user.wait(lambda: user.scene().frame.phash != launcher)
    view = user.panels.mirror.view
    user.press("Take over")
    QTest.keyClicks(view, "a&b $x")
    user.wait(lambda: android.phone.truth.field_text() == "a&b $x")
    user.tap((540, 1200))
    user.drag(view, user.on_mirror((540, 1800)), user.on_mirror((540, 900)))
    user.press("Back")
    user.wait(lambda: android.inputs[-1].kind == "back")
    tap, swipe, _ = android.inputs[-3:]
    assert tap.point == pytest.approx((540, 1200), abs=6)
    assert swipe.direction == "up"


def test_a_black_picture_is_shown_as_possibly_protected(server, on_phone):
    server.android.protected = True
    user = on_phone(())
    user.wait(lambda: "Possibly protected" in user.scene().remark)


@pytest.mark.parametrize("answer", ["Allow", "Decline", "Stop the run"])
def test_a_deletion_waits_for_a_yes(server, on_phone, answer):
    finger(server).open("Notes").tap("Groceries", "More options", "Delete")
    user = on_phone(["Delete"])
    user.start(goal="Delete this note")
    user.wait_for_pause()
    assert "tap 'Delete'" in user.labels()
    assert not user.find("Resume").isEnabled()
    assert not server.android.inputs
    user.press(answer)
    user.wait_for_end()
    assert bool(server.android.phone.truth.data()["notes"]["trash"]) == (answer == "Allow")
    assert user.dialog is None


def test_a_fork_on_a_phone_asks_before_it_repeats_a_side_effect(server, on_phone, tmp_path):
    record(tmp_path / "dark.mxs", (*DARK_THEME, Action("back")), device="adb")
    user = on_phone(()).open(tmp_path / "dark.mxs")
    user.press("Fork…")
    assert "You are asked before" in user.labels()
    user.press("Fork")
    assert "'Dark theme' again" in user.wait_for_pause().question
    assert not server.android.phone.truth.data()["settings"]["dark_theme"]
    user.press("Allow")
    assert user.wait_for_end().outcome == "done"
    assert user.events(ev.ScreenChecked, purpose="fork")[0].verdict.same


def test_the_window_says_when_screenshots_will_leave_the_machine(open_window, user, closed_port):
    class Distant(Script):
        info = ModelInfo("big-model", remote_host="models.example")

    distant = open_window(Distant(()))
    distant.wait(lambda: "will leave this machine, for models.example" in distant.notices())
    local = user.window.bench.settings.value.changed(
        model=f"http://127.0.0.1:{closed_port}/v1", model_name="m"
    )
    user.window.bench.settings.set(local)
    user.wait(lambda: user.find("Model").currentText() != local.model)
    assert not user.notices()
