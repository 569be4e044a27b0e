"""A session file may be anything."""

import os
import random
import re

import pytest

from mobile_explorer_core._analysis.diff import diff_runs
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_sessions import Library, Session, export_session
from mobile_explorer_sessions._store import schema
from tests.support.sessions.long_session import write_long_session
from tests.support.sessions.session_files import contents, read_whole, sql


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "run.mxs"
    return write_long_session(path, 2, probes=1).read_bytes()


@pytest.fixture
def path(path, original):
    path.write_bytes(original)
    return path


def refused(path, message):
    before = contents(path.parent)
    with pytest.raises(UsageError, match=message) as refusal:
        read_whole(path)
    assert re.fullmatch(rf".*{re.escape(path.name)}.*\.", str(refusal.value))
    assert contents(path.parent) == before


def changing(kind, field, value):
    return (
        f"UPDATE events SET payload = json_set(payload, '$.{field}', {value}) WHERE type = '{kind}'"
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"S", "not a MobileExplorer session"),
        (b"goal,outcome\n" * 1000, "not a MobileExplorer session"),
        (b"SQLite format 3\0" + bytes(9000), "not a MobileExplorer session"),
    ],
    ids=["empty", "one byte", "text", "a bare header"],
)
def test_a_file_that_is_no_session_is_refused_and_untouched(path, data, message):
    path.write_bytes(data)
    refused(path, message)


def test_another_programs_database_is_refused_and_its_log_is_left_alone(folder):
    other = folder / "other.mxs"
    sql(other, "PRAGMA journal_mode = WAL")
    sql(other, "CREATE TABLE events (seq, type, version, payload)")
    (folder / "other.mxs-wal").write_bytes(b"its own business")
    refused(other, "not a MobileExplorer session")


def test_a_folder_a_pipe_and_a_missing_file_are_refused(folder):
    os.mkfifo(folder / "pipe.mxs")
    for name in (".", "pipe.mxs"):
        with pytest.raises(UsageError, match="not a MobileExplorer session"):
            Session(folder / name)
    refused(folder / "missing.mxs", "No such file")


def test_a_file_cut_short_anywhere_is_refused_at_once_and_untouched(path, original):
    for length in (100, 5000, *range(8192, len(original), 8192 * 3), len(original) - 1):
        path.write_bytes(original[:length])
        refused(path, "cut short")
        with pytest.raises(UsageError):
            Session(path)


@pytest.mark.parametrize(
    "change",
    [f"PRAGMA user_version = {schema.FORMAT_VERSION + 1}", "UPDATE events SET version = 99"],
)
def test_a_newer_file_is_refused_and_untouched(path, change):
    sql(path, change)
    refused(path, "newer MobileExplorer. Upgrade")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 0", "no format version"),
        ("DROP TABLE blobs", "tables are not those"),
        ("ALTER TABLE events ADD slow AS (zeroblob(1e9))", "tables are not those"),
        ("CREATE VIEW endless AS SELECT 1", "SQL that no session has"),
        ("CREATE TRIGGER t AFTER UPDATE ON about BEGIN DELETE FROM events; END", "SQL that no"),
        ("DELETE FROM events WHERE seq = 5", "event 5 is missing"),
        ("UPDATE events SET payload = '{' WHERE seq = 5", "event 5 cannot be read"),
        ("UPDATE events SET payload = x'00' WHERE seq = 5", "event 5 cannot be read"),
        ("UPDATE events SET payload = CAST(x'ff' AS TEXT) WHERE seq = 5", "Cannot read"),
        ("UPDATE events SET payload = printf('%.99999c', '[')", "event 0 cannot be read"),
        (changing("model_asked", "type", "'run_a_program'"), "cannot be read"),
        (changing("step_started", "step", 1_000_000), "step number out of order"),
        (changing("step_started", "time", 1e300), "impossible time"),
        (changing("run_started", "wall", -5), "impossible time"),
        (changing("model_answered", "seconds", "'NaN'"), "impossible time"),
        (changing("step_started", "screen.size[0]", 0), "impossible screen size"),
        (changing("input_started", "action.point", "json('[1, 9999999999]')"), "impossible point"),
        (changing("screen_checked", "verdict.distance", 65), "impossible distance"),
        ("DELETE FROM blobs", "missing from"),
        ("UPDATE blobs SET data = x'00'", "a picture or a detail is corrupt"),
    ],
)
def test_a_damaged_file_is_refused_and_untouched(path, change, message):
    sql(path, change)
    refused(path, message)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (f"INSERT INTO events VALUES ({schema.MAX_EVENTS}, '', 1, '')", "over 2,000,000 events"),
        ("UPDATE events SET payload = printf('%.4000001c', ' ') WHERE seq = 3", "over 4 MB"),
        (
            "UPDATE blobs SET data = zeroblob(65000000) WHERE rowid = 1",
            "over 64 MB",
        ),
    ],
)
def test_a_file_past_a_limit_is_refused(path, change, message):
    sql(path, change)
    refused(path, message)


@pytest.mark.parametrize("rounds", [25, pytest.param(600, marks=pytest.mark.slow)])
def test_random_damage_is_either_harmless_or_refused(path, original, tmp_path, rounds):
    def use():
        with Session(path) as session:
            diff_runs(session.state(), session, session.state(), session)
            session.annotations()
        form = chance.choice(["jsonl", "otlp", "html"])
        export_session(path, tmp_path / "export", form, overwrite=True)

    chance, refusals = random.Random(rounds), 0
    # The pages that hold the header, the tables and the events. Pictures have their checksums.
    marks = re.finditer(rb'SQLite format|CREATE TABLE|\{"seq"', original)
    pages = sorted({mark.start() // 8192 for mark in marks} | set(range(1, 8)))
    for _ in range(rounds):
        data, page = bytearray(original), chance.choice(pages) * 8192
        for _ in range(chance.choice([1, 3, 30])):
            data[page + chance.randrange(chance.choice([120, 8192]))] ^= 1 << chance.randrange(8)
        path.write_bytes(data)
        assert len(Library(path.parent).entries()) == 1
        try:
            use()
        except UsageError:
            refusals += 1
        assert contents(path.parent) == {"run.mxs": data}
    assert refusals > rounds / 5
