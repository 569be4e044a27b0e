"""From an import to the causes, by the window alone."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTextEdit

from mobile_explorer_app._window.widgets.card_list import CardList
from mobile_explorer_core._record.annotations import Cause, Suggestion
from mobile_explorer_sessions import Library, Session, import_runs
from tests.support.models.chat_server import ChatServer, connect, says
from tests.support.sessions.outside_runs import ANSWER, ask, bundle, click, failed, task, typed

WRONG = failed("Sent to wrong recipient: ines")


@pytest.fixture
def run(tmp_path):
    steps = [(click(n % 9), f"Thought number {n}, on the <b>way</b>.") for n in range(1, 60)]
    steps[39] = typed("Ines"), "I type the name."
    tasks = {"Letter": task([*steps, ANSWER], WRONG)}
    return import_runs(bundle(tmp_path / "night.json.gz", tasks)).sessions[0]


@pytest.fixture
def reading(user, run):
    user.open(run).wait(lambda: user.window.bench.review.cause)
    return user


def test_an_import_shows_its_batch_by_cause_and_opens_at_the_wrong_step(user, tmp_path):
    def batch(name, actions, result):
        tasks = {f"T{n}": task(actions, result, f"Goal {n}") for n in range(3)}
        return bundle(tmp_path / f"{name}.json.gz", tasks)

    import_runs(batch("polite", [ask("To whom?"), typed("ines@x.org"), ANSWER], "score: 1"))
    user.menu("Import files of runs…")
    user.pick_file(batch("bold", [click(1), typed("Ines"), ANSWER], WRONG))
    user.wait(lambda: not user.dialog and len(user.window.bench.library.entries) == 6)
    user.wait(lambda: any(x.isVisible() for x in user.window.children() if hasattr(x, "group_by")))
    assert user.rows("Groups") == [["All runs", "3", "3"], ["Did not ask", "3", "3"]]
    user.wait(lambda: any("SETS" in x.toPlainText() for x in user.window.findChildren(QTextEdit)))
    assert "bold: never asked the user in 3 of its 3" in user.read("What sets them apart")
    user.click_row("Runs", 0)
    user.panels.inspector.setCurrentIndex(1)
    user.press("Open the first wrong step")
    user.wait(lambda: user.window.bench.review.divergence)
    assert user.session.step.number == 2 and user.panels.inspector.step.isVisible()
    assert "asked the user ('To whom?')" in user.read("Cause")
    assert "First wrong step: Did not ask" in user.rows("Steps")[1][0]


def test_two_bundles_are_imported_at_once_and_the_table_says_why_each_run_failed(user, tmp_path):
    for name, actions, result in (
        ("polite", [ask("To whom?"), typed("ines@x.org"), ANSWER], "score: 1"),
        ("bold", [click(1), typed("Ines"), ANSWER], WRONG),
    ):
        tasks = {f"T{n}": task(actions, result, f"Goal {n}") for n in range(3)}
        hard = {f"H{n}": task(actions, failed("Nothing"), f"Hard {n}") for n in range(3)}
        bundle(tmp_path / f"{name}.json.gz", tasks | hard)
    user.press("Import runs…")
    user.dialog.setDirectory(str(tmp_path))
    user.pick_file('"polite.json.gz" "bold.json.gz"')
    user.wait(lambda: not user.dialog and len(user.window.bench.library.entries) == 12)
    user.wait(lambda: any("SETS" in x.toPlainText() for x in user.window.findChildren(QTextEdit)))
    apart = user.read("What sets them apart")
    assert "polite: asked the user in 6 of its 6 runs, against 0 of 6 for bold." in apart
    table = user.find("Runs")
    headings = [table.model().headerData(n, Qt.Orientation.Horizontal) for n in range(13)]
    hidden = [name for n, name in enumerate(headings) if table.isColumnHidden(n)]
    assert hidden == ["Calls", "Time", "Agent", "Tags"]
    why = [row[headings.index("Why")] for row in user.rows("Runs")]
    assert sum("Step 2 typed 'Ines'" in each for each in why) == 3


def test_a_long_goal_and_verdict_leave_the_cause_in_sight(user, tmp_path):
    goal, reason = "Do this.\nAnd that.\n" * 20, "Sent to wrong recipient: ines" + "; more" * 200
    tasks = {"Letter": task([click(1), typed("Ines"), ANSWER], failed(reason), goal)}
    user.open(import_runs(bundle(tmp_path / "long.json.gz", tasks)).sessions[0])
    user.wait(lambda: user.window.bench.review.cause)
    words = user.find("Cause", QTextEdit)
    cause = words.cursorRect(words.document().find("Wrong value at step 2"))
    assert 0 < cause.top() < cause.bottom() < words.viewport().height()


def test_the_transcript_follows_the_playhead_and_is_searched(reading):
    steps = reading.find("Steps", CardList)
    assert steps.box_of(0) and not steps.box_of(39)
    reading.press("First wrong step: 40")
    assert steps.current == 39 and steps.box_of(39) and not steps.box_of(0)
    reading.key("Ctrl+F")
    query = reading.find("Search the transcript")
    assert query.hasFocus()
    reading.fill("Search the transcript", "NUMBER 5")
    reading.wait(lambda: reading.find("Steps found").text() == "1 of 11")
    reading.key("Return", query)
    assert reading.session.step.number == 50 and steps.box_of(49)


def test_words_a_step_or_the_whole_are_copied_as_the_text_that_they_are(reading):
    steps, clipboard = reading.find("Steps", CardList), QGuiApplication.clipboard()
    reading.click_row("Steps", 1)
    reading.key("Ctrl+C", steps)
    assert clipboard.text() == "Step 2\n  Thought number 2, on the <b>way</b>.\n  > tap (50, 500)"
    line = steps.box_of(1).center().y()
    reading.drag(steps.viewport(), QPointF(2, line), QPointF(600, line))
    reading.key("Ctrl+C", steps)
    assert clipboard.text() == "Thought number 2, on the <b>way</b>."
    reading.press("Copy all")
    assert clipboard.text().count("\nStep ") == 59


def test_the_wheel_reaches_the_last_line_and_the_first(reading):
    steps = reading.find("Steps", CardList)
    reading.scroll(steps.viewport(), QPointF(50, 50), -120 * 200)
    assert abs(steps.box_of(59).bottom() - steps.viewport().height()) <= 1
    reading.scroll(steps.viewport(), QPointF(50, 50), 120 * 200)
    assert steps.box_of(0).top() == 0


def test_a_persons_cause_stands_above_ours(reading):
    reading.click_row("Steps", 6)
    reading.press("Cause…")
    reading.find("Kind of cause").setEditText("The old account")
    reading.press("Save")
    reading.wait(lambda: "The old account at step 7 (your mark)" in reading.read("Cause"))
    reading.press("Cause…")
    reading.press("Take mine back")
    reading.wait(lambda: "Wrong value at step 40" in reading.read("Cause"))


def test_an_assistants_mark_appears_and_counts_once_it_is_accepted(reading, run):
    reading.wait(lambda: reading.window.bench.library.entries)
    Library().suggest(run, Suggestion("assistant", Cause("misread", evidence="See there."), 9))
    reading.window.bench.library.rescan()
    reading.wait(lambda: "Waits for you: Misread at step 9" in reading.read("Cause"))
    assert reading.window.bench.review.cause.step == 40
    reading.press("Accept")
    reading.wait(lambda: "(assistant's, accepted by you)" in reading.read("Cause"))


def test_a_model_is_sent_a_run_only_when_asked_to_explain_it(open_window, run):
    with ChatServer() as server:
        server.replies = [says("Evidence: A bare name.\nStep: 40\nCause: did_not_ask")]
        user = open_window(connect(server)).open(run)
        user.wait(lambda: user.window.bench.review.cause)
        user.press("Explain…")
        assert not server.bodies
        user.press("Explain")
        user.wait(lambda: "1 run explained" in user.labels())
    assert user.read("The whole opinion").endswith("(says some-model). A bare name.")
    user.press("Close")
    user.wait(lambda: "Did not ask at step 40 (says some-model)" in user.read("Cause"))
    with Session(run) as session:
        assert session.annotations().cause is None
