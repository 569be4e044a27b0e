from contextlib import suppress

import numpy as np
import pytest

from mobile_explorer_core._basics.errors import DeviceError, DisconnectedError, InputRefusedError
from mobile_explorer_core._devices.adb_server.android import JavaError
from mobile_explorer_core._devices.interface.app_names import find_package, name_apps
from mobile_explorer_core._screens.actions import Action
from tests.support.phones.finger import centre

TAP = Action("tap", (5, 1200))
SWIPE = Action("swipe", (540, 1600), (540, 800), seconds=0.5)
INPUTS = {
    "click": TAP,
    "swipe": SWIPE,
    "pressKeyCode": Action("back"),
}


def test_each_input_arrives_as_it_was_meant(android, phone):
    hold = Action("long_press", (5, 1200), seconds=1.5)
    drag = Action("swipe", SWIPE.point, SWIPE.end, seconds=1.0, hold=True)
    actions = [TAP, hold, SWIPE, drag, Action("back"), Action("enter"), Action("home")]
    for action in actions:
        phone.perform(action)
    phone.perform(Action("tap", TAP.point, taps=2))
    assert android.inputs == [*actions, TAP, TAP]


@pytest.mark.parametrize("hold", [True, False])
def test_a_drag_holds_its_row_before_it_moves(android, phone, finger, hold):
    screen = finger.open("Notes").look()
    row = next(node for window in screen.windows for node in window.walk() if node.long_clickable)
    x, y = centre(row)
    phone.perform(Action("swipe", (x, y), (x, y + 400), hold=hold))
    assert bool(android.phone.truth.position().overlays) == hold


def test_points_are_plain_pixels(android, phone):
    phone.perform(Action("tap", (0, 1)))
    phone.perform(Action("tap", (np.int64(1), np.int32(0))))
    assert [action.point for action in android.inputs] == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    "action",
    [
        Action("tap", (-1, 5)),
        Action("tap", (1080, 5)),
        Action("tap"),
        Action("swipe", (5, 5), (5, 2400)),
        Action("finish"),
    ],
)
def test_a_senseless_input_is_refused_unsent(android, phone, action):
    with pytest.raises(InputRefusedError):
        phone.perform(action)
    assert android.inputs == []


@pytest.mark.parametrize("how", ["http_500", "dead_object", "hang_up", "crash"])
def test_an_input_whose_answer_is_lost_is_never_sent_again(server, android, phone, how):
    for method, action in INPUTS.items():
        server.fail(method, how)
        with pytest.raises(DisconnectedError):
            phone.perform(action)
        assert phone.reconnect()
    assert android.inputs == list(INPUTS.values())


@pytest.mark.parametrize(
    ("call", "action"), [("click", TAP), ("am", Action("open_app", text="Settings"))]
)
def test_an_input_that_is_never_answered_times_out(server, android, impatient, call, action):
    server.fail(call, "stall")
    with pytest.raises(DisconnectedError, match="in time"):
        impatient.perform(action)
    assert [each.kind for each in android.inputs] == [action.kind]


def test_an_input_that_the_phone_refuses_is_an_error(server, phone):
    for method, action in INPUTS.items():
        server.fail(method, "false")
        with pytest.raises(InputRefusedError, match="refused"):
            phone.perform(action)


def test_a_phone_that_refuses_every_input_without_a_word_names_the_setting(server, phone):
    server.fail("click", "false", times=4)
    server.fail("click", "false", times=5, after=1)
    for _ in range(9):
        with suppress(InputRefusedError):
            phone.perform(TAP)
    with pytest.raises(DeviceError, match="Security settings") as caught:
        phone.perform(TAP)
    assert not isinstance(caught.value, InputRefusedError)


def test_so_does_one_that_refuses_in_words_of_its_own(android, phone):
    def deny(action):
        raise JavaError("java.lang.SecurityException", "Permission denial: injecting event")

    android.perform = deny
    for _ in range(4):
        with pytest.raises(InputRefusedError):
            phone.perform(TAP)
    with pytest.raises(DeviceError, match="Security settings"):
        phone.perform(TAP)


@pytest.mark.parametrize("has_cmd", [True, False])
def test_an_app_opens_by_name_and_auto_rotate_stays_off(android, phone, has_cmd):
    android.has_cmd = has_cmd
    phone.perform(Action("open_app", text="the settings app"))
    assert android.phone.truth.position().app == "settings"
    assert android.settings["accelerometer_rotation"] == "0"


def test_a_missing_app_is_an_error_and_its_name_reaches_no_shell(android, phone):
    with pytest.raises(InputRefusedError, match="No app called"):
        phone.perform(Action("open_app", text="nothing; echo marker"))
    assert "marker" not in str(android.commands)
    assert android.inputs == []


@pytest.mark.parametrize("has_cmd", [True, False])
def test_an_app_that_will_not_open_is_an_error(android, phone, has_cmd):
    def refuse(action):
        raise InputRefusedError("disabled")

    android.has_cmd, android.phone.perform = has_cmd, refuse
    with pytest.raises(InputRefusedError, match="would not open"):
        phone.perform(Action("open_app", text="com.android.settings"))


APPS = name_apps(
    [
        "com.android.chrome",
        "com.android.settings",
        "com.example.audiorecorder",
        "com.google.android.apps.maps",
        "com.google.android.calendar",
        "com.google.android.deskclock",
        "com.google.android.gm",
        "com.google.android.googlequicksearchbox",
        "com.instagram.android",
        "com.samsung.android.calendar",
        "com.tencent.mm",
        "org.mozilla.firefox",
    ]
)


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("Audio Recorder", "com.example.audiorecorder"),
        ("GMAIL", "com.google.android.gm"),
        ("Google Maps", "com.google.android.apps.maps"),
        ("Google Clock", "com.google.android.deskclock"),
        ("Google", "com.google.android.googlequicksearchbox"),
        ("Samsung Calendar", "com.samsung.android.calendar"),
        ("Google Chrome", "com.android.chrome"),
        ("微信App", "com.tencent.mm"),
        ("Instagram", "com.instagram.android"),
        ("微信", "com.tencent.mm"),
        ("设置", "com.android.settings"),
        (" org.mozilla.firefox ", "org.mozilla.firefox"),
    ],
)
def test_everyday_names_find_their_package(name, package):
    assert find_package(name, APPS) == package


def test_every_name_that_a_model_is_offered_opens_its_own_app():
    assert [find_package(app.name, APPS) for app in APPS] == [app.package for app in APPS]


@pytest.mark.parametrize(
    ("name", "words"), [("Calendar", "Several apps"), ("", "No app"), ("Set", "No app")]
)
def test_an_unclear_name_is_not_guessed_at(name, words):
    with pytest.raises(InputRefusedError, match=words):
        find_package(name, APPS)
