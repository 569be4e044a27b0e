"""Probes that go back only as far as the next branch, and that stop when they have enough."""

import pytest

from mobile_explorer_core import Action
from mobile_explorer_core._app_map.place import SCROLL
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import CANDIDATES
from tests.support.engine_run import Phone, play
from tests.support.phones.trees import PagedPhone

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


@pytest.mark.parametrize("goal", ["Turn on dark theme", "Turn off dark theme"])
def test_probing_ends_once_the_switch_that_the_goal_names_is_found(goal):
    run = play(goal, [Action("wait")], Phone("Settings"))
    assert run.probed() == ["Display"]
    assert "has been found" in run.notes("not_probing")[0]


@pytest.mark.parametrize(
    ("goal", "opened"),
    [("Turn off Bluetooth", ["Settings"]), ("Set an alarm", ["Clock"]), ("Zxq vwk", [])],
)
def test_only_an_app_that_the_goal_bears_on_is_opened(goal, opened):
    run = play(goal)
    first_hops = (probe.hops[0] for probe in run.state.probes() if not probe.stem)
    assert {hop.started.action.label for hop in first_hops} == set(opened)


def test_a_deep_control_gives_way_to_a_near_one_and_is_probed_afterwards():
    pages = {"App": ["Privacy", "Security"], "Privacy": ["Location"], "Security": ["=Off"]}
    phone = PagedPhone(pages | {"Location": ["=Off"]})
    run = play("Look at privacy, security and location", phone=phone, allow=[{"app": "app"}])
    assert run.probed().index("Security") < run.probed().index("Location")


def test_a_second_scroll_of_one_list_is_no_revisit():
    run = play("Call Zxq Vwk", [Action("wait")], Phone("Contacts"))
    ranked = (e for e in run.blobs.events if isinstance(e, ev.CandidatesRanked))
    tables = [CANDIDATES.load(run.blobs, each.candidates) for each in ranked]
    scrolls = [each for table in tables for each in table if each.label == SCROLL]
    assert len(scrolls) > 1 and not any(each.probed_before for each in scrolls)
