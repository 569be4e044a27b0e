"""What holds for every form."""

import stat

import pytest

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_sessions import SessionWriter, export_session
from tests.support.sessions.long_session import write_long_session
from tests.support.sessions.session_files import contents, names, sql, state_of

pytestmark = pytest.mark.parametrize("form", ["html", "jsonl", "otlp"])


@pytest.fixture
def short(path):
    return write_long_session(path, 1, probes=0)


def test_an_export_is_for_its_owner_only_and_reports_its_progress(short, folder, form):
    done = []
    export_session(str(short), str(folder / "out"), form, redact=True, progress=done.append)
    assert names(folder) == ["out", "run.mxs"]
    assert stat.S_IMODE((folder / "out").stat().st_mode) == 0o600
    assert done == sorted(done) and done[0] < done[-1] == 1


def test_an_existing_file_is_replaced_only_when_asked(short, folder, form):
    (output := folder / "out").write_text("mine")
    with pytest.raises(UsageError, match="already exists"):
        export_session(short, output, form)
    assert output.read_text() == "mine"
    export_session(short, output, form, overwrite=True)
    assert "Turn on dark theme" in output.read_text(encoding="utf-8")


def test_a_session_is_never_replaced_by_an_export(short, folder, form):
    unusual = short.rename(folder / "session")
    (folder / "other.MXS").write_bytes(unusual.read_bytes())
    before = contents(folder)
    for output in (unusual, folder / "other.MXS"):
        with pytest.raises(UsageError, match="the name of a session"):
            export_session(unusual, output, form, overwrite=True)
    assert contents(folder) == before


def test_an_export_that_fails_half_way_leaves_what_was_there(short, folder, form):
    sql(short, "UPDATE blobs SET data = x'00'")
    (folder / "out").write_text("mine")
    before = contents(folder)
    with pytest.raises(UsageError, match="is damaged"):
        export_session(short, folder / "out", form, overwrite=True)
    assert contents(folder) == before


@pytest.mark.parametrize("redact", [False, True])
def test_a_run_cut_off_at_any_event_can_be_exported(path, export, form, redact):
    write_long_session(path, 1, probes=1)
    ((last,),) = sql(path, "SELECT max(seq) FROM events")
    for seq in range(last, -1, -3 if redact else -1):
        sql(path, "DELETE FROM events WHERE seq >= ?", seq)
        text = export(path, form, redact=redact).read_text(encoding="utf-8")
        assert "interrupted" in text or (form, seq) == ("otlp", 0)


def test_a_run_that_is_still_going_is_exported_as_running(path, export, form):
    with SessionWriter(path) as writer:
        for event in state_of(write_long_session(path.with_name("other.mxs"), 0)).events[:1]:
            writer.append(event)
        assert "running" in export(path, form).read_text(encoding="utf-8").rpartition("</style>")[2]
