"""Verdicts, tags, right actions and kept answers."""

import pytest
from PIL import Image

from mobile_explorer_core import Action, UsageError
from mobile_explorer_core._record.annotations import Annotations, RunVerdict
from mobile_explorer_sessions import Library, Recorder, Session
from tests.support.scripted_run import TO_PASSWORD, record
from tests.support.sessions.session_files import contents, names, read_whole, released_session, sql


def said(path):
    with Session(path) as session:
        return session.annotations()


def test_the_file_of_format_2_still_says_what_it_said(path):
    with Session(released_session(path, 2)) as session:
        notes, (answer,) = session.annotations(), session.kept_answers()
    assert notes.verdict == RunVerdict(False, "It opened Battery.", "person")
    assert (notes.tags, notes.task) == (("nightly", "夜间"), "dark-theme")
    assert (answer.step, answer.action) == (2, notes.right_actions[2])
    assert answer.action.label == "Display"


def test_taking_a_verdict_back_brings_back_the_checks(path):
    Library().judge(released_session(path, 2), None)
    assert said(path).verdict.source == "check"


def test_format_1_is_read_as_it_lies_and_upgraded_when_it_is_annotated(released, folder):
    original, before = released.read_bytes(), read_whole(released)
    assert said(released) == Annotations() and Library(folder).entries()[0].steps == 4
    assert contents(folder) == {"run.mxs": original}
    with Session(released) as opened:
        Library().tag(released, ["Old", "gone"])
        Library().tag(released, remove="GONE")
        assert opened.annotations().tags == ("Old",)
    assert read_whole(released) == before and sql(released, "PRAGMA user_version") == [(3,)]
    assert contents(folder)["run.mxs.v1.bak"] == original


def test_a_read_only_file_opens_and_is_not_replaced(released, folder):
    released.chmod(0o444)
    with pytest.raises(UsageError, match="read-only"):
        Library().judge(released, True)
    assert len(read_whole(released).steps) == 4 and names(folder) == ["run.mxs"]


@pytest.mark.parametrize("payload", ["{", "7", '{"kind": "tap", "point": [1e15, 0]}', 5])
def test_a_damaged_annotation_is_refused(path, payload):
    released_session(path, 2)
    sql(path, "UPDATE annotations SET payload = ? WHERE kind = 'right_action'", payload)
    with pytest.raises(UsageError, match="damaged"):
        said(path)


@pytest.mark.parametrize("moment", range(3))
def test_a_password_is_masked_in_a_verdict_whenever_that_comes(path, moment):
    recorder = Recorder("Log in", path, tags="nightly", task="login")
    recorder.screen(Image.new("RGB", (54, 120)))
    doings = [lambda: recorder.action("type", text="hunter2", secret=True), recorder.finish]
    doings.insert(moment, lambda: recorder.verdict(False, "hunter2 was refused"))
    for do in doings:
        do()
    verdict = RunVerdict(False, "•••••• was refused", "recorder")
    assert said(path) == Annotations(verdict, ("nightly",), "login")
    assert b"hunter2" not in path.read_bytes()


def test_a_password_is_masked_in_a_mark(path):
    record(path, [*TO_PASSWORD, "Password"])
    Library().mark(path, 6, Action("type", text="hunter2"))
    assert said(path).right_actions[6].text == "••••••"
