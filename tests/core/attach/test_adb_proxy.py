"""The adb proxy's rules."""

import json
import socket
import sys
import urllib.request
from itertools import pairwise

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._attach.adb.listings import only_of
from mobile_explorer_core._attach.adb.shell_lines import read_line, rewritten, without_inputs
from mobile_explorer_core._attach.adb.stream_filters import SyncRequests, TypedLines
from mobile_explorer_core._attach.adb.target import open_target
from mobile_explorer_core._attach.heard.looks import Output
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._control.run_control import Breakpoints
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._devices.adb_server.shell_line import ShellSyntaxError, split_line
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._screens.actions import Action
from tests.support.attached_run import answer_on, eventually, needs_adb, standing_by
from tests.support.models.chat_client import meanwhile
from tests.support.phones.finger import Finger


@pytest.fixture
def run(tmp_path, listened):
    with standing_by(tmp_path, listened, approve_all=True) as run:
        yield run


def rpc(run, body, **headers):
    headers = {"Content-Length": len(body)} | headers
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    connection = run.send("host:transport-any", "tcp:9008")
    connection.sendall(f"POST /jsonrpc/0 HTTP/1.1\r\n{head}\r\n{body}".encode())
    connection.shutdown(socket.SHUT_WR)
    return answer_on(connection)


CLICK = json.dumps({"id": 1, "method": "click", "params": [540, 60]})


def test_a_password_is_concealed_even_if_its_typing_is_not_understood(run, server):
    server.service = object()
    run.shell("input text 'sword'$fish%s1")
    rpc(run, json.dumps({"method": "setText", "params": [{"text": "Password"}, "xylophone"]}))
    assert run.run.driver.secrets >= {"sword$fish 1", "xylophone"}


def test_both_proxies_listen_on_loopback_and_end_with_the_command(tmp_path, listened):
    def listening():
        connections = psutil.Process().net_connections()
        return {each.laddr for each in connections if each.status == psutil.CONN_LISTEN}

    before = listening()
    with standing_by(tmp_path, listened):
        assert [address.ip for address in listening() - before] == ["127.0.0.1"] * 2
    assert listening() == before


@pytest.mark.parametrize(
    "requests",
    [["host:kill"], ["host-usb:kill"], ["host:transport-any", "host:kill"], ["host-serial:X:kill"]],
)
def test_kill_is_never_passed_on(run, server, requests):
    run.ask(*requests)
    run.ask("host:get-state", "host:kill")
    assert not any("kill" in each for each in server.requests)
    assert run.ask("host:version") == wire.okay("0029")


def test_the_agent_gets_one_phone(run, server):
    server.others = {"OTHER": "device"}
    assert run.ask("host:devices") == wire.okay(f"{server.serial}\tdevice\n")
    with run.send("host:track-devices") as tracking, tracking.makefile("rb") as told:
        assert (told.read(4), wire.read_message(told)) == (b"OKAY", f"{server.serial}\tdevice\n")
    assert b"not found" in run.ask("host:transport:OTHER", "shell:input keyevent 3")
    assert b"not found" in run.ask("host:transport-id:2", "shell:input keyevent 3")
    assert run.ask("host:transport-id:1", "shell:echo a") == b"OKAYOKAYa\n"
    assert not server.android.inputs
    run.wait_for_note("asked for the phone 'OTHER'")


def test_so_it_does_in_protocol_buffers():
    def binary(serial):
        phone = b"\n%c%s\x10\x08\x22\x80\x01%s" % (len(serial), serial, b"p" * 128)
        return b"\n%c\x01%s" % (len(phone), phone)

    listing = (binary(b"OURS2") + binary(b"OURS")).decode(errors="surrogateescape")
    kept = only_of("OURS", listing, "track-devices-proto-binary")
    assert kept.encode(errors="surrogateescape") == binary(b"OURS")
    text = 'device {{\n  serial: "{}"\n  state: DEVICE\n}}\n'.format
    assert only_of("OURS", text("A") + text("OURS"), "track-devices-proto-text") == text("OURS")


