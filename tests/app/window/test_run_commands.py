"""Starting, stepping and stopping a run."""

import re
import threading

import pytest

from mobile_explorer_app._window.panels.welcome import EXAMPLES
from mobile_explorer_core._analysis.summary import summarise
from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Session
from tests.support.scripted_run import DARK_THEME, HurriedClock, Script
from tests.support.window_user import BY_TAPS


class Slow(Script):
    """Thinks about its first question until it is let go, whether or not it is still wanted."""

    def __init__(self, moves):
        super().__init__(moves)
        self.thinking, self.let_go = threading.Event(), threading.Event()

    def decide(self, request, prompt, call):
        if self.thinking.is_set():
            return super().decide(request, prompt, call)
        self.first = call
        call.stream("I should open ")
        self.thinking.set()
        self.let_go.wait(40)
        return Reply(Action("open_app", text="Notes"), "late", seconds=0.0)


def decisions(state):
    inputs = (each for each in state.events if isinstance(each, ev.InputStarted))
    return [(each.step, each.role, each.action, each.time) for each in inputs]


@pytest.mark.slow
def test_each_example_explores_every_time_and_one_needs_level_2(user):
    level2 = 0
    for goal in (*EXAMPLES, EXAMPLES[0]):
        if user.session.path:
            user.menu("Close session")
        user.press(goal)
        assert user.wait_for_end().outcome == "done"
        assert summarise(user.state).probes and not user.rows("Problems")
        assert re.match(rf"Done: .* · \d calls? saved .* “{goal}”", user.status())
        assert "not a VLM" in user.panels.status.simulated.toolTip()
        level2 += summarise(user.state).rollbacks.level2
    assert level2
    user.press("Run")
    assert user.wait_for_end().outcome == "done" and summarise(user.state).probes
    user.wait(lambda: [each.outcome for each in user.window.bench.library.entries] == ["done"] * 5)


def test_an_empty_goal_is_explained_and_starts_nothing(user):
    user.start(goal="  ")
    assert "Type a goal" in user.notices()
    assert user.runner.control is None


def test_a_missing_model_is_named_and_leaves_no_session(open_window, home, tmp_path):
    user = open_window()
    user.window.bench.settings.set(
        user.window.bench.settings.value.changed(model=str(tmp_path / "no.gguf"))
    )
    user.start()
    user.wait_for_end()
    assert user.notices().count("no.gguf") == 1
    assert not list(home.rglob("*.mxs"))
    assert user.find("Run").isEnabled()


def test_f10_goes_from_action_to_action_and_f5_to_the_end(open_window):
    user = open_window(DARK_THEME, agent="sequential")
    user.fill("Goal", "Turn on dark theme")
    user.key("F10")
    assert user.wait_for_pause().pending.kind == "open_app"
    assert not user.events(ev.InputStarted)
    user.key("F10")
    pause = user.wait_for_pause()
    assert user.status() == "Paused: Step 2 · Before the action · Next: tap 'Display'"
    assert [each.action for each in user.scene().gestures] == [pause.pending]
    user.key("F5")
    assert user.wait_for_end().outcome == "done"


def test_step_probe_makes_one_probe_at_a_time(open_window):
    user = open_window(BY_TAPS)
    user.start("Step probe")
    assert user.wait_for_pause().reason == "Before a probe"
    assert not user.events(ev.ProbeStarted)
    user.key("F11")
    user.wait_for_pause()
    assert len(user.events(ev.ProbeStarted)) == len(user.events(ev.ProbeFinished)) == 1


def test_step_operation_sends_one_input_at_a_time(open_window):
    user = open_window(BY_TAPS)
    user.start("Step operation")
    for sent in range(4):
        user.wait_for_pause()
        assert len(user.events(ev.InputStarted)) == sent
        user.key("Shift+F11")


def test_run_to_a_step_pauses_at_its_start(open_window):
    user = open_window(DARK_THEME, agent="sequential")
    user.fill("Goal", "Turn on dark theme")
    user.menu("Run to step…")
    user.fill("Step", "3")
    user.press("Run there")
    assert user.wait_for_pause().reason == "Reached step 3"
    assert not user.state.steps[2].calls


