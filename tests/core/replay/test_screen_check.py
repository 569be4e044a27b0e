"""On a live phone, a taped reply is only for the screen that it was made for."""

from dataclasses import replace
from datetime import datetime

import pytest
from PIL import Image, ImageDraw, ImageFont

from mobile_explorer_core._record.shown_passwords import painted_over
from mobile_explorer_core._replay.clocks import Period
from mobile_explorer_core._replay.screen_check import screen_difference
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node
from tests.support.engine_run import Phone
from tests.support.phones.trees import button, screen_of, text, window

THEN, NOW = (
    Period(each.timestamp(), each.timestamp())
    for each in (datetime(2026, 3, 5, 14, 21), datetime(2026, 3, 9, 17, 48))
)


def difference(recorded, live):
    return screen_difference(recorded, THEN, live, NOW)


def showing(*nodes, at):
    bar = window("com.android.systemui", (0, 0, 1080, 100), text(at, (20, 20, 200, 80)))
    return screen_of(window("app", (0, 0, 1080, 2400), *nodes), bar)


def painted(words, clock="10:08"):
    image, font = Image.new("RGB", (1080, 2400), "white"), ImageFont.load_default(37)
    ImageDraw.Draw(image).text((40, 30), clock, "black", font)
    ImageDraw.Draw(image).text((60, 900), words, "#444444", font)
    return Frame.from_image(image)


@pytest.mark.parametrize(("was", "has"), [("Alarm 7:00", "Alarm 8:00"), ("Pay $5", "Pay $50")])
def test_digits_count_with_a_tree_and_without(was, has):
    recorded, live = showing(button(was, 900), at="10:08"), showing(button(has, 900), at="10:08")
    assert difference(recorded, live) == f"it shows '{has}' where the recording has '{was}'"
    assert "picture differs" in difference(Screen(painted(was)), Screen(painted(has)))
    assert difference(Screen(painted(was)), Screen(painted(was, clock="11:51"))) == ""


def test_a_clock_is_what_tells_the_time_in_both_runs():
    def face(shown, at):
        return showing(text(shown, (100, 400, 900, 600)), button("Add", 900), at=at)

    assert difference(face("10:08", at="10:08"), face("3:55 PM", at="15:55")) == ""
    assert difference(face("Thu, Mar 5", at="14:21"), face("Mon, Mar 9", at="17:48")) == ""
    assert difference(face("7:00", at="10:08"), face("8:00", at="8:00"))
    assert difference(face("10:08", at="10:08"), face("8:00", at="15:55"))


def test_a_control_that_has_moved_or_switched_counts():
    recorded = showing(button("Sync", 900, checkable=True), at="1:00")
    assert "has moved" in difference(recorded, showing(button("Sync", 1000, checkable=True), at=""))
    on = showing(button("Sync", 900, checkable=True, checked=True), at="1:00")
    assert "'Sync' (on) where the recording has 'Sync' (off)" in difference(recorded, on)


def test_a_page_that_draws_itself_is_judged_by_its_picture():
    screen = showing(Node("android.webkit.WebView", (0, 300, 1080, 2400)), button("Up", 120), at="")
    recorded, live = (replace(screen, frame=painted(x)) for x in ("Total $5", "Total $50"))
    assert "picture differs" in difference(recorded, live)


def test_black_pictures_prove_nothing():
    black = Screen(Frame.from_image(Image.new("RGB", (1080, 2400))))
    assert "black" in difference(black, black)


def test_the_virtual_phone_an_hour_later_is_the_same_until_a_switch_is_flipped():
    phone = Phone("Settings", "Display")
    recorded = phone.screen()
    phone.clock.sleep(3600)
    assert difference(recorded, phone.screen()) == ""
    assert "'Night Light" in difference(recorded, phone.finger.tap("Night Light").look())


def test_with_no_tree_only_what_was_painted_over_may_differ():
    live = painted("hunter2")
    box = (0, 0.3, 1, 0.7)
    assert difference(Screen(painted_over(live, (box,))), Screen(live)) == ""
    assert difference(Screen(painted_over(live, ((0, 0.8, 1, 0.9),))), Screen(painted("other")))
