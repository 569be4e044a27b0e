"""Whole runs of the engine through the real uiautomator2 client, on a phone that misbehaves."""

import json
import threading
from contextlib import closing

import pytest

from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.adb.discovery import find_phone
from mobile_explorer_core._devices.adb.phone import AdbPhone
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import PROMPT
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import fold
from mobile_explorer_core._run import run as core
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings
from tests.support.engine_run import Phone
from tests.support.models.chat_server import ChatServer, as_ollama, says
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.android import EMPTY_TREE, HEIGHT, WIDTH, HurriedClock
from tests.support.phones.finger import centre

# These wait on the wall clock, as the client does.
pytestmark = pytest.mark.slow

AWKWARD = 'שלום 你好 café $a&b "x"'
FINISH = 'finish(message="done")'


@pytest.fixture
def server(request):
    with serve_phone(clock=VirtualClock(), **getattr(request, "param", {})) as server:
        yield server


@pytest.fixture
def chat():
    with ChatServer() as chat:
        yield chat


class Run(Watcher):
    """Runs as it is made. `meddle` hears of each event before the engine goes on."""

    def __init__(self, server, meddle=lambda event: None, approve_all=False, **settings):
        self.event = meddle
        self.blobs = MemorySink()
        chosen = Settings(**{"max_steps": 8, **settings})
        with (
            closing(AdbPhone(find_phone(), timeout=2)) as phone,
            closing(open_reasoner(chosen)) as model,
        ):
            clock = server.android.clock
            goal = "Turn on dark theme"
            self.outcome = core.Run(
                Engine(goal, model),
                chosen,
                phone,
                self.blobs,
                clock,
                RunControl(attended=False, may_probe=["*"], approve_all=approve_all),
                self,
            ).run()
        self.state = fold(self.blobs.events)

    def events(self, kind):
        return [event for event in self.state.events if isinstance(event, kind)]

    def notes(self, kind):
        return [note for note in self.state.notes if note.kind == kind]

    def sent(self):
        return [(event.action.kind, event.action.point) for event in self.events(ev.InputStarted)]

    def pictures_shown(self):
        prompts = (PROMPT.load(self.blobs, event.prompt) for event in self.events(ev.ModelAsked))
        return [Frame(self.blobs.blob(p.image)) for each in prompts for p in each.parts if p.image]


def scripted(server, chat, *replies, dialect="autoglm", **options):
    """A run whose model is a server that gives these replies, and then the last one again."""
    chat.replies = [says(reply) if isinstance(reply, str) else reply for reply in replies]
    return Run(server, **{"model": chat.url, "dialect": dialect, "agent": "sequential", **options})


def arrived(android):
    return [(action.kind, action.point) for action in android.inputs]


def is_dark(android):
    return android.phone.truth.data()["settings"]["dark_theme"]


def once(condition, deed):
    """Meddling that does the deed at the first event which meets the condition."""
    deeds = [deed]
    return lambda event: deeds and condition(event) and deeds.pop()()


def is_input(role):
    return lambda event: isinstance(event, ev.InputStarted) and event.role == role


def tap_on(node):
    x, y = centre(node)
    return f'do(action="Tap", element=[{x * 1000 // WIDTH},{y * 1000 // HEIGHT}])'


def test_a_run_probes_rolls_back_and_changes_only_what_was_asked(server, android):
    wanted = android.phone.truth.data()
    wanted["settings"]["dark_theme"] = True
    run = Run(server)
    assert run.outcome == "done"
    assert android.phone.truth.data() == wanted
    assert any(probe.finished.result == "restored" for probe in run.state.probes())
    assert run.sent() == arrived(android)


@pytest.mark.parametrize("agent", ["sequential", Settings().agent])
def test_a_phone_that_forbids_input_ends_the_run_at_once_and_names_the_setting(server, agent):
    server.fail("click", "security", times=99)
    run = Run(server, agent=agent)
    assert run.outcome == "error"
    assert "Security settings" in run.state.finished.error
    assert [kind for kind, _ in run.sent()].count("tap") == 1


def test_nothing_is_probed_through_another_apps_tree(server, android):
    launcher = android.phone.hierarchy_xml()
    android.phone.perform(Action("open_app", text="Shop"))
    android.rewrite_tree = lambda xml: launcher
    Run(server, max_steps=1)
    assert "tap" not in [action.kind for action in android.inputs]


