"""What is probed, and when."""

from dataclasses import replace

import pytest
from PIL import Image

from mobile_explorer_core._exploration.pace import Latencies
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from tests.support.engine_run import Model, Phone, play
from tests.support.phones.trees import PagedPhone

WAIT = Action("wait", seconds=1)


@pytest.mark.parametrize("agent, real", [("explorer", False), ("paper", True)])
def test_buy_now_is_never_probed_however_relevant(agent, real):
    phone = Phone("Shop", "Turntable", real=real)
    before = phone.truth.data()
    run = play("Buy now", [WAIT], phone, agent=agent)
    best, *_ = run.candidates().values()
    assert (best.label, best.skipped) == ("Buy now", "its label says 'buy'")
    assert run.summary.probes and phone.truth.data() == before


def test_the_published_agent_does_buy_on_a_simulated_phone():
    run = play("Buy now", phone=Phone("Shop", "Turntable"), agent="paper", budget=1)
    assert run.phone.truth.app("shop")["orders"][-1]["product"] == "Turntable"


def test_no_setting_lifts_the_gate_on_a_real_phone():
    phone = Phone("Shop", "Turntable", real=True)
    run = play("Buy now", phone=phone, switches={"safety_gate": False})
    assert run.summary.probes and "Buy now" not in run.probed()


@pytest.mark.parametrize(
    "way, reason",
    [
        (("Audio Recorder", "Record"), "in progress"),
        (("Settings", "Display", "Screen timeout"), "a dialog is open"),
        (("Shop", "Account", "Sign out", "Sign in"), "a password field"),
        (("Shop", "Search"), "the keyboard is open"),
    ],
)
def test_nothing_is_probed_where_leaving_would_lose_something(way, reason):
    run = play("Open the settings", phone=Phone(*way))
    assert run.inputs() == []
    assert reason in run.notes("not_probing")[0]


def test_a_probe_goes_no_deeper_in_another_app():
    run = play("Change the time zone", phone=Phone("Clock", "More options", "Settings"), depth=3)
    (probe,) = [each for each in run.state.probes() if each.started.label == "Change date & time"]
    assert [hop.finished.screen.package for hop in probe.hops] == ["com.android.settings"]


def test_a_protected_screen_is_named_and_not_probed():
    black = Frame.from_image(Image.new("RGB", (1080, 2400)))

    class Protected(Phone):
        def capture(self):
            return replace(super().capture(), frame=black)

    run = play("Battery", ["Battery"], Protected("Settings"))
    assert run.state.steps[0].started.screen.protected and run.notes("protected")
    assert run.inputs() == ["tap 'Battery'"]


def test_the_opposite_of_a_control_just_used_is_not_probed():
    phone = Phone("Trips", "Rome")
    run = play("Save Rome", ["Save Rome"], phone, allow=[{"label": "Unsave*"}], budget=4)
    skipped = run.candidates(step=2)["Unsave Rome"].skipped
    assert skipped == "it took the place of the control just used"
    assert phone.truth.app("trips")["saved"] == ["Rome"]


def test_a_row_that_shows_a_value_is_left_alone_unless_the_goal_is_about_it():
    run = play("Change the recording format", phone=Phone("Audio Recorder", "Settings"))
    assert "Recording format" in run.probed()
    assert "may change its value" in run.candidates()["Channels"].skipped


def test_rules_deny_by_label_and_by_app():
    by_label = play("Battery", phone=Phone("Settings"), deny=[{"label": "batt*"}], budget=5)
    assert by_label.candidates()["Battery"].skipped == "a deny rule matches it"
    by_app = play("Battery", phone=Phone("Settings"), deny=[{"app": "com.android.settings"}])
    assert by_app.inputs() == []


@pytest.mark.parametrize("depth", [0, 1, 2, 3])
def test_the_deepest_probe_has_d_taps(depth):
    path = ["App", "Settings", "Network", "Advanced", "Details"]
    phone = PagedPhone({name: path[at + 1 : at + 2] for at, name in enumerate(path)})
    run = play("Look at the advanced network details", phone=phone, depth=depth)
    assert max((len(probe.hops) for probe in run.state.probes()), default=0) == depth


@pytest.mark.parametrize("agent, budget", [("explorer", 3.5), ("paper", 1)])
def test_the_penalty_follows_a_control_while_a_label_ticks(agent, budget):
    run = play("Kitchen", [WAIT], Phone("Shop"), agent=agent, depth=1, budget=budget)
    first, second = (step.started.screen for step in run.state.steps)
    assert first.elements != second.elements and first.key == second.key
    again = run.candidates(step=2)["Kitchen"]
    best = max(again.relevance, again.look_ahead or -1)
    assert again.probed_before and again.priority == pytest.approx(best - 0.3)
    assert run.summary.rollbacks.level1 and not run.summary.rollbacks.failed


def test_probes_lie_within_the_thinking_time():
    run = play("Turn off Bluetooth", Model([WAIT, WAIT], seconds=9), Phone("Settings"))
    assert all(step.probes for step in run.state.steps[:2])
    for step in run.state.steps[1:]:
        assert all(probe.finished.time <= step.calls[0].asked.time + 9 for probe in step.probes)


def test_a_fast_model_leaves_no_room_once_it_has_been_timed():
    run = play("Battery", Model([WAIT, WAIT], seconds=1.7), Phone("Settings"))
    assert [bool(step.probes) for step in run.state.steps] == [True, False, False]
    assert "too soon" in run.notes("not_probing")[0]


def test_sequential_sends_only_the_models_actions():
    run = play("Battery", ["Settings", "Battery"], agent="sequential")
    assert run.inputs() == ["tap 'Settings'", "tap 'Battery'"]
    assert not any(request.hints or request.routes for request in run.model.requests)


@pytest.mark.parametrize(
    ("app", "goal", "item"),
    [
        ("Player", "Show the song Open Road", "Open Road"),
        ("Messages", "Read Lena Fischer", "Lena Fischer"),
    ],
)
def test_a_track_or_a_conversation_is_not_opened_though_the_goal_names_it(app, goal, item):
    assert "opening it may" in play(goal, phone=Phone(app)).candidates()[item].skipped


def test_a_screen_that_a_probe_saw_at_rest_is_looked_at_once():
    def seconds_to_arrive(**settings):
        run = play("Turn on dark theme", ["Display"], Phone("Settings"), **settings)
        (tap,) = (each for each in run.state.steps[0].inputs if each.started.role == "action")
        assert tap.finished.screen.title == "Display"
        return tap.finished.time - tap.started.time

    assert seconds_to_arrive() < seconds_to_arrive(depth=0)


def test_a_longer_prompt_leaves_more_time_until_one_as_long_has_been_timed():
    latencies = Latencies()
    latencies.add(20, size=5000)
    assert [latencies.window(None, True, size) for size in (2500, 5000, 7500)] == [18, 18, 27]
    latencies.add(20, size=7500)
    assert latencies.window(None, True, 7500) == 19
