"""No port is opened on a phone: we use our closed service, or no service at all."""

from contextlib import closing

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import (
    DeviceError,
    DisconnectedError,
    InputRefusedError,
    UsageError,
)
from mobile_explorer_core._devices.adb import service
from mobile_explorer_core._devices.adb.discovery import find_phone
from mobile_explorer_core._devices.adb.phone import AdbPhone
from mobile_explorer_core._devices.adb_server.shell import complaint
from mobile_explorer_core._screens.actions import Action
from tests.core.devices.adb.test_runs import Run, is_dark
from tests.support.phones.adb_server import serve_phone

TRACE = "Starting\njava.lang.NoSuchMethodError: apply\n\tat Main.run(Main.java:1)\n"


@pytest.fixture(autouse=True)
def never_the_open_port(server):
    yield
    assert not [each for each in server.requests if "uia2.Main" in each or each.startswith("tcp:")]


@pytest.fixture
def bare(server):
    """A phone on which the service does not run."""
    server.android.start_service = lambda: TRACE
    with closing(AdbPhone(find_phone(), timeout=3)) as phone:
        yield phone


@pytest.fixture
def field(android, finger):
    finger.open("Settings").tap("Search settings").look()
    return android.phone.truth.field_text


def typing(text, clear=False):
    return Action("type", text=text, clear=clear)


def test_the_service_is_reached_on_a_local_socket(server, phone):
    assert phone.capture().elements and not phone.limitation()
    assert f"localabstract:{service.SOCKET}" in server.requests


def test_an_open_service_that_another_program_started_is_not_used(server):
    server.service, server.android.other_tool = "theirs", True
    server.service_streams = ("tcp:9008",)
    with pytest.raises(UsageError, match="a uiautomator2 script"):
        AdbPhone(find_phone())
    assert server.service == "theirs"


def test_a_service_that_fails_is_done_without_and_its_cause_is_given(server, bare):
    assert "(java.lang.NoSuchMethodError: apply)" in bare.limitation()
    screen = bare.capture()
    assert "launcher" in screen.package and "Settings" in [x.label for x in screen.elements]
    assert server.android.calls == []
    assert list(server.android.files) == [service.LAUNCHER, service.JAR]


def test_a_service_that_runs_but_cannot_be_reached_is_ended(server):
    class Refusing(server.RequestHandlerClass):
        def to_phone(self, request):
            super().to_phone("localabstract:other" if request.startswith("local") else request)

    server.RequestHandlerClass = Refusing
    server.android.phone.peek()
    with closing(AdbPhone(find_phone(), timeout=0.6)) as phone:
        assert "it did not answer" in phone.limitation()
        assert not server.service


@pytest.mark.parametrize("how", ["stale", "http_500"])
def test_a_service_that_answers_only_with_errors_is_done_without(server, how):
    server.fail("deviceInfo", how, times=2)
    with closing(AdbPhone(find_phone(), timeout=3)) as phone:
        assert not phone.limitation()
    server.fail("dumpWindowHierarchy", how)
    with closing(AdbPhone(find_phone(), timeout=3)) as phone:
        assert "every call to it fails" in phone.limitation() and phone.capture().elements


@pytest.mark.parametrize("fault", ["keeps crashing", "will not start again"])
def test_a_service_that_breaks_later_is_done_without(server, phone, fault):
    if fault == "keeps crashing":
        server.fail("takeScreenshot", "crash", times=10)
    else:
        server.service, server.android.start_service = None, lambda: "Killed\n"
    assert phone.capture().elements and phone.limitation()
    phone.perform(Action("back"))
    assert [action.kind for action in server.android.inputs] == ["back"]


