"""Many runs: their table, two batches compared, and judging, marking and rechecking them."""

import shutil
import threading
import zipfile
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint

from mobile_explorer_core._evaluation.suite import load_suite
from mobile_explorer_sessions import Session
from mobile_explorer_sessions._library import scan
from tests.support.models.chat_server import ChatServer, says
from tests.support.sessions.other_agent import record_other_agent
from tests.support.sessions.outside_runs import ANSWER, bundle, click, task

NOWHERE = (540, 200)
DARK, BATTERY = "Turn on dark theme", "Look at the battery"


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nights")
    for name, tag, goal, taps, passed in (
        ("a", "monday", DARK, ["Display", *[NOWHERE] * 4], False),
        ("b", "monday", BATTERY, ["Battery"], True),
        ("c", "tuesday", DARK, ["Display", "Dark theme"], True),
        ("d", "tuesday", BATTERY, ["Storage"], False),
    ):
        record_other_agent(folder / f"{name}.mxs", taps, goal, passed, tags=[tag])
    return folder


@pytest.fixture
def library(nights, home):
    return shutil.copytree(nights, home / "sessions")


@pytest.fixture
def table(library, open_window):
    user = open_window()
    user.press("Table of runs")
    user.wait(lambda: len(user.rows("Runs")) == 4)
    return user


def steps(user):
    return [row[7] for row in user.rows("Runs")]


def test_runs_are_filtered_grouped_sorted_and_searched(table):
    assert [row[0] for row in table.rows("Groups")[1:]] == ["Input missed", "Stopped early"]
    table.choose("Group by", "problem")
    assert table.rows("Groups")[:2] == [["All runs", "4", "2"], ["False finish", "2", "2"]]
    headings = table.find("Runs").horizontalHeader()
    table.click(headings.viewport(), QPoint(headings.sectionViewportPosition(7) + 12, 8))
    assert steps(table) == ["2", "2", "3", "6"]
    table.choose("Verdict", "Failed")
    assert steps(table) == ["2", "6"]
    table.choose("Group by", "tag")
    table.click_row("Groups", 2)
    assert [(row[0], row[11]) for row in table.rows("Runs")] == [(BATTERY, "tuesday")]
    table.choose("Verdict", "Any")
    table.click_row("Groups", 0)
    table.fill("Search runs", "tap 200")
    table.wait(lambda: steps(table) == ["6"])


def test_rows_appear_while_the_rest_are_still_read(library, open_window, monkeypatch):
    go_on, read_entry = threading.Event(), scan.read_entry

    def slowly(path, *status):
        if path.name == "a.mxs":
            go_on.wait()
        return read_entry(path, *status)

    monkeypatch.setattr(scan, "_BATCH", 3)
    monkeypatch.setattr(scan, "read_entry", slowly)
    try:
        user = open_window()
        user.press("Table of runs")
        user.wait(lambda: len(user.rows("Runs")) == 3)
        assert user.find("Counts").text().endswith("still reading 1 more")
    finally:
        go_on.set()
    user.wait(lambda: len(user.rows("Runs")) == 4)
    assert "reading" not in user.find("Counts").text()


def test_a_failed_run_opens_at_its_first_wrong_step_and_is_set_beside_a_pass(table):
    table.click_row("Runs", steps(table).index("6"))
    table.wait(lambda: "Step 2 · Nothing changed" in table.read("About the run"))
    table.press("Open the first wrong step")
    table.wait(lambda: table.window.bench.review.divergence)
    assert table.session.step.number == 2
    assert table.status().startswith("Failed: The theme is still light · Done")
    table.key("Alt+End")
    table.press("First wrong step: 2")
    assert table.session.step.number == 2
    table.press("A passing run differs at step 2")
    table.wait(lambda: "part at step 2" in table.find("First divergence").text())


def test_two_batches_are_compared_task_by_task(table):
    table.press("Compare batches")
    assert table.find("Totals").text() == "1 broken, 1 fixed"
    assert [row[:2] for row in table.rows("Tasks")] == [["broken", BATTERY], ["fixed", DARK]]
    table.press("Show the two runs")
    table.wait(lambda: "part at step 1" in table.find("First divergence").text())


def test_the_batches_first_compared_have_a_goal_in_common(library, open_window):
    record_other_agent(library / "e.mxs", [], "Something else", tags=["wednesday"])
    user = open_window()
    user.press("Table of runs")
    user.wait(lambda: len(user.rows("Runs")) == 5)
    user.press("Compare batches")
    assert user.find("Totals").text() == "1 broken, 1 fixed"


def test_goals_stay_readable_on_a_small_screen_and_take_the_room_of_a_large_one(table):
    runs = table.find("Runs")
    runs.window().resize(1100, 620)
    table.wait(lambda: runs.window().width() == 1100 > runs.width() + 200)
    assert runs.columnWidth(0) > runs.fontMetrics().horizontalAdvance(f"{DARK} in Settings")
    runs.window().resize(2400, 900)
    table.wait(lambda: runs.horizontalHeader().length() == runs.viewport().width())


def test_the_listed_runs_are_tagged(table):
    table.choose("Verdict", "Passed")
    table.press("Tag these")
    table.fill("Tag", "good")
    table.press("OK")
    table.wait(lambda: all("good" in row[11] for row in table.rows("Runs")))
    assert sum("good" in each.tags for each in table.window.bench.library.entries) == 2


