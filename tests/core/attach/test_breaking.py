"""Pausing, stepping and intervening in an outside agent's run."""

import threading
import time

import pytest
import uiautomator2
from adbutils import AdbClient

from mobile_explorer_core._attach.calls import BEGUN
from mobile_explorer_core._attach.inputs import GIVEN_UP
from mobile_explorer_core._attach.presets import Preset
from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._control.run_control import Breakpoints, RunControl
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._screens.actions import Action
from tests.support.attached_run import answer_on, eventually, replies, standing_by, tap_on
from tests.support.models.chat_client import chat, look_and_ask, meanwhile
from tests.support.models.chat_server import as_ollama, delta, event_stream, sends, thinks_forever
from tests.support.phones.finger import Finger


@pytest.fixture
def start(tmp_path, listened, model):
    def start(attended=True, preset=None, approve_all=False, clock=None, **breakpoints):
        control = RunControl(attended)
        control.breakpoints = Breakpoints(**breakpoints)
        options = {"control": control, "preset": preset, "approve_all": approve_all}
        return standing_by(tmp_path, listened, model.url, clock=clock, **options)

    return start


@pytest.fixture
def inputs(server):
    return server.android.inputs


def test_a_held_input_waits_while_reads_go_on(start, inputs):
    with start(before_action=True, preset=Preset(input_seconds=60)) as run:
        held = run.start_shell("input keyevent 3")
        pause = run.next_pause()
        assert (pause.pending, pause.hold.kind) == (Action("home"), "input")
        assert 50 < pause.hold.seconds <= 60
        assert "edit_reply" in pause.unavailable and "change_action" not in pause.unavailable
        assert run.shell("screencap -p").startswith(b"\x89PNG")
        assert not inputs
        run.control.resume()
        answer_on(held)
    assert inputs == [Action("home")]


def test_a_loop_is_broken_on_once(start, inputs):
    with start(loop=True) as run:
        for _ in range(3):
            run.shell("screencap -p")
            run.shell("input keyevent 3")
        run.shell("screencap -p")
        held = run.start_shell("input keyevent 3")
        assert run.next_pause().reason.startswith("A loop. Steps 1 to 3") and len(inputs) == 3
        run.control.resume()
        answer_on(held)
        run.shell("screencap -p")
        run.shell("input keyevent 3")
    assert len(inputs) == 5 and len(run.events("paused")) == 1


def test_step_goes_from_input_to_input(start, inputs):
    with start() as run:
        run.control.step()
        for count, line in enumerate(["input keyevent 3", "input keyevent 4"]):
            held = run.start_shell(line)
            assert run.next_pause().reason == "Before the action"
            assert len(inputs) == count
            run.control.step()
            answer_on(held)
    assert [each.kind for each in inputs] == ["home", "back"]


@pytest.mark.parametrize("other", [None, Action("tap", (540, 60)), Action("type", text="a 'b' $c")])
def test_a_changed_or_skipped_input_looks_done_to_the_agent(start, inputs, other):
    with start(before_action=True) as run:
        held = run.start_shell("input keyevent 3; echo X4EXIT:$?")
        run.next_pause()
        run.control.change_action(other) if other else run.control.skip_action()
        run.control.resume()
        assert answer_on(held) == b"OKAYOKAYX4EXIT:0\n"
    assert inputs == ([other] if other else [])
    assert [each.action for each in run.events("input_started")] == inputs


def test_one_of_a_commands_inputs_can_be_skipped(start, inputs):
    with start(before_action=True) as run:
        held = run.start_shell("input keyevent 3 && input text ab")
        run.next_pause()
        run.control.skip_action()
        run.control.resume()
        assert run.next_pause().pending.kind == "type"
        run.control.resume()
        answer_on(held)
    assert inputs == [Action("type", text="ab")]


def test_a_uiautomator2_tap_can_be_skipped(start, server, inputs):
    with start(before_action=True) as run:
        client = uiautomator2.connect(AdbClient("127.0.0.1", run.port).device(server.serial))
        clicked = meanwhile(client.jsonrpc.click, 540, 60)
        assert run.next_pause().pending.point == (540, 60)
        run.control.skip_action()
        run.control.resume()
        assert clicked.result() is True
        client.stop_uiautomator(wait=False)
    assert not inputs


