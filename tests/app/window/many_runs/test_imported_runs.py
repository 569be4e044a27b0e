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


def test_what_the_source_lacks_is_said_and_not_left_blank(user, imported):
    user.open(imported[0]).tab("Prompt")
    assert user.read("Prompt") == "The prompt was not recorded."
    assert user.scene().remark == "No screenshot was recorded."
    user.press("Ask again…")
    assert "so ours is sent" in user.labels()


def test_a_screen_with_no_title_is_not_given_an_empty_one(user, imported):
    user.open(imported[1]).tab("Events")
    said = "\n".join(str(row) for row in user.rows("Events"))
    assert "Step 2 begins" in said and "Input sent" in said and "on ''" not in said


def test_a_long_goal_leaves_the_totals_in_sight(user, imported):
    user.open(imported[0]).wait(lambda: user.status().startswith("Failed"))
    assert "…” · answer: task finished · 31 steps" in user.status()[:140]


def test_the_list_of_steps_opens_at_the_playhead(user, imported):
    for path in reversed(imported):
        steps = user.open(path).find("Steps")
        user.wait(lambda: user.window.bench.review.diagnosis)
        assert steps.viewport().rect().contains(steps.visualRect(steps.currentIndex()).center())


def test_a_comparison_shows_both_verdicts_and_both_replies(user, imported):
    user.open(imported[0]).wait(lambda: user.window.bench.review.divergence)
    user.press("Parts from a pass at step 2")
    user.wait(lambda: user.rows("Aligned steps"))
    assert user.rows("Aligned steps")[0][0] == "1. tap (50, 100)"
    assert "Verdict\npassed\nfailed" in user.read("Totals and settings")
    assert "I know the way." in user.read("Prompts") and "I am lost." in user.read("Prompts")
    assert user.find("Run B").scene.remark == "No screenshot was recorded."


def test_with_no_prompt_the_reply_gets_the_room(user, imported):
    user.open(imported[0]).key("F4")
    assert user.find("Reply").height() > 3 * user.find("Prompt").height()


def test_the_steps_show_a_thought_without_its_tag(user, tmp_path):
    tasks = {"Tagged": task([ANSWER], reply="<think>It is sent.</think>")}
    user.open(import_runs(bundle(tmp_path / "night.json.gz", tasks)).sessions[0])
    assert user.rows("Steps")[0][2].startswith("It is sent.")
