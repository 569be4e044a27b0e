import json

import pytest

from mobile_explorer_app import main
from tests.support.sessions.session_files import trajectories


@pytest.fixture
def source(tmp_path):
    return trajectories(tmp_path / "trajectories")


def test_an_import_goes_to_the_library_and_says_what_was_inferred(command, source):
    assert "Inferred   Screenshots" in command.text("import", source / "theme")
    (listed,) = command.json("sessions", "list")["sessions"]
    assert (listed["agent"], listed["outcome"], listed["steps"]) == ("mobilerun", "done", 4)


def test_a_named_session_is_replaced_only_when_asked(command, source, tmp_path):
    named = ("--session", tmp_path / "new folder" / "run.mxs")
    assert command.json("import", source / "theme", *named) == command.json("show", named[1])
    assert "already exists" in command.refusal("import", source / "wifi", *named)
    assert command.json("import", source / "wifi", *named, "--overwrite")["steps"] == 10


def test_a_folder_of_runs_is_imported_once(command, source, tmp_path):
    first = command.json("import", source)
    assert len(first["sessions"]) == 3
    assert command.json("import", source) == first
    assert "0 imported, 3 there already" in command.text("import", source)
    assert len(command.json("sessions", "list", "--tag", "trajectories")["sessions"]) == 3
    assert "holds 3 runs" in command.refusal("import", source, "--session", tmp_path / "one.mxs")


def test_a_copy_of_a_trajectory_is_the_same_run(command, source):
    original = (source / "theme").rename(source / "20260131_093000_1a2b3c4d")
    first = command.json("import", original)
    assert command.json("import", original.rename(f"{original} copy")) == first


def test_a_bad_run_among_many_is_named_and_skipped(source, capsys):
    (source / "wifi" / "trajectory.json").write_text("[{")
    assert main(["import", str(source), "--json"]) == 0
    printed = capsys.readouterr()
    assert len(json.loads(printed.out)["sessions"]) == 2
    assert printed.err.startswith("Skipped") and "wifi" in printed.err


def test_a_folder_with_no_run_is_refused(command, source):
    assert "There is no run in" in command.refusal("import", source / "theme" / "screenshots")
    assert "There is no folder" in command.refusal("import", source / "missing")
    assert command.json("sessions", "list") == {"sessions": []}
