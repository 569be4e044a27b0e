"""`--explore`, held against the virtual phone's true state."""

import threading
from contextlib import closing

import pytest
from lxml import etree

from mobile_explorer_core._attach.adb.target import open_target
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import InputRefusedError
from tests.support.attached_run import (
    SMALL_AGENT,
    answer_on,
    attached,
    eventually,
    needs_adb,
    replies,
    standing_by,
    tap_on,
)
from tests.support.models.chat_client import look_and_ask
from tests.support.phones.rigged import RiggedPhone

# With more than one part, so that probing goes on after the first is found.
GOAL = "Turn on dark theme, and look through the battery and sound settings"
HEADING = "Found by looking ahead"


class Watched(RiggedPhone):
    """Keeps where it truly was at each input, and can stop at one."""

    def __init__(self, clock):
        super().__init__(clock)
        self.truth.start_on("settings")
        self.inputs = []
        self.before_input = lambda action: None

    def perform(self, action):
        self.before_input(action)
        self.inputs.append((action, self.truth.position()))
        super().perform(action)


@pytest.fixture
def clock():
    return VirtualClock()


@pytest.fixture
def phone(clock):
    return Watched(clock)


def solve(phone, model, start):
    """The model answers in the middle of a probe, so that each reply has a rollback to wait for."""
    seen, runs = [], []

    def after_probing(label):
        def reply(body):
            run = eventually(lambda: runs)[0]
            step = eventually(lambda: run.state.steps[len(seen) :])[0]
            seen.append(places[step.started.screen.title])
            eventually(lambda: len(step_of(run, step).probes) > 1 or rests(run, step))
            return lines[label]

        return reply

    def step_of(run, step):
        return run.state.steps[step.number - 1]

    def rests(run, step):
        chose_none = any(x.depth == 1 and x.chosen is None for x in step_of(run, step).rankings)
        return chose_none or any(x.step == step.number for x in run.state.notes)

    twin = RiggedPhone(twin_clock := VirtualClock())
    twin.truth.start_on("settings")
    places, lines = {}, {}
    for label in ("Display", "Dark theme"):
        places[twin.peek().title], lines[label] = twin.truth.position(), tap_on(twin, label)()
        twin.perform(next(x for x in twin.peek().elements if x.label == label).tap())
        twin_clock.sleep(2)
    model.replies = replies(after_probing("Display"), after_probing("Dark theme"), "done")
    with start() as run:
        runs.append(run)
        assert run.finish().outcome == "done"
    sent = [each.role for each in run.events("input_started")]
    assert len(sent) == len(phone.inputs) and "probe" in sent
    landed = [
        place for role, (_, place) in zip(sent, phone.inputs, strict=True) if role == "action"
    ]
    assert landed == seen, "each tap landed on the screen that the agent saw"
    assert phone.truth.data() == twin.truth.data(), "only the agent's own taps left a mark"
    return run


@needs_adb
@pytest.mark.parametrize("manner", [pytest.param([], marks=pytest.mark.slow), ["--stream"]])
def test_the_agents_taps_land_where_it_looked_and_probes_leave_nothing(phone, clock, model, manner):
    command = [*SMALL_AGENT, *manner, GOAL]
    run = solve(
        phone, model, lambda: attached(command, phone, model.url, clock=clock, explore=True)
    )
    assert "abandoned" not in {each.result for each in run.events("probe_finished")}


@pytest.fixture
def exploring(tmp_path, phone, clock, model):
    with standing_by(tmp_path, phone, model.url, clock=clock, goal=GOAL, explore=True) as run:
        yield run


def answer_when(model, condition, text="wait"):
    model.replies = replies(lambda body: eventually(condition) and text)


def test_the_next_prompt_holds_the_outline_as_a_part_of_its_own(exploring, model):
    run = exploring
    answer_when(
        model, lambda: any(x.started.label == "Display" and x.finished for x in run.state.probes())
    )
    look_and_ask(run).result()
    look_and_ask(run).result()
    first, second = (body["messages"][-1]["content"] for body in model.bodies)
    assert len(first) == 2 and [part["type"] for part in second] == ["text", "image_url", "text"]
    assert second[2]["text"].startswith(HEADING) and "Dark theme" in second[2]["text"]
    assert run.prompt().parts[-1].text == second[2]["text"]


def test_a_command_of_the_agents_waits_for_the_rollback_and_ends_the_probing(
    exploring, phone, model
):
    run, start, away, go_on = exploring, phone.peek(), threading.Event(), threading.Event()

    def stay_away(action):
        if action.kind == "back":
            away.set()
            go_on.wait(20)

    phone.before_input = stay_away
    model.replies = replies(lambda body: finished.wait(20) and "wait")
    finished = threading.Event()
    reply = look_and_ask(run)
    assert away.wait(20)
    dump = run.start_shell("uiautomator dump /dev/tty")
    eventually(lambda: run.run.driver.inbox.phone_commands == 2)
    go_on.set()
    tree = answer_on(dump).decode()
    assert all(each.label.replace("&", "&amp;") in tree for each in start.elements if each.tappable)
    finished.set()
    reply.result()
    last = run.events("input_started")[-1]
    assert (last.role, last.action.kind) == ("rollback", "back")
    assert [each.action.kind for each in run.events("input_started")].count("back") == 1


def test_stop_brings_the_phone_back_first(exploring, phone, model):
    run, start = exploring, phone.truth.position()
    phone.before_input = lambda action: run.control.stop()
    answer_when(model, lambda: run.run.finished)
    look_and_ask(run)
    assert run.finish().outcome == "stopped"
    assert len(phone.inputs) > 1 and phone.truth.position() == start


def test_after_a_failed_rollback_the_agents_input_is_dropped(exploring, phone, model):
    def refuse_the_way_back(action):
        if phone.inputs:
            raise InputRefusedError("No.")

    run, phone.before_input = exploring, refuse_the_way_back
    answer_when(model, lambda: run.events("probe_finished"))
    look_and_ask(run).result()
    phone.before_input = lambda action: None
    run.shell("input tap 540 1200")
    assert run.events("probe_finished")[0].result == "failed"
    assert len(phone.inputs) == 1


@pytest.mark.parametrize(
    "line",
    [
        "rm -rf /sdcard/t.xml; uiautomator dump /sdcard/t.xml >/dev/null && cat /sdcard/t.xml",
        "uiautomator dump /dev/tty",
        "uiautomator dump >/dev/null && cat /sdcard/window_dump.xml",
    ],
)
def test_on_an_adb_phone_the_agents_dumps_are_served_from_our_tree(tmp_path, server, line):
    server.android.phone.truth.start_on("settings")
    with (
        closing(open_target("adb", VirtualClock(), explore=True)) as device,
        standing_by(tmp_path, device, goal=GOAL, explore=True) as run,
    ):
        said = run.shell(line)
    tree = etree.fromstring(said.partition(b"UI hierchary")[0])
    assert len(tree) == 1 and tree.xpath("//node[@text='Display']")
    assert not any("uiautomator dump" in each for each in server.requests)
    assert "/data/local/tmp/mobile-explorer-tree.xml" not in server.android.files
