import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._basics.errors import CaptureError
from mobile_explorer_core._devices.adb import service
from mobile_explorer_core._devices.adb.camera import ATTEMPTS
from mobile_explorer_core._devices.adb.hierarchy import read_tree
from mobile_explorer_core._screens.actions import Action
from tests.support.phones.android import EMPTY_TREE, OPEN_PANEL, turned

# These wait on the wall clock, as the client does.
pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def in_settings(request):
    if "server" in request.fixturenames:
        request.getfixturevalue("finger").open("Settings").look()


def labels(screen):
    return [element.label for element in screen.elements]


def window(package, bounds, label="", display=0):
    return (
        f'<node package="{package}" bounds="{bounds}" display-id="{display}">'
        f'<node package="{package}" bounds="{bounds}" clickable="true" text="{label}" /></node>'
    )


def with_window(*arguments):
    return lambda xml: xml.replace("</hierarchy>", window(*arguments) + "</hierarchy>")


def test_a_capture_is_the_phones_own_picture_and_tree_in_three_calls(server, android, phone):
    server.requests.clear()
    screen, truth = phone.capture(), android.phone.peek()
    assert screen.frame.data == truth.frame.data
    assert screen.elements == truth.elements
    assert (screen.package, screen.tree_problem) == ("com.android.settings", "")
    calls = sorted(each.partition(";")[0] for each in server.requests if "tport" not in each)
    assert calls == [f"localabstract:{service.SOCKET}"] * 2 + ["shell:dumpsys window displays"]


@pytest.mark.parametrize("how", ["null", "garbage", "http_500", "dead_object", "crash", "hang_up"])
def test_a_failed_screenshot_is_taken_again(server, phone, how):
    server.fail("takeScreenshot", how)
    screen = phone.capture()
    assert screen.size == (1080, 2400)
    assert not screen.frame.black
    assert "Battery" in labels(screen)


def test_a_late_screenshot_is_taken_again(server, impatient):
    server.fail("takeScreenshot", "stall")
    assert not impatient.screenshot().black


def test_screenshots_that_never_come_are_an_error(server, android, impatient):
    server.fail("takeScreenshot", "stall", times=10)
    server.fail("screencap", "garbage")
    with pytest.raises(CaptureError, match="in time"):
        impatient.capture()
    assert android.calls.count("takeScreenshot") == ATTEMPTS


def test_screenshots_that_never_decode_are_an_error_and_not_a_black_picture(server, phone):
    server.fail("takeScreenshot", "garbage", times=10)
    server.fail("screencap", "garbage", times=10)
    with pytest.raises(CaptureError, match="no readable picture"):
        phone.capture()


def test_a_protected_screen_keeps_its_tree(android, phone):
    android.protected = True
    screen = phone.capture()
    assert screen.frame.black
    assert "Battery" in labels(screen)


def test_a_foldable_is_seen_and_touched_on_its_active_display(android, phone, finger):
    android.foldable = True
    android.rewrite_tree = with_window("com.example.cover", "[0,0][1840,2208]", "Cover", 3)
    screen = phone.capture()
    assert (screen.size, screen.frame.black, screen.tree_problem) == ((1080, 2400), False, "")
    assert ["screencap", "-p", "-d", OPEN_PANEL] in android.commands
    assert "Cover" not in labels(screen)
    phone.perform(screen.elements[labels(screen).index("Battery")].tap())
    assert android.phone.truth.position().screen == "battery"


def test_the_size_is_read_from_each_frame(android, phone):
    assert phone.capture().size == (1080, 2400)
    android.rotated = True
    screen = phone.capture()
    assert (screen.size, screen.tree_problem) == ((2400, 1080), "")
    phone.perform(Action("tap", (2399, 500)))
    assert len(android.inputs) == 1


def halved(xml):
    return re.sub(r"(?<=[\[,])\d+(?=[,\]])", lambda number: str(int(number[0]) // 2), xml)


def clipped_square(xml):
    return re.sub(r",(\d+)\]", lambda y: f",{min(int(y[1]), 1080)}]", xml)


@pytest.mark.parametrize(
    ("rewrite", "words"),
    [
        (lambda xml: EMPTY_TREE, "empty"),
        (lambda xml: EMPTY_TREE.replace('"0"', '"1"'), "empty"),
        (lambda xml: None, "empty"),
        (lambda xml: xml[: len(xml) // 2], "unreadable"),
        (lambda xml: "<a>" + "<node>" * 300 + "</node>" * 300 + "</a>", "too large"),
        (turned, "2400×1080"),
        (halved, "540×1200"),
        (clipped_square, "1080×1080"),
        (lambda xml: f"<a>{window('com.android.systemui', '[0,0][1080,96]')}</a>", "system bars"),
    ],
)
def test_a_tree_that_cannot_be_trusted_says_why(android, phone, rewrite, words):
    android.rewrite_tree = rewrite
    screen = phone.capture()
    assert words in screen.tree_problem
    assert (screen.elements, screen.package) == ((), "com.android.settings")
    assert not screen.frame.black


@pytest.mark.parametrize("how", ["null", "security", "http_500", "crash"])
def test_a_tree_that_fails_once_is_read_again(server, phone, how):
    server.fail("dumpWindowHierarchy", how)
    assert "Battery" in labels(phone.capture())


@pytest.mark.parametrize(("how", "words"), [("stall", "in time"), ("hang_up", "stopped")])
def test_a_tree_that_never_comes_leaves_the_picture(server, impatient, how, words):
    server.fail("dumpWindowHierarchy", how, times=10)
    assert words in impatient.capture().tree_problem


def test_a_tree_that_stays_bad_is_not_waited_for_again(android, phone):
    android.rewrite_tree = lambda xml: EMPTY_TREE
    phone.capture()
    android.calls.clear()
    phone.capture()
    assert android.calls.count("dumpWindowHierarchy") == 1


def test_a_keyboard_is_known_by_the_phones_setting_whatever_its_name(android, request):
    android.settings["default_input_method"] = "com.example.glide/.Service"
    android.rewrite_tree = with_window("com.example.glide", "[0,1800][1080,2337]", "space")
    screen = request.getfixturevalue("phone").capture()
    assert screen.keyboard_shown
    assert "space" not in labels(screen)
    assert {element.package for element in screen.elements} == {"com.android.settings"}


def test_a_keyboards_own_settings_are_an_app():
    xml = f"<a>{window('com.example.glide', '[0,0][1080,2400]')}</a>"
    assert read_tree(xml, "com.example.glide").windows[0].package == "com.example.glide"


WINDOWS = [
    window("com.example", "[0,0][1080,2400]"),
    window("com.example", "[100,900][980,1500]"),
    window("com.android.systemui", "[0,0][1080,96]"),
    window("com.android.systemui", "[0,2304][1080,2400]"),
]


@given(st.permutations(WINDOWS))
def test_the_order_of_a_dumps_windows_does_not_matter(shuffled):
    assert read_tree(f"<a>{''.join(shuffled)}</a>") == read_tree(f"<a>{''.join(WINDOWS)}</a>")


@given(st.lists(st.sampled_from([*WINDOWS, "<a>", "</a>", ' display-id="2"']) | st.text()))
def test_any_dump_gives_windows_or_a_reason(pieces):
    tree = read_tree(f"<a>{''.join(pieces)}</a>")
    assert bool(tree.windows) != bool(tree.problem)
