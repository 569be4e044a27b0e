"""The stand-in for a VLM."""

from mobile_explorer_core._reasoners.navigator import Navigator
from tests.support.engine_run import Phone, play


def solve(goal, phone=None, **how):
    run = play(goal, Navigator(**{"think_time": 1, **how}), phone, agent="sequential")
    assert run.summary.outcome == "done"
    return run


def test_it_says_that_it_is_no_vlm():
    summary = solve("Open Clock").summary
    assert summary.simulated and "not a VLM" in summary.model


def test_it_sets_a_switch_and_leaves_one_that_is_set():
    phone = Phone()
    assert solve("Turn on dark theme", phone).inputs()[-1] == "tap 'Dark theme'"
    assert solve("Turn on dark theme", phone).inputs() == []
    assert phone.truth.app("settings")["dark_theme"]


def test_it_types_what_the_goal_quotes():
    run = solve('Create a note titled "Café" that says "Buy 牛奶"')
    assert {"Café", "Buy 牛奶"} <= set(run.phone.truth.app("notes")["notes"][-1].values())


def test_its_thinking_time_varies_within_the_jitter():
    run = solve("Turn on dark theme", think_time=10, jitter=0.2)
    seconds = {step.calls[0].answered.seconds for step in run.state.steps}
    assert len(seconds) > 1 and 8 <= min(seconds) <= max(seconds) <= 12