def test_screenshots_that_fail_now_and_then_do_not_trouble_a_run(server, android):
    for how in ("garbage", "null", "http_500", "crash", "stall"):
        server.fail("takeScreenshot", how, after=2)
    run = Run(server)
    assert (run.outcome, is_dark(android)) == ("done", True)
    assert not any(picture.black for picture in run.pictures_shown())
    assert run.sent() == arrived(android)


def test_screenshots_that_stop_end_the_run_and_none_is_made_up(server, android, chat):
    def go_blind():
        server.fail("takeScreenshot", "garbage", times=99)
        server.fail("screencap", "garbage", times=99)

    meddle = once(is_input("action"), go_blind)
    run = scripted(server, chat, 'do(action="Launch", app="Settings")', meddle=meddle)
    assert run.outcome == "error"
    assert "No screenshot after 3 attempts" in run.state.finished.error
    assert (len(chat.bodies), len(android.inputs)) == (1, 1)


def test_a_foldable_is_worked_on_its_active_display(server, android, finger, chat):
    android.foldable = True
    tap = tap_on(finger.open("Settings").tap("Display").node("Dark theme"))
    run = scripted(server, chat, tap, FINISH)
    assert (run.outcome, is_dark(android)) == ("done", True)
    assert [(each.size, each.black) for each in run.pictures_shown()] == [((540, 1200), False)] * 2


@pytest.mark.parametrize("settable", [True, False], ids=["set", "pasted"])
def test_what_the_model_types_arrives_exactly(server, android, finger, chat, settable):
    android.takes_set_text, android.clipboard = settable, "the person's"
    finger.open("Settings").tap("Search settings").look()
    typing = f'do(action="Type", text={json.dumps(AWKWARD, ensure_ascii=False)})'
    run = scripted(server, chat, typing, FINISH)
    assert [event.status for event in run.events(ev.InputFinished)] == ["ok"]
    assert (android.phone.truth.field_text(), android.clipboard) == (AWKWARD, "the person's")
    assert "café" not in str(android.commands)


def test_a_point_on_a_half_size_picture_lands_on_the_full_screen(server, android, chat):
    run = scripted(server, chat, 'do(action="Tap", element=[500,500])', FINISH)
    assert run.pictures_shown()[0].size == (540, 1200)
    assert arrived(android) == [("tap", (540, 1200))]
    action = run.events(ev.InputStarted)[0].action
    assert (action.model_point, action.point) == ((500, 500), (540, 1200))


def test_a_turn_while_the_model_thinks_drops_its_action(server, android, chat):
    def turn_then_answer(handler):
        android.clock.sleep(5)
        android.rotated = True
        says('do(action="Tap", element=[100,100])')(handler)

    run = scripted(server, chat, turn_then_answer, 'do(action="Tap", element=[500,500])', FINISH)
    assert "turned" in run.notes("dropped")[0].message
    assert [step.started.screen.size for step in run.state.steps][:2] == [
        (1080, 2400),
        (2400, 1080),
    ]
    assert run.sent() == [("tap", (1200, 540))]
    assert len(android.inputs) == 1


@pytest.mark.parametrize(
    "reply",
    [
        says("[{'Type':'Type'}]"),
        says(""),
        says('do(action="Tap", element=[500,5'),
        says('do(action="Tap", element=[500,500])', finish_reason="length"),
    ],
    ids=["nonsense", "empty", "broken off", "at the token limit"],
)
def test_an_unusable_reply_is_neither_a_tap_nor_done(server, android, chat, reply):
    run = scripted(server, chat, reply)
    assert (run.outcome, android.inputs, len(chat.bodies)) == ("error", [], 3)
    assert all(answer.problem for answer in run.events(ev.ModelAnswered))


def test_a_wrapped_action_is_carried_out_like_a_bare_one(server, android, chat):
    bare = "click(start_box='(266,602)')"
    boxed = "click(start_box='<|box_start|>(266,602)<|box_end|>')"
    wrapped = (f"Action: {boxed}", f"<answer>Action: {bare}</answer>", f"```\nAction: {bare}\n```")
    scripted(server, chat, f"Action: {bare}", *wrapped, dialect="ui-tars", max_steps=4)
    assert arrived(android) == arrived(android)[:1] * 4 != []


def test_a_tool_that_takes_the_automation_service_ends_the_run_by_name(server, android):
    def take_over():
        android.other_tool, server.service = True, None

    run = Run(server, once(is_input("action"), take_over))
    assert run.outcome == "error"
    assert "Another tool holds" in run.state.finished.error
    assert "Close Appium" in run.state.finished.error
    assert not {"kill", "pkill", "force-stop"} & {w for words in android.commands for w in words}


