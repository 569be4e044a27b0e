"""The walk in docs/tutorial.md."""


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
    assert "Display › Dark theme" in user.read("Prompts")
