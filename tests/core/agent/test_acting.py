"""The model's own actions: carried out, refused, or put to a person first."""

from dataclasses import replace

import pytest
from PIL import Image

from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from tests.support.engine_run import Model, Phone, play


def act(moves, phone=None, **how):
    return play("Do it", moves, phone, agent="sequential", **how)


def orders(run):
    return len(run.phone.truth.app("shop")["orders"])


@pytest.mark.parametrize(
    "last, outcome, answer",
    [
        (Action("finish"), "done", ""),
        (Action("finish", success=False), "gave_up", ""),
        (Action("answer", text="42"), "done", "42"),
        (Action("wait"), "step_limit", ""),
    ],
)
def test_how_a_run_ends(last, outcome, answer):
    summary = act([last], max_steps=1).summary
    assert (summary.outcome, summary.answer) == (outcome, answer)


def test_typing_taps_its_field_first():
    def fill(request):
        field = next(each for each in request.elements if each.label == "Note")
        return Action("type", text="milk", element=field.index)

    run = act([fill], Phone("Notes", "New note"))
    assert [each.action.kind for each in run.events(ev.InputStarted)] == ["tap", "type"]
    assert run.phone.truth.field_text() == "milk"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(None, "[{'Type':'Type'}]", problem="No such action."),
        Reply(None, ""),
        Reply(Action("tap"), "tap"),
        Reply(Action("tap", (5000, 10)), "far"),
        Reply(Action("route", route=7), "route 7"),
    ],
)
def test_an_unusable_reply_is_kept_retried_twice_and_then_an_error(reply):
    run = act([reply] * 5)
    assert [call.answered.raw for call in run.state.steps[0].calls] == [reply.raw] * 3
    assert run.summary.outcome == "error" and "3 attempts" in run.summary.error
    assert run.inputs() == [] and run.model.requests[1].correction


def test_a_model_that_raises_ends_the_run_with_the_phone_back():
    def fail(request):
        raise RuntimeError("out of memory")

    run = play("Battery", [fail], Phone("Settings"))
    assert run.summary.outcome == "error" and "out of memory" in run.summary.error
    assert run.phone.truth.position().screen == "home"


def test_three_taps_to_no_effect_are_a_loop():
    run = act([Action("tap", (540 + n, 300)) for n in range(3)])
    assert len(run.notes("loop")) == 1
    assert "try something else" in run.model.requests[-1].history[-1].result


def test_scrolling_that_makes_progress_is_no_loop():
    run = act([Action("swipe", (540, 1500), (540, 1250))] * 4, Phone("Contacts"))
    assert run.phone.truth.position().scroll > 0 and run.notes("loop") == []


def test_an_action_is_dropped_if_the_phone_turned_meanwhile():
    sideways = Frame.from_image(Image.new("RGB", (2400, 1080), "white"))

    class Turning(Phone):
        def capture(self):
            screen = super().capture()
            return replace(screen, frame=sideways) if self.clock.now() > 10 else screen

    run = act(["Settings"], Turning())
    assert run.inputs() == [] and "the screen turned" in run.notes("dropped")[0]
    assert run.state.steps[1].started.screen.size == (2400, 1080)


def test_an_action_is_dropped_if_another_screen_came_up_meanwhile():
    phone = Phone("Settings")

    def move_on(event):
        if isinstance(event, ev.ModelAnswered) and event.step == 1:
            phone.finger.tap("Battery").look()

    assert act(["Display"], phone, hear=move_on).inputs() == []


@pytest.mark.parametrize("yes", [True, False])
def test_a_payment_on_a_real_phone_waits_for_a_yes(yes):
    control = RunControl()

    def answer(event):
        if isinstance(event, ev.Paused):
            control.resume()  # Going on is no answer.
            control.decide(yes)

    run = act(["Buy now"], Phone("Shop", "Turntable", real=True), control=control, hear=answer)
    assert "may spend money" in run.events(ev.Paused)[0].question
    assert orders(run) == 2 + yes
    assert run.events(ev.PersonIntervened)[0].what == ("approved" if yes else "declined")


def test_with_nobody_to_ask_the_run_stops_and_says_why():
    run = act(["Buy now"], Phone("Shop", "Turntable", real=True))
    assert run.summary.outcome == "stopped" and "--yes" in run.summary.error
    assert orders(run) == 2


def test_approval_given_beforehand_is_recorded():
    run = act(["Buy now"], Phone("Shop", "Turntable", real=True), approve_all=True)
    assert orders(run) == 3 and run.notes("approval")


def test_the_last_tap_of_a_route_needs_approval_too():
    def buy(request):
        routes = [route.labels[-1] for route in request.routes]
        return Action("route", route=routes.index("Buy now"))

    run = play("Buy the turntable now", [Action("wait"), buy], Phone("Shop", real=True), depth=1)
    assert run.inputs("route") == ["tap 'Turntable'"]
    assert run.summary.outcome == "stopped" and orders(run) == 2


@pytest.mark.parametrize(
    "agent, picture, size, calls",
    [
        ("m3a", "numbered", (540, 1200), 3),
        ("t3a", "none", (540, 1200), 3),
        ("pruned", "plain", (270, 600), 2),
    ],
)
def test_what_sets_the_baselines_apart(agent, picture, size, calls):
    run = play("Do it", Model(["Settings"]), agent=agent)
    first = run.model.requests[0]
    assert (first.picture, first.resolution, run.summary.model_calls) == (picture, size, calls)
