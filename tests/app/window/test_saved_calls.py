"""The outline, plans, notes, follow-through and probes that branch, as the window shows them."""

import pytest

from mobile_explorer_core import Action, Reply
from mobile_explorer_core._record import events as ev
from tests.support.engine_run import Phone
from tests.support.scripted_run import SETTINGS, record, record_plan
from tests.support.window_user import BY_TAPS


@pytest.fixture
def planned(user, tmp_path):
    return user.open(record_plan(tmp_path / "plan.mxs"))


def bars(user, lane):
    return [span.label for span in user.panels.timeline.spans.lanes[lane]]


def test_a_plan_and_a_note_show_in_the_steps_and_the_timeline(planned):
    actions = [row[0] for row in planned.rows("Steps")]
    assert "· plans 2 more · note: It was light" in actions[0]
    assert "· planned, no call\n▸ tap 'Display'" in actions[1]
    assert "4 steps · 2 calls · 2 calls saved" in planned.status()
    asked, unasked = bars(planned, "model")[:2]
    assert "then tap 'Dark theme' · note" in asked and unasked == "planned: tap 'Display'"


def test_the_inspector_traces_a_step_to_its_plan_and_lists_the_notes_given(planned):
    planned.click_row("Steps", 0)
    assert "Plan\ntap 'Display', then tap 'Dark theme'\nNote\nIt was light" in planned.read("Step")
    planned.click_row("Steps", 2)
    assert "PLANNED IN STEP 1" in planned.read("Step")
    assert "3. tap 'Dark theme'" in planned.read("Step")
    planned.tab("Hints")
    assert "comes from its plan" in planned.read("Hints")
    planned.click_row("Steps", 3)
    assert "It was light" in planned.read("Hints")


def test_a_plan_that_was_handed_back_is_among_the_problems(user, tmp_path):
    user.open(record_plan(tmp_path / "plan.mxs", last="Night light mode"))
    user.wait(lambda: user.rows("Problems"))
    assert "Left the plan: 'Night light mode' was not there" in user.rows("Problems")[0][0]


def test_a_planned_step_can_be_asked_about_and_forked(open_window, tmp_path):
    user = open_window(["Display"]).open(record_plan(tmp_path / "plan.mxs"))
    user.click_row("Steps", 1)
    user.press("Ask again…")
    assert "planned it: tap 'Display'" in user.read("Recorded answer")
    assert user.find("Both answers on the screen").scene.gestures[0].action.label == "Display"
    user.press("Close")
    user.press("Fork…")
    user.press("Fork")
    assert user.wait_for_end().outcome == "done"
    assert user.events(ev.ModelAsked, step=2)


def test_the_papers_hints_are_not_called_an_outline(user, tmp_path):
    record(tmp_path / "paper.mxs", BY_TAPS, agent="paper")
    user.open(tmp_path / "paper.mxs")
    user.click_row("Steps", 1)
    assert "HINTS\n" in user.read("Step")
    user.tab("Hints")
    assert "HINTS GIVEN" in user.read("Hints")


def test_the_outline_and_a_follow_through_show_everywhere(user, branched):
    user.open(branched)
    taken = " · followed through: Connection preferences · saw 1 hint"
    assert taken in user.rows("Steps")[1][0]
    assert "followed through: tap 'Connection preferences'" in bars(user, "actions")
    assert " · saw " in bars(user, "model")[1] and "1 call saved" in user.status()
    user.click_row("Steps", 1)
    page = user.read("Step")
    assert "OUTLINE\nConnected devices > Connection preferences: Bluetooth" in page
    assert "Followed through: Connection preferences" in page


def test_a_probe_that_branches_off_hangs_below_its_stem(user, branched):
    user.open(branched)
    tree = user.panels.tree.tree
    branching = [probe for probe in user.state.probes() if probe.stem and probe.hops]
    assert branching
    for probe in branching:
        assert tree.locate(probe.started.seq)[1].depth == len(probe.stem)
        assert tree.locate(probe.hops[-1].finished.seq)[1].depth == len(probe.path)
    user.click_row("Steps", 0)
    assert "Settings › swipe up" in user.read("Step")


def test_a_search_and_the_call_that_it_cancelled_show_everywhere(user, tmp_path):
    reply = Reply(SETTINGS, "…", seconds=30.0, then=(Action("tap", label="Dark theme"),))
    unanswered = Reply(Action("back"), seconds=30.0)
    phone, moves = Phone("Notes"), [reply, unanswered]
    record(tmp_path / "search.mxs", moves, "Spare my eyes", phone, phone.clock, agent="explorer")
    user.open(tmp_path / "search.mxs")
    assert "found 'Dark theme', call cancelled after" in user.rows("Steps")[1][0]
    assert bars(user, "model")[1:3] == ["cancelled: found 'Dark theme'", "the way to 'Dark theme'"]
    user.click_row("Steps", 1)
    assert "Cancelled the call after" in user.read("Step")
    assert user.rows("Problems") == []