def test_a_tracking_in_protocol_buffers_shows_no_other_phone(run, server, monkeypatch):
    text, usual = 'device {{\n  serial: "{}"\n}}\n'.format, server.RequestHandlerClass.to_host

    def to_host(session, request):
        if "proto" not in request:
            return usual(session, request)
        return not session.wfile.write(wire.okay(text("OTHER") + text(server.serial)))

    monkeypatch.setattr(server.RequestHandlerClass, "to_host", to_host)
    with run.send("host:track-devices-proto-text") as tracking, tracking.makefile("rb") as told:
        assert (told.read(4), wire.read_message(told)) == (b"OKAY", text(server.serial))


def test_our_picture_of_a_foldable_is_of_the_panel_in_use(listened, server):
    server.android.foldable = True
    assert listened.screenshot().size == (1080, 2400)


def test_a_persons_text_replaces_a_fields_with_no_use_of_ctrl(listened, server):
    phone = server.android.phone
    Finger(phone, server.android.clock).open("Notes").tap("New note").fill("Title", "old").look()
    listened.perform(Action("type", text="new", clear=True))
    assert phone.truth.field_text() == "new"
    assert not any("keycombination" in each for each in server.requests)


@given(cuts=st.lists(st.integers(0, 70), max_size=4))
def test_a_file_transfer_is_noticed_however_it_is_cut(cuts):
    frames = (b"STAT", b"/a"), (b"SEND", b"/b,420"), (b"DATA", b"RECV\2\0\0\0/c"), (b"QUIT", b"")
    data, noticed = b"".join(wire.sync_frame(*frame) for frame in frames), []
    requests = SyncRequests(lambda *request: noticed.append(request))
    edges = [0, *sorted(cuts), len(data)]
    assert b"".join(requests(data[start:end]) for start, end in pairwise(edges)) == data
    assert noticed == [(b"STAT", "/a"), (b"SEND", "/b,420")]


def test_a_phone_has_one_owner(listened):
    with pytest.raises(UsageError, match="is in use by"):
        open_target("adb", VirtualClock(), explore=False)


@pytest.mark.parametrize(
    "data", [b"GET / HTTP/1.1\r\nOrigin: null\r\n\r\n", b"-001x", b"0003abc", b"0000", b"\xff" * 9]
)
def test_malformed_traffic_gets_an_error_and_the_run_goes_on(run, server, data):
    connection = run.send()
    connection.sendall(data)
    assert answer_on(connection).startswith(b"FAIL")
    run.shell("input keyevent 3")
    assert server.android.inputs == [Action("home")]


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (f"[{CLICK}]", {}),
        (CLICK[:-1], {}),
        (CLICK, {"Content-Length": 10**9}),
        (CLICK, {"Transfer-Encoding": "chunked"}),
        (CLICK, {"Origin": "http://page.test"}),
        (CLICK, {"Long": "x" * 10_000}),
    ],
)
def test_a_call_that_cannot_be_read_does_not_reach_the_phone(run, server, body, headers):
    server.service = object()
    assert b"400 Bad Request" in rpc(run, body, **headers)
    assert not server.android.inputs


def test_an_input_is_not_sent_again_when_its_connection_drops(tmp_path, listened, server):
    server.fail("input", "hang_up")
    with standing_by(tmp_path, listened) as run:
        run.ask("host:transport-any", "shell,v2,raw:input keyevent 3")
    assert server.android.inputs == [Action("home")]
    assert run.events("input_finished")[0].status == "unknown"


@pytest.mark.parametrize("failure", [ExplorerError("The disk is full."), RuntimeError("A bug.")])
@pytest.mark.parametrize(("at", "arrived"), [("input_started", 0), ("input_finished", 1)])
def test_a_failure_of_ours_ends_the_run_with_no_further_input(
    tmp_path, listened, server, failure, at, arrived
):
    class Failing(MemorySink):
        def append(self, event):
            if event.type == at:
                raise failure
            super().append(event)

    with standing_by(tmp_path, listened, sink=Failing()) as run:
        for _ in range(arrived + 1):
            run.shell("uiautomator dump /dev/tty")
            answer = run.shell("input keyevent 3")
        assert run.finish().outcome == "error"
    assert len(server.android.inputs) == arrived
    assert b"FAIL" in answer or answer == b"OKAY", "the agent is not told that it went"


