"""Reading what a client sends: the wire format, shell lines, and what they mean."""

import base64
import io
import shlex
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._attach.adb.shell_lines import read_line
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._devices.adb_server.meaning import meaning_of_call, meaning_of_command
from mobile_explorer_core._devices.adb_server.shell_line import (
    Command,
    ShellSyntaxError,
    split_line,
)
from mobile_explorer_core._screens.actions import Action

texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20)
awkward = st.text(" '\"\\;|&>$?#()`\n12aé", max_size=12)
CLEAR = Action("type", clear=True)


@given(st.binary(max_size=200))
def test_a_request_is_passed_on_byte_for_byte(data):
    sent = b"%04x%s" % (len(data), data)
    assert wire.message(wire.read_message(io.BytesIO(sent))) == sent


@given(st.binary(max_size=9), st.integers(0, 30_000), st.binary(max_size=9), st.integers(0, 255))
def test_a_shell_answer_is_read_back_whole(piece, times, errors, status):
    stream = io.BytesIO(wire.shell_answer(True, piece * times, errors, status))
    heard = dict.fromkeys((wire.STDOUT, wire.STDERR, wire.EXIT), b"")
    while not heard[wire.EXIT]:
        kind, data = wire.read_packet(stream)
        heard[kind] += data
    assert list(heard.values()) == [piece * times, errors, bytes([status])]


@given(st.binary(max_size=20))
def test_any_bytes_are_read_or_refused(data):
    for read in (wire.read_message, wire.read_packet, wire.read_sync_frame):
        with suppress(wire.ProtocolError, EOFError):
            assert len(read(io.BytesIO(data))) <= len(data)


@pytest.mark.parametrize(
    ("text", "verb", "serial"),
    [
        ("host:version", "version", ""),
        ("host:tport:any", "tport", ""),
        ("host:tport:serial:10.0.0.2:5555", "tport", "10.0.0.2:5555"),
        ("host:transport:emulator-5554", "transport", "emulator-5554"),
        ("host-serial:phone.local:5555:features", "features", "phone.local:5555"),
        ("host-serial:[fd00::abcd:ef12]:5555:get-state", "get-state", "[fd00::abcd:ef12]:5555"),
        ("host-serial:abc:forward:tcp:1;tcp:2", "forward", "abc"),
        ("host-transport-id:3:kill", "kill", ""),
    ],
)
def test_a_host_request_names_its_phone(text, verb, serial):
    request = wire.parse_host(text)
    assert (request.verb, request.serial) == (verb, serial)


@given(st.lists(st.lists(texts | awkward, min_size=1, max_size=4), min_size=1, max_size=3))
def test_quoted_words_come_back_whatever_they_hold(commands):
    line = " && ".join(map(shlex.join, commands))
    assert [list(each.words) for each in split_line(line)] == commands


@given(awkward)
def test_any_line_is_split_or_refused(line):
    with suppress(ShellSyntaxError):
        assert all(command.words for command in split_line(line))


def test_joints_and_redirects():
    assert split_line('a "b;\\"" c\\ d 2>&1|e >/f; g # h') == [
        Command(("a", 'b;"', "c d"), ";", (("2>&1", ""),)),
        Command(("e",), "|", ((">", "/f"),)),
        Command(("g",)),
    ]


@given((texts | awkward).filter(bool))
def test_typed_text_is_read_exactly(text):
    coded = base64.b64encode(text.encode()).decode()
    for line in (f"ADB_INPUT_B64 --es msg {coded}", f"ADB_INPUT_TEXT --es msg {shlex.quote(text)}"):
        assert read_line(f"am broadcast -a {line}").actions == (Action("type", text=text),)


