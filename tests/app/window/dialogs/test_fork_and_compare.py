"""Asking a step again, forking from it, and comparing two runs."""

import json

from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action
from tests.support.models.chat_server import ChatServer, says
from tests.support.scripted_run import DARK_THEME, SETTINGS, TO_PASSWORD, record
from tests.support.sessions.other_agent import record_other_agent


def at_step(user, path, number):
    user.open(path).slide("Playhead", user.state.steps[number - 1].started.seq)
    return user


def ask(user):
    user.press("Ask")
    user.wait(lambda: "Answered in" in user.read("New answer"))
    return [each.action for each in user.find("Both answers on the screen").scene.gestures]


def test_a_step_is_asked_again_with_another_goal_and_both_answers_are_drawn(user, explored):
    before = explored.read_bytes()
    at_step(user, explored, 2).press("Ask again…")
    user.fill("Goal", "Open the storage settings")
    recorded, new = ask(user)
    assert (recorded.label, new.label) == ("Display", "Storage")
    assert recorded.point != new.point
    assert explored.read_bytes() == before


def test_another_model_gets_the_edited_hints_or_the_edited_prompt(open_window, explored):
    with ChatServer() as chat:
        user = at_step(open_window(), explored, 2)
        user.press("Ask again…")
        user.choose("Model", "File, hub or server…")
        user.fill("Model", chat.url)
        user.press("Apply")
        user.wait(lambda: user.dialog.windowTitle() != "Settings")
        user.fill("Hints", "Go back first")
        chat.replies = [says("Action: ", "back")]
        assert ask(user)[1].kind == "back"
        assert "Go back first" in json.dumps(chat.bodies[-1])
        user.tab("Prompt")
        user.fill("Prompt text 1", "Answer in one word.")
        ask(user)
        assert chat.bodies[-1]["messages"][0]["content"] == "Answer in one word."
    assert user.window.bench.settings.value.model == "navigator"


def test_a_fork_shares_the_past_goes_its_own_way_and_is_compared(open_window, explored):
    user = at_step(open_window(["Battery"]), explored, 2)
    original = user.state
    user.slide("pHash threshold δ", 6)
    user.key("Ctrl+B")
    user.press("Start paused")
    user.press("Fork")
    assert user.wait_for_pause().step == 2
    assert user.events(ev.ScreenChecked, purpose="fork")[0].verdict.distance == 0
    assert user.state.steps[0] == original.steps[0]
    user.press("Resume")
    user.wait_for_end()

    user.press("Compare with the original")
    user.wait(lambda: "The runs part at step 2" in user.find("First divergence").text())
    rows = user.rows("Aligned steps")
    assert ["another action" in row[0] for row in rows[:2]] == [False, True]
    assert ("tap 'Display'" in rows[1][0], "tap 'Battery'" in rows[1][1]) == (True, True)
    labels = [user.find(f"Run {side}").scene.gestures[0].action.label for side in "AB"]
    assert labels == ["Display", "Battery"]
    totals = user.read("Totals and settings")
    assert "Model calls\n4\n3" in totals
    assert "delta\n8\n6" in totals


def test_two_sessions_of_the_library_are_compared_with_their_prompts(open_window, home):
    (folder := home / "sessions").mkdir(parents=True)
    record(folder / "a.mxs", goal="Make it dark")
    record(folder / "b.mxs", goal="Make it black")
    user = open_window().open(folder / "b.mxs")
    user.wait(lambda: len(user.window.bench.library.entries) == 2)
    user.press("Compare…")
    user.fill("Search", "purple")
    user.wait(lambda: not user.find("Compare").isEnabled())
    user.fill("Search", "DARK")
    user.wait(user.find("Compare").isEnabled)
    user.press("Compare")
    user.wait(lambda: "same screens and actions" in user.find("First divergence").text())
    assert user.find("Name of A").text() == "A · Script · sequential · Make it dark"
    changed = [line for line in user.read("Prompts").splitlines() if "Make it" in line]
    assert [(line[0], line.split()[-1]) for line in changed] == [("-", "dark"), ("+", "black")]


def test_a_fork_asks_again_for_a_password_that_was_masked(open_window, tmp_path):
    path = tmp_path / "wifi.mxs"
    record(path, (*TO_PASSWORD, Action("type", (540, 1100), text="hunter2")))
    user = open_window(()).open(path)
    user.press("Fork…")
    assert not user.find("Fork").isEnabled()
    user.fill("Password", "hunter2")
    user.press("Fork")
    assert user.wait_for_end().outcome == "done"
    assert b"hunter2" not in user.session.path.read_bytes()


def test_a_session_chooses_no_model_for_its_fork_unasked(user, tmp_path, closed_port):
    record(tmp_path / "theirs.mxs", [SETTINGS], model=f"http://127.0.0.1:{closed_port}/v1")
    user.open(tmp_path / "theirs.mxs").press("Fork…")
    assert user.find("model").isChecked()
    assert user.window.bench.settings.value.model == "navigator"


def test_forking_waits_until_the_run_has_ended(open_window):
    user = open_window(DARK_THEME, agent="sequential")
    user.start("Step")
    user.wait_for_pause()
    user.key("Ctrl+B")
    assert user.dialog is None


def test_a_fork_of_another_agents_run_says_whose_agent_goes_on_and_where(user, tmp_path):
    user.open(record_other_agent(tmp_path / "real.mxs", ["Display"], device="Pixel"))
    user.press("Fork…")
    assert "made by my-agent" in user.labels() and "as recorded" not in user.labels()
    assert "real phone (Pixel)" in user.labels() and not user.find("Fork").isEnabled()
