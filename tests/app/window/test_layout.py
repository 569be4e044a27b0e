"""What is in sight at 1280×720."""

from PySide6.QtWidgets import QTabBar

from mobile_explorer_app._window.presenters.timeline_spans import Spans
from mobile_explorer_core import Action
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.state import fold
from mobile_explorer_sessions import import_runs
from tests.support.scripted_run import DARK_THEME, record
from tests.support.sessions.outside_runs import ANSWER, bundle, task
from tests.support.window_user import settle


def _corners(widget):
    inner = widget.rect().adjusted(3, 3, -3, -3)
    return inner.topLeft(), inner.bottomRight()


def _shows(widget, point):
    found = widget.window().childAt(widget.mapTo(widget.window(), point))
    return found is widget or widget.isAncestorOf(found)


def in_sight(user):
    settle()
    panels = user.panels
    wanted = (panels.mirror, panels.tree, panels.distances, panels.timeline)
    return [
        each.isVisible() and all(_shows(each, corner) for corner in _corners(each))
        for each in (*wanted, *panels.tuning.sliders.values())
    ]


def test_a_live_or_exploring_run_has_every_panel_in_sight_whatever_tab_is_open(
    open_window, explored, tmp_path
):
    user = open_window(DARK_THEME, agent="sequential")
    user.open(import_runs(bundle(tmp_path / "b.json.gz", {"A": task([ANSWER])})).sessions[0])
    assert not any(in_sight(user))
    user.start("Step")
    user.wait_for_pause()
    for tab in ("Breakpoints", "Transcript", "Events"):
        user.tab(tab)
        assert all(in_sight(user))
    user.press("Resume")
    user.wait_for_end()
    assert in_sight(user).count(False) == 1 and user.panels.distances.isHidden()
    assert all(in_sight(user.open(explored)))
    assert user.window.size().toTuple() == (1280, 720)
    tree = user.panels.tree
    assert min(tree.box_of(x, node).width() for x in tree.tree.limbs for node in x.nodes()) > 38


def test_resetting_the_layout_leaves_no_tabs_behind(user):
    user.menu("Reset the layout")
    settle()
    bars = [x for x in user.window.children() if isinstance(x, QTabBar) and x.isVisible()]
    assert sorted(bar.tabText(0) for bar in bars if bar.x() >= 0) == ["Problems", "Sessions"]


def test_the_mirrors_column_shrinks_with_the_window(user, explored):
    widths = []
    for size in ((1600, 1000), (1280, 720)):
        user.open(explored).window.resize(*size)
        settle()
        widths.append(user.panels.mirror.width())
    assert widths[1] < widths[0] - 80


def test_a_failed_level_is_drawn_as_a_failure(user, troubled):
    spans = Spans(user.open(troubled).state)
    spans.catch_up()
    drawn = {(x.label, x.category) for x in spans.lanes["rollback"] if x.label.startswith("L1")}
    assert drawn == {("L1", "level1"), ("L1 failed", "failure")}


def test_a_dark_screen_is_not_as_in_a_light_one(user, tmp_path):
    moves = [*DARK_THEME, Action("back"), "Display", "Dark theme"]
    record(tmp_path / "run.mxs", moves, agent="explorer", depth=0)
    limbs = user.open(tmp_path / "run.mxs").panels.tree.tree.limbs
    assert [limb.same_as for limb in limbs] == [None, None, None, None, None, 4, 3]


def test_the_timeline_begins_with_the_first_step_and_not_with_a_slow_start(user, explored):
    first, step = user.open(explored).state.events[0], user.state.steps[0].started
    late = ev.StepStarted(seq=1, step=1, time=40, screen=step.screen)
    end = ev.RunFinished(seq=2, step=1, time=50, outcome="done")
    user.session.show(fold([first, late, end]), user.session.blobs)
    assert user.panels.timeline.view == (40, 10)


def test_each_agent_is_explained_where_it_is_chosen(user):
    agents = user.find("Agent")
    assert all(len(agents.itemText(n).split()) > 3 for n in range(agents.count()))
