"""What an outside agent leaves in the record."""

import socket
from contextlib import suppress

import pytest
import uiautomator2
from adbutils import AdbClient

from mobile_explorer_core._analysis.step_actions import describe_step
from mobile_explorer_core._analysis.summary import summarise
from mobile_explorer_core._attach.silence import NO_ADB, NO_MODEL_CALL
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._devices.adb_server.shell import complaint, said
from mobile_explorer_core._devices.interface.device import App
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._record.tape import answer_of, screen_of
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_sessions import Session, SessionWriter
from tests.support.attached_run import (
    SMALL_AGENT,
    answer_on,
    attached,
    needs_adb,
    replies,
    standing_by,
    tap_on,
)
from tests.support.models.chat_client import chat, picture_part
from tests.support.phones.finger import Finger

OPEN_SETTINGS = "monkey -p com.android.settings -c android.intent.category.LAUNCHER 1"


def dark_theme(phone):
    return replies(OPEN_SETTINGS, tap_on(phone, "Display"), tap_on(phone, "Dark theme"), "done")


@needs_adb
def test_an_agent_drives_the_virtual_phone(model):
    phone = VirtualPhone(clock := VirtualClock())
    model.replies = dark_theme(phone)
    command = [*SMALL_AGENT, "--stream", "Turn on dark theme"]
    with attached(command, phone, model.url, clock=clock) as run:
        assert run.finish().outcome == "done"
    state = run.state
    assert phone.truth.app("settings")["dark_theme"]
    assert state.started.goal == "Turn on dark theme"
    assert [describe_step(step) for step in state.steps] == [
        "open app 'com.android.settings'",
        "tap 'Display'",
        "tap 'Dark theme'",
        "no action",
    ]
    assert [len(step.calls) for step in state.steps] == [1] * 4
    assert state.steps[0].calls[0].answered.raw == OPEN_SETTINGS
    assert state.steps[1].inputs[0].finished.screen == state.steps[2].started.screen
    assert state.steps[2].started.screen.title == "Display"
    assert not state.notes


@needs_adb
@pytest.mark.parametrize("manner", [[], ["--tree"], ["--pull", "--tree"]])
def test_through_to_another_adb_server_with_no_approvals_it_only_listens(
    server, listened, model, manner
):
    android = server.android
    model.replies = dark_theme(android.phone)
    earlier = len(server.requests)
    with attached(
        [*SMALL_AGENT, *manner, "Turn on dark theme"], listened, model.url, approve_all=True
    ) as run:
        assert run.finish().outcome == "done"
    assert android.phone.truth.app("settings")["dark_theme"]
    assert [each.kind for each in android.inputs] == ["open_app", "tap", "tap"]
    commands = [each for each in server.requests[earlier:] if not each.startswith("host")]
    assert len(commands) == 3 + 4 * {0: 1, 1: 2, 2: 4}[len(manner)], "we added none of our own"
    steps = run.state.steps
    for position, step in enumerate(steps):
        assert step.started.screen.frame == run.prompt(position).parts[1].image
    assert steps[1].inputs[0].started.action.label == ("Display" if manner else "")


def test_uiautomator2_calls_are_understood(server, listened, tmp_path):
    with standing_by(tmp_path, listened) as run:
        client = uiautomator2.connect(AdbClient("127.0.0.1", run.port).device(server.serial))
        client.app_start("com.android.settings")
        server.android.clock.sleep(1)
        client.screenshot()
        client.dump_hierarchy()
        client.click(*map(int, tap_on(server.android.phone, "Display")().split()[2:]))
        client.press("back")
        client.stop_uiautomator(wait=False)
    sent = [each.action for each in run.events("input_started")]
    assert [each.describe() for each in sent] == [
        "open app 'com.android.settings'",
        "tap 'Display'",
        "back",
    ]
    assert [each.kind for each in server.android.inputs] == ["open_app", "tap", "back"]


