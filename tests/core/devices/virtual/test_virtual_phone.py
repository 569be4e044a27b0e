import json
import random
from contextlib import suppress

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import InputRefusedError, UsageError
from mobile_explorer_core._devices.virtual.apps import installed
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import parse_hierarchy
from tests.support.phones.finger import Finger
from tests.support.phones.rigged import RiggedPhone


def new_finger(seed=0):
    clock = VirtualClock()
    return Finger(RiggedPhone(clock, seed), clock)


@pytest.fixture
def finger():
    return new_finger()


@pytest.fixture
def phone(finger):
    return finger.device


def random_action(screen, chance):
    controls = [each for each in screen.elements if each.tappable]
    point = chance.choice(controls).centre if controls else (540, 1200)
    others = [
        Action("long_press", point),
        Action("swipe", (540, 1500), (540, chance.choice((600, 2200)))),
        Action("type", text=chance.choice(("7", "café 你好", "-1", "25:61", "x" * 300))),
        Action("enter"),
        Action("back"),
    ]
    return Action("tap", point) if chance.random() < 0.7 else chance.choice(others)


def wander(finger, app, steps, seed=0):
    """Use an app at random, giving each screen on the way."""
    chance, phone = random.Random(seed), finger.device
    for _ in range(steps):
        if phone.truth.position().app == "launcher":
            phone.truth.start_on(app)
        finger.clock.sleep(1)
        yield (screen := phone.peek())
        with suppress(InputRefusedError):
            phone.perform(random_action(screen, chance))


@pytest.mark.parametrize("steps", [25, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.parametrize("app", [key for key in installed() if key != "launcher"])
def test_random_use_keeps_every_screen_whole(finger, phone, app, steps):
    keys = set()
    for screen in wander(finger, app, steps):
        keys.add(screen.key)
        assert screen.size == (1080, 2400)
        assert screen.elements
        for left, top, right, bottom in (each.bounds for each in screen.elements):
            assert 0 <= left < right <= 1080
            assert 0 <= top < bottom <= 2400
        assert Screen(screen.frame, parse_hierarchy(phone.hierarchy_xml())).elements == (
            screen.elements
        )
    assert len(keys) > 1
    assert json.loads(json.dumps(phone.truth.data())) == phone.truth.data()


def test_the_same_seed_and_inputs_give_the_same_pictures():
    def pictures(seed):
        finger = new_finger(seed)
        finger.device.truth.interrupt(every=10)
        return [screen.frame.sha for screen in wander(finger, "notes", 20)]

    assert pictures(1) == pictures(1) != pictures(2)


def test_a_switch_changes_the_true_state_and_the_picture(finger, phone):
    light = finger.open("Settings").tap("Display").look()
    dark = finger.tap("Dark theme").look()
    assert phone.truth.data()["settings"]["dark_theme"]
    assert dark.frame.sketch.mean() < 60 < 200 < light.frame.sketch.mean()
    assert not new_finger().device.truth.data()["settings"]["dark_theme"]


def test_the_keyboard_swallows_one_back(finger):
    search = finger.open("Settings").tap("Search settings").look()
    after = finger.back().look()
    assert (search.keyboard_shown, after.keyboard_shown, after.title) == (True, False, search.title)
    assert "Display" in finger.back().texts()


def test_a_menu_floats_and_back_closes_it(finger):
    page = finger.open("Notes").look()
    assert finger.tap("More options").look().layers.floating
    assert finger.back().look().key == page.key


def test_back_does_not_undo_a_change_of_tab(finger, phone):
    start = finger.open("Clock").look()
    assert finger.tap("Timer").back().look().key != start.key
    assert phone.truth.position().app == "launcher"


def test_an_app_resumes_where_it_was_left(finger):
    finger.open("Settings").tap("Display").send("home")
    assert finger.open("Settings").look().title == "Display"


def test_time_moves_the_picture_but_neither_the_screens_identity_nor_the_data(finger, phone):
    before, data = finger.open("Settings").look(), phone.truth.data()
    finger.clock.sleep(3600)
    after = finger.look()
    assert after.frame != before.frame
    assert (after.key, phone.truth.data()) == (before.key, data)


def test_a_capture_straight_after_a_tap_catches_the_transition(finger, phone):
    finger.open("Settings").tap("Display")
    moving, settled = phone.capture(), finger.look()
    assert moving.frame != settled.frame == phone.capture().frame


def test_operations_take_a_phones_time_and_longer_while_media_plays(finger, phone):
    def seconds():
        began = finger.clock.now()
        phone.perform(Action("back"))
        phone.capture()
        return finger.clock.now() - began

    assert seconds() == pytest.approx(0.35)
    phone.truth.play_media()
    assert seconds() == pytest.approx(0.56)


def test_an_alarm_ignores_back_and_goes_by_itself(finger, phone):
    start, data = finger.open("Notes").look(), phone.truth.data()
    phone.truth.interrupt(kinds=("alarm",))
    while not phone.truth.position().popup:
        finger.clock.sleep(0.5)
    assert "Snooze" in [each.label for each in finger.back().device.capture().elements]
    assert (finger.look().key, phone.truth.data()) == (start.key, data)


def test_a_password_is_held_but_never_shown(finger, phone):
    finger.open("Settings").tap("Network & internet", "Wi-Fi", "Studio").send("type", text="s3cr3t")
    assert phone.truth.field_text() == "s3cr3t"
    assert "s3cr3t" not in phone.hierarchy_xml()


def test_a_copy_of_the_true_state_cannot_change_the_phone(phone):
    phone.truth.data()["notes"]["notes"].clear()
    assert phone.truth.data()["notes"]["notes"]
    with pytest.raises(UsageError, match=r"no app 'mail'\. It has: .*notes"):
        phone.truth.app("mail")
