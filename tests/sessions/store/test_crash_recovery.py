"""Kills, full disks, second processes and read-only folders."""

import itertools
import os
import random
import shutil
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from mobile_explorer_app import main
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_sessions import (
    Library,
    Session,
    SessionWriter,
    export_session,
)
from tests.support.phones.rigged import RiggedPhone
from tests.support.scripted_run import HurriedClock, record
from tests.support.sessions import session_children as children
from tests.support.sessions.session_files import (
    contents,
    import_trajectory,
    names,
    read_whole,
    state_of,
    summary_of,
    trajectories,
)

resource = pytest.importorskip("resource", reason="Needs POSIX permissions and limits.")

#: How many events to let a run reach, at most, before its kill.
RUNS = {children.engine_run: 40, children.busy_run: 300}


def unmasked(event):
    """Without the fields that a masked goal changes."""
    return replace(event, **{name: "" for name in ("goal", "prompt") if hasattr(event, name)})


@pytest.mark.parametrize(
    "seed",
    [seed if seed < 4 else pytest.param(seed, marks=pytest.mark.slow) for seed in range(100)],
)
def test_a_run_killed_at_a_random_point_keeps_every_finished_step(path, folder, seed):
    chance = random.Random(seed)
    run, virtual_time = list(itertools.product(RUNS, (False, True)))[seed % 4]
    with children.recording(run, path, virtual_time=virtual_time) as (process, pipe):
        taken = [pipe.recv() for _ in range(chance.randint(1, RUNS[run]))]
        time.sleep(chance.uniform(0, 0.02))
        process.kill()
        process.join()
        taken += children.remaining(pipe)
    assert "run.mxs-wal" in names(folder)
    if virtual_time:
        # Such a run is saved step by step, and any other event by event.
        starts = [event.seq for event in taken if event.type in ("run_started", "step_started")]
        taken = taken[: starts[-1] + 1]
    stored = read_whole(path).events
    assert list(map(unmasked, stored[: len(taken)])) == list(map(unmasked, taken))
    assert summary_of(path).outcome == "interrupted"
    assert names(folder) == ["run.mxs"]


def test_a_run_killed_before_its_first_event_opens_as_interrupted(path, folder):
    with SessionWriter(path):
        left = contents(folder)
    for name, data in (left | {"run.mxs-writer": b""}).items():
        (folder / name).write_bytes(data)
    summary = summary_of(path)
    assert (summary.outcome, summary.steps) == ("interrupted", 0)
    assert names(folder) == ["run.mxs"]


def test_a_dead_writer_is_not_mistaken_for_a_later_process_with_its_id(path, folder):
    children.killed_session(path)
    (folder / "run.mxs-writer").write_text(f"{os.getpid()} 1000.0")
    assert summary_of(path).outcome == "interrupted"


def test_the_log_of_a_killed_and_removed_session_is_not_applied_to_a_new_one(path):
    children.killed_session(path)
    path.unlink()
    SessionWriter(path).close()
    assert state_of(path).events == []


def test_a_session_is_watched_from_a_second_process_while_it_is_written(path, folder):
    with children.recording(children.waiting_run, path, steps=3) as (process, pipe):
        so_far = list(iter(pipe.recv, "waiting"))
        with Session(path) as session:
            assert session.live
            assert session.events() == so_far
            assert session.blob(so_far[-1].screen.frame)
            assert (session.summary().outcome, session.summary().steps) == ("running", 3)
            assert [entry.outcome for entry in Library(folder).entries()] == ["running"]
            pipe.send("go on")
            news = []
            while session.live:
                news += session.events(len(so_far) + len(news))
            news += session.events(len(so_far) + len(news))
            assert news == list(children.remaining(pipe))
            assert session.summary().outcome == "done"
        process.join()
    assert names(folder) == ["run.mxs"]


def test_a_watcher_keeps_up_with_a_writer_that_is_rewriting_the_file(path):
    with children.recording(children.busy_run, path) as (_, pipe):
        taken, seen = [pipe.recv()], []
        with Session(path) as session:
            while len(taken) < 300:
                taken += [pipe.recv() for _ in range(5)]
                seen += session.events(len(seen))
            assert session.rewrites >= 4
    assert list(map(unmasked, seen[:300])) == list(map(unmasked, taken[:300]))


def test_a_session_opens_and_exports_from_a_read_only_folder(released, folder, tmp_path):
    before, report = contents(folder), tmp_path / "run.jsonl"
    with children.read_only(folder):
        with pytest.raises(UsageError, match=r"Cannot write .*Permission denied"):
            children.without_privileges(SessionWriter, folder / "new.mxs")
        with pytest.raises(UsageError, match="Cannot change"):
            children.without_privileges(Library(folder).rename, released, "A title")
        assert len(children.without_privileges(read_whole, released).steps) == 4
        children.without_privileges(export_session, released, report, "jsonl")
    assert contents(folder) == before
    assert report.stat().st_size


