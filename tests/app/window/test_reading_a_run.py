"""Making out a run: the tree's use of its room, the list of steps, and prompts at full width."""

import json
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QTableView

from mobile_explorer_core import Action
from tests.support.scripted_run import record
from tests.support.sessions.other_agent import record_other_agent


@pytest.fixture(scope="module")
def ten_steps(tmp_path_factory):
    path = tmp_path_factory.mktemp("sessions") / "theirs.mxs"
    return record_other_agent(path, ["Display", *[(540, 200)] * 8])


def test_ten_steps_are_all_in_sight_and_readable(user, tmp_path):
    record(ten_steps := tmp_path / "ten.mxs", [Action("wait")] * 9, agent="explorer", depth=0)
    user.window.resize(1600, 900)
    user.menu("Reset the layout")
    tree = user.open(ten_steps).panels.tree
    user.press("Fit the tree")
    boxes = [tree.box_of(limb, limb.root) for limb in tree.tree.limbs]
    assert len(boxes) == 10 and all(tree.rect().toRectF().contains(box) for box in boxes)
    assert min(box.height() for box in boxes) > 70
    assert max(box.bottom() for box in boxes) > tree.height() / 2
    assert max(box.right() for box in boxes) > tree.width() * 0.7


def test_fit_collapses_probes_sooner_than_it_shrinks_them(user, troubled):
    tree = user.open(troubled).panels.tree
    user.press("Fit the tree")
    assert tree.zoom >= 0.7 and all(limb.collapsed for limb in tree.tree.limbs)


def test_a_step_in_the_list_is_shown_with_its_action(user, ten_steps):
    rows = user.open(ten_steps).rows("Steps")
    assert "Action: tap 540 200\n▸ tap (540, 200)" in rows[1][0]
    assert "▸ finish\nIt said that it was done." in rows[9][0]
    user.click_row("Steps", 1)
    assert user.session.step.number == 2
    assert user.scene().gestures[0].action.point == (540, 200)


def test_going_to_the_first_wrong_step_brings_its_problem_into_sight(user, tmp_path):
    long = record_other_agent(tmp_path / "long.mxs", ["Display", *[(540, 200)] * 20])
    user.open(long).wait(lambda: user.window.bench.review.diagnosis)
    problems = user.find("Problems", QTableView)
    problems.scrollToBottom()
    assert problems.rowAt(0) > 0
    user.press("First wrong step: 2")
    assert problems.rowAt(0) == 0


def test_plots_and_sliders_show_only_for_a_run_with_probes(user, ten_steps, explored):
    panels = user.panels.distances, user.panels.tuning
    for path, shown in ((ten_steps, False), (explored, True), (ten_steps, False)):
        user.open(path)
        assert [each.isVisible() for each in panels] == [shown, shown]
    user.menu("Close session")
    assert user.panels.tuning.isVisible()


def test_the_prompt_and_the_reply_are_read_at_full_width_step_by_step(user, ten_steps):
    user.open(ten_steps).key("F4")
    assert user.find("Prompt").width() > user.window.width() * 0.9
    assert "You drive a phone" in user.read("Prompt") and "That is done" in user.read("Reply")
    user.press("Previous step")
    user.press("Previous step")
    assert "tap 540 200" in user.read("Reply")


def test_a_shortcut_works_while_a_text_field_has_the_focus(user, ten_steps):
    user.open(ten_steps).key("Ctrl+E", user.find("Goal"))
    assert user.dialog.windowTitle() == "Export"


FIRST_LAUNCH = """
from PySide6.QtWidgets import QApplication
from mobile_explorer_app._window.main_window import MainWindow

application = QApplication(["workbench", "-platform", "offscreen:configfile=screens.json"])
window = MainWindow()
window.show()
application.processEvents()
print(*window.geometry().getCoords())
window.quit()
"""


@pytest.mark.slow
def test_the_first_launch_fits_the_screen_with_its_title_bar(tmp_path):
    # Qt reads the size of its screen once in a process.
    (tmp_path / "screens.json").write_text(
        json.dumps({"screens": [{"width": 1600, "height": 900}]})
    )
    printed = subprocess.check_output([sys.executable, "-c", FIRST_LAUNCH], cwd=tmp_path)
    left, top, right, bottom = map(int, printed.split())
    assert left >= 0 and top >= 40
    assert 1500 < right < 1600 and 800 < bottom < 900
