"""Playing a recording: the transport, the timeline and the tree."""

import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from mobile_explorer_core._record import events as ev
from mobile_explorer_sessions import Session
from tests.support.sessions.long_session import write_long_session
from tests.support.window_user import BY_TAPS, LEFT

_WRITER = """
import sys
from mobile_explorer_core._record.events import StepStarted
from mobile_explorer_sessions import SessionWriter
from tests.support.sessions.long_session import record_long_run

class Writer(SessionWriter):
    def append(self, event):
        super().append(event)
        if isinstance(event, StepStarted):
            print(flush=True)
            input()

with Writer(sys.argv[1]) as writer:
    record_long_run(writer, 2, virtual_time=False)
"""


@pytest.fixture
def viewer(user, troubled):
    return user.open(troubled)


def shown(user):
    """What the panels show at each step, and of the whole run."""
    panels, moments = user.panels, []
    for step in user.state.steps:
        user.slide("Playhead", step.calls[0].answered.seq)
        moments.append((user.scene(), user.read("Step")))
    nodes = [(n.label, limb.box(n)) for limb in panels.tree.tree.limbs for n in limb.nodes()]
    distances = [(spot.pos().x(), spot.pos().y()) for spot in panels.distances.points.points()]
    return user.state, user.status(), moments, nodes, distances, panels.timeline.spans.lanes


def test_a_replay_shows_what_the_live_run_showed(open_window):
    live = open_window(BY_TAPS)
    live.start()
    live.wait_for_end()
    replay = open_window().open(live.session.path)
    assert replay.state is not live.state and list(replay.state.probes())
    assert shown(replay) == shown(live)


def test_play_runs_to_the_end_at_the_chosen_speed_and_can_be_held(user, explored):
    user.open(explored)
    user.press("Play")
    user.wait(lambda: user.session.time > 0)
    user.press("Play")
    held = user.session.time
    QTest.qWait(100)
    assert user.session.time == held < user.state.time
    user.choose("Replay speed", "16×")
    user.slide("Playhead", user.state.steps[-1].started.seq)
    user.press("Play")
    user.wait(lambda: user.session.following)
    assert not user.find("Play").isChecked()


def test_a_click_on_the_scrubber_or_a_slider_goes_straight_there(viewer):
    for name, share, slack in (("Playhead", 0.5, 30), ("Depth d", 0.83, 0.5)):
        slider = viewer.find(name)
        viewer.click(slider, QPointF(slider.width() * share, slider.height() / 2))
        assert slider.value() == pytest.approx(slider.maximum() * share, abs=slack)
    assert viewer.session.step.number in (20, 21)


def test_a_drag_moves_the_mirror_at_once_and_the_inspector_when_it_rests(viewer):
    step, scrubber = viewer.state.steps[6], viewer.find("Playhead")
    scrubber.setSliderDown(True)
    viewer.slide("Playhead", step.started.seq)
    assert viewer.scene().frame.sha == step.started.screen.frame
    viewer.wait(lambda: "Step 7 ·" in viewer.read("Step"))


def test_f7_goes_from_rollback_to_rollback(viewer):
    first, second = viewer.events(ev.RollbackFinished)[:2]
    for keys, event in (("F7", first), ("F7", second), ("Shift+F7", first)):
        viewer.key(keys)
        assert viewer.session.selected is event


def test_the_timeline_zooms_scrubs_and_selects(viewer):
    timeline = viewer.panels.timeline
    span = timeline.spans.lanes["probes"][10]
    lane = timeline.lane_box("probes").center().y()
    viewer.scroll(timeline, QPointF(timeline.x_of(span.start), lane), 1800)
    assert timeline.view[1] < viewer.state.time / 20
    viewer.click(timeline, QPointF(timeline.x_of((span.start + span.end) / 2), lane))
    assert viewer.session.playhead == span.seq
    later = span.start + 5
    viewer.drag(timeline, QPointF(timeline.x_of(span.start), 5), QPointF(timeline.x_of(later), 5))
    assert viewer.session.time == pytest.approx(later, abs=0.1)
    viewer.press("Fit the timeline")
    assert timeline.view == (0, viewer.state.time)


def test_the_tree_follows_the_playhead_until_it_is_dragged(viewer):
    tree = viewer.panels.tree

    def playhead_in_sight():
        return (
            tree.rect().toRectF().contains(tree.box_of(*tree.tree.locate(viewer.session.playhead)))
        )

    viewer.slide("Playhead", viewer.state.steps[20].probes[3].hops[1].finished.seq)
    assert playhead_in_sight()
    viewer.drag(tree, QPointF(20, 8), QPointF(200, 8))
    viewer.slide("Playhead", viewer.state.steps[3].started.seq)
    assert not playhead_in_sight()
    viewer.press("Follow the playhead in the tree")
    assert playhead_in_sight()


def test_the_tree_zooms_and_collapses(viewer):
    tree = viewer.panels.tree
    zoom, limb = tree.zoom, tree.tree.limbs[-1]
    QTest.mouseDClick(tree, LEFT, pos=tree.box_of(limb, limb.root).center().toPoint())
    assert [each.collapsed for each in tree.tree.limbs[-2:]] == [False, True]
    viewer.press("Collapse all probes")
    assert sum(len(list(each.nodes())) for each in tree.tree.limbs) == 40
    viewer.scroll(tree, QPointF(100, 100), 240)
    assert tree.zoom > zoom


@pytest.mark.slow
def test_a_long_session_reads_only_the_frames_in_sight(user, qtbot, tmp_path, monkeypatch):
    path = write_long_session(tmp_path / "long.mxs", 500, probes=1)
    pictures, blob = set(), Session.blob

    def counting(session, sha):
        data = blob(session, sha)
        if data.startswith(b"\xff\xd8"):
            pictures.add(sha)
        return data

    monkeypatch.setattr(Session, "blob", counting)
    with qtbot.waitSignal(user.panels.tree.thumbnails.arrived, timeout=60_000):
        user.open(path)
    assert "500 steps" in user.status()
    assert len(pictures) < 30


def test_a_session_that_another_process_writes_is_followed(user, tmp_path):
    path = tmp_path / "theirs.mxs"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": Path(__file__).parents[3]}
    with subprocess.Popen([sys.executable, "-c", _WRITER, path], **pipes) as writer:
        writer.stdout.readline()
        user.open(path)
        assert user.status().startswith("Following another process: Step 1")
        writer.stdin.write(b"\n")
        writer.stdin.flush()
        user.wait(lambda: len(user.panels.tree.tree.limbs) == 2)
        writer.kill()
    user.wait(lambda: user.status().startswith("Interrupted"))
