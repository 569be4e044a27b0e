"""The walks in docs/tutorials/first-run.md and docs/tutorials/many-runs.md."""

import runpy
from pathlib import Path

import pytest


def test_the_tutorial_finds_the_probe_that_flipped_the_switch_and_forks_past_it(user):
    user.choose("Agent", "paper")
    user.start()
    assert user.wait_for_end().outcome == "done"
    assert [step.action.label for step in user.state.steps] == ["Settings", "Display", ""]

    user.key("F8")
    assert user.session.step.number == 2
    assert "tap 'Display' › tap 'Dark theme'" in user.read("Rollback")

    user.slide("Depth d", 1)
    user.wait(lambda: "probes are cut short" in user.find("Consequences").text())
    user.press("Reset")

    user.choose("Agent", "explorer")
    user.press("Fork…")
    user.press("Fork")
    assert user.wait_for_end().outcome == "done"
    assert user.rows("Problems") == []

    user.press("Compare with the original")
    user.wait(lambda: "The runs part at step 2" in user.find("First divergence").text())
    assert "Display: [1] Dark theme (off)" in user.read("Prompts")


@pytest.mark.slow
def test_the_second_tutorial_goes_from_a_batch_to_a_fixed_step(user, tmp_path):
    runpy.run_path(Path(__file__).parents[3] / "docs/examples/batch.py")["write_batch"](
        tmp_path / "night"
    )
    user.key("Ctrl+I")
    user.pick_file(tmp_path / "night")
    user.wait(lambda: "Imported 7 runs" in user.notices() and len(user.rows("Runs")) == 7)
    assert user.rows("Groups")[1][:2] == ["Input missed", "4"]

    user.click_row("Groups", 1)
    user.click_row("Runs", [row[0] for row in user.rows("Runs")].index("Turn on Battery Saver"))
    user.press("Open the first wrong step")
    user.wait(lambda: user.session.step and user.rows("Problems"))
    assert (user.session.step.number, user.scene().gestures[0].action.label) == (2, "Battery")

    user.press("Mark the right action…")
    screen = user.find("The step's screen")
    screen.repaint()
    saver = next(each for each in screen.scene.boxes if each.label == "Battery Saver")
    user.click(screen, screen.to_view(saver.centre))
    user.press("Mark")
    user.wait(lambda: "Right: tap 'Battery Saver'" in user.rows("Steps")[1][0])

    user.key("Ctrl+L")
    user.press("Recheck these")
    user.press("Recheck")
    user.wait(lambda: "1 fixed" in user.find("Totals").text())
    assert user.rows("Rechecked steps")[0][:3] == ["fixed", "Turn on Battery Saver", "2"]
    drawn = [each.caption for each in user.find("The answers on the screen").scene.gestures]
    assert drawn[1:] == ["Now: tap 'Battery Saver'", "Right: tap 'Battery Saver'"]
