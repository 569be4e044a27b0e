import os
import subprocess
import sys

import pytest

from mobile_explorer_core._agent.fork import Fork
from mobile_explorer_core._evaluation.suite import load_suite
from mobile_explorer_sessions import Session
from tests.support.scripted_run import record
from tests.support.sessions.long_session import write_long_session
from tests.support.sessions.session_files import MARKUP, names, released_session, summary_of


@pytest.fixture
def folder(home):
    released_session(home / "sessions" / "theme.mxs")
    write_long_session(home / "sessions" / "note.mxs", 1, goal="Write\na note", probes=0)
    return home / "sessions"


def listed(command, *options):
    rows = command.text("sessions", "list", *options).splitlines()[1:]
    return sorted(row.split()[0] for row in rows)


def test_an_empty_library_says_how_to_begin(command):
    assert "'run' records one" in command.text("sessions")


def test_each_session_gets_one_line(command, folder):
    (folder / "cut.mxs").write_text("half")
    heading, *rows = command.text("sessions").splitlines()
    assert heading.split()[:7] == [
        "Session",
        "Started",
        "Outcome",
        "Steps",
        "Agent",
        "Model",
        "Size",
    ]
    cut, note, theme = sorted(rows)
    assert "unreadable" in cut and "not a MobileExplorer session" in cut
    assert note.endswith("Write a note")
    assert all(part in theme for part in ("done", "explorer", "Navigator (not a VLM)", "1.3 MB"))


def test_a_fork_is_told_from_its_original(command, folder):
    record(folder / "original.mxs", max_steps=2)
    with Session(folder / "original.mxs") as original:
        record(folder / "fork.mxs", (), fork=Fork(original.state(), original, 2, "original.mxs"))
    (row,) = [row for row in command.text("sessions").splitlines() if "(fork at step 2)" in row]
    assert row.startswith("fork ")


def test_sessions_are_searched_and_filtered(command, folder, tmp_path):
    assert listed(command, "DARK", "navigator") == listed(command, "--model", "navi") == ["theme"]
    assert listed(command, "--outcome", "DONE", "--agent", "explorer") == ["note", "theme"]
    assert command.text("sessions", "list", "--agent", "paper") == "No session matches.\n"
    released_session(tmp_path / "elsewhere" / "far.mxs")
    assert listed(command, "--folder", tmp_path / "elsewhere") == ["far"]


def test_a_title_and_notes_are_given_by_name(command, folder):
    command.text("sessions", "rename", "theme", MARKUP)
    command.text("sessions", "annotate", "theme.mxs", "flaky")
    (entry,) = command.json("sessions", "list", "flaky")["sessions"]
    assert (entry["title"], entry["path"]) == (MARKUP, str(folder / "theme.mxs"))
    assert entry["settings"]["delta"] == 8
    assert MARKUP[:100] in command.text("sessions")


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere it would be the user's own trash.")
def test_a_deleted_session_is_in_the_trash(folder, tmp_path):
    (tmp_path / "data").mkdir()
    own = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "data")}
    arguments = [sys.executable, "-m", "mobile_explorer_app", "sessions", "delete", "theme"]
    subprocess.run(arguments, env=os.environ | own, check=True, capture_output=True)
    assert names(folder) == ["note.mxs"]
    assert summary_of(tmp_path / "data/Trash/files/theme.mxs").outcome == "done"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("list", "--outcome", "fine"), "fine"),
        (("list", "--folder", "no such folder"), "does not exist"),
        (("rename", "nameless", "A title"), "No such file"),
        (("annotate", "theme", "x" * 100_001), "Shorten it"),
        (("delete", "nameless"), "No such file"),
        (("delete", "x" * 300), "too long"),
    ],
)
def test_unusable_input_is_refused(command, folder, arguments, message):
    assert message in command.refusal("sessions", *arguments)
    assert names(folder) == ["note.mxs", "theme.mxs"]


def test_a_task_is_added_to_a_suite_that_has_only_its_name(command, tmp_path):
    record(tmp_path / "run.mxs", [])
    (suite := tmp_path / "suite.toml").write_text('# Ours.\nname = "Night"')
    command.text("sessions", "make-task", tmp_path / "run.mxs", suite)
    assert (load_suite(suite).name, len(load_suite(suite).tasks)) == ("Night", 1)
