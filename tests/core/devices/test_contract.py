"""What the engine may expect of every device."""

from contextlib import closing

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._screens.actions import Action
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.droidbot import Crawler
from tests.support.phones.finger import Finger

WORDS = 'שלום 你好 café $a&b "x"'


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """A crawl that made each input which these tests make."""
    crawler = Crawler(tmp_path_factory.mktemp("crawl"))
    crawler.open("Settings").tap("Display", "Dark theme", "Dark theme").back().scroll()
    crawler.scroll(-800).hold("Display").back()
    crawler.fill("Search settings", WORDS).send("enter").send("home")
    return crawler.folder


@pytest.fixture(params=["virtual", "recording", "adb"])
def finger(request, recording):
    clock = VirtualClock()
    spec = f"recording:{recording}" if request.param == "recording" else request.param
    with serve_phone(clock=clock), closing(open_device(spec, clock)) as device:
        yield Finger(device, clock)


@pytest.fixture
def device(finger):
    return finger.device


def switch(finger, label):
    return next(each for each in finger.look().elements if each.label == label).checked


def test_it_has_a_name_and_only_a_phone_is_real(device, request):
    assert device.info.name
    assert device.info.real == (request.node.callspec.params["finger"] == "adb")


def test_it_starts_on_the_launcher_with_a_picture_and_a_tree_that_agree(device):
    screen = device.capture()
    assert "launcher" in screen.package
    assert (screen.size, screen.tree_problem, screen.frame.black) == ((1080, 2400), "", False)
    assert "Settings" in [each.label for each in screen.elements]
    assert [each.index for each in screen.elements] == list(range(len(screen.elements)))
    assert all(0 <= x < 1080 and 0 <= y < 2400 for x, y in (e.centre for e in screen.elements))


def test_the_status_bar_and_the_keyboard_give_no_elements(finger):
    screen = finger.open("Settings").tap("Search settings").look()
    labels = {each.label for each in screen.elements}
    assert "input" in {each.role for each in screen.elements}
    assert not labels & {"9:41", "Battery 82 percent", "q", "Home"}


def test_looking_changes_nothing(device):
    first, picture, second = device.capture(), device.screenshot(), device.capture()
    assert first.elements == second.elements
    assert first.frame == picture == second.frame


def test_an_app_that_it_lists_opens_by_name_package_or_icon(finger):
    app = next(each for each in finger.device.apps() if each.name == "Settings")
    for way in (app.name, app.name.lower(), app.package):
        assert finger.open(way).look().package == app.package
        assert "launcher" in finger.send("home").look().package
    assert finger.tap("Settings").look().package == app.package


def test_a_tap_goes_forward_and_back_returns(finger):
    start = finger.open("Settings").look()
    assert finger.tap("Display").look().title == "Display"
    assert finger.back().look().key == start.key


def test_a_tap_is_sent_once(finger):
    finger.open("Settings").tap("Display")
    assert [switch(finger.tap("Dark theme"), "Dark theme") for _ in range(2)] == [True, False]


def test_a_swipe_upwards_shows_what_lies_below(finger):
    assert "About phone" not in finger.open("Settings").texts()
    assert "About phone" in finger.scroll().texts()


def test_a_long_press_arrives(finger):
    # A row with no menu of its own takes it for a tap.
    assert finger.open("Settings").hold("Display").look().title == "Display"


def test_any_text_is_typed_exactly_and_enter_keeps_it(finger):
    assert WORDS in finger.open("Settings").fill("Search settings", WORDS).texts()
    assert WORDS in finger.send("enter").texts()


@pytest.mark.parametrize(
    "action",
    [
        Action("open_app", text="No Such App"),
        Action("tap"),
        Action("long_press"),
        Action("swipe", (540, 1200)),
        Action("tap", (1080, 100)),
        Action("long_press", (-1, 100)),
        Action("swipe", (540, 1200), (540, 2400)),
        Action("type", text="no field has the focus"),
        Action("finish"),
    ],
    ids=Action.describe,
)
def test_an_input_that_cannot_be_made_is_refused_and_changes_nothing(finger, action):
    before = finger.look()
    with pytest.raises(InputRefusedError) as caught:
        finger.device.perform(action)
    assert "\n" not in str(caught.value)
    assert finger.look().elements == before.elements


def test_it_can_be_closed_twice(device):
    device.close()
    device.close()
