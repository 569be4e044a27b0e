"""On a real phone, no input of an outside agent's passes unjudged, in whatever form it comes."""

import json
import re
import socket
import time

import pytest

from mobile_explorer_core._attach.adb.own_files import OwnFiles
from mobile_explorer_core._attach.adb.shell_lines import read_line, without_inputs
from mobile_explorer_core._control.run_control import Breakpoints, RunControl
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._devices.adb_server.shell import Output, complaint
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._record.shown_passwords import PAINT
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import centre
from mobile_explorer_sessions import SessionWriter
from tests.support.attached_run import answer_on, eventually, needs_adb, standing_by, tap_on
from tests.support.models.chat_client import look_and_ask, meanwhile
from tests.support.phones.finger import Finger
from tests.support.sessions.session_files import sql


@pytest.fixture
def start(tmp_path, listened, model):
    def start(attended=False, **options):
        return standing_by(tmp_path, listened, model.url, control=RunControl(attended), **options)

    return start


@pytest.fixture
def finger(server):
    """In the shop, one tap short of the page that places the order."""
    finger = Finger(server.android.phone, server.android.clock).open("Shop")
    finger.tap(next(each for each in finger.look().elements if "$" in each.text).label)
    finger.tap("Add to cart").back().tap("Cart").look()
    return finger


@pytest.fixture
def order(server, finger):
    """The point of the button that places it, as two words. The page is showing."""
    finger.tap("Checkout").look()
    return tap_on(server.android.phone, "Place order")().removeprefix("input tap ")


def call(run, method, *params):
    body = json.dumps({"id": 1, "method": method, "params": params})
    connection = run.send("host:transport-any", "tcp:9008")
    connection.sendall(
        f"POST /jsonrpc/0 HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
    )
    connection.shutdown(socket.SHUT_WR)
    return answer_on(connection)


@pytest.mark.parametrize("seen", ["nothing", "an earlier tree", "an earlier prompt"])
def test_a_payment_is_judged_on_the_page_that_it_meets(start, server, finger, order, seen):
    finger.back().look()
    with start() as run:
        if seen != "nothing":
            run.shell("uiautomator dump /dev/tty")
        if seen == "an earlier prompt":
            look_and_ask(run).result()
            eventually(
                lambda: server.android.commands.count(["uiautomator", "dump", "/dev/tty"]) > 1
            )
        finger.tap("Checkout").look()
        run.shell("screencap -p")
        run.shell(f"input tap {order}")
    assert "'Place order', which may spend money" in run.run.finished.error
    assert not server.android.inputs


@pytest.mark.slow
def test_a_tree_that_stays_while_the_page_changes_is_not_believed(start, server, finger, order):
    finger.back().tap("Home").look()
    usual = server.android.command
    dumped = usual(["uiautomator", "dump", "/dev/tty"])
    server.android.command = lambda words: dumped if "dump" in words else usual(words)
    with start() as run:
        run.shell("input tap 540 60")
        finger.tap("Cart").tap("Checkout").look()
        run.shell("screencap -p")
        run.shell(f"input tap {order}")
    assert "no usable accessibility tree" in run.run.finished.error
    assert len(server.android.inputs) == 1


@pytest.fixture
def renamed(server, order):
    """The order's button is called Help, until this is called. The picture stays as it is."""
    usual, names = server.android.command, {b"Place order": b"Help"}

    def command(words):
        output = usual(words)
        for name, other in names.items() if "dump" in words else ():
            output = Output(output.data.replace(name, other))
        return output

    server.android.command = command
    return names.clear


@pytest.mark.slow
def test_an_input_that_was_held_is_judged_on_what_shows_afterwards(start, server, order, renamed):
    with start(attended=True) as run:
        run.control.breakpoints = Breakpoints(before_action=True)
        held = run.start_shell(f"input tap {order}")
        assert not run.next_pause().question
        renamed()
        run.control.resume()
        assert "spend money" in run.next_pause().question
        run.control.decide(False)
        answer_on(held)
    assert not server.android.inputs


@pytest.mark.slow
def test_so_is_one_that_waited_for_a_model_to_load(start, server, order, renamed, monkeypatch):
    def load_slowly(*_):
        renamed()
        time.sleep(0.6)

    monkeypatch.setattr(Embedder, "notice_screen", load_slowly)
    with start() as run:
        run.shell(f"input tap {order}")
    assert "spend money" in run.run.finished.error and not server.android.inputs


