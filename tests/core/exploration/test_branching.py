"""Probes that go back only as far as the next branch, and that stop when they have enough."""

import pytest

from mobile_explorer_core import Action
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record import events as ev
from tests.support.engine_run import Phone, play
from tests.support.trees import PagedPhone

PAGES = {
    "App": ["Settings"],
    "Settings": ["Privacy", "Account", "Help"],
    "Privacy": ["=Policy"],
    "Account": ["=Name"],
    "Help": ["=Questions"],
}
GOAL = "Look through privacy, account and help"


def test_the_first_hop_is_walked_once_for_all_that_lies_behind_it():
    branching, linear = (
        play(GOAL, phone=PagedPhone(PAGES), switches={"branching": on}) for on in (True, False)
    )
    assert set(branching.probed()) == set(linear.probed()) == {"Settings", *PAGES["Settings"]}
    assert (branching.probed().count("Settings"), linear.probed().count("Settings")) == (1, 3)
    assert [len(probe.stem) for probe in branching.state.probes()] == [0, 1, 1]
    assert all(probe.rollbacks[0].checks[-1].verdict.same for probe in branching.state.probes())
    assert branching.phone.stack == ["App"]


@pytest.mark.parametrize("at", [ev.ProbeFinished, ev.RollbackStarted, ev.InputFinished])
def test_a_stop_at_a_branch_goes_all_the_way_back(at):
    control = RunControl(attended=False)
    run = play(
        GOAL,
        phone=PagedPhone(PAGES),
        control=control,
        hear=lambda event: isinstance(event, at) and control.stop(),
    )
    assert (run.summary.outcome, run.phone.stack) == ("stopped", ["App"])


def test_probing_ends_once_the_switch_that_the_goal_names_is_found():
    run = play("Turn on dark theme", [Action("wait")], Phone("Settings"))
    assert run.probed() == ["Display"]
    assert "has been found" in run.notes("not_probing")[0]


@pytest.mark.parametrize(
    ("goal", "opened"),
    [("Turn off Bluetooth", ["Settings"]), ("Set an alarm", ["Clock"]), ("Zxq vwk", [])],
)
def test_only_an_app_that_the_goal_bears_on_is_opened(goal, opened):
    run = play(goal)
    assert [
        probe.hops[0].started.action.label for probe in run.state.probes() if not probe.stem
    ] == opened
