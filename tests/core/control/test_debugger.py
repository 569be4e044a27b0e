"""Pausing, breaking, intervening and stopping."""

import threading

import pytest

from mobile_explorer_core._control.run_control import Breakpoints, RunControl
from mobile_explorer_core._reasoners.navigator import Navigator
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._settings.settings import Settings
from tests.support.engine_run import Model, Phone, play

GOAL = "Turn on dark theme"


def debug(model, at_pause=None, phone=None, points=None, stride=None, goal=GOAL, **settings):
    """`at_pause` acts at the first pause. After it, and at every other, the run goes on."""
    control, deeds = RunControl(), [at_pause] if at_pause else []
    control.breakpoints = points or Breakpoints()
    control.step(stride)

    def hear(event):
        if isinstance(event, ev.Paused):
            if deeds:
                control.breakpoints = Breakpoints()
                deeds.pop()(control)
            control.step(stride)

    return play(goal, model, phone, control=control, hear=hear, **{"budget": 8, **settings})


def reasons(run):
    return [each.reason for each in run.events(ev.Paused)]


@pytest.mark.parametrize("stride", ["step", "probe", "operation"])
def test_a_paused_run_makes_the_same_decisions_at_the_same_times(stride):
    def story(run):
        kinds = (ev.InputStarted, ev.ModelAnswered)
        return [(each.time, each.action) for each in run.events(kinds)]

    plain, stepped = debug(Navigator(8)), debug(Navigator(8), stride=stride)
    assert story(stepped) == story(plain)
    steps, probes = plain.summary.steps, plain.summary.probes
    least = {"step": steps, "probe": steps + probes, "operation": len(plain.inputs())}[stride]
    assert least <= len(reasons(stepped)) <= least + steps and not reasons(plain)


UNUSABLE = Reply(None, "?", problem="No action.")


@pytest.mark.parametrize(
    "points, way, moves, reason",
    [
        (Breakpoints(before_action=True), (), [], "Before the action"),
        (Breakpoints(before_probe=True), (), [], "Before a probe"),
        (Breakpoints(distance_above=5), (), [], "is above 5"),
        (Breakpoints(steps=frozenset({2})), (), ["Clock"], "step 2"),
        (Breakpoints(app="clock"), (), ["Clock"], "Clock is in front"),
        (Breakpoints(text="STOPWATCH"), (), ["Clock"], "is on the screen"),
        (Breakpoints(parse_error=True), (), [UNUSABLE], "could not be used"),
        (Breakpoints(loop=True), (), [Action("tap", (540, 300))] * 3, "A loop"),
        (Breakpoints(level2=True), (), ["Notes", "More options"], "Level 2"),
        (Breakpoints(side_effect=True), ("Audio Recorder", "Settings"), [], "Side effect"),
        (Breakpoints(failed_rollback=True), ("Audio Recorder", "Settings"), [], "rollback failed"),
    ],
)
def test_breakpoints(points, way, moves, reason):
    goal = "Change the channels" if way else "Open the settings"
    run = debug(moves, phone=Phone(*way), points=points, goal=goal, allow=[{"label": "Channels"}])
    assert reason in reasons(run)[0]


def test_a_changed_action_is_carried_out_and_marked():
    clock = Action("open_app", text="Clock")
    points = Breakpoints(before_action=True)
    run = debug(["Settings"], lambda control: control.change_action(clock), points=points)
    assert run.inputs("action") == ["open app 'Clock'"]
    assert run.events(ev.PersonIntervened)[0].what == "changed_action"


def test_a_skipped_action_is_not_carried_out():
    run = debug(["Settings"], RunControl.skip_action, points=Breakpoints(before_action=True))
    assert run.inputs("action") == [] and run.summary.steps == 2


def test_edited_hints_are_put_to_the_model_again():
    def edit(control):
        control.edit_hints(("Try the clock",))

    run = debug(["Settings", "Clock"], edit, points=Breakpoints(before_action=True))
    assert [hint.text for hint in run.model.requests[1].hints] == ["Try the clock"]
    assert run.inputs("action") == ["tap 'Clock'"]


@pytest.mark.parametrize("label, probed", [("Reviews", True), ("Buy now", False)])
def test_a_person_may_probe_an_element_unless_it_commits(label, probed):
    phone = Phone("Shop", "Turntable")
    index = next(each.index for each in phone.screen().elements if each.label == label)
    points = Breakpoints(before_action=True)
    run = debug([], lambda control: control.probe(index), phone, points, depth=0)
    assert [probe.started.by_person for probe in run.state.probes()] == [True] * probed
    assert phone.truth.position().screen == "product"


def test_when_the_model_asks_for_a_person_their_inputs_are_recorded_and_it_looks_afresh():
    phone = Phone()
    shown = phone.screen().frame

    def take_over(control):
        control.perform(Action("open_app", text="Clock"), shown)

    run = debug([Action("ask", text="Solve the captcha")], take_over, phone)
    (paused,), (resumed,) = run.events(ev.Paused), run.events(ev.Resumed)
    (sent,) = [e for e in run.events(ev.InputStarted) if paused.seq < e.seq < resumed.seq]
    assert "captcha" in paused.reason and (sent.role, sent.frame) == ("person", shown.sha)
    assert run.model.requests[1].app == "Clock"


def test_settings_take_effect_at_the_next_step():
    def deepen(control):
        control.change_settings(Settings(depth=0))

    run = debug(["Settings"], deepen, points=Breakpoints(before_probe=True))
    assert [bool(step.probes) for step in run.state.steps] == [True, False]
    assert run.state.changes[0].changes["depth"] == 0
    assert run.state.started.settings["depth"] == 2


@pytest.mark.parametrize("how, screen", [("stop", "home"), ("abort", "battery")])
def test_stop_rolls_back_and_abort_does_not(how, screen):
    control = RunControl()

    def halt(event):
        if isinstance(event, ev.InputFinished):
            getattr(control, how)()

    run = play("Battery", ["Display"], Phone("Settings"), control=control, hear=halt)
    assert (run.summary.outcome, run.phone.truth.position().screen) == ("stopped", screen)


def test_stop_cancels_inference_and_a_late_reply_is_ignored():
    control, answered = RunControl(), threading.Event()

    class Slow(Model):
        def decide(self, request, prompt, call):
            control.stop()
            self.cancelled = call.cancelled.wait(60)
            answered.set()
            return super().decide(request, prompt, call)

    run = play(GOAL, Slow(["Settings"]), control=control)
    assert answered.wait(60) and run.model.cancelled
    assert run.summary.outcome == "stopped" and run.inputs() == []


def test_answering_a_question_or_handing_back_does_not_end_the_stepping():
    control = RunControl()
    control.step()

    def hear(event):
        if isinstance(event, ev.Paused):
            control.decide(False) if event.question else control.hand_back()

    phone = Phone("Shop", "Turntable", real=True)
    run = play("Buy it", ["Buy now", Action("back")], phone, control=control, hear=hear, depth=0)
    assert reasons(run)[:3] == ["Before the action", "Waiting for approval", "Before the action"]