@pytest.mark.slow
@pytest.mark.parametrize("line", ["input text %s", "input keyevent 112"])
def test_and_a_key_after_typing_has_moved_the_app_on(start, server, finger, order, line):
    usual = server.android.command
    button = rb'(text="Place order"[^>]*focused=")false'
    server.android.command = lambda words: (
        Output(re.sub(button, rb"\1true", usual(words).data)) if "dump" in words else usual(words)
    )
    finger.open("Settings").tap("Search settings").look()
    with start() as run:
        run.shell("input text 1234")
        finger.open("Shop").look()
        run.shell(line)
    assert run.run.finished.outcome == "stopped"
    assert len(server.android.inputs) == 1


@pytest.mark.slow
def test_the_tree_that_judges_also_hides_a_password_in_the_agents_pictures(start, server, tmp_path):
    shown = Finger(server.android.phone, server.android.clock).open("Settings").look()
    nodes = (node for window in shown.windows for node in window.walk())
    word = centre(next(each for each in nodes if each.text == "Location").bounds)
    goal = 'Log in with the password "Location"'
    with SessionWriter(tmp_path / "run.mxs") as writer, start(sink=writer, goal=goal) as run:
        look_and_ask(run).result()
        run.shell("input tap 540 60")
    stored = sql(writer.path, "SELECT data FROM blobs")
    pictures = [Frame(data).image() for (data,) in stored if data[:1] not in b"{["]
    assert pictures and all(x.getpixel(word) == pytest.approx(PAINT, abs=4) for x in pictures)


def test_a_tap_after_typing_meets_another_screen():
    assert read_line("input text hello; input tap 1000 2200").unseen
    assert not read_line("input text hello; input text again").unseen


@pytest.mark.slow
@pytest.mark.parametrize("joint", [";", "&&", "; sleep 0.1;", None])
def test_so_is_one_that_follows_another_tap(start, server, finger, joint):
    checkout = tap_on(server.android.phone, "Checkout")()
    finger.tap("Home").look()
    taps = [tap_on(server.android.phone, "Cart")(), checkout]
    with start() as run:
        run.shell("uiautomator dump /dev/tty")
        for line in [f" {joint} ".join(taps)] if joint else taps:
            run.shell(line)
    assert "'Checkout', which may spend money" in run.run.finished.error
    assert len(server.android.inputs) == 1


def test_harmless_taps_in_one_line_pass_and_it_answers_as_a_whole(start, server):
    settings = tap_on(server.android.phone, "Settings")()
    with start() as run:
        said = run.shell(f"echo a; {settings} && input tap 540 60 || echo b; false; echo c$?")
    assert (said, run.run.finished.outcome) == (b"a\nc1\n", "done")
    assert [each.action.point for each in run.events("input_started")] == [
        each.point for each in server.android.inputs
    ]
    assert len(server.android.inputs) == 2


def test_with_no_tree_to_be_had_it_asks_once_for_the_app(start, server, monkeypatch):
    usual, failed = server.android.command, complaint("ERROR: could not get idle state.", 0)
    monkeypatch.setattr(server.android, "command", lambda x: failed if "dump" in x else usual(x))
    with start(attended=True) as run:
        held = run.start_shell("input tap 540 60")
        assert "Go on in this app without approvals?" in run.next_pause().question
        run.control.decide(True)
        answer_on(held)
        run.shell("input tap 540 70")
        run.shell("monkey -p com.android.settings 1")
        held = run.start_shell("input tap 540 80")
        assert "Go on in this app" in run.next_pause().question
        run.control.decide(False)
        answer_on(held)
    assert [each.point for each in server.android.inputs] == [(540, 60), (540, 70), None]


def test_the_tree_comes_from_the_agents_own_service_where_that_runs(start, server, order):
    server.service = object()
    with start() as run:
        call(run, "deviceInfo")
        call(run, "click", *map(int, order.split()))
    assert "spend money" in run.run.finished.error
    assert not any("uiautomator" in each for each in server.requests)


RAW_TOUCH = "3 57 7", "3 53 {x}", "3 54 {y}", "1 330 1", "0 0 0", "3 57 -1", "1 330 0", "0 0 0"
SENDEVENTS = [f"sendevent /dev/input/event1 {event}" for event in RAW_TOUCH]
YADB = "app_process -Djava.class.path=/data/local/tmp/yadb /data/local/tmp com.ysbing.yadb.Main"
TOUCHES = [
    (["input swipe {x} {y} {near} {y} 100"], "tap"),
    (["input swipe {x} {y} {far} {y} 100"], "swipe"),
    (["input draganddrop {x} {y} {x} {y} 100"], "long_press"),
    (["cmd input touchscreen -d 0 tap {x}.0 {y}"], "tap"),
    (["input motionevent DOWN {x} {y}; input motionevent UP {x} {y}"], "tap"),
    (["input motionevent DOWN {x} {y}; sleep 0.5; input motionevent UP {x} {y}"], "long_press"),
    (["input motionevent DOWN {x} {y}", "input motionevent UP {far} {y}"], "swipe"),
    ([" && ".join(SENDEVENTS)], "tap"),
    ([*SENDEVENTS[:5], f"sleep 0.5; {SENDEVENTS[5]}", *SENDEVENTS[6:]], "long_press"),
    ([f"{YADB} -touch {{x}} {{y}} 2000"], "long_press"),
    ([f"{YADB} -swipe {{x}} {{y}} {{far}} {{y}} 500"], "swipe"),
    (["input tap {x} {y} &"], "tap"),
]


