import os
import shutil

import pytest

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record import events as ev
from mobile_explorer_sessions import Library, Session, SessionWriter, new_session_path
from mobile_explorer_sessions._library import library as library_module
from mobile_explorer_sessions._library import reading
from mobile_explorer_sessions._store import schema
from tests.support.scripted_run import record
from tests.support.sessions.long_session import write_long_session
from tests.support.sessions.session_children import killed_session
from tests.support.sessions.session_files import (
    MARKUP,
    contents,
    names,
    released_session,
    state_of,
    summary_of,
)


@pytest.fixture
def library(folder):
    released_session(folder / "theme.mxs")
    write_long_session(folder / "note.mxs", 2, goal="Write a note about Émile", probes=0)
    killed_session(folder / "killed.mxs")
    return Library(folder)


@pytest.fixture
def trash(tmp_path, monkeypatch):
    """Stands in for the system's. The command's test uses a real one."""
    (trash := tmp_path / "trash").mkdir()
    monkeypatch.setattr(library_module, "send2trash", lambda file: shutil.move(file, trash))
    return trash


def found(library, *search, **filters):
    return sorted(entry.path.stem for entry in library.entries(*search, **filters))


def test_an_entry_agrees_with_its_session(library, folder):
    for entry in library.entries():
        summary = summary_of(entry.path)
        for field in (
            "goal",
            "outcome",
            "steps",
            "seconds",
            "agent",
            "model",
            "device",
            "simulated",
        ):
            assert getattr(entry, field) == getattr(summary, field)
        assert entry.size == entry.path.stat().st_size
        assert entry.settings == state_of(entry.path).started.settings
    assert names(folder) == ["killed.mxs", "note.mxs", "theme.mxs"]


def test_the_newest_comes_first_whatever_the_files_are_called(folder):
    for name in "bca":
        write_long_session(folder / f"{name}.mxs", 1, probes=0)
    os.utime(folder / "a.mxs", (0, 0))
    assert [entry.path.stem for entry in Library(folder).entries()] == ["a", "c", "b"]


def test_the_default_library_is_where_new_sessions_go(home):
    assert Library().entries() == []
    assert not home.exists()
    path = write_long_session(new_session_path(), 1, probes=0)
    assert [entry.path for entry in Library().entries()] == [path]


def test_sessions_are_searched_and_filtered(library):
    assert found(library, '"on DARK theme"') == ["killed", "theme"]
    assert found(library, "THEME dark") == ["killed", "note", "theme"]  # It is in a prompt.
    assert found(library, "émile") == ["note"]
    assert found(library, "navigator virtual") == ["theme"]
    assert found(library, "%") == []
    assert found(library, outcome="interrupted") == ["killed"]
    assert found(library, model="MADE") == ["killed", "note"]
    assert found(library, "navigator", outcome="done", agent="Explorer") == ["theme"]
    assert found(library, agent="paper") == []


def test_a_title_and_notes_are_kept_in_the_file_and_can_be_searched(released, folder):
    library, before = Library(folder), state_of(released)
    assert library.entries()[0].name == "Turn on dark theme"
    library.rename(released, "  First\ntry ")
    library.annotate(released, f"Flaky\n{MARKUP}")
    (entry,) = library.entries("first flaky")
    assert (entry.name, entry.notes) == ("First try", f"Flaky\n{MARKUP}")
    with Session(released) as session:
        assert (session.title, session.state()) == ("First try", before)
    library.rename(released, "")
    assert library.entries()[0].name == "Turn on dark theme"
    assert names(folder) == ["run.mxs"]


def test_a_session_can_be_annotated_while_it_is_recorded(path, folder):
    library = Library(folder)
    with SessionWriter(path) as writer:
        writer.append(ev.Noted(kind="info", message="before"))
        library.annotate(path, "Watch this")
        writer.append(ev.Noted(seq=1, kind="info", message="after"))
        assert found(library, "watch", outcome="running") == ["run"]
    assert found(library, "watch", outcome="interrupted") == ["run"]
    assert len(state_of(path).events) == 2


def test_notes_over_the_limit_and_files_that_are_no_session_are_left_alone(released, folder):
    (folder / "letter.mxs").write_text("Dear Sam")
    before = contents(folder)
    with pytest.raises(UsageError, match="over 100,000 characters"):
        Library(folder).annotate(released, "x" * (schema.MAX_NOTES + 1))
    with pytest.raises(UsageError, match="not a MobileExplorer session"):
        Library(folder).rename(folder / "letter.mxs", "Mine now")
    assert contents(folder) == before


def test_a_file_that_cannot_be_read_is_listed_with_the_reason(released, folder):
    (folder / "cut.MXS").write_bytes(released.read_bytes()[:50_000])
    (folder / "notes.txt").write_text("not listed")
    (folder / "dangling.mxs").symlink_to("nowhere")
    (cut,) = Library(folder).entries(outcome="unreadable")
    assert "cut short" in cut.problem
    assert found(Library(folder)) == ["cut", "run"]


def test_deleting_moves_a_whole_session_to_the_trash(path, folder, trash):
    events = killed_session(path)
    (folder / "damaged.mxs").write_text("half")
    for name in ("run.mxs", "damaged.mxs"):
        Library(folder).delete(folder / name)
    assert (names(folder), names(trash)) == ([], ["damaged.mxs", "run.mxs"])
    assert state_of(trash / "run.mxs").events == events


def test_only_sessions_that_have_ended_are_deleted(path, folder, trash):
    (folder / "thesis.txt").write_text("years of work")
    (folder / "folder.mxs").mkdir()
    with SessionWriter(path):
        for name, message in [
            ("run.mxs", "still being recorded"),
            ("thesis.txt", "not a MobileExplorer session"),
            ("folder.mxs", "not a MobileExplorer session"),
            ("missing.mxs", "No such file"),
            ("x" * 300 + ".mxs", "too long"),
        ]:
            with pytest.raises(UsageError, match=message):
                Library(folder).delete(folder / name)
    assert names(trash) == []


def test_only_the_sessions_that_changed_are_read_again(folder, trash, monkeypatch):
    first = write_long_session(folder / "0.mxs", 1, probes=0)
    for number in range(1, 150):
        shutil.copy(first, folder / f"{number}.mxs")
    library = Library(folder)
    assert len(library.entries("dark", outcome="done")) == 150

    read, original = [], reading.Session
    monkeypatch.setattr(reading, "Session", lambda file: read.append(file.name) or original(file))
    library.rename(folder / "7.mxs", "Lucky")
    Library(folder).annotate(folder / "13.mxs", "unlucky")
    library.delete(folder / "50.mxs")
    assert found(library, "lucky") == ["13", "7"]
    assert len(Library(folder).entries()) == 149
    assert sorted(read) == ["13.mxs", "7.mxs"]


def test_reading_a_deleted_session_does_not_bring_back_an_empty_file(tmp_path):
    record(path := tmp_path / "gone.mxs")
    with Session(path) as session:
        frame = session.state().steps[0].started.screen.frame
        path.unlink()
        with pytest.raises(UsageError, match="gone"):
            session.blob(frame)
    assert not path.exists()
