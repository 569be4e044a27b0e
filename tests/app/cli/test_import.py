import pytest

from tests.support.session_files import trajectories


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


def test_a_folder_that_is_not_one_runs_is_refused(command, source):
    assert "Give one run's folder" in command.refusal("import", source)
    assert "There is no folder" in command.refusal("import", source / "missing")
    assert command.json("sessions", "list") == {"sessions": []}