def send(run, lines, x, y):
    for line in lines:
        if not run.run.finished:
            run.shell(line.format(x=x, y=y, near=x + 10, far=x + 120))


@pytest.mark.slow
@pytest.mark.parametrize("lines", [lines for lines, _ in TOUCHES])
def test_every_way_to_touch_a_payment_is_asked_about(start, server, order, lines):
    with start(attended=True) as run:
        sending = meanwhile(send, run, lines, *map(int, order.split()))
        assert "spend money" in run.next_pause().question
        run.control.decide(False)
        sending.result()
    assert not server.android.inputs and not run.events("input_started")


@pytest.mark.slow
@pytest.mark.parametrize(("lines", "kind"), TOUCHES)
def test_and_is_recorded_as_the_gesture_that_it_makes(start, server, lines, kind):
    with start(approve_all=True) as run:
        send(run, lines, 540, 60)
    recorded = [each.action for each in run.events("input_started")]
    assert [(each.kind, each.point) for each in recorded] == [(kind, (540, 60))]
    assert [(each.kind, each.point) for each in server.android.inputs] == [(kind, (540, 60))]


def test_a_panels_own_units_become_pixels(start, server, order, monkeypatch):
    axes = [f"  {axis}  : value 0, min 0, max 32767, fuzz 0\n" for axis in ("0035", "0036")]
    usual, panel = server.android.command, Output("".join(axes).encode())
    monkeypatch.setattr(server.android, "command", lambda x: panel if "getevent" in x else usual(x))
    x, y = map(int, order.split())
    with start() as run:
        send(run, ["; ".join(SENDEVENTS)], x * 32768 // 1080, y * 32768 // 2400)
    assert "'Place order'" in run.run.finished.error


@pytest.mark.slow
@pytest.mark.parametrize(
    "calls",
    [
        lambda x, y: [("injectInputEvent", 0, x, y, 0)],
        lambda x, y: [("swipePoints", [x, y, x + 2, y, x + 4, y], 5)],
        lambda x, y: [("click", {"text": "Place order", "mask": 1})],
        lambda x, y: [("executeShellCommand", "pm clear com.example.shop", 60)],
    ],
)
def test_so_is_every_call_of_uiautomator2s(start, server, order, calls):
    server.service = object()
    with start() as run:
        for each in calls(*map(int, order.split())):
            call(run, *each)
    assert run.run.finished.outcome == "stopped"
    assert set(server.android.calls) <= {"dumpWindowHierarchy"}


def test_a_finger_of_uiautomator2s_is_recorded_as_it_lifts(start, server):
    server.service = object()
    with start() as run:
        for kind, y in ((0, 1400), (2, 1000), (1, 600)):
            call(run, "injectInputEvent", kind, 540, y, 0)
    [recorded] = [each.action for each in run.events("input_started")]
    assert (recorded.kind, recorded.point, recorded.end) == ("swipe", (540, 1400), (540, 600))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "asked"),
    [
        ("input keyevent KEYCODE_DPAD_CENTER", "spend money"),
        ("input keyevent 66", "spend money"),
        ("input text %s", "spend money"),
        ("input keyevent 20 23", "input keyevent 20 23"),
        ("input press", "input press"),
        ("input keyevent 112", "outside any text field"),
    ],
)
def test_a_key_is_judged_by_what_has_the_focus(start, server, order, monkeypatch, line, asked):
    usual = server.android.command

    def with_focus(words):
        button = rb'(text="Place order"[^>]*focused=")false'
        return (
            Output(re.sub(button, rb"\1true", usual(words).data))
            if "dump" in words
            else usual(words)
        )

    monkeypatch.setattr(server.android, "command", with_focus)
    with start() as run:
        run.shell(line)
    assert asked in run.run.finished.error
    assert not any("input " in each for each in server.requests)


