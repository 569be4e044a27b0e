"""The Experiments window."""

import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mobile_explorer_app._cli.experiment_options import DEFAULTS
from mobile_explorer_core import load_settings
from tests.app.android_world.test_comparison import FIRST_RELEASE
from tests.support import made_up_experiment


def open_view(user, ready):
    user.menu("Experiments…")
    user.wait(lambda: ready in user.labels())


def test_a_row_opens_its_session(user, explored):
    made_up_experiment.comparison(["<b>bold</b>", "sequential"], explored.read_bytes())
    user.menu("Experiments…")
    user.wait(lambda: "Paired differences" in user.read("Results"))
    assert "<b>bold</b>" in user.read("Results") and "Simulated" in user.read("Results")
    user.tab("Episodes")
    user.fill("Filter episodes", "SEQUENTIAL note")
    assert [row[:4] for row in user.rows("Episodes")] == [["new-note", "sequential", "0", "Solved"]]
    user.click_row("Episodes", 0)
    QTest.keyClick(user.find("Episodes"), Qt.Key.Key_Return)
    user.wait(lambda: user.state.finished)
    assert user.session.path.name == "new-note_0_2-sequential.mxs"


def test_a_folder_of_android_world_from_the_first_release_opens(user, tmp_path):
    user.menu("Experiments…")
    user.press("Open a folder")
    user.pick_file(shutil.copytree(FIRST_RELEASE, tmp_path / "old"))
    user.wait(lambda: "Score" in user.read("Results"))
    user.tab("Episodes")
    user.fill("Filter episodes", "solved")
    user.click_row("Episodes", 0)
    QTest.keyClick(user.find("Episodes"), Qt.Key.Key_Return)
    user.wait(lambda: user.state.finished)
    assert user.session.path.parent == tmp_path / "old" / "sequential" / "sessions"


def test_a_point_of_the_heat_map_goes_to_the_sliders_or_a_file(user, tmp_path):
    made_up_experiment.sweep()
    open_view(user, "d = 2, λ = 0.3, δ = 8")
    grid = user.find("Heat map")
    assert (grid.rowCount(), grid.columnCount(), grid.item(1, 4).text()) == (3, 9, "✓ 140 s")
    user.click(grid.viewport(), grid.visualItemRect(grid.item(2, 8)).center())
    user.press("Apply to the sliders")
    settings = user.window.bench.settings.value
    assert (settings.depth, settings.revisit_penalty, settings.delta) == (3, 0.6, 16)
    user.press("Save as a config")
    user.pick_file(tmp_path / "tuned.toml")
    user.wait(lambda: "Wrote" in user.labels())
    assert load_settings(tmp_path / "tuned.toml") == settings


def test_a_plan_that_cannot_run_is_explained_in_its_dialog(user):
    user.menu("Experiments…")
    user.press("New experiment")
    assert user.find("Navigator's think time").value() == DEFAULTS["think_time"]
    user.fill("Tasks", "nothing")
    user.press("Start")
    assert "'nothing'" in user.labels()


@pytest.mark.slow
def test_an_experiment_is_started_stopped_and_resumed(user):
    user.menu("Experiments…")
    user.press("New experiment")
    user.fill("Tasks", "dark-theme")
    user.press("Start")
    user.wait(lambda: "0 of 2 episodes" in user.labels())
    user.press("Stop the experiment")
    user.wait(lambda: "Stopped." in user.labels())
    user.press("Resume the experiment")
    user.wait(lambda: "Finished." in user.labels() and "Paired" in user.read("Results"))
    user.tab("Episodes")
    assert [row[3:5] for row in user.rows("Episodes")] == [["Solved", "3"], ["Solved", "4"]]
