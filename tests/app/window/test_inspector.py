"""The inspector, the problems and the search."""

import pytest

from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import CANDIDATES, PROMPT
from tests.support.scripted_run import record
from tests.support.window_user import BY_TAPS


@pytest.fixture
def viewer(user, explored):
    return user.open(explored)


def select_step(user, number):
    tree = user.panels.tree
    user.menu("Fit the tree")
    limb = tree.tree.limbs[number - 1]
    user.click(tree, tree.box_of(limb, limb.root).center())
    assert user.session.step.number == number
    return user.session.step


def test_a_step_shows_its_reply_its_cost_and_its_action_on_the_frame(viewer):
    step = select_step(viewer, 2)
    page = viewer.read("Step")
    for fact in (step.calls[0].answered.raw, "tap 'Display'", "8.00 s", "Prompt tokens\n900"):
        assert fact in page
    scene = viewer.scene()
    assert scene.frame.data == viewer.session.blobs.blob(step.started.screen.frame)
    assert [each.action for each in scene.gestures] == [step.action]


def test_the_prompt_is_shown_exactly_with_its_image(viewer):
    step = select_step(viewer, 2)
    viewer.tab("Prompt")
    page = viewer.read("Prompt")
    parts = viewer.session.detail(PROMPT, step.calls[0].asked.prompt).parts
    assert all(part.text.strip() in page for part in parts)
    assert "Sent at 540×1200" in page


def test_the_hints_say_what_the_probes_found_and_whether_it_was_followed(viewer):
    select_step(viewer, 2)
    viewer.tab("Hints")
    page = viewer.read("Hints")
    assert "The model followed one of these." in page
    assert "Dark theme" in page


def test_the_candidates_have_their_scores_and_why_one_was_skipped(viewer):
    ranking = viewer.state.steps[0].rankings[1]
    viewer.slide("Playhead", ranking.seq)
    viewer.tab("Candidates")
    recorded = viewer.session.detail(CANDIDATES, ranking.candidates)
    rows = viewer.rows("Candidates")
    assert [(row[0], row[1], row[4]) for row in rows] == [
        (each.label, f"{each.relevance:.2f}", f"{each.priority:.2f}") for each in recorded
    ]
    position = [row[0] for row in rows].index("Location")
    viewer.click_row("Candidates", position)
    assert viewer.scene().selected.label == "Location"
    assert f"Skipped: {recorded[position].skipped}" in viewer.labels()


def test_elements_and_the_mirror_select_each_other(viewer):
    select_step(viewer, 2)
    viewer.tap("Battery")
    assert viewer.find("Elements").selectedItems()[0].text(2) == "Battery"
    assert "Bounds" in viewer.read("Element")
    viewer.click_row("Elements", [row[2] for row in viewer.rows("Elements")].index("Storage"))
    assert viewer.scene().selected.label == "Storage"


def test_element_boxes_can_be_hidden(viewer):
    assert viewer.scene().boxes
    viewer.press("Element boxes")
    assert not viewer.scene().boxes


def test_a_rollback_shows_both_frames_each_verdict_and_the_way_back(user, troubled):
    user.open(troubled)
    user.press("Next problem")
    while not isinstance(user.session.selected, ev.ProbeFinished):
        user.key("F8")
    page = user.read("Rollback")
    for words in ("Judged different", "> δ = 8", "Trees\n✗ differ", "the title differs"):
        assert words in page
    assert "1. home → Now on 'Page 0'" in page.partition("LEVEL 2")[2]
    expected, found = user.find("Expected screen").scene, user.find("Screen found").scene
    assert expected.frame != found.frame
    assert found.differences == ((0, 0, 1080, 360),)


def test_differences_are_marked_though_the_agent_compared_only_hashes(user, tmp_path):
    record(tmp_path / "paper.mxs", BY_TAPS[:1], agent="paper")
    user.open(tmp_path / "paper.mxs").tab("Rollback")
    user.slide("Playhead", next(each.seq for each in user.state.checks if not each.verdict.same))
    assert "By pHash alone" in user.read("Rollback")
    user.wait(lambda: user.find("Screen found").scene.differences)


def test_each_problem_is_listed_and_jumped_to(user, troubled):
    user.open(troubled)
    kinds = user.events(ev.SideEffectFound) + user.events(ev.ProbeFinished, result="failed")
    wanted = sorted(kinds, key=lambda event: event.seq)
    assert len(user.rows("Problems")) == len(wanted) > 1
    for row, event in enumerate(wanted):
        user.click_row("Problems", row)
        assert user.session.selected is event


def test_a_search_finds_text_in_prompts_and_on_screens(viewer):
    viewer.key("Ctrl+F")
    viewer.fill("Search", "SCREEN timeout")
    viewer.wait(lambda: "found" in viewer.panels.events.count.text())
    found = [row[0] for row in viewer.rows("Events")]
    assert any("Prompt: " in each for each in found)
    first_seen = next(row for row, each in enumerate(found) if "On screen: " in each)
    viewer.click_row("Events", first_seen)
    assert "Screen timeout" in [each.label for each in viewer.scene().boxes]
    viewer.fill("Search", "no such words")
    viewer.wait(lambda: viewer.panels.events.count.text() == "0 found")


def test_a_mark_in_the_distance_plot_opens_its_rollback(viewer):
    plot = viewer.panels.distances
    spot = plot.points.points()[-1]
    position = plot.plot.mapFromScene(plot.plot.getViewBox().mapViewToScene(spot.pos()))
    viewer.click(plot.plot.viewport(), position)
    assert viewer.session.selected is viewer.state.checks[-1]
    assert "Judged the same screen" in viewer.read("Rollback")