@pytest.mark.parametrize(
    ("line", "action"),
    [
        ("input tap 10.5 20; echo X4EXIT:$?", Action("tap", (10, 20))),
        ("input swipe 10 20 10 20 150", Action("tap", (10, 20))),
        ("input touchscreen swipe 1 2 1 2 900", Action("long_press", (1, 2), seconds=0.9)),
        ("cmd input swipe 1 2 1 900", Action("swipe", (1, 2), (1, 900), seconds=0.3)),
        (
            "input draganddrop 1 2 3 99 500",
            Action("swipe", (1, 2), (3, 99), seconds=0.5, hold=True),
        ),
        ('input text "a%sb\\$"', Action("type", text="a b$")),
        ("input text a\udcff", Action("type", text="a?")),
        ("input keyevent KEYCODE_BACK", Action("back")),
        ("input keyevent" + " 67 112" * 100, CLEAR),
        ("input keyevent --delay 0" + " 67" * 50, CLEAR),
        ("am broadcast -a ADB_CLEAR_TEXT", CLEAR),
        ("am broadcast -a ADB_INPUT_CHARS --eia chars 104,128568", Action("type", text="h😸")),
        ("app_process / com.ysbing.yadb.Main -keyboard '你\\n'", Action("type", text="你\n")),
        ("am start -a android.intent.action.MAIN -c android.intent.category.HOME", Action("home")),
        ("am start-activity -f 0x10200000 -n a.b/.C", Action("open_app", text="a.b")),
        ("monkey -p a.b -c android.intent.category.LAUNCHER 1", Action("open_app", text="a.b")),
    ],
)
def test_an_input_is_read_as_an_action(line, action):
    assert read_line(line).actions == (action,)


@pytest.mark.parametrize(
    ("line", "kind", "path"),
    [
        ("screencap '-p' '-d' 'null'", "screenshot", ""),
        ("screencap -p /sdcard/a.png", "screenshot", "/sdcard/a.png"),
        ("uiautomator dump /dev/tty", "tree", ""),
        ("uiautomator dump --compressed", "tree", "/sdcard/window_dump.xml"),
        ("dumpsys input | grep SurfaceOrientation", "read", ""),
        ("am broadcast -a ADB_INPUT_B64 --es msg ", "chore", ""),
        ("ime set com.android.adbkeyboard/.AdbIME", "chore", ""),
    ],
)
def test_looking_is_told_from_acting(line, kind, path):
    meaning = meaning_of_command(split_line(line)[0].words)
    assert (meaning.kind, meaning.path, meaning.actions) == (kind, path, ())


@pytest.mark.parametrize(
    "line",
    [
        "input tap 1",
        "input tap nan 1e99",
        "input tap $X 2",
        "echo $(input tap 1 2)",
        "input tap 1 2; reboot",
        "input -d 2 tap 1 2",
        "input keyevent --longpress 3",
        "monkey -p a.b 500",
        "wm size 100x100",
        "rm -fR /sdcard/DCIM",
        "cat /sdcard/touch > /dev/input/event1",
        "am start -a android.intent.action.CALL -d tel:123 -n a.b/.C",
        "am broadcast -a ADB_INPUT_B64 --es msg x",
    ],
)
def test_what_may_do_more_than_we_can_tell_is_not_understood(line):
    assert read_line(line).unknown


@pytest.mark.parametrize(
    ("method", "params", "kind", "actions"),
    [
        ("click", [1, 2], "input", [Action("tap", (1, 2))]),
        ("click", [1, 2, 500], "input", [Action("long_press", (1, 2), seconds=0.5)]),
        ("pressKey", ["back"], "input", [Action("back")]),
        ("pressKeyCode", [29, 1], "input", [Action("type", text="A")]),
        ("pasteClipboard", {}, "input", [Action("type", text="copied")]),
        ("pressKeyCode", [66, 0x1000], "unknown", []),
        ("click", [{"text": "OK"}], "unknown", []),
        ("click", [None, []], "unknown", []),
        ("deviceInfo", {}, "read", []),
    ],
)
def test_a_call_is_read_as_an_action(method, params, kind, actions):
    meaning = meaning_of_call(method, params, clipboard="copied")
    assert (meaning.kind, list(meaning.actions)) == (kind, actions)
