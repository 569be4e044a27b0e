"""What the sliders say about a recording, and the settings as a file."""

import shutil

import pytest
from PySide6.QtCore import QPointF

from mobile_explorer_core._record import events as ev
from mobile_explorer_core._settings.settings import Rule, load_settings
from tests.support.sessions.session_files import sql


def study(user, path):
    user.open(path).wait(lambda: user.panels.tuning.what_if)
    return user


@pytest.fixture
def viewer(user, troubled):
    return study(user, troubled)


def consequences(user):
    return user.find("Consequences").text()


def test_delta_marks_the_first_verdict_that_changes(viewer):
    rejected = [check for check in viewer.state.checks if 1 < check.verdict.distance <= 3]
    before = viewer.panels.timeline.grab().toImage()
    viewer.slide("pHash threshold δ", 1)
    assert f"{len(rejected)} of {len(viewer.state.checks)} screen checks change" in consequences(
        viewer
    )
    assert viewer.session.divergence == rejected[0].seq
    assert viewer.panels.timeline.grab().toImage() != before
    viewer.press("Reset")
    assert (viewer.session.divergence, viewer.window.bench.settings.value.delta) == (None, 8)


def test_a_wider_delta_cannot_overrule_the_other_tests(viewer):
    viewer.slide("pHash threshold δ", 40)
    assert consequences(viewer).startswith("δ: 0 of")
    assert viewer.session.divergence is None


def test_lambda_names_the_probe_that_would_be_made_and_ranks_again(viewer):
    viewer.slide("Revisit penalty λ", 0)
    assert "'Display 0.0' is probed instead of 'Sound 0.1'" in consequences(viewer)
    viewer.press("Show")
    assert viewer.session.playhead == viewer.session.divergence
    assert viewer.rows("Candidates")[0][0] == "Display 0.0"


def test_less_depth_cuts_probes_and_more_claims_nothing(viewer):
    viewer.slide("Depth d", 1)
    assert "160 of 160 probes are cut short" in consequences(viewer)
    assert viewer.session.divergence == viewer.state.steps[0].probes[0].hops[1].started.seq
    viewer.slide("Depth d", 3)
    assert "only a new run can tell" in consequences(viewer)
    assert viewer.session.divergence is None


def test_a_delta_is_suggested_only_where_it_decided_wrongly(viewer, troubled, tmp_path):
    distribution = viewer.panels.distances.histogram.distribution
    assert distribution.same.total() == sum(each.verdict.same for each in viewer.state.checks)
    assert distribution.different and viewer.panels.tuning.suggestion.isHidden()

    seq = next(check.seq for check in viewer.state.checks if check.verdict.same)
    too_far = "json_set(payload, '$.verdict.distance', 11, '$.verdict.same', json('false'))"
    strict = shutil.copy(troubled, tmp_path / "strict.mxs")
    sql(strict, f"UPDATE events SET payload = {too_far} WHERE seq = ?", seq)
    study(viewer, strict).press("Use the suggested δ")
    assert viewer.window.bench.settings.value.delta == 11


def test_the_delta_line_can_be_dragged(viewer):
    plot = viewer.panels.distances.plot
    view = plot.getViewBox()
    x = view.viewRange()[0][0] + 0.4
    start, end = (plot.mapFromScene(view.mapViewToScene(QPointF(x, bits))) for bits in (8, 24))
    viewer.drag(plot.viewport(), start, end)
    assert viewer.find("pHash threshold δ").value() == pytest.approx(24, abs=1)


def test_a_divergence_is_rerun_with_the_new_value(open_window, branched):
    user = study(open_window(["Settings"]), branched)
    user.slide("Depth d", 1)
    user.press("Rerun")
    assert user.find("depth").isChecked()
    user.press("Fork")
    assert user.wait_for_end().outcome == "done"
    assert user.events(ev.RunStarted, forked_from=branched.name)
    # Opening an app does not count against d.
    assert max(len(probe.path) for probe in user.state.steps[0].probes) == 2


def test_settings_are_saved_and_loaded_as_the_file_that_config_reads(user, tmp_path):
    path = tmp_path / "my réglages.toml"
    user.slide("pHash threshold δ", 11)
    user.press("Settings…")
    user.fill("Step limit", "7")
    user.press("Routes")
    user.tab("Safety rules")
    user.press("Add a rule")
    user.fill("Label", "Share*")
    user.press("Apply")
    user.menu("Save settings…")
    user.pick_file(path)
    saved = load_settings(path)
    assert (saved.delta, saved.max_steps, saved.switches) == (11, 7, {"routes": False})
    assert saved.deny == (Rule(label="Share*"),)
    path.write_bytes(b"\xef\xbb\xbfdelta = 3\r\nagent = 'paper'\r\n")
    user.menu("Load settings…")
    user.pick_file(path)
    assert (user.find("pHash threshold δ").value(), user.find("Agent").currentData()) == (
        3,
        "paper",
    )


def test_another_agent_begins_with_its_own_parts(open_window):
    user = open_window(agent="paper", switches={"explore": False})
    user.choose("Agent", "explorer")
    assert user.window.bench.settings.value.resolved_agent().explore


def test_a_bad_setting_is_refused_and_nothing_changes(user, tmp_path):
    before = user.window.bench.settings.value
    (tmp_path / "bad.toml").write_text("delta = 99")
    user.menu("Load settings…")
    user.pick_file(tmp_path / "bad.toml")
    assert "delta: should be less than or equal to 64" in user.notices()
    user.press("Settings…")
    user.fill("Seed", "lucky")
    user.press("Apply")
    assert user.find("Problem").text().startswith("seed")
    assert user.window.bench.settings.value == before
