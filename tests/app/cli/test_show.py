import pytest

from mobile_explorer_sessions import Library, Recorder
from tests.support.sessions.long_session import write_long_session
from tests.support.sessions.session_children import killed_session
from tests.support.sessions.session_files import MARKUP, released_session, sql


@pytest.fixture
def session(tmp_path):
    return released_session(tmp_path / "my run é.mxs")


def test_json_holds_the_promised_keys(command, session):
    promised = {
        "outcome": "done",
        "error": None,
        "steps": 4,
        "model_calls": 4,
        "probes": 7,
        "seconds": 24.87,
        "rollbacks": {"level1": 6, "level2": 0, "failed": 1},
        "session": str(session),
    }
    assert command.json("show", session).items() >= promised.items()


def test_the_summary_names_the_problems_and_says_that_it_is_simulated(command, session):
    Library().annotate(session, "one\ntwo")
    text = command.text("show", session)
    for part in ("Turn on dark theme", "24.9 s (simulated)", "Failed rollback", "Notes      two"):
        assert part in text
    assert text.count("Side effect.") == 4


def test_a_long_list_of_problems_is_cut_but_keeps_the_last(command, tmp_path):
    path = write_long_session(tmp_path / "run.mxs", 20, probes=1)
    sql(path, "UPDATE events SET payload = replace(payload, ':\"restored\"', ':\"failed\"')")
    lines = command.text("show", path).splitlines()
    assert sum(line.startswith("Step ") for line in lines) == 12
    assert "more" in lines[-2] and lines[-1].startswith("Step 20")


@pytest.mark.slow
def test_a_killed_run_shows_as_interrupted(command, tmp_path):
    killed_session(tmp_path / "run.mxs")
    shown = command.json("show", tmp_path / "run.mxs")
    assert (shown["outcome"], shown["steps"]) == ("interrupted", 3)


def test_a_session_in_the_library_is_found_by_its_name(command, home):
    path = released_session(home / "sessions" / "monday.mxs")
    assert command.json("show", "monday")["session"] == str(path)


def test_markup_and_escape_sequences_stay_text(command, tmp_path):
    Recorder(f"{MARKUP}\x1b[2J\nOutcome done", tmp_path / "run.mxs").finish("gave_up")
    assert f"{MARKUP} [2J Outcome done\n" in command.text("show", tmp_path / "run.mxs")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("Dear Sam"), "not a MobileExplorer session"),
        (lambda path: path.write_bytes(path.read_bytes()[:99_999]), "cut short"),
        (lambda path: sql(path, "PRAGMA user_version = 99"), "newer"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_by_every_command(command, session, spoil, message):
    spoil(session)
    for arguments in (
        ("show", session, "--json"),
        ("diff", session, session),
        ("export", session, "--output", session.with_suffix(".html")),
        ("sessions", "rename", session, "A title"),
    ):
        line = command.refusal(*arguments)
        assert message in line and session.name in line
