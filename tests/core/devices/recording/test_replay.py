import json

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import NotRecordedError
from mobile_explorer_core._devices.recording import RecordedPhone
from mobile_explorer_core._screens.actions import Action
from tests.support.phones.droidbot import Crawler, launch, touch
from tests.support.phones.finger import Finger, centre
from tests.support.shared_data import RECORDINGS, needs_data

SETTINGS = "com.android.settings"


@pytest.fixture
def crawler(tmp_path):
    return Crawler(tmp_path / "crawl")


@pytest.fixture
def pages(crawler):
    """The ids of saved screens, by title. No event links them yet."""
    finger = Finger(crawler.device, crawler.clock)
    ids = {"home": crawler.save_state()}
    finger.open("Settings")
    for title in ("Display", "Battery"):
        finger.tap(title)
        ids[title] = crawler.save_state()
        finger.back()
    ids["Settings"] = crawler.save_state()
    return ids


def replay(folder, seed=0):
    clock = VirtualClock()
    return Finger(RecordedPhone(folder, clock, seed), clock)


def save(crawler, pages, *events):
    """Each event, as its input and the titles before and after, with a break after it."""
    for event, start, stop in events:
        crawler.save_event(event, pages.get(start, start), pages.get(stop, stop))
        crawler.seconds += 60


@pytest.mark.parametrize(
    "unrecorded",
    [
        lambda finger: finger.tap("Battery"),
        lambda finger: finger.hold("Display"),
        lambda finger: finger.send("tap", centre(finger.node("Display")), taps=2),
        lambda finger: finger.back(),
        lambda finger: finger.scroll(),
        lambda finger: finger.send("enter"),
        lambda finger: finger.open("Notes"),
    ],
    ids=["tap", "long press", "double tap", "back", "swipe", "enter", "other app"],
)
def test_what_the_crawl_never_did_is_not_recorded_and_leaves_the_screen(crawler, unrecorded):
    crawler.open("Settings").tap("Display")
    finger = replay(crawler.folder).open("Settings")
    before = finger.look()
    with pytest.raises(NotRecordedError, match="Not recorded"):
        unrecorded(finger)
    assert finger.look() is before


def test_a_tap_anywhere_on_the_control_is_the_recorded_tap(crawler):
    crawler.open("Settings").tap("Display")
    finger = replay(crawler.folder).open("Settings")
    assert finger.send("tap", (1000, centre(finger.node("Display"))[1])).look().title == "Display"


def test_other_text_is_not_recorded_and_not_repeated_in_the_message(crawler):
    crawler.open("Settings").fill("Search settings", "dark")
    with pytest.raises(NotRecordedError) as caught:
        replay(crawler.folder).open("Settings").fill("Search settings", "hunter2")
    assert "hunter2" not in str(caught.value)


def test_home_always_works_and_the_coverage_is_shown(crawler):
    crawler.open("Settings").tap("Display").back().tap("Battery").scroll()
    finger = replay(crawler.folder)
    home = finger.look()
    assert finger.open("Settings").tap("Battery").send("home").look() is home
    assert finger.device.info.name == "Recording of Settings"
    assert finger.device.info.note == "recorded screens: 4, taps: 2, Backs: 1, other: 1"


def test_opening_leads_to_what_most_often_followed_a_launch(crawler, pages):
    landings = ("Display", "home", "home", "home", "Battery", "Battery")
    save(crawler, pages, *((launch(SETTINGS), "home", title) for title in landings))
    assert replay(crawler.folder).open("Settings").look().title == "Battery"


@pytest.mark.parametrize(("gap", "title"), [(0, "Display"), (60, "Battery")])
def test_the_next_events_start_is_the_outcome_unless_the_crawl_broke(crawler, pages, gap, title):
    save(crawler, pages, (launch(SETTINGS), "home", "Settings"))
    crawler.save_event(touch(crawler.node("Display")), pages["Settings"], pages["Battery"])
    crawler.seconds += gap
    crawler.save_event({"event_type": "key", "name": "BACK"}, pages["Display"], pages["Settings"])
    assert replay(crawler.folder).open("Settings").tap("Display").look().title == title


def test_of_several_outcomes_the_commonest_wins_and_the_seed_settles_a_tie(crawler, pages):
    def outcomes():
        fingers = (replay(crawler.folder, seed).open("Settings") for seed in range(12))
        return [finger.tap("Display").look().title for finger in fingers]

    tap = touch(crawler.node("Display"))
    save(crawler, pages, (launch(SETTINGS), "home", "Settings"))
    save(crawler, pages, (tap, "Settings", "Display"), (tap, "Settings", "Battery"))
    assert set(outcomes()) == {"Display", "Battery"}
    assert outcomes() == outcomes()
    save(crawler, pages, (tap, "Settings", "Battery"))
    assert set(outcomes()) == {"Battery"}


def test_an_outcome_with_no_file_is_not_invented(crawler, pages):
    tap = touch(crawler.node("Display"))
    save(crawler, pages, (launch(SETTINGS), "home", "Settings"), (tap, "Settings", "lost"))
    with pytest.raises(NotRecordedError):
        replay(crawler.folder).open("Settings").tap("Display")


def test_a_crawl_that_never_saw_the_launcher_gets_a_plain_one(crawler):
    crawler.device.truth.start_on("settings")
    crawler.tap("Display")
    finger = replay(crawler.folder)
    assert finger.texts() == ["Settings"]
    assert finger.tap("Settings", "Display").look().title == "Display"


def test_a_dialog_of_the_launcher_is_not_taken_for_home(crawler, pages):
    dialog = {"class": "android.widget.Button", "text": "Settings", "clickable": True}
    dialog |= {"package": "com.android.launcher3", "bounds": [[90, 900], [990, 1500]]}
    states = crawler.folder / "states"
    (states / "state_0.json").write_text(json.dumps({"state_str": "pin", "views": [dialog]}))
    (states / "screen_0.jpg").write_bytes(crawler.look().frame.data)
    save(crawler, pages, *[(launch(SETTINGS), "pin", "Settings")] * 3)
    save(crawler, pages, (touch(crawler.node("Display")), "Settings", "pin"))
    finger = replay(crawler.folder)
    assert "Clock" in finger.texts()
    assert finger.open("Settings").tap("Display").texts() == ["Settings"]
    with pytest.raises(NotRecordedError):
        finger.tap("Settings")


@needs_data
@pytest.mark.parametrize("folder", RECORDINGS, ids=lambda folder: folder.name)
def test_a_real_recording_starts_on_a_home_screen_and_opens_its_app(folder):
    phone = RecordedPhone(folder, VirtualClock())
    home, (app,) = phone.capture(), phone.apps()
    assert home.activity.endswith(("Launcher", "LauncherActivity"))
    assert app.package == folder.name
    phone.perform(Action("open_app", text=app.name))
    assert phone.capture().package != home.package