def test_a_paused_and_resumed_run_decides_as_an_unpaused_one(open_window, home, monkeypatch):
    straight = open_window()
    straight.start()
    straight.wait_for_end()
    straight.window.quit()
    monkeypatch.setenv("MOBILE_EXPLORER_HOME", str(home / "with no app map"))
    stepped = open_window()
    stepped.start("Step operation")
    while stepped.pauses():
        stepped.press("Step operation")
    assert len(stepped.events(ev.Paused)) > 5
    assert decisions(stepped.state) == decisions(straight.state)


def test_the_past_can_be_walked_while_the_run_waits(open_window):
    user = open_window(DARK_THEME, agent="sequential")
    user.start("Step")
    for _ in range(2):
        user.wait_for_pause()
        user.press("Step")
    pause, present = user.wait_for_pause(), user.scene().frame
    user.key("Alt+Up")
    user.key("Alt+Up")
    assert user.session.step.number == 2
    assert user.scene().frame != present
    assert "Recorded · Settings" in user.labels()
    assert user.runner.pause is pause
    user.press("Resume")
    assert user.wait_for_end().outcome == "done"
    assert user.session.following


def test_a_slider_takes_effect_at_the_next_step(open_window):
    user = open_window(BY_TAPS)
    user.start("Step")
    user.wait_for_pause()
    user.slide("Depth d", 0)
    user.slide("Revisit penalty λ", 50)
    user.slide("pHash threshold δ", 5)
    user.press("Resume")
    user.wait_for_end()
    (change,) = user.events(ev.SettingsChanged)
    assert change.changes == {"depth": 0, "revisit_penalty": 0.5, "delta": 5}
    assert [bool(step.probes) for step in user.state.steps] == [True, False, False, False]


@pytest.mark.parametrize(("button", "result"), [("Stop", "restored"), ("Abort", "abandoned")])
def test_stop_rolls_a_probe_back_and_abort_does_not(open_window, button, result):
    user = open_window(BY_TAPS)
    user.start("Step operation")
    user.wait_for_pause()
    user.press("Step operation")
    user.wait_for_pause()
    user.press(button)
    assert user.wait_for_end().outcome == "stopped"
    assert [each.result for each in user.events(ev.ProbeFinished)] == [result]
    assert bool(user.events(ev.InputStarted, role="rollback")) == (button == "Stop")


def test_stop_cancels_a_long_inference_and_a_new_run_can_start(open_window):
    model = Slow(DARK_THEME)
    user = open_window(model, clock=HurriedClock, agent="sequential")
    user.start()
    user.wait(model.thinking.is_set)
    user.press("Stop")
    assert user.wait_for_end().outcome == "stopped"
    assert model.first.cancelled.is_set()
    user.press("Step")
    user.wait_for_pause()
    model.let_go.set()
    user.press("Resume")
    assert user.wait_for_end().outcome == "done"
    assert "late" not in [each.raw for each in user.events(ev.ModelAnswered)]


def test_a_reply_shows_as_it_streams_and_pause_holds_it(open_window):
    model = Slow(())
    user = open_window(model, clock=WallClock, agent="sequential")
    user.start()
    user.wait(lambda: "The model says: I should open" in user.status())
    assert "I should open" in user.read("Step")
    user.press("Pause")
    user.wait_for_pause()
    model.let_go.set()
    user.wait(model.first.done)
    assert not user.events(ev.ModelAnswered)


def test_a_download_shows_its_progress_and_can_be_stopped(open_window):
    class Downloading(Script):
        def load(self, progress):
            while True:
                progress("Downloading model.gguf", 0.4)
                threading.Event().wait(0.01)

    user = open_window(Downloading(()))
    user.start()
    user.wait(lambda: user.status() == "Loading: Downloading model.gguf (40%)")
    assert user.find("Loading").value() == 400
    user.press("Stop")
    assert user.wait_for_end().outcome == "stopped"


def test_quitting_during_a_run_asks_and_then_stops_it(open_window):
    user = open_window(DARK_THEME, agent="sequential")
    user.start("Step")
    user.wait_for_pause()
    user.key("Ctrl+Q")
    user.press("Cancel")
    assert user.window.isVisible() and user.runner.pause
    user.key("Ctrl+Q")
    user.press("Stop and quit")
    assert not user.window.isVisible()
    with Session(user.session.path) as session:
        assert session.state().finished.outcome == "stopped"