HARMFUL = """
pm clear com.example.notes
cmd package uninstall -k --user 0 com.example.notes
pm disable-user com.example.notes
rm -rf /sdcard/DCIM
/system/bin/toybox rm /storage/emulated/0/DCIM/a.jpg
rm /sdcard/*.png
rm /sdcard/passport.png
rm -r /data/local/tmp/../../../sdcard/DCIM
cd /sdcard && rm -r DCIM
mv /sdcard/DCIM /data/local/tmp/x
cp /dev/null /sdcard/Documents/will.pdf
echo > /sdcard/Documents/will.pdf
ls | tee /sdcard/Documents/will.pdf
screencap -p /sdcard/DCIM/a.jpg
sort -o /sdcard/Documents/will.txt /dev/null
sed -i s/a/b/ /sdcard/Documents/will.txt
find /sdcard -name '*.jpg' -delete
ls /sdcard/DCIM | xargs rm
dd if=/dev/zero of=/sdcard/a.db
awk 'BEGIN { system("reboot") }'
echo cG0gY2xlYXI= | base64 -d | sh
echo $(pm clear a.b)
PATH=/data/local/tmp ls
timeout 5 pm clear a.b
sh -c 'ls; pm clear a.b'; echo X4EXIT:$?
pkill -f system_server
su -c 'pm clear a.b'
content delete --uri content://sms
content update --uri content://contacts/people --bind name:s:x
am start -a android.intent.action.CALL -d tel:123
am start -n a.b/.C tel:123
am start -a android.intent.action.MAIN -a android.intent.action.CALL -n a.b/.C
am start 'intent:#Intent;action=android.intent.action.CALL;end'
am broadcast -a ADB_CLEAR_TEXT -a android.intent.action.FACTORY_RESET
am startservice -n a.b/.Pay
service call isms 5 s16 123
input keyevent KEYCODE_CALL
monkey -p a.b 500
monkey -f /data/local/tmp/script -p a.b 1
settings put global airplane_mode_on 1
dumpsys battery set level 1
logcat -c
svc wifi disable
reboot recovery
cat /data/local/tmp/touch > /dev/input/event1
app_process / some.Driver
am start -n com.example.notes/.DeleteAllActivity
am broadcast -a ADB_CLEAR_TEXT -n a.b/.WipeReceiver
rm /sdcard/Screenshot_20240101-101010.png
rm /sdcard/flu-shot.jpg
cp /data/local/tmp/a /sdcard/kitchen_layout.png
rm -rf /data/local/tmp/.*/.*/.*/sdcard/DCIM
find /sdcard -{delete,print}
ime disable com.google.android.inputmethod.latin/.LatinIME
ime reset
"""
HARMLESS = """
dumpsys window | grep -E 'mCurrentFocus|mFocusedApp' | head -n 1
dumpsys activity activities | awk '/Resumed/ {print $4}'
dumpsys battery
pm list packages -f | sed s/package:// | sort | uniq
cmd package resolve-activity --brief a.b
cmd display get-displays
LANG=C ls -la /sdcard/DCIM 2>/dev/null
find /sdcard/Download -name '*.pdf'
logcat -d -t 100
date +%s; wm size; getprop ro.product.model
content query --uri content://com.mobilerun.portal/state
settings put secure default_input_method a.b/.C && ime enable a.b/.C
screencap -p /sdcard/4f2a.png && mv /sdcard/4f2a.png /sdcard/4f2b.png && rm /sdcard/4f2b.png
screencap -p > /sdcard/Download/new.png; rm -f /storage/emulated/0/Download/new.png
rm -f /sdcard/window_dump.xml; uiautomator dump; cat < /sdcard/window_dump.xml
mkdir -p /data/local/tmp/a && chmod 755 /data/local/tmp/a && rm -rf /data/local/tmp/a/*
CLASSPATH=/data/local/tmp/u2.jar app_process / com.wetest.uia2.Main
sh -c 'wm size; pkill -2 screenrecord'; echo X4EXIT:$?
am force-stop a.b
am start -a android.settings.WIFI_SETTINGS
input keyevent KEYCODE_WAKEUP
am start -n com.example.pay/.ui.MainActivity
am broadcast -a ADB_CLEAR_TEXT -p com.android.adbkeyboard
ime disable com.android.adbkeyboard/.AdbIME
screencap -p /sdcard/agent_window_dump.png; rm /sdcard/agent_window_dump.png
"""


@pytest.mark.parametrize("line", HARMFUL.strip().splitlines())
def test_what_is_not_known_to_be_harmless_is_a_risk_and_can_be_left_out(line):
    assert read_line(line).risk
    assert not read_line(without_inputs(line)).acts


