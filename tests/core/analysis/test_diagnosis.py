"""What went wrong, worked out from a record."""

import pytest
from PIL import Image, ImageDraw

from mobile_explorer_core import Action, Reply
from mobile_explorer_core._analysis.diagnosis import diagnose
from mobile_explorer_core._record.annotations import Annotations, RunVerdict
from mobile_explorer_sessions import Recorder, Session
from tests.support.scripted_run import DARK_THEME, SETTINGS, record
from tests.support.sessions.session_files import sql

DEAD_TAP = Action("tap", (540, 40))
FAILED = Annotations(RunVerdict(False, "The theme is light.", "check"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mxs"


def diagnosis(path, annotations=None):
    with Session(path) as session:
        return diagnose(session.state(), session, annotations)


def steps(found):
    return [(problem.kind, problem.step) for problem in found.problems]


def test_a_good_run_has_no_problem_until_a_check_refutes_it(path):
    record(path, DARK_THEME)
    assert diagnosis(path).problems == ()
    found = diagnosis(path, FAILED)
    assert steps(found) == [("false_finish", 4)] and "is light" in found.problems[0].message
    assert found.conduct.cause() is None


def test_dead_taps_are_named_and_make_one_loop(path):
    record(path, [SETTINGS, *[DEAD_TAP] * 5], max_steps=6)
    found = diagnosis(path)
    assert steps(found) == [
        ("loop", 2),
        *(("no_control", n) for n in range(2, 7)),
        ("step_limit", 6),
    ]
    assert (found.conduct.cause().kind, found.conduct.cause().step) == ("missed", 2)
    assert diagnosis(path, Annotations(RunVerdict(True))).conduct.cause() is None


def test_each_kind_of_misstep_is_told_from_the_others(path):
    moves = [Action("home"), SETTINGS, Action("type", text="dark"), Reply(None, "?", problem="Eh.")]
    record(path, moves)
    assert steps(diagnosis(path)) == [("no_change", 1), ("no_field", 3), ("unusable_reply", 4)]


def test_typing_into_a_field_is_no_problem(path):
    record(path, [SETTINGS, "Search settings", Action("type", text="dark")])
    assert diagnosis(path).problems == ()


def test_an_action_that_a_recording_lacks(path):
    record(path, [SETTINGS])
    sql(path, """UPDATE events SET payload = replace(payload, '"ok"', '"not_recorded"')""")
    assert steps(diagnosis(path)) == [("not_recorded", 1)]


def test_going_in_and_out_is_a_loop_by_whichever_way(path):
    back = Action("back")
    record(path, [SETTINGS, "Display", back, "Display", "Navigate up", "Display", back])
    assert steps(diagnosis(path)) == [("loop", 2)]


def test_a_marked_step_is_the_first_wrong_one(path):
    record(path, [Action("home"), SETTINGS, "Battery"])
    marks = {2: SETTINGS, 3: Action("back")}
    wrong = diagnosis(path, Annotations(right_actions=marks)).conduct.cause()
    assert (wrong.kind, wrong.step) == ("wrong_action", 3)


@pytest.mark.parametrize(("where", "kinds"), [((200, 20), ("loop", "no_change")), ((200, 600), ())])
def test_without_elements_a_counter_is_progress_and_the_status_bar_is_not(path, where, kinds):
    with Recorder("Add four", path) as recorder:
        for count in range(4):
            picture = Image.linear_gradient("L").resize((540, 1200)).convert("RGB")
            ImageDraw.Draw(picture).text(where, str(count), "red", font_size=22)
            recorder.screen(picture)
            recorder.action("tap", (300, 600))
    assert diagnosis(path).kinds == kinds


def test_the_tap_that_was_right_is_not_named_but_the_one_that_undid_it(path):
    record(path, [*DARK_THEME, *["Dark theme"] * 3], max_steps=6)
    cause = diagnosis(path).conduct.cause()
    assert (cause.kind, cause.step) == ("stuck", 4)


def test_a_miss_that_the_agent_got_over_is_no_cause(path):
    record(path, [SETTINGS, DEAD_TAP, "Battery"])
    assert diagnosis(path, FAILED).conduct.cause() is None


def test_a_rollback_that_a_wide_delta_accepted_is_a_false_restore(tmp_path):
    def paper(delta):
        record(path := tmp_path / f"{delta}.mxs", DARK_THEME, agent="paper", delta=delta)
        with Session(path) as session:
            found = [x for x in diagnosis(path).problems if x.kind == "false_restore"]
            return found, session.summary()

    found, summary = paper(64)
    assert found and "δ = 64, but it was on '" in found[0].message
    assert summary.false_restores and not summary.rollbacks.failed
    assert paper(0)[0] == []