def test_errands_and_further_calls_begin_no_step(server, listened, model, tmp_path):
    with standing_by(tmp_path, listened, model.url) as run:
        chat(run, "Hi")
        picture = picture_part(run.shell("screencap -p"))
        chat(run, ["Plan", picture])
        chat(run, ["Act", picture])
        run.shell("uiautomator dump /dev/tty")
        chat(run, "Which package is Settings?")
        run.shell(OPEN_SETTINGS)
        run.shell("uiautomator dump /dev/tty")
        chat(run, "A prompt of text alone")
        run.shell("uiautomator dump /dev/tty")
        chat(run, "A prompt of text alone")
    assert [each.step for each in run.events("model_asked")] == [0, 1, 1, 1, 2, 3]
    assert summarise(run.state).model_calls == 6
    assert Frame(run.sink.blob(run.state.steps[1].started.screen.frame)).size == (1080, 2400)


def test_what_is_not_understood_is_passed_on_and_named_without_its_arguments(
    server, listened, tmp_path
):
    with standing_by(tmp_path, listened, approve_all=True) as run:
        for _ in range(2):
            assert b"not found" in run.shell("mytyper hunter2")
        run.shell("input keyevent 3; am force-stop com.android.settings")
    assert run.notes.count("not understood: mytyper.") == 1
    assert "Passed on: am force-stop com.android.settings." in run.notes
    assert "hunter2" not in run.notes
    assert [each.action for each in run.events("input_started")] == [Action("home")]


def test_an_input_that_the_phone_refuses_is_recorded_so(listened, tmp_path):
    with standing_by(tmp_path, listened) as run:
        run.ask("host:transport-any", "shell,v2,raw:monkey -p no.such.app 1")
    assert run.events("input_finished")[0].status == "refused"


@pytest.mark.parametrize("way", ["shell", "uiautomator2"])
def test_a_phone_that_forbids_input_ends_the_run_and_names_the_setting(
    server, listened, tmp_path, monkeypatch, way
):
    words = "java.lang.SecurityException: Injecting input requires INJECT_EVENTS permission"
    with standing_by(tmp_path, listened) as run:
        if way == "shell":
            usual = server.android.command
            monkeypatch.setattr(
                server.android, "command", lambda x: complaint(words) if "tap" in x else usual(x)
            )
            run.shell("input tap 540 60")
        else:
            server.fail("click", "security")
            phone = uiautomator2.connect(AdbClient("127.0.0.1", run.port).device())
            with suppress(Exception):
                phone.click(540, 60)
            phone.stop_uiautomator(wait=False)
    assert "Security settings" in run.run.finished.error


def test_a_password_field_in_the_agents_tree_is_masked(server, listened, tmp_path):
    finger = Finger(server.android.phone, server.android.clock)
    finger.open("Settings").tap("Network & internet", "Wi-Fi", "Studio").look()
    with standing_by(tmp_path, listened) as run:
        run.shell("uiautomator dump /dev/tty")
        run.shell("input text a")
    assert [each.action.text for each in run.events("input_started")] == [MASK]


def test_an_input_that_a_simulated_phone_ignores_is_recorded_so(tmp_path):
    with standing_by(tmp_path, VirtualPhone(VirtualClock())) as run:
        run.shell("input tap 5000 5000")
    assert "off the" in run.events("input_finished")[0].message


def test_a_client_that_closes_its_side_after_sending_has_not_given_up(server, listened, tmp_path):
    with standing_by(tmp_path, listened) as run:
        connection = run.start_shell("input keyevent 3")
        connection.shutdown(socket.SHUT_WR)
        answer_on(connection)
    assert server.android.inputs == [Action("home")]