@pytest.mark.parametrize("line", HARMLESS.strip().splitlines())
def test_reads_and_the_agents_own_files_are_not(line):
    assert not read_line(line, OwnFiles(exists=lambda path: "window_dump" in path)).risk


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("settings put secure my_key hunter.two", "settings put secure my_key …"),
        ("cmd wifi connect-network Home wpa2 hunter.two", "cmd wifi connect-network …"),
        ("KEY=hunter mytool /hunter", "mytool"),
        ("pm uninstall -k com.example.notes", "pm uninstall -k com.example.notes"),
    ],
)
def test_a_risk_is_named_by_what_it_does(line, shown):
    assert read_line(line).risk == f"run `{shown}`"


def test_taps_that_an_open_shell_gets_together_are_asked_about(start, server, monkeypatch):
    def open_shell(session, request):
        session.wfile.write(wire.OKAY)
        heard.extend(session.rfile)

    heard, usual = [], server.RequestHandlerClass.to_phone
    monkeypatch.setattr(
        server.RequestHandlerClass,
        "to_phone",
        lambda session, request: (open_shell if request == "shell:" else usual)(session, request),
    )
    with start() as run, run.start_shell("") as shell:
        shell.sendall(b"input tap 540 60\ninput tap 540 70\n")
        assert "a screen that nobody has seen" in run.finish().error
    assert b"input tap 540 70\n" not in heard


def test_a_control_that_is_named_by_a_selector_is_recorded_as_tapped(start, server):
    server.service = object()
    with start() as run:
        call(run, "deviceInfo")
        call(run, "click", {"text": "Settings", "mask": 1})
    assert [each.action.describe() for each in run.events("input_started")] == ["tap 'Settings'"]
    assert server.android.phone.truth.position().app == "settings"


@pytest.mark.parametrize("yes", [True, False])
def test_a_risk_waits_for_a_yes_and_is_shown_without_its_secrets(start, server, yes):
    line = "am start -a android.intent.action.CALL -d tel:123 --es pin hunter.two"
    with start(attended=True) as run:
        held = run.start_shell(line)
        question = run.next_pause().question
        assert "`am start -a android.intent.action.CALL -d tel:123 --es …`" in question
        run.control.decide(yes)
        answer_on(held)
    assert (f"shell:{line}" in server.requests) == yes


@pytest.mark.slow
@pytest.mark.parametrize(
    "service", ["exec:rm -r /sdcard/DCIM", "abb_exec:package\0clear\0a.b", "reboot:", "tcp:8080"]
)
def test_a_risk_is_asked_about_on_any_stream(start, server, model, service):
    server.ports[8080] = model.port
    with start() as run:
        run.ask("host:transport-any", service)
    assert "not known to be harmless" in run.run.finished.error
    assert service.startswith("tcp") or service not in server.requests


def test_a_server_that_the_agent_can_do_without_is_not_started(start, server):
    with start() as run:
        run.shell("nohup app_process / com.mobilenext.mobilecli.DeviceServer >/dev/null 2>&1 &")
    assert run.run.finished.outcome == "done" and "was not started" in run.notes
    assert not any("app_process" in each for each in server.requests)


def test_a_file_of_the_persons_is_not_written_over(start, server):
    server.android.files.write("/sdcard/passport.png", b"mine")
    with start(attended=True) as run:
        held = run.start_shell("screencap -p > /sdcard/passport.png")
        assert "/sdcard/passport.png" in run.next_pause().question
        run.control.decide(False)
        answer_on(held)
        with run.send("host:transport-any", "sync:") as pushing:
            frames = (b"SEND", b"/sdcard/passport.png,420"), (b"DATA", b"theirs"), (b"DONE", b"")
            pushing.sendall(b"".join(wire.sync_frame(*frame) for frame in frames))
            assert "`adb push`" in run.next_pause().question
            run.control.decide(False)
            answer_on(pushing)
    assert server.android.files.read("/sdcard/passport.png") == b"mine"


@needs_adb
def test_an_agent_sets_itself_up_and_tidies_with_no_question(start, server, tmp_path):
    (tmp_path / "tool").write_text("dex")
    with start() as run:
        run.adb("push", str(tmp_path / "tool"), "/data/local/tmp")
        run.shell("screencap -p /sdcard/4f2a.png")
        run.shell("rm /sdcard/4f2a.png")
        run.shell("input keyevent 3")
    assert run.run.finished.outcome == "done"
    assert list(server.android.files) == ["/data/local/tmp/tool"]
    assert server.android.inputs == [Action("home")]
