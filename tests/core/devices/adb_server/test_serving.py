"""Simulated phones, as the adb program, adbutils and the uiautomator2 client find them."""

import io
import os
import shutil
import socket
import struct
import subprocess

import adbutils
import pytest
import uiautomator2
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.adb_server import storage, wire
from mobile_explorer_core._devices.adb_server.android import Android
from mobile_explorer_core._devices.adb_server.server import SERIAL, serve_device
from mobile_explorer_core._devices.recording import RecordedPhone
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from tests.support.phones.droidbot import Crawler, launch
from tests.support.phones.finger import Finger

needs_adb = pytest.mark.skipif(not shutil.which("adb"), reason="adb is not installed")


@pytest.fixture
def finger():
    clock = VirtualClock()
    return Finger(VirtualPhone(clock), clock)


@pytest.fixture
def port(finger):
    with serve_device(finger.device) as port:
        yield port


@pytest.fixture
def adb(port):
    def run(*words):
        environment = {"PATH": os.environ["PATH"], "ADB_SERVER_SOCKET": f"tcp:127.0.0.1:{port}"}
        return subprocess.run(["adb", *words], env=environment, capture_output=True, timeout=20)

    return run


@pytest.fixture
def client(port):
    return adbutils.AdbClient("127.0.0.1", port).device(SERIAL)


def exchange(port, data):
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read()


def focused_text(finger):
    nodes = (node for window in finger.device.peek().windows for node in window.walk())
    return next(node.text for node in nodes if node.focused)


@needs_adb
def test_the_adb_program_finds_the_phone_and_cannot_end_the_server(adb):
    adb("kill-server")
    assert f"\n{SERIAL}\tdevice\n" in adb("devices").stdout.decode()
    assert b"model:Loopback_Phone" in adb("devices", "-l").stdout
    assert adb("-s", SERIAL, "get-state").stdout == b"device\n"
    assert adb("wait-for-device").returncode == 0
    assert b"device 'other' not found" in adb("-s", "other", "shell", "true").stderr


@needs_adb
def test_the_adb_program_gets_output_errors_and_status(adb):
    ran = adb("shell", "wm size | grep -i physical && nothing")
    assert (ran.stdout, ran.returncode) == (b"Physical size: 1080x2400\n", 127)
    assert b"nothing: inaccessible or not found" in ran.stderr


@needs_adb
def test_the_adb_program_gets_the_same_whole_picture_three_ways(adb, finger, tmp_path):
    adb("shell", "screencap", "-p", "/sdcard/a.png")
    adb("pull", "/sdcard/a.png", tmp_path)
    pictures = [adb(how, "screencap", "-p").stdout for how in ("shell", "exec-out")]
    for picture in (*pictures, (tmp_path / "a.png").read_bytes()):
        assert (
            Image.open(io.BytesIO(picture)).tobytes()
            == finger.device.peek().frame.image().tobytes()
        )


@needs_adb
def test_a_pushed_file_can_be_pulled_until_it_is_removed(adb, tmp_path):
    (tmp_path / "tool é").write_bytes(content := os.urandom(200_000))
    assert adb("push", tmp_path / "tool é", "/data/local/tmp").returncode == 0
    assert adb("pull", "/data/local/tmp/tool é", tmp_path / "back").returncode == 0
    assert (tmp_path / "back").read_bytes() == content
    adb("shell", "rm -f '/data/local/tmp/tool é'")
    assert adb("pull", "/data/local/tmp/tool é", tmp_path / "gone").returncode == 1


def test_a_dump_has_one_root_which_is_the_window_on_top(client, finger):
    finger.open("Notes")
    finger.tap("New note", "Title")
    assert finger.device.peek().keyboard_shown
    printed = client.shell("uiautomator dump /dev/tty").partition("UI hierchary")[0]
    (root,) = etree.fromstring(printed.encode())
    assert root.get("package") == "com.example.notes"
    client.shell("uiautomator dump")
    assert client.sync.read_text("/sdcard/window_dump.xml") == printed


def test_each_way_of_typing_and_deleting(client, finger):
    finger.open("Notes")
    finger.tap("New note", "Title")
    for line, text in [
        ("input text a%sb", "a b"),
        ("am broadcast -a ADB_INPUT_TEXT --es msg '; 你好'", "a b; 你好"),
        ("sh -c 'input keyevent KEYCODE_DEL 67'", "a b; "),
        ("input keycombination KEYCODE_CTRL_LEFT KEYCODE_A; input keyevent 67; input text c", "c"),
        ("am broadcast -a ADB_CLEAR_TEXT; am broadcast -a ADB_INPUT_B64 --es msg w6k=", "é"),
    ]:
        client.shell(line)
        assert focused_text(finger) == text


def test_an_app_opens_by_its_package_alone(client):
    assert "com.example.notes" in client.list_packages()
    assert client.shell2("monkey -p Notes 1").returncode == 252
    client.app_start("com.example.notes")
    assert client.app_current().package == "com.example.notes"
    client.keyevent("HOME")
    assert client.app_current().package == "com.android.launcher3"


