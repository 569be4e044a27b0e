"""Each condition on which a run pauses."""

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.request import Reply
from mobile_explorer_core._screens.actions import Action
from tests.support.phones.finger import Finger
from tests.support.scripted_run import DARK_THEME, SETTINGS
from tests.support.window_user import BY_TAPS

NOWHERE = Action("tap", (540, 900))


class Awkward(VirtualPhone):
    """Ignores some kinds of input."""

    def __init__(self, *ignored):
        self.clock = VirtualClock()
        super().__init__(self.clock)
        self._ignored = ignored

    def perform(self, action):
        if action.kind not in self._ignored:
            super().perform(action)


class Touchy(Awkward):
    """Going back to the Display page turns off one of its switches."""

    def perform(self, action):
        super().perform(action)
        if action.kind == "back" and self.truth.position().screen == "display":
            self.truth.app("settings")["auto_rotate"] = False


def break_on(user, box, goal="Turn on dark theme"):
    user.tab("Breakpoints")
    user.press(box)
    user.start(goal=goal)
    return user.wait_for_pause()


def test_before_each_action(open_window):
    user = open_window(DARK_THEME, agent="sequential")
    assert break_on(user, "Before each action").pending == SETTINGS
    user.press("Resume")
    assert user.wait_for_pause().pending.label == "Display"
    user.press("Before each action")
    user.press("Resume")
    assert user.wait_for_end().outcome == "done"


def test_before_each_probe(open_window):
    user = open_window(BY_TAPS)
    assert break_on(user, "Before each probe").reason == "Before a probe"
    assert not user.events(ev.InputStarted)
    (coming,) = user.scene().gestures
    assert f"Next probe: {coming.action.describe()}" in user.status()
    user.press("Resume")
    user.wait(lambda: user.events(ev.InputStarted))
    assert (coming.category, coming.action) == ("probe", user.events(ev.InputStarted)[0].action)


def test_on_level_2(open_window):
    user = open_window(BY_TAPS, Awkward("back"))
    assert "Level 2" in break_on(user, "On Level 2").reason
    assert user.events(ev.RollbackFinished, restored=False)
    assert not user.events(ev.InputStarted, role="replay")


def test_on_a_failed_rollback(open_window):
    user = open_window(BY_TAPS, Awkward("back", "home"))
    assert break_on(user, "On a failed rollback").reason == "A rollback failed"
    assert "Not restored" in user.read("Rollback")
    assert "not restored" in user.rows("Problems")[0][0]


@pytest.mark.slow
def test_on_a_side_effect(open_window):
    user = open_window((), phone := Touchy())
    Finger(phone, phone.clock).open("Settings").tap("Display")
    assert break_on(user, "On a side effect", "Make the font larger").reason.startswith(
        "Side effect"
    )
    assert "Auto-rotate" in user.rows("Problems")[0][0]


def test_on_an_unusable_reply(open_window):
    user = open_window([Reply(None, "[{'Type':", problem="It is cut short.")], agent="sequential")
    assert "It is cut short." in break_on(user, "On an unusable reply").reason
    assert "[{'Type':" in user.read("Step")


def test_three_taps_to_no_effect_are_a_loop(open_window):
    user = open_window([NOWHERE] * 3, agent="sequential")
    assert break_on(user, "On a loop").reason.startswith("A loop")
    assert len(user.events(ev.InputStarted)) == 3
    assert "loop: steps 1 to 3" in user.rows("Problems")[0][0].lower()


def test_scrolling_that_makes_progress_is_no_loop(open_window):
    nudge = Action("swipe", (540, 1500), (540, 1380), seconds=1.0)
    user = open_window([Action("open_app", text="Contacts"), *[nudge] * 4], agent="sequential")
    user.tab("Breakpoints")
    user.press("On a loop")
    user.start()
    assert not user.pauses()
    assert user.rows("Problems") == []


def test_on_a_distance_above_a_value(open_window):
    user = open_window(BY_TAPS)
    user.tab("Breakpoints")
    user.fill("Distance above", "10")
    user.start()
    assert user.wait_for_pause().reason.endswith("is above 10")
    assert user.state.checks[-1].verdict.distance > 10


@pytest.mark.parametrize(
    ("field", "words", "step"), [("Break on App", " SETTINGS ", 2), ("Break on Text", "timeout", 3)]
)
def test_on_an_app_or_a_text(open_window, field, words, step):
    user = open_window(DARK_THEME, agent="sequential")
    user.tab("Breakpoints")
    user.fill(field, words)
    user.start()
    assert user.wait_for_pause().step == step


def test_f9_on_a_recorded_step_pauses_the_next_run_there(open_window, explored):
    user = open_window(DARK_THEME).open(explored)
    for keys in ("Alt+Up", "Alt+Up", "F9"):
        user.key(keys)
    user.tab("Breakpoints")
    assert "At step 3" in user.labels()
    user.choose("Agent", "sequential")
    user.press("Run")
    assert user.wait_for_pause().reason == "Breakpoint on step 3"
    user.press("Clear")
    assert "At step 3" not in user.labels()
