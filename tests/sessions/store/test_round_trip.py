import hashlib
import math
import os
import stat
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.state import fold
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import Session, SessionWriter, new_session_path
from mobile_explorer_sessions._store import payloads, schema
from tests.support.scripted_run import HurriedClock, record
from tests.support.sessions.long_session import write_long_session
from tests.support.sessions.session_files import contents, names, read_whole, sql, state_of


def note(seq, message="hello"):
    return ev.Noted(seq=seq, kind="info", message=message)


def sha(data):
    return hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize("clock", [None, HurriedClock()], ids=["virtual time", "event by event"])
def test_a_run_reads_back_as_it_was_seen_live(path, clock):
    watcher, live = Watcher(), []
    watcher.event = live.append
    record(path, clock=clock, watcher=watcher)
    assert live[-1].outcome == "done"
    assert read_whole(path) == fold(live)


@given(text=st.text(), point=st.tuples(st.integers(0, 9999), st.integers(0, 9999)))
def test_any_text_survives_being_stored(text, point):
    event = ev.ModelAnswered(raw=text, action=Action("type", point, text=text), seconds=0.1)
    assert payloads.load(payloads.dump(event)) == event


def test_half_an_emoji_and_an_infinite_number_do_not_spoil_the_file(path):
    action = Action("tap", (1, 2), model_point=(math.inf, 0.5))
    with SessionWriter(path) as writer:
        writer.append(ev.ModelAnswered(raw="cut \ud83d", action=None, seconds=1))
        writer.append(ev.ModelAnswered(seq=1, raw="\0", action=action, seconds=1))
    cut, infinite = state_of(path).events
    assert (cut.raw, infinite.raw, infinite.action) == ("cut ?", "\0", action)


def test_events_can_be_read_from_a_position_on(released):
    with Session(released) as session:
        tail = session.events(40)
        assert tail == session.events()[40:]
        assert session.events(40 + len(tail)) == []


def test_equal_frames_are_stored_once(path):
    write_long_session(path, 6)
    shown = [event.screen.frame for event in state_of(path).events if hasattr(event, "screen")]
    pictures = sql(path, "SELECT sha FROM blobs WHERE hex(substr(data, 1, 2)) = 'FFD8'")
    assert sorted(name for (name,) in pictures) == sorted(set(shown))
    assert len(pictures) < len(shown) / 3


def test_another_thread_reads_a_blob_before_its_commit_and_after_closing(path):
    found = []
    with SessionWriter(path) as writer:
        writer.put(sha(b"picture"), b"picture")
        thread = threading.Thread(target=lambda: found.append(writer.blob(sha(b"picture"))))
        thread.start()
        thread.join()
    assert found == [writer.blob(sha(b"picture"))] == [b"picture"]
    with pytest.raises(UsageError, match="is missing from"):
        writer.blob(sha(b"another"))


def test_a_closed_session_is_one_file_and_reading_it_changes_nothing(path, folder):
    write_long_session(path, 2)
    before = contents(folder)
    read_whole(path)
    assert list(before) == ["run.mxs"]
    assert contents(folder) == before


def test_a_closed_writer_takes_nothing_more(path):
    with SessionWriter(path) as writer:
        writer.append(note(0))
    writer.close()
    with pytest.raises(ExplorerError, match="is closed"):
        writer.append(note(1))
    assert state_of(path).events == [note(0)]


def test_a_session_and_its_side_files_are_for_their_owner_only(home):
    usual = os.umask(0)
    try:
        with SessionWriter(new_session_path()) as writer:
            writer.append(note(0))
            modes = {stat.S_IMODE(file.stat().st_mode) for file in writer.path.parent.iterdir()}
            assert len(names(writer.path.parent)) == 4
    finally:
        os.umask(usual)
    assert modes == {0o600}
    assert writer.path.parent == home / "sessions"
    assert stat.S_IMODE(writer.path.parent.stat().st_mode) == 0o700


@pytest.mark.parametrize("earlier", [b"", b"my notes"])
def test_an_existing_file_is_never_overwritten_unasked(path, folder, earlier):
    path.write_bytes(earlier)
    with pytest.raises(UsageError, match="already exists"):
        SessionWriter(path)
    assert contents(folder) == {"run.mxs": earlier}


def test_a_file_is_overwritten_when_asked(released):
    with SessionWriter(released, overwrite=True) as writer:
        writer.append(note(0))
    assert state_of(released).events == [note(0)]


def test_a_session_being_recorded_is_not_overwritten_even_when_asked(path):
    with SessionWriter(path) as writer:
        with pytest.raises(UsageError, match="Another run is being recorded"):
            SessionWriter(path, overwrite=True)
        writer.append(note(0))
    assert state_of(path).events == [note(0)]


def test_a_file_system_without_hard_links_works_too(path, folder, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    write_long_session(path, 1)
    assert len(read_whole(path).steps) == 1
    assert names(folder) == ["run.mxs"]


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "is not a file"), ("notes/run.mxs", "Cannot write"), ("x" * 300, "Cannot write")],
    ids=["a folder", "inside a file", "too long"],
)
def test_a_path_that_cannot_be_written_is_refused(folder, name, message):
    (folder / "notes").write_text("mine")
    with pytest.raises(UsageError, match=message):
        SessionWriter(folder / name)
    assert names(folder) == ["notes"]


def test_an_event_over_the_limit_ends_the_record_without_a_gap(path):
    with SessionWriter(path) as writer:
        writer.append(note(0))
        for event in (note(1, "x" * schema.MAX_EVENT_BYTES), note(2)):
            with pytest.raises(ExplorerError, match="over 4 MB"):
                writer.append(event)
    assert state_of(path).events == [note(0)]