def test_an_input_with_no_action_is_held_too(start, server):
    with start(before_action=True) as run:
        held = run.start_shell("am force-stop com.android.settings")
        assert "skip_action" in run.next_pause().unavailable
        assert not any("force-stop" in each for each in server.requests)
        run.control.resume()
        answer_on(held)
    assert sum("force-stop" in each for each in server.requests) == 1


def test_an_input_whose_sender_gave_up_is_dropped(start, inputs):
    with start(before_action=True) as run:
        held = run.start_shell("input keyevent 3")
        run.next_pause()
        assert held.recv(4) == wire.OKAY
        held.close()
        run.wait_for_note("stopped waiting")
        run.control.resume()
        run.wait_for_note(GIVEN_UP)
    assert not inputs


def test_stop_refuses_the_held_input_and_ends_the_command(start, inputs):
    with start(before_action=True) as run:
        held = run.start_shell("input keyevent 3")
        run.next_pause()
        run.control.stop()
        assert run.finish().outcome == "stopped"
        assert b"OKAYOKAY" not in answer_on(held)
    assert not inputs


@pytest.mark.slow
def test_pause_also_stops_an_agent_that_only_looks(start, inputs):
    with start() as run:
        run.control.pause()
        eventually(lambda: run.shell("screencap -p") and run.events("paused"))
        assert run.next_pause().hold is None
        held = run.start_shell("input keyevent 3")
        run.shell("screencap -p")
        assert not inputs
        run.control.resume()
        answer_on(held)
    assert inputs == [Action("home")]


def test_a_pause_ends_with_the_command(start, inputs):
    with start(before_action=True) as run, run.start_shell("input keyevent 3"):
        run.next_pause()
    assert run.run.finished.outcome == "done"
    assert not inputs


@pytest.mark.slow
@pytest.mark.parametrize("stream", [False, True])
def test_a_held_reply_outlasts_the_clients_timeout_and_can_be_edited(start, model, stream):
    model.replies = replies("Tap Wi-Fi")
    with start(before_reply=True, preset=Preset(reply_seconds=180)) as run:
        chat_once = look_and_ask(run, stream=stream, timeout=0.9)
        pause = run.next_pause()
        assert pause.hold.kind == "reply" and 170 < pause.hold.seconds <= 180
        assert "change_action" in pause.unavailable and "edit_reply" not in pause.unavailable
        time.sleep(1.1)
        assert not chat_once.done()
        run.control.edit_reply("Tap Display")
        run.control.resume()
        assert chat_once.result().content == "Tap Display"
    assert run.events("model_answered")[0].raw == "Tap Wi-Fi"
    assert run.events("person_intervened")[0].text == "Tap Display"


def test_an_edited_tool_call_stays_a_tool_call(start, model):
    model.replies = [as_ollama({"action": "back"}, reasoning="Go back.")]
    with start(before_reply=True) as run:
        reply = look_and_ask(run, stream=True)
        run.next_pause()
        run.control.edit_reply(run.events("model_answered")[0].raw.replace('"back"', '"home"'))
        run.control.resume()
        [call] = reply.result().tool_calls
    assert (call.id, call.function.arguments) == ("call_1", '{"action": "home"}')
    assert (reply.result().reasoning, reply.result().content) == ("Go back.", "")


def test_an_edited_prompt_is_put_to_the_model_again(start, model):
    model.replies = replies(lambda body: body["messages"][0]["content"][0]["text"].upper())
    with start(steps=frozenset({1})) as run:
        reply = look_and_ask(run, "first")
        assert run.next_pause().reason == "Breakpoint on step 1"
        eventually(lambda: run.events("model_answered"))
        run.control.edit_prompt({0: "second"})
        eventually(lambda: len(run.events("model_answered")) == 2)
        assert not reply.done()
        run.control.resume()
        assert reply.result().content == "SECOND"
    assert (
        model.bodies[0]["messages"][0]["content"][1] == model.bodies[1]["messages"][0]["content"][1]
    )
    assert run.prompt().parts[0].text == "second"
    assert [call.answered.raw for call in run.state.steps[0].calls] == ["FIRST", "SECOND"]


def test_a_reply_can_be_written_before_the_model_has_one(start, model):
    model.replies = [thinks_forever]
    with start() as run:
        reply = look_and_ask(run)
        model.thinking.wait(10)
        run.control.pause()
        assert run.next_pause().hold.kind == "reply"
        run.control.edit_reply("done")
        run.control.resume()
        assert reply.result().content == "done"
        assert model.hung_up.wait(10)