@needs_adb
def test_what_goes_through_a_forwarded_port_is_held_too(run, server):
    server.service = object()
    port = int(run.adb("forward", "tcp:0", "tcp:9008").stdout)
    assert run.adb("forward", "--list").stdout.split()[1:] == [b"tcp:%d" % port, b"tcp:9008"]
    run.control.breakpoints = Breakpoints(before_action=True)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    answer = meanwhile(opener.open, f"http://127.0.0.1:{port}/jsonrpc/0", CLICK.encode())
    assert run.next_pause().pending == Action("tap", (540, 60))
    run.control.resume()
    assert json.load(answer.result())["result"] is True
    assert len(server.android.inputs) == 1
    assert run.adb("forward", "--remove", f"tcp:{port}").returncode == 0
    assert run.adb("forward", "--remove", f"tcp:{port}").returncode != 0
    assert not run.adb("forward", "--list").stdout.strip()


def test_a_tunnel_that_is_not_understood_works_and_is_warned_of(run, server, model):
    server.ports[8080] = model.port
    connection = run.send("host:transport-any", "tcp:8080")
    stream = connection.makefile("rb")
    assert stream.read(8) == b"OKAYOKAY"
    connection.sendall(b"GET /v1/models HTTP/1.0\r\n\r\n")
    assert b"some-model" in stream.read()
    run.wait_for_note("passes every breakpoint")


@needs_adb
def test_files_pass_whole_in_both_directions(run, tmp_path):
    data = bytes(range(256)) * 4000
    (tmp_path / "a file").write_bytes(data)
    assert run.adb("push", str(tmp_path / "a file"), "/sdcard/f").returncode == 0
    assert run.adb("pull", "/sdcard/f", str(tmp_path / "back")).returncode == 0
    assert (tmp_path / "back").read_bytes() == data
    assert run.adb("shell", "cat /sdcard/f", input=b"").stdout == data
    assert run.adb("shell", "false").returncode == 1


@needs_adb
@pytest.mark.skipif(sys.platform == "win32", reason="the shim is a shell script")
def test_the_shim_holds_an_agent_that_names_a_port_and_drops_our_variables(run, server):
    # A port of our own, which would answer if the shim let the option through.
    direct = str(server.server_address[1])
    del run.environment["ADB_SERVER_SOCKET"]
    for options in (["-P", direct], [f"-P{direct}", "-s", server.serial]):
        said = run.adb(*options, "shell", "echo", "-P", "'a  b'", ";", "input keyevent 3")
        assert said.stdout == b"-P a  b\n"
    # An input that needs no holding is passed on first, and recorded afterwards.
    eventually(lambda: len(run.events("input_started")) == 2)


@pytest.mark.parametrize("v2", [False, True])
@given(cuts=st.lists(st.integers(0, 70), max_size=4))
def test_an_open_shell_gets_whole_lines_however_they_are_cut(v2, cuts):
    pieces = [b"input ta", b"p 1 2\necho a\ninput keyevent", b" 4\n"]
    data = b"".join(wire.packet(wire.STDIN, each) if v2 else each for each in pieces)
    lines, passed = TypedLines(v2, lambda texts: map(without_inputs, texts)), Output("none")
    edges = [0, *sorted(cuts), len(data)]
    for start, end in pairwise(edges):
        passed.add(lines(data[start:end]))
    text = passed.content()
    for length in range(20):
        text = text.replace(wire.packet(wire.STDIN, b"x" * length)[:5], b"")
    assert text == b"true\necho a\ntrue\n"


@given(st.lists(st.sampled_from([*" ;|&<'\"\\>aé*=", "&&", "$?", "2>&1", "input tap 1 2"])))
def test_a_rewritten_line_means_the_same_and_can_lose_its_inputs(pieces):
    line = "".join(pieces)
    assert not read_line(without_inputs(line)).acts
    try:
        commands = split_line(line)
    except ShellSyntaxError:
        return
    assert split_line(rewritten(line, lambda words: None)) == commands


@pytest.mark.parametrize(
    ("line", "actions"),
    [
        ("sh -c 'input keyevent 4'", 1),
        ("input keyevent 4; mytool", 1),
        ("for i in 1 2; do input tap $i 5; done", 0),
        ("input keyevent 26", 0),
        ("sendevent /dev/input/event1 1 116 1", 0),
    ],
)
def test_inputs_are_found_in_lines_that_are_only_partly_understood(line, actions):
    assert (read_line(line).acts, len(read_line(line).actions)) == (True, actions)


@pytest.mark.parametrize("line", ["dumpsys input | grep x", "getevent -p /dev/input/event1", "top"])
def test_a_read_is_no_input(line):
    assert not read_line(line).acts
