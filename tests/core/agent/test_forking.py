"""A new run from a step of a recorded one."""

import pytest

from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Session
from tests.support.engine_run import Phone, play
from tests.support.sessions.session_files import released_session

GOAL = "Save the battery"
MOVES = ["Settings", "Battery", "Battery Saver"]


def fork_of(run, step):
    return Fork(run.state, run.blobs, step, "parent.mxs")


def test_on_the_virtual_phone_a_fork_begins_exactly_where_its_step_did():
    parent = play(GOAL, MOVES, budget=6)
    child = play(GOAL, fork=fork_of(parent, 4), budget=6)
    assert child.state.steps[3].started.screen == parent.state.steps[3].started.screen
    assert child.phone.truth.data() == parent.phone.truth.data()
    assert child.state.events[1:20] == parent.state.events[1:20]
    assert [turn.action.label for turn in child.model.requests[0].history] == MOVES


def test_a_fork_can_go_another_way():
    parent = play(GOAL, MOVES, budget=6)
    child = play(GOAL, ["Display"], fork=fork_of(parent, 2), depth=0)
    assert child.phone.truth.position().screen == "display"
    assert (child.state.started.forked_from, child.state.started.fork_step) == ("parent.mxs", 2)


def test_on_a_real_phone_navigation_is_replayed_unasked():
    parent = play(GOAL, MOVES, Phone(real=True), budget=6)
    child = play(GOAL, phone=Phone("Clock", real=True), fork=fork_of(parent, 3), depth=0)
    assert child.inputs("fork") == ["home", "tap 'Settings'", "tap 'Battery'"]
    assert child.summary.outcome == "done"


@pytest.mark.parametrize("yes", [True, False])
def test_on_a_real_phone_a_side_effect_is_repeated_only_with_a_yes(yes):
    parent, control = play(GOAL, MOVES, Phone(real=True), depth=0), RunControl()

    def answer(event):
        if isinstance(event, ev.Paused):
            control.decide(yes)

    phone = Phone(real=True)
    child = play(GOAL, (), phone, fork=fork_of(parent, 4), control=control, hear=answer, depth=0)
    assert "Battery Saver" in child.events(ev.Paused)[0].question
    assert (phone.truth.data() == parent.phone.truth.data()) is yes


def test_a_warning_at_its_start_follows_the_past_that_it_shares():
    child = play(GOAL, fork=fork_of(play(GOAL, MOVES, depth=0), 3), depth=0, deny=[{"app": "No"}])
    assert [each.seq for each in child.state.events] == [*range(len(child.state.events))]
    assert child.notes("warning")


def test_there_is_no_fork_past_the_end():
    with pytest.raises(UsageError, match="There is no step 9"):
        fork_of(play(GOAL, depth=0), 9)


def told(request):
    return [hint.text for hint in request.hints], request.routes


@pytest.mark.parametrize("real", [False, True])
def test_a_fork_knows_what_its_parent_knew_and_nothing_from_later_runs(tmp_path, real):
    goal, moves = "Turn on dark theme", ["Settings", "Battery", Action("back"), "Display"]
    parent = play(goal, moves, Phone(real=real), maps=tmp_path, budget=4)
    play(goal, ["Settings", "Display"], Phone(real=real), maps=tmp_path)
    for step in (2, 4):
        child = play(
            goal, (), Phone(real=real), maps=tmp_path, fork=fork_of(parent, step), budget=4
        )
        assert told(child.model.requests[0]) == told(parent.model.requests[step - 1])
    assert any(told(parent.model.requests[3])), "its probes had found something by then"


def test_a_fork_keeps_a_ban_that_came_later_and_says_so(tmp_path):
    parent = play(GOAL, MOVES, maps=tmp_path, budget=4)
    later, screen = MapStore(tmp_path).open(), Phone("Settings").screen()
    later.ban((screen.package, each.key) for each in screen.elements)
    MapStore(tmp_path).save(later)
    child = play(GOAL, maps=tmp_path, fork=fork_of(parent, 2))
    assert child.state.steps[1].probes == [] and parent.state.steps[1].probes
    assert any("Bans in" in note for note in child.notes("info"))


def test_a_fork_of_an_older_session_says_that_it_goes_by_todays_map(tmp_path):
    with Session(released_session(tmp_path / "old.mxs")) as old:
        fork = Fork(old.state(), old, 1, "old.mxs")
        assert "today's" in play("Turn on dark theme", fork=fork, depth=0).notes("warning")[0]
