"""Files of every released format, and the way to the next one."""

import shutil
import stat
from typing import get_args

import pytest
from sqlalchemy import Column, MetaData, Text

from mobile_explorer_core._analysis.summary import Rollbacks
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record import tape
from mobile_explorer_core._wire.catalogue import CODECS
from mobile_explorer_sessions import Library, Session, SessionWriter
from mobile_explorer_sessions._store import migration, payloads, schema
from tests.support.sessions.session_children import killed_session
from tests.support.sessions.session_files import (
    contents,
    names,
    prompt_text,
    read_whole,
    released_session,
    sql,
    state_of,
    summary_of,
)

SCRIPT = """
from alembic import op
from sqlalchemy import Column, Text

revision = "next"
down_revision = "{current}"

def upgrade():
    op.add_column("about", Column("colour", Text, server_default="blue"))
    {more}
"""


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Makes this a release whose format has one more column."""

    def upgrade(more=""):
        scripts = shutil.copytree(migration.SCRIPTS, tmp_path / "100% scripts")
        script = SCRIPT.format(current=schema.FORMAT_VERSION, more=more)
        (scripts / "versions" / "format_next.py").write_text(script)
        tables = MetaData()
        for table in schema.metadata.tables.values():
            table.to_metadata(tables)
        tables.tables["about"].append_column(Column("colour", Text))
        monkeypatch.setattr(migration, "SCRIPTS", scripts)
        monkeypatch.setattr(schema, "metadata", tables)
        monkeypatch.setattr(schema, "FORMAT_VERSION", schema.FORMAT_VERSION + 1)

    return upgrade


@pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION + 1))
def test_a_real_file_of_each_format_opens_whole(path, version):
    released_session(path, version)
    assert sql(path, "PRAGMA user_version") == [(version,)]
    assert read_whole(path).finished.outcome == "done"


def test_the_file_of_format_1_still_says_what_it_said(released):
    with Session(released) as session:
        state, summary = session.state(), session.summary()
        assert "The switch is under 'Appearance'." in prompt_text(session, state.steps[1])
    assert (summary.goal, summary.agent) == ("Turn on dark theme", "explorer")
    assert (summary.steps, summary.model_calls, summary.probes) == (4, 4, 7)
    assert (summary.rollbacks, summary.side_effects) == (Rollbacks(6, 0, 1), 4)
    assert state.settings_at(len(state.events))["delta"] == 6
    assert len({event.type for event in state.events}) == 20


def test_the_file_of_format_3_still_holds_its_tape(path):
    with Session(released_session(path, 3)) as session:
        state = session.state()
        step = state.steps[1]
        request = tape.request_of(session, step.calls[0].asked.sent)
        reply = tape.reply_of(session, step.calls[0].answered.received)
        size = next(each for each in state.events if each.type == "phone_answered")
        assert tape.answer_of(session, size) == "Physical size: 1080x2400\n"
        assert tape.screen_of(session, step.started.screen).title == "Display"
    codec = CODECS[request.api]
    roles = [message.role for message in codec.messages(request.body)]
    assert roles == ["system", "user", "assistant", "tool", "user"]
    assert codec.said(reply.body).calls[0].arguments == {"x": 120, "y": 340}


def test_the_fixtures_hold_every_kind_of_event(folder):
    versions = [*range(1, schema.FORMAT_VERSION + 1), "2-plan", "3-looks"]
    runs = [state_of(released_session(folder / f"{each}.mxs", each)) for each in versions]
    held = {type(event) for run in runs for event in run.events}
    assert held == set(get_args(get_args(ev.Event)[0]))


def test_the_migration_scripts_build_the_tables_that_a_new_file_has(path, folder):
    def layout(file):
        columns = "SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c"
        rows = (f"SELECT * FROM {table}" for table in ("about", "alembic_version"))
        return [sorted(sql(file, query)) for query in (columns, *rows, "PRAGMA user_version")]

    SessionWriter(path).close()
    (built := folder / "built.mxs").touch()
    migration.run_scripts(built)
    assert layout(built) == layout(path)


def test_an_older_file_is_upgraded_once_and_a_backup_is_kept(released, folder, next_release):
    original, before = released.read_bytes(), state_of(released)
    next_release()
    assert read_whole(released) == state_of(released) == before
    assert sql(released, "SELECT colour FROM about") == [("blue",)]
    assert names(folder) == ["run.mxs", "run.mxs.v1.bak"]
    assert (folder / "run.mxs.v1.bak").read_bytes() == original
    assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o600}


def test_an_earlier_backup_is_not_overwritten(released, folder, next_release):
    original = released.read_bytes()
    (folder / "run.mxs.v1.bak").write_bytes(b"earlier")
    next_release()
    state_of(released)
    assert contents(folder)["run.mxs.v1.bak"] == b"earlier"
    assert contents(folder)["run.mxs.v1-1.bak"] == original


def test_a_migration_that_fails_half_way_leaves_the_file_as_it_was(released, folder, next_release):
    before = contents(folder)
    next_release('op.execute("DELETE FROM events"); op.drop_table("no_such_table")')
    with pytest.raises(UsageError, match="Cannot upgrade"):
        Session(released)
    assert contents(folder) == before


def test_an_older_file_that_cannot_be_replaced_is_read_from_a_copy(
    released, folder, next_release, monkeypatch
):
    def no_room(*_):
        raise OSError(28, "No space left on device")

    before = contents(folder)
    next_release()
    monkeypatch.setattr(migration.shutil, "copyfile", no_room)
    assert len(read_whole(released).steps) == 4
    assert [entry.outcome for entry in Library(folder).entries()] == ["done"]
    with pytest.raises(UsageError, match="Cannot change"):
        Library(folder).rename(released, "Lost with the copy")
    assert contents(folder) == before


def test_an_older_file_whose_run_was_killed_loses_nothing(path, next_release):
    events = killed_session(path)
    next_release()
    assert read_whole(path).events == events
    assert summary_of(path).outcome == "interrupted"


def test_an_older_file_of_an_unknown_revision_is_refused(released, folder, next_release):
    sql(released, "UPDATE alembic_version SET version_num = 'other'")
    before = contents(folder)
    next_release()
    with pytest.raises(UsageError, match="format version is unknown"):
        Session(released)
    assert contents(folder) == before


def test_older_events_are_upgraded_one_version_at_a_time(released, monkeypatch):
    def adding(word):
        return lambda event: (
            event | {"goal": f"{event['goal']} {word}"} if "goal" in event else event
        )

    upgraders = [*payloads.UPGRADERS, adding("first"), adding("second")]
    monkeypatch.setattr(payloads, "UPGRADERS", upgraders)
    assert state_of(released).started.goal == "Turn on dark theme first second"
    sql(released, "UPDATE events SET version = ?", len(upgraders))
    assert state_of(released).started.goal == "Turn on dark theme second"


@pytest.mark.parametrize(
    ("fields", "driver"),
    [
        ("'$.model.dialect', 'indexed'", "engine"),
        ("'$.model.dialect', ''", "script"),
        ("'$.model.dialect', '', '$.attached', json('true')", "command"),
        ("'$.model.dialect', '', '$.inferred', json_array('Its times')", "import"),
    ],
)
def test_an_older_run_says_who_drove_it(released, fields, driver):
    sql(released, f"UPDATE events SET payload = json_set(payload, {fields}) WHERE seq = 0")
    state = state_of(released)
    assert (state.driver, "fork" in state.unavailable) == (driver, driver != "engine")


@pytest.mark.parametrize("message", ["A person skipped the action.", "The rollback failed."])
def test_an_older_drop_that_a_person_caused_is_still_no_problem(message):
    note = payloads.load(f'{{"type": "noted", "kind": "dropped", "message": "{message}"}}', 1)
    assert note.intended == message.startswith("A person")