@pytest.mark.parametrize("lost", [(), ("-shm", "-writer")], ids=["all side files", "just its log"])
def test_a_killed_session_opens_whole_from_a_read_only_folder(path, folder, lost):
    events = children.killed_session(path)
    for ending in lost:
        (folder / f"run.mxs{ending}").unlink()
    before = contents(folder)
    with children.read_only(folder):
        assert children.without_privileges(read_whole, path).events == events
        (entry,) = children.without_privileges(Library(folder).entries)
    assert (entry.outcome, entry.steps) == ("interrupted", 3)
    assert contents(folder) == before


@pytest.mark.parametrize("virtual_time", [False, True])
def test_a_killed_session_copied_without_its_log_has_its_steps_and_says_what_it_lacks(
    path, tmp_path, virtual_time, capsys
):
    with children.recording(children.waiting_run, path, steps=20, virtual_time=virtual_time) as (
        process,
        pipe,
    ):
        events = list(iter(pipe.recv, "waiting"))
        process.kill()
        process.join()
    copy = shutil.copy(path, tmp_path / "copy.mxs")
    with Session(copy) as session:
        *held, note = session.events()
        assert session.events(note.seq + 1) == []
    assert held == events[: len(held)] and held[-1].step == 20
    main(["show", str(copy)])
    assert "copy.mxs-wal" in "".join(capsys.readouterr().out.split())
    assert read_whole(path).events[-1].type != "noted"


def test_a_killed_session_copied_without_its_log_opens_from_a_read_only_folder(path, folder):
    children.killed_session(path)
    for ending in ("-wal", "-shm"):
        (folder / f"run.mxs{ending}").unlink()
    with children.read_only(folder):
        assert children.without_privileges(summary_of, path).outcome == "interrupted"


@contextmanager
def filling_the_disk():
    """Gives a function that has the operating system keep every file within a size."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        yield lambda size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


class FillsTheDisk(Watcher):
    """From an event on, the session cannot grow."""

    def __init__(self, leave, folder, phone, when):
        self.leave, self.folder, self.phone, self.when = leave, folder, phone, when
        self.events, self.step_began_at, self.filled_at = [], None, None

    def event(self, event):
        self.events.append(event)
        if event.type == "step_started":
            self.step_began_at = self.phone.truth.position()
        if self.filled_at is None and self.when(event, self):
            self.filled_at = self.phone.truth.position()
            self.leave((self.folder / "run.mxs-wal").stat().st_size)


def in_a_probe(event, disk):
    away = event.type == "input_finished" and disk.phone.truth.position() != disk.step_began_at
    return away and disk.events[-2].role == "probe"


@pytest.mark.parametrize("agent", ["explorer", "paper"])
def test_a_full_disk_stops_the_run_with_the_phone_rolled_back(path, folder, agent):
    clock = HurriedClock()
    phone = RiggedPhone(clock)
    phone.truth.start_on("settings")
    data = phone.truth.data()
    with filling_the_disk() as leave:
        disk = FillsTheDisk(leave, folder, phone, in_a_probe)
        moves = ["Network & internet", "Wi-Fi"]
        engine = record(path, moves, phone=phone, clock=clock, watcher=disk, agent=agent)
    assert engine.finished.outcome == "error"
    assert "Free some space" in engine.finished.error
    assert disk.filled_at != phone.truth.position() == disk.step_began_at
    assert phone.truth.data() == data
    assert read_whole(path).events == disk.events[:-1]
    assert names(folder) == ["run.mxs"]


def test_a_full_disk_in_a_run_saved_step_by_step_keeps_the_finished_steps(path, folder):
    clock = VirtualClock()
    phone = RiggedPhone(clock)
    with filling_the_disk() as leave:
        disk = FillsTheDisk(leave, folder, phone, lambda event, _: event.step == 2)
        engine = record(path, phone=phone, clock=clock, watcher=disk)
    assert engine.finished.outcome == "error"
    assert not phone.truth.app("settings")["dark_theme"]
    assert read_whole(path).steps[0].action.text == "Settings"


@pytest.mark.parametrize("room", [0, 1000, 100_000])
def test_an_import_to_a_full_disk_names_its_session_and_leaves_no_file(
    path, folder, tmp_path, room
):
    source = trajectories(tmp_path / "theirs") / "theme"
    with filling_the_disk() as leave, pytest.raises(ExplorerError, match=r"Cannot .*/run\.mxs: "):
        leave(room)
        import_trajectory(source, path)
    assert names(folder) == []


def test_a_watcher_folds_in_the_log_that_its_writer_left(path, folder):
    with children.recording(children.waiting_run, path) as (process, pipe):
        so_far = list(iter(pipe.recv, "waiting"))
        with Session(path):
            process.kill()
            process.join()
    assert names(folder) == ["run.mxs"]
    assert state_of(path).events == so_far