def test_a_recording_answers_too_and_invents_nothing(tmp_path):
    crawler = Crawler(tmp_path)
    home = crawler.save_state()
    Finger(crawler.device, crawler.clock).open("Settings")
    crawler.save_event(launch("com.android.settings"), home, crawler.save_state())
    with serve_device(RecordedPhone(tmp_path, VirtualClock())) as port:
        client = adbutils.AdbClient("127.0.0.1", port).device(SERIAL)
        client.app_start("com.android.settings")
        assert "Not recorded" in client.shell("input keyevent BACK")
        assert 'text="Display"' in client.shell("uiautomator dump /dev/tty")


def test_the_date_is_the_one_that_the_phone_shows(client):
    assert client.shell("date").startswith("Wed May 14 10:08")


def test_the_stock_uiautomator2_client_drives_it(client, finger):
    phone = uiautomator2.connect(client)
    try:
        phone.app_start("com.example.notes")
        phone.xpath("New note").click(timeout=2)
        finger.tap("Title")
        phone.send_keys("Grüße")
        assert focused_text(finger) == "Grüße"
        phone(className="android.widget.EditText", instance=1).set_text("Milk")
        assert focused_text(finger) == phone(textStartsWith="Mi").get_text() == "Milk"
        phone(description="Save").click()
        assert phone(textContains="Grü").wait() and not phone(description="Save").exists
        with pytest.raises(uiautomator2.exceptions.RPCError, match="not simulated"):
            phone(textMatches="G.*").exists()
        assert client.is_screen_on()
        assert phone.screenshot().size == phone.window_size() == (1080, 2400)
    finally:
        phone.stop_uiautomator(wait=False)


STARTS = ("input tap", "input keyevent", "am start", "monkey", "pm list", "dumpsys", "cat", "grep")
WORDS = ("-n", "-p", ";", "&&", "|", ">", ">>", "2>&1", "$?", "''", "1", "67", "nan", "/", "\udcff")
lines = st.builds(
    lambda start, words: " ".join([start, *words]),
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(WORDS), max_size=5),
)


@given(st.lists(lines, max_size=20))
def test_any_line_gets_an_answer_that_can_be_sent(lines):
    android = Android(VirtualPhone(VirtualClock()))
    for line in lines:
        output = android.shell(line, merged=False)
        answer = wire.shell_answer(True, output.data, output.errors, output.status)
        assert answer.endswith(wire.packet(wire.EXIT, bytes([output.status])))


def to_phone(service):
    return wire.message("host:transport-any") + wire.message(service)


@pytest.mark.parametrize(
    ("sent", "heard"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", b"four hexadecimal digits"),
        (b"0002\xff\xfe", b"unknown host service"),
        (to_phone("reboot:"), b"only runs commands"),
        (to_phone("shell:"), b"only runs commands"),
        (to_phone("shell:echo 'a"), b"syntax error"),
        (to_phone("shell:" + "screencap -p;" * 5000), b"at most 100 commands"),
        (to_phone("shell:input tap 5000 1"), b"off the 1080"),
        (to_phone("shell:input swipe 1 1 900 900 999999999"), b"over 60 s"),
        (to_phone("shell:getprop | grep '" + "a|" * 9000 + "'"), b"at most 300"),
        (to_phone("shell:cat /etc/passwd"), b"No such file"),
        (to_phone("shell:echo 123456 >a; cat a >>a"), b"No space left"),
        (to_phone("sync:") + b"STAT" + struct.pack("<I", 1 << 31), b"at most 1024 bytes"),
        (to_phone("sync:") + wire.sync_frame(b"WHAT", b"/"), b"no sync request"),
        (
            to_phone("sync:")
            + wire.sync_frame(b"SEND", b"/a,1")
            + wire.sync_frame(b"DATA", b"a" * 11),
            b"No space left",
        ),
    ],
    ids=range(14),
)
def test_bad_traffic_gets_an_error_and_the_server_goes_on(port, sent, heard, monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 10)
    assert heard in exchange(port, sent)
    assert exchange(port, to_phone("shell:echo on")) == b"OKAYOKAYon\n"


@pytest.mark.parametrize("body", [b"{", b"[]", b"[" * 100_000, b" " * 1_000_001], ids=range(4))
def test_a_bad_call_gets_an_error_and_the_service_goes_on(port, client, body):
    client.sync.push(b"", "/data/local/tmp/u2.jar")
    with client.shell("app_process / com.wetest.uia2.Main", stream=True) as service:
        service.read(1)
        call = b"POST /jsonrpc/0 HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        assert b"400 Bad Request" in exchange(port, to_phone("tcp:9008") + call)
        assert exchange(port, to_phone("tcp:9008") + b"GET /ping\r\n\r\n").endswith(b"pong")


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("dumpsys display | grep mScreenState", "mScreenState=ON"),
        ("dumpsys input | grep orientation=", " orientation=0,"),
        ("pm list packages -f notes", "/base.apk=com.example.notes\n"),
        ("ime list -s -a", "com.github.uiautomator/.AdbKeyboard"),
        ("echo a > /sdcard/a; mv -f /sdcard/a /data/local/tmp; cat < /data/local/tmp/a", "a\n"),
    ],
)
def test_it_answers_what_agents_ask(finger, line, answer):
    output = Android(finger.device).shell(line, merged=False)
    assert answer in output.data.decode() and not output.errors


def test_its_date_is_that_of_its_status_bar(finger):
    finger.clock.sleep(3600)
    shown = [node.text for window in finger.device.peek().windows for node in window.walk()]
    time = Android(finger.device).shell("date +%H:%M").data.decode().strip()
    assert time == "11:08" and any(time in each for each in shown)
