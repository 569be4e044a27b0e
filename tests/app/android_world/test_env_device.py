"""AndroidWorld's `env` as a device."""

import pytest

from mobile_explorer_app._android_world.forest import read_forest
from mobile_explorer_core import Action, DeviceError, InputRefusedError, Node
from tests.support.phones.emulator import as_message, window
from tests.support.phones.finger import Finger

SCREEN = (0, 0, 1080, 2400)


@pytest.fixture
def finger(env, emulator):
    from mobile_explorer_app._android_world.device import EnvDevice

    return Finger(EnvDevice(env), emulator.clock)


def kinds(emulator):
    return [action.kind for action in emulator.inputs]


def test_the_forest_gives_the_same_elements_as_the_phones_own_tree(finger, emulator):
    screen = finger.open("Settings").tap("Display").look()
    assert screen.elements == emulator.phone.peek().elements
    assert (screen.package, screen.size) == ("com.android.settings", (1080, 2400))


def test_the_keyboard_gives_no_elements(finger):
    screen = finger.open("Settings").tap("Search settings").look()
    assert screen.keyboard_shown
    assert "q" not in [each.label for each in screen.elements]


def test_hidden_nodes_and_the_harnesss_overlay_are_left_out_and_bounds_are_clipped():
    rows = Node(text="Half", bounds=(0, 2300, 1080, 2700)), Node(text="Hidden")
    app, overlay = window(Node(bounds=SCREEN, children=rows)), window(Node(bounds=SCREEN), 4)
    app["tree"]["nodes"][2]["is_visible_to_user"] = False
    app["tree"]["nodes"][1]["child_ids"] = [1, 99]
    [root] = read_forest(as_message({"windows": [overlay, app]})).windows
    assert root.children == (Node(text="Half", bounds=(0, 2300, 1080, 2400)),)


def test_a_missing_or_empty_forest_is_an_untrusted_tree():
    assert "forwarder" in read_forest(None).problem
    assert "empty" in read_forest(as_message({"windows": []})).problem


def test_on_its_side_the_picture_is_turned_to_match_the_tree_and_the_taps(finger, emulator):
    upright = finger.open("Settings").look().frame.image()
    emulator.rotated = True
    screen = finger.look()
    assert (screen.size, screen.tree_problem) == ((2400, 1080), "")
    assert screen.frame.phash == type(screen.frame).from_image(upright.rotate(90, expand=1)).phash
    finger.tap("Display")
    assert emulator.phone.truth.position().screen == "display"


def test_a_drag_holds_before_it_moves(finger, emulator):
    finger.send("swipe", (540, 1400), (540, 900), hold=True)
    assert [(each.end, each.hold) for each in emulator.inputs] == [((540, 900), True)]


def test_a_forest_left_over_from_another_app_is_not_trusted(finger, emulator):
    emulator.focus = "com.example.shop/.Cart"
    assert "com.example.shop has the focus" in finger.look().tree_problem


def test_each_input_arrives_once_and_a_swipe_keeps_its_path(finger, emulator):
    finger.open("Settings").scroll(300).hold("Display").back().send("home")
    finger.send("tap", (5, 300), taps=2)
    assert kinds(emulator) == ["open_app", "swipe", "long_press", "back", "home", "tap", "tap"]
    assert (emulator.inputs[1].point, emulator.inputs[1].end) == ((540, 1400), (540, 1100))


@pytest.mark.parametrize("text", ['$a&b "x" it\'s * ~; `ls`', "100%s 5% %% " + "long " * 9, ""])
def test_text_replaces_the_old_exactly_and_enter_is_not_pressed(finger, emulator, text):
    finger.open("Settings").fill("Search settings", "old").look()
    finger.send("type", text=text, clear=True)
    assert emulator.phone.truth.field_text() == text
    assert "enter" not in kinds(emulator)


def test_text_that_would_lose_letters_is_refused_whole(finger, emulator):
    finger.open("Settings").fill("Search settings", "old").look()
    with pytest.raises(InputRefusedError, match="ASCII"):
        finger.send("type", text="café 你好", clear=True)
    assert emulator.phone.truth.field_text() == "old"


@pytest.mark.parametrize(
    "action",
    [
        Action("open_app", text="x; reboot"),
        Action("tap", (1080, 5)),
        Action("type", text="no field"),
        Action("finish"),
    ],
    ids=Action.describe,
)
def test_an_input_that_cannot_be_made_is_refused(finger, emulator, action):
    with pytest.raises(InputRefusedError):
        finger.device.perform(action)
    assert not emulator.inputs
    assert "reboot" not in str(emulator.commands)


def test_a_failure_is_a_device_error_that_does_not_quote_the_text(finger, emulator):
    finger.open("Settings").tap("Search settings").look()
    emulator.broken = True
    for attempt in (finger.look, lambda: finger.send("type", text="hunter2")):
        with pytest.raises(DeviceError, match="Check the emulator") as caught:
            attempt()
        assert "hunter2" not in str(caught.value)