@pytest.mark.parametrize("inside", ["", "episodes", "sessions"])
def test_a_folder_or_an_experiment_is_shown_in_place_of_the_library(user, nights, tmp_path, inside):
    shutil.copytree(nights, tmp_path / "other" / inside)
    user.press("Table of runs")
    user.wait(lambda: user.find("Import or show"))
    user.find("Import or show").menu().actions()[3].trigger()
    user.pick_file(tmp_path / "other")
    user.wait(lambda: len(user.rows("Runs")) == 4)
    assert user.rows("Sessions") == []


def test_no_earlier_filter_hides_the_runs_that_were_just_imported(table, tmp_path):
    table.choose("Verdict", "Failed")
    table.choose("Group by", "problem")
    table.click_row("Groups", 1)
    table.fill("Search runs", "tap 200")
    table.wait(lambda: steps(table) == ["6"])
    tasks = {name: task([click(0), ANSWER]) for name in "AB"}
    table.menu("Import files of runs…")
    table.pick_file(bundle(tmp_path / "new.json.gz", tasks))
    table.wait(lambda: [row[11] for row in table.rows("Runs")] == ["new", "new"], 20)


def test_a_persons_verdict_hides_the_recorded_one_until_it_is_taken_back(library, user):
    user.open(library / "d.mxs").wait(lambda: user.rows("Problems"))
    for choice, status in (("Passed", "Passed: Near enough"), ("No verdict of mine", "Failed")):
        user.press("Verdict…")
        user.press(choice)
        user.fill("Reason", "Near enough")
        user.press("Save")
        user.wait(lambda status=status: user.status().startswith(status), 10)
        assert bool(user.rows("Problems")) == (status == "Failed")


def test_a_right_action_of_another_kind_is_marked_drawn_and_taken_back(library, user):
    user.open(library / "d.mxs").click_row("Steps", 1)
    user.key("Ctrl+M")
    user.press("Another kind of action")
    user.choose("Action", "Back")
    user.press("Change")
    user.press("Mark")
    user.wait(lambda: "Right: back" in [each.caption for each in user.scene().gestures])
    user.key("Ctrl+M")
    user.press("Take the mark back")
    user.wait(lambda: not user.window.bench.review.annotations.right_actions)
    with Session(library / "d.mxs") as session:
        assert not session.annotations().right_actions


def test_another_agents_step_is_asked_again_with_its_own_prompt(library, open_window):
    with ChatServer() as chat:
        user = open_window().open(library / "b.mxs")
        user.window.bench.settings.change(model=chat.url)
        chat.replies = [says("Action: back")]
        user.press("Ask again…")
        user.press("Ask")
        user.wait(lambda: "Answered in" in user.read("New answer"))
    (message,) = chat.bodies[-1]["messages"]
    assert f"You drive a phone. Your task: {BATTERY}" in str(message["content"])


def test_a_recheck_shows_what_broke_and_shows_it_again_later(library, open_window):
    with ChatServer() as chat:
        user = open_window().open(library / "b.mxs")
        user.window.bench.settings.change(model=chat.url)
        chat.replies = [says("Action: back"), says("That is done.\nAction: finish")]
        user.menu("Recheck this run…")
        user.press("Recheck")
        user.wait(lambda: user.rows("Rechecked steps"))
    assert [row[0] for row in user.rows("Rechecked steps")] == ["broken", "same"]
    user.press("Close")
    user.menu("Recheck this run…")
    user.wait(lambda: user.find("Totals").text().startswith("Kept from before: 2 steps: 1 broken"))


def test_a_recheck_takes_the_instructions_among_the_models_options(library, user, tmp_path):
    (tmp_path / "new.txt").write_text("Think twice.")
    user.open(library / "b.mxs").menu("Recheck this run…")
    with ChatServer() as chat:
        chat.replies = [says("Action: back"), says("Action: back")]
        user.choose("Model", "File, hub or server…")
        user.fill("Model", chat.url)
        user.fill("Prompt file", str(tmp_path / "new.txt"))
        user.press("Apply")
        user.wait(lambda: user.dialog.windowTitle() != "Settings")
        user.press("Recheck")
        user.wait(lambda: user.rows("Rechecked steps"))
    assert "Think twice." in str(chat.bodies[-1]["messages"][0])


def test_a_task_is_made_with_the_checks_that_are_left_ticked(user, explored, tmp_path):
    user.open(explored).menu("Make a task from this run…")
    user.press("Add the task")
    assert "Name the suite" in user.labels()
    assert user.find("The switch 'Dark theme' is on").isChecked()
    user.press("The text 'Display' shows")
    user.fill("Suite", str(tmp_path / "mine.toml"))
    user.press("Add the task")
    user.wait(lambda: "Added the task" in user.notices())
    assert [task.goal for task in load_suite(tmp_path / "mine.toml").tasks] == [DARK]
    written = (tmp_path / "mine.toml").read_text()
    assert 'switch = "Dark theme"' in written and "Display" not in written


def test_a_bad_run_among_many_is_named_and_the_rest_are_imported(user, tmp_path):
    with zipfile.ZipFile(
        Path(__file__).parents[3] / "fixtures/sessions/mobilerun-0.7.4.zip"
    ) as zip_:
        zip_.extractall(tmp_path / "night")
    (tmp_path / "night/torn").mkdir()
    (tmp_path / "night/torn/trajectory.json").write_text("[{")
    user.menu("Import a folder of runs…")
    user.pick_file(tmp_path / "night")
    user.wait(lambda: "Left out: 1." in user.labels())
    assert "torn" in user.read("Left out")
    user.press("Close")
    user.wait(lambda: user.rows("Sessions"))
