"""Runs whose source has no screenshots and no prompts."""

import pytest

from mobile_explorer_sessions import import_runs
from tests.support.sessions.outside_runs import ANSWER, FAILED, bundle, click, task

GOAL = "Check three channels for updates, and mail a report on each of them. " * 8


@pytest.fixture
def imported(tmp_path):
    """A run of 31 steps that failed, and a shorter one that passed."""
    tasks = {
        "Long": task([*map(click, range(30)), ANSWER], FAILED, GOAL, "I am lost."),
        "Short": task([click(0), click(5), ANSWER], goal=GOAL, reply="I know the way."),
    }
    return import_runs(bundle(tmp_path / "night.json.gz", tasks)).sessions


def test_a_run_of_words_alone_gives_their_panels_room_to_the_transcript(user, imported):
    user.open(imported[0])
    panels = user.panels
    unused = (panels.mirror, panels.tree, panels.distances, panels.tuning, panels.timeline)
    assert not any(each.isVisible() for each in unused)
    assert [panels.inspector.isTabVisible(n) for n in range(6)] == [True, *[False] * 5]
    assert user.find("Steps").width() > 600 and user.find("Steps").height() > 330
    user.press("Ask again…")
    assert "so ours is sent" in user.labels()


def test_a_screen_with_no_title_is_not_given_an_empty_one(user, imported):
    user.open(imported[1]).tab("Events")
    said = "\n".join(str(row) for row in user.rows("Events"))
    assert "Step 2 begins" in said and "Input sent" in said and "on ''" not in said


def test_a_long_goal_leaves_the_totals_in_sight(user, imported):
    user.open(imported[0]).wait(lambda: user.status().startswith("Failed"))
    assert "Done · 31 steps" in user.status()[:70]
    assert user.status().endswith("…” · answer: task finished")


def test_a_comparison_shows_both_verdicts_and_both_replies(user, imported):
    user.open(imported[0]).wait(lambda: user.window.bench.review.divergence)
    user.press("A passing run differs at step 2")
    user.wait(lambda: user.rows("Aligned steps"))
    assert user.rows("Aligned steps")[0][0] == "Step 1\nI know the way.\n▸ tap (50, 100)"
    assert "Verdict\npassed\nfailed" in user.read("Totals and settings")
    assert "I am lost." in user.read("Prompts")
    user.press("Only what was typed, asked and answered")
    assert [[card.split()[1] for card in row] for row in user.rows("Aligned steps")] == [
        ["3", "31"]
    ]


def test_with_no_prompt_the_reply_gets_the_room(user, imported):
    user.open(imported[0]).key("F4")
    assert user.find("Reply").height() > 3 * user.find("Prompt").height()


def test_the_steps_show_a_thought_without_its_tag(user, tmp_path):
    tasks = {"Tagged": task([ANSWER], reply="<think>It is sent.</think>")}
    user.open(import_runs(bundle(tmp_path / "night.json.gz", tasks)).sessions[0])
    assert user.rows("Steps")[0][0].startswith("Step 1\nIt is sent.")