def test_a_reply_that_has_begun_is_held_but_cannot_be_edited(start, model):
    go_on = threading.Event()

    def slowly(handler):
        sends(event_stream(delta(role="assistant", content="Tap ")))(handler)
        go_on.wait(10)
        handler.wfile.write(event_stream(delta("stop", content="Wi-Fi"), "[DONE]").encode())

    model.replies = [slowly]
    with start() as run:
        reply = look_and_ask(run, stream=True)
        eventually(lambda: run.streamed and run.events("model_asked"))
        run.control.pause()
        assert run.next_pause().unavailable["edit_reply"] == BEGUN
        go_on.set()
        eventually(lambda: run.events("model_answered"))
        run.control.edit_reply("Tap Display")
        run.wait_for_note("not changed")
        assert not reply.done()
        run.control.resume()
        assert reply.result().content == "Tap Wi-Fi"


def test_after_taking_over_the_inputs_meant_for_the_old_screen_are_dropped(start, server, inputs):
    with start(steps=frozenset({1})) as run:
        reply = look_and_ask(run)
        run.next_pause()
        run.control.perform(Action("open_app", text="Settings"), server.android.phone.peek().frame)
        run.control.resume()
        reply.result()
        run.shell("screencap -p")
        run.shell("input tap 540 1200")
        look_and_ask(run).result()
        run.shell("input keyevent 4")
    assert [each.kind for each in inputs] == ["open_app", "back"]
    assert [each.role for each in run.events("input_started")] == ["person", "action"]
    assert [note.kind for note in run.events("noted")].count("dropped") == 1


@pytest.mark.slow
def test_touching_the_phone_itself_during_a_pause_drops_the_input(start, server, inputs):
    with start(before_action=True, clock=WallClock()) as run:
        held = run.start_shell("input tap 540 1200")
        run.next_pause()
        server.android.phone.perform(Action("open_app", text="Settings"))
        server.android.clock.sleep(1)
        run.control.resume()
        answer_on(held)
    assert not inputs


@pytest.mark.parametrize("point", [{"app": "settings"}, {"text": "display"}])
def test_breakpoints_on_the_screen_hold_the_reply(start, server, point):
    with start(**point) as run:
        run.shell("monkey -p com.android.settings 1")
        server.android.clock.sleep(1)
        if "text" in point:
            run.shell("uiautomator dump /dev/tty")
        reply = look_and_ask(run)
        assert run.next_pause().hold.kind == "reply"
        run.control.resume()
        reply.result()


@pytest.fixture
def delete_note(server):
    phone = server.android.phone
    finger = Finger(phone, server.android.clock)
    finger.open("Notes")
    finger.tap(next(each for each in phone.peek().elements if each.detail).label)
    finger.tap("More options")
    return tap_on(phone, "Delete")()


@pytest.mark.parametrize("yes", [True, False])
def test_where_the_tree_is_known_a_deletion_waits_for_approval(start, inputs, delete_note, yes):
    with start() as run:
        run.shell("uiautomator dump /dev/tty")
        chat(run)
        run.shell("screencap -p")
        held = run.start_shell(delete_note)
        assert "delete something" in run.next_pause().question
        run.control.decide(yes)
        answer_on(held)
    assert len(inputs) == yes


@pytest.mark.parametrize("form", ["input motionevent DOWN {}", "su -c 'input tap {}' &"])
def test_so_does_a_touch_there_that_is_not_understood(start, server, delete_note, form):
    with start() as run:
        run.shell("uiautomator dump /dev/tty")
        held = run.start_shell(form.format(delete_note.removeprefix("input tap ")))
        assert "delete something" in run.next_pause().question
        run.control.decide(False)
        answer_on(held)
    assert not any("input" in each for each in server.requests)


@pytest.mark.parametrize("approve_all", [True, False])
def test_with_nobody_to_ask_a_deletion_needs_yes(start, inputs, delete_note, approve_all):
    with start(attended=False, approve_all=approve_all) as run:
        run.shell("uiautomator dump /dev/tty")
        run.shell(delete_note)
    assert run.run.finished.outcome == ("done" if approve_all else "stopped")
    assert len(inputs) == approve_all