@pytest.mark.parametrize(("editor", "kept"), [("0x1", True), ("0x81", False), ("", False)])
def test_with_no_tree_typing_is_kept_only_if_the_keyboard_says_it_is_no_password(
    server, listened, model, tmp_path, monkeypatch, editor, kept
):
    shell = listened._shell
    said = f"  mInputEditorInfo:\n    inputType={editor} imeOptions=0x6"
    monkeypatch.setattr(
        listened, "_shell", lambda *words: said if "input_method" in words else shell(*words)
    )
    model.replies = replies("Type swordfish, and then xylophone")
    with (
        SessionWriter(tmp_path / "run.mxs") as writer,
        standing_by(tmp_path, listened, model.url, sink=writer) as run,
    ):
        chat(run, ["What next?", picture_part(run.shell("screencap -p"))])
        run.shell("input text swordfish")
        run.shell("input keyevent 66")
        for letter in "xylophone":
            run.shell(f"input text {letter}")
    with Session(writer.path) as session:
        step = session.state().steps[0]
    typed = "".join(each.started.action.text for each in step.inputs)
    assert typed == ("swordfishxylophone" if kept else MASK * 10)
    hidden = f"Type {MASK}, and then {MASK}"
    assert step.calls[0].answered.raw == ("Type swordfish, and then xylophone" if kept else hidden)


def test_a_search_is_typed_in_the_clear(server, listened, tmp_path):
    finger = Finger(server.android.phone, server.android.clock)
    finger.open("Settings")
    finger.tap("Search settings")
    with standing_by(tmp_path, listened) as run:
        for letter in "wi":
            run.shell(f"input text {letter}")
    assert [each.action.text for each in run.events("input_started")] == ["w", "i"]


def test_harmless_answers_are_taped_and_no_others(server, listened, tmp_path, monkeypatch):
    usual, windows = server.android.command, said("  Window #1 Ann's chat", "  mCurrentFocus=a.b")
    monkeypatch.setattr(
        server.android, "command", lambda x: windows if x[1:] == ["window"] else usual(x)
    )
    server.android.files.write("/sdcard/diary.txt", b"Dear diary")
    with standing_by(tmp_path, listened) as run:
        size = run.shell("wm size; echo X4EXIT:$?")
        run.shell("dumpsys window")
        for line in ("cat /sdcard/diary.txt", "date; cat /sdcard/diary.txt", "getprop ro.serialno"):
            run.shell(line)
        run.ask("host:transport-any", "shell,v2,raw:pm path no.such.app")
        server.android.phone.apps = lambda: [App("A", "a" * 1000)] * 300
        run.shell("pm list packages")
    *taped, packages = [
        (each.command, answer_of(run.sink, each), each.exit_code)
        for each in run.events("phone_answered")
    ]
    assert taped == [
        ("wm size; echo X4EXIT:$?", size.decode(), 0),
        ("dumpsys window", "  mCurrentFocus=a.b\n", 0),
        ("pm path no.such.app", "", 1),
    ]
    assert packages[1] == f"package:{'a' * 1000}\n" * 198


@pytest.mark.parametrize("simulated", [True, False])
def test_a_step_keeps_the_very_picture_and_tree_that_the_agent_got(
    server, listened, tmp_path, simulated
):
    with standing_by(tmp_path, server.android.phone if simulated else listened) as run:
        picture, dump = run.shell("screencap -p"), run.shell("uiautomator dump /dev/tty").decode()
        run.shell("input keyevent 3")
    screen = screen_of(run.sink, run.state.steps[0].started.screen)
    assert screen.frame.data == picture and screen.elements
    assert screen.dump == dump.rpartition("UI hierchary")[0]


def test_a_proxy_that_hears_nothing_is_reported(listened, model, tmp_path):
    with standing_by(tmp_path, listened, model.url) as run:
        run.ask("host:devices")
    assert NO_ADB in run.notes
    assert NO_MODEL_CALL in run.notes


def test_a_screenshot_that_did_not_come_through_us_is_reported_at_once(
    server, listened, model, tmp_path
):
    with standing_by(tmp_path, listened, model.url) as run:
        chat(run, [picture_part(server.android.phone.peek().frame.data)])
        run.wait_for_note(NO_ADB)
    assert NO_MODEL_CALL not in run.notes