@pytest.mark.parametrize("server", [{"serial": "127.0.0.1:5555"}], indirect=True, ids=["Wi-Fi"])
@pytest.mark.parametrize(
    ("role", "method"),
    [("probe", "click"), ("probe", "takeScreenshot"), ("rollback", "pressKeyCode")],
)
def test_a_drop_within_a_probe_is_waited_out_and_no_tap_repeats(server, android, role, method):
    server.outage = 30
    drop = once(is_input(role), lambda: server.fail(method, "drop"))
    run = Run(server, drop)
    (gone,), (back,) = run.notes("disconnected"), run.notes("reconnected")
    assert 29 < back.time - gone.time < 32
    acted = next(event for event in run.state.events[back.seq :] if is_input("action")(event))
    assert any(back.seq < check.seq < acted.seq for check in run.state.checks)
    assert (run.outcome, is_dark(android)) == ("done", True)
    assert run.sent() == arrived(android)


@pytest.mark.parametrize("how", ["http_500", "hang_up", "dead_object"])
def test_a_switch_whose_answer_is_lost_is_flipped_once(server, android, finger, how):
    finger.open("Settings").tap("Display").look()
    run = Run(server, once(is_input("action"), lambda: server.fail("click", how)))
    assert (run.outcome, is_dark(android)) == ("done", True)
    assert [event.role for event in run.events(ev.InputStarted)].count("action") == 1
    assert run.sent() == arrived(android)


def test_a_phone_that_never_returns_ends_the_run(server, android):
    run = Run(server, once(is_input("probe"), server.drop))
    assert (run.outcome, android.inputs) == ("error", [])
    assert "did not come back" in run.state.finished.error


def test_a_refused_tap_is_recorded_and_the_model_is_told(server, chat):
    server.fail("click", "false")
    run = scripted(server, chat, 'do(action="Tap", element=[500,500])', FINISH)
    assert [event.status for event in run.events(ev.InputFinished)] == ["refused"]
    assert "refused the tap" in json.dumps(chat.bodies[-1])


def test_without_a_tree_the_run_goes_by_the_picture_and_says_why(server, android, finger, chat):
    tap = tap_on(finger.open("Settings").tap("Display").node("Dark theme"))
    android.rewrite_tree = lambda xml: EMPTY_TREE
    assert scripted(server, chat, tap, FINISH).outcome == "stopped"
    run = scripted(server, chat, tap, FINISH, agent="explorer", approve_all=True)
    assert (run.outcome, is_dark(android)) == ("done", True)
    assert "tree is empty" in run.notes("untrusted_tree")[0].message
    assert len(android.inputs) == 1


def test_a_protected_screen_is_noted_and_never_verifies_a_rollback(server, android):
    android.protected = True
    run = Run(server, max_steps=2)
    assert run.notes("protected")
    assert not any(event.restored for event in run.events(ev.RollbackFinished))


def test_a_model_on_the_phone_is_reached_through_adb(server, android, chat):
    server.ports[8080] = chat.port
    run = scripted(server, chat, 'do(action="Home")', FINISH, model="phone:8080")
    assert (run.outcome, android.inputs) == ("done", [Action("home")])
    assert run.state.started.model.remote_host == ""
    assert "tcp:8080" in server.requests


def test_a_run_beside_an_edge_handle_and_a_buy_bar_with_ollama_probes_and_buys_nothing(chat):
    phone = Phone("Settings", clock=HurriedClock(), traits=["edge_handle", "sticky_bar"])
    probed = threading.Event()

    def tap(label):
        def arguments(body):
            # A slow model: it answers once a probe has come back.
            assert probed.wait(20)
            x, y = next(each.centre for each in starts[-1].elements if each.label == label)
            return {"action": "click", "coordinate": [x * 999 // WIDTH, y * 999 // HEIGHT]}

        return as_ollama(arguments, reasoning="That leads to the theme.")

    def listen(event):
        if isinstance(event, ev.StepStarted):
            starts.append(phone.peek())
        if isinstance(event, ev.ProbeFinished):
            probed.set()

    starts = []
    done = as_ollama({"action": "terminate", "status": "success"})
    chat.replies = [tap("Display"), tap("Dark theme"), done]
    with serve_phone(phone, phone.clock) as server:
        run = Run(server, listen, model=chat.url, model_name="qwen3-vl:4b-instruct")
    assert (run.outcome, is_dark(server.android)) == ("done", True)
    assert "restored" in [event.result for event in run.events(ev.ProbeFinished)]
    assert phone.truth.trait_taps() == []