def test_every_input_arrives_once_without_it(android, bare):
    inputs = [
        Action("tap", (5, 1200)),
        Action("long_press", (5, 1200), seconds=1.0),
        Action("swipe", (500, 1800), end=(500, 600), seconds=0.4),
        Action("swipe", (500, 1800), end=(500, 600), seconds=1.0, hold=True),
        *map(Action, ("back", "enter", "home")),
    ]
    for action in inputs:
        bare.perform(action)
    sent, arrived = (
        [(x.kind, x.point, x.end, x.hold) for x in y] for y in (inputs, android.inputs)
    )
    assert arrived == sent
    with pytest.raises(InputRefusedError):
        bare.perform(Action("tap", (5, 9000)))
    bare.perform(Action("open_app", text="Settings"))
    assert bare.capture().package == "com.android.settings"


@pytest.mark.parametrize("text", ["dark theme", "100%sure $a&b `id` \"x\" 'y' \\n", "-a b" * 60])
def test_plain_text_is_typed_exactly_without_it(bare, field, text):
    bare.perform(typing("old"))
    bare.perform(typing(text, clear=True))
    assert field() == text
    bare.perform(typing("!"))
    assert field() == f"{text}!"


@pytest.mark.parametrize("text", ["café", "你好", "two\nlines", "a\tb"])
def test_other_text_is_refused_whole_and_the_field_is_kept(bare, field, text):
    bare.perform(typing("old"))
    with pytest.raises(InputRefusedError, match="plain ASCII") as refusal:
        bare.perform(typing(text, clear=True))
    assert field() == "old" and text not in str(refusal.value)


def test_text_that_the_field_changes_is_reported_without_it(android, bare, field):
    android.max_length = 2
    with pytest.raises(InputRefusedError, match="exactly"):
        bare.perform(typing("dark"))


def test_no_key_is_sent_outside_a_field_without_it(android, bare):
    with pytest.raises(InputRefusedError, match="No text field"):
        bare.perform(typing("a", clear=True))
    assert not [words for words in android.commands if words[0] == "input"]


def test_a_password_is_typed_without_it(android, bare, finger):
    finger.open("Settings").tap("Network & internet", "Wi-Fi", "Studio").look()
    bare.perform(typing("wrong"))
    bare.perform(typing("Tr0ub4dor x9", clear=True))
    assert android.phone.truth.field_text() == "Tr0ub4dor x9"


def test_a_moving_screen_has_a_picture_and_no_stale_tree(android, bare):
    bare.capture()
    android.moving = True
    screen = bare.capture()
    assert "keeps moving" in screen.tree_problem and not screen.elements
    assert screen.size == (1080, 2400) and "launcher" in screen.package


def test_a_phone_that_forbids_input_says_what_to_turn_on_without_it(android, bare):
    command = android.command
    refusal = complaint("java.lang.SecurityException: requires INJECT_EVENTS permission")
    android.command = lambda words: refusal if words[0] == "input" else command(words)
    with pytest.raises(DeviceError, match="Security settings"):
        bare.perform(Action("back"))


def test_a_drop_and_a_lock_are_waited_out_without_it(server, bare):
    server.outage = float("inf")
    server.fail("input", "drop")
    with pytest.raises(DisconnectedError):
        bare.perform(Action("tap", (5, 1200)))
    assert not bare.reconnect()
    server.come_back()
    assert bare.reconnect() and len(server.android.inputs) == 1
    server.android.locked = server.android.asleep = True
    with pytest.raises(DisconnectedError, match="Unlock"):
        bare.capture()


@pytest.mark.slow
def test_a_run_explores_and_finishes_without_it_and_says_so_once():
    with serve_phone(clock=VirtualClock()) as server:
        server.android.start_service = lambda: TRACE
        run = Run(server, approve_all=True)
        assert run.outcome == "done" and is_dark(server.android)
    results = [probe.finished.result for step in run.state.steps for probe in step.probes]
    assert "restored" in results and "failed" not in results
    (warning,) = [each for each in run.notes("warning") if "automation service" in each.message]
    assert "plain ASCII" in warning.message
