"""`session:FILE`: a recorded run as a phone."""

import adbutils
import pytest
import uiautomator2

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import NotRecordedError, UsageError
from mobile_explorer_core._devices.adb_server.server import serve_device
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import export_session, import_runs
from mobile_explorer_sessions._store.tapes import open_tape
from tests.support.engine_run import Phone
from tests.support.phones.finger import Finger
from tests.support.scripted_run import DARK_THEME, SETTINGS, TO_PASSWORD, record
from tests.support.sessions.session_files import released_session, state_of, trajectories


@pytest.fixture(scope="module")
def dark_theme(tmp_path_factory):
    record(path := tmp_path_factory.mktemp("tapes") / "thème sombre.mxs")
    return path


@pytest.fixture
def finger_on(request):
    def opened(path):
        clock = VirtualClock()
        request.addfinalizer((device := open_device(f"session:{path}", clock)).close)
        return Finger(device, clock)

    return opened


def is_dark(screen):
    return next(each for each in screen.elements if each.label == "Dark theme").checked


def test_the_same_action_moves_on_wherever_it_lands_on_the_control(dark_theme, finger_on):
    finger = finger_on(dark_theme).open("com.android.settings")
    left, top, _, _ = next(x for x in finger.look().elements if x.label == "Display").bounds
    assert is_dark(finger.send("tap", (left + 5, top + 5)).look()) is False
    assert is_dark(finger.tap("Dark theme").look()) is True


def test_what_was_not_recorded_leaves_the_screen_as_it_was(dark_theme, finger_on):
    finger = finger_on(dark_theme).open("Settings")
    before = finger.look()
    for attempt in (finger.back, lambda: finger.tap("Network & internet"), finger.scroll):
        with pytest.raises(NotRecordedError, match="Not recorded"):
            attempt()
    assert finger.look() is before


@pytest.mark.slow
def test_our_agent_runs_on_it_to_the_same_end(dark_theme, finger_on, tmp_path):
    finger = finger_on(dark_theme)
    record(tmp_path / "again.mxs", DARK_THEME, phone=finger.device, clock=finger.clock)
    first, again = state_of(dark_theme), state_of(tmp_path / "again.mxs")
    assert [x.started.screen for x in again.steps] == [x.started.screen for x in first.steps]


@pytest.mark.slow
def test_adb_and_uiautomator2_read_it_as_often_as_they_like(dark_theme, finger_on):
    with serve_device(finger_on(dark_theme).device) as port:
        adb = adbutils.AdbClient(port=port).device()
        adb.shell("monkey -p com.android.settings 1")
        assert "com.android.settings" in adb.shell("dumpsys window")
        assert 'text="Display"' in adb.shell("uiautomator dump /dev/tty")
        assert adb.screenshot().size == (1080, 2400)
        phone = uiautomator2.connect(adb)
        phone(text="Display").click()
        assert 'text="Dark theme"' in phone.dump_hierarchy()
        phone.stop_uiautomator()


@pytest.mark.slow
def test_what_probes_saw_is_another_way(tmp_path, finger_on):
    slow = Reply(Action("finish"), "done", seconds=40.0)
    path, phone = tmp_path / "explored.mxs", Phone("Settings")
    record(path, [slow], phone=phone, clock=phone.clock, agent="explorer")
    hop = next(
        each.hops[0] for each in state_of(path).probes() if each.hops[0].started.action.label
    )
    finger = finger_on(path)
    start = finger.look().key
    assert finger.tap(hop.started.action.label).look().key == hop.finished.screen.key != start
    assert finger.back().look().key == start


def test_a_screen_that_came_twice_has_the_ways_of_both_visits(tmp_path, finger_on):
    record(
        path := tmp_path / "detour.mxs", [SETTINGS, "Network & internet", Action("back"), "Display"]
    )
    assert finger_on(path).open("Settings").tap("Display").look().title == "Display"


def test_a_screen_that_changed_by_itself_takes_as_long_again(tmp_path, finger_on):
    phone = Phone()

    def moves():
        phone.finger.open("Settings")
        yield Action("wait", seconds=30)

    record(path := tmp_path / "loading.mxs", moves(), phone=phone, clock=phone.clock)
    finger = finger_on(path)
    assert "launcher" in finger.look().package
    finger.clock.sleep(60)
    assert finger.look().package == "com.android.settings"


def test_a_masked_password_is_whatever_is_typed(tmp_path, finger_on):
    moves = [*TO_PASSWORD, Action("type", text="hunter2-secret"), "Cancel"]
    record(path := tmp_path / "wifi.mxs", moves)
    finger = finger_on(path).open("Settings").tap(*TO_PASSWORD[1:])
    for letter in "other":
        finger.send("type", text=letter)
    assert finger.tap("Cancel").look().title == "Wi-Fi"


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.slow
def test_a_file_of_each_format_goes_to_its_end(version, tmp_path, finger_on):
    path = released_session(tmp_path / "old.mxs", version)
    finger, last = finger_on(path), None
    with open_tape(path) as tape:
        assert any("simpler tree" in each for each in tape.lacks()) == (version < 3)
        scene = tape.scenes[0]
        while scene.way_on or scene.later:
            if scene.way_on:
                finger.device.perform(scene.way_on.action)
            scene = last = scene.way_on.to if scene.way_on else scene.later
            while finger.look().frame.sha != scene.screen.frame and finger.clock.now() < 300:
                pass
        labels = {each.label for each in finger.look().elements}
    assert last is tape.last
    assert last.screen.title in labels


@pytest.mark.slow
def test_an_import_goes_as_far_as_its_pictures(tmp_path, finger_on):
    import_runs(trajectories(tmp_path / "runs") / "theme", folder=tmp_path / "out")
    (path,) = (tmp_path / "out").glob("*.mxs")
    finger, steps = finger_on(path), state_of(path).steps
    for step in steps[:-1]:
        for each in step.inputs:
            finger.device.perform(each.started.action)
    assert finger.device.capture().frame.sha == steps[-1].started.screen.frame
    with open_tape(path) as tape:
        assert any("imported" in each for each in tape.lacks())


def test_what_is_no_tape_is_refused_with_the_reason(dark_theme, tmp_path):
    export_session(dark_theme, tmp_path / "shared.jsonl", "jsonl", redact=True)
    with pytest.raises(UsageError, match="redacted or not, lacks the screens"):
        open_device(f"session:{tmp_path / 'shared.jsonl'}", VirtualClock())
    with pytest.raises(UsageError, match="Name a session file"):
        open_device("session:", VirtualClock())
