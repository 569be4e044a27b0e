"""What the store's tests do in other processes."""

import ctypes
import itertools
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions import SessionWriter
from tests.support.scripted_run import SETTINGS, HurriedClock, record
from tests.support.sessions.long_session import record_long_run

# A fork server imports once, so that a hundred children start in no time.
_CONTEXT = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
multiprocessing.set_forkserver_preload(["pytest", __name__])


@contextmanager
def recording(run, path, **options):
    """A process that does `run`, and a pipe that gives each event once the writer has taken it."""
    ours, theirs = _CONTEXT.Pipe()
    process = _CONTEXT.Process(target=run, args=(path, theirs), kwargs=options)
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()
        ours.close()


def remaining(pipe):
    """What a process that has ended left in its pipe."""
    while True:
        try:
            yield pipe.recv()
        except (EOFError, OSError):
            return


def killed_session(path, steps=3):
    """Leaves a session as a kill does, side files and all. Returns the events that it took."""
    with recording(waiting_run, path, steps=steps) as (_, pipe):
        return list(iter(pipe.recv, "waiting"))


def engine_run(path, pipe, virtual_time=False):
    """The engine on the virtual phone, without end."""
    watcher = Watcher()
    watcher.event = pipe.send
    moves = itertools.chain([SETTINGS], itertools.cycle(["Display", Action("back")]))
    clock = VirtualClock() if virtual_time else HurriedClock()
    record(path, moves, clock=clock, watcher=watcher, max_steps=10_000)


class _Telling(SessionWriter):
    def __init__(self, path, pipe, after):
        super().__init__(path)
        self.pipe, self.after = pipe, after

    def append(self, event):
        super().append(event)
        self.pipe.send(event)
        self.after(self, event)


def busy_run(path, pipe, virtual_time=False):
    """A made-up run that spends nearly all its time in the store, also rewriting the file."""

    def conceal_now_and_then(writer, event):
        if event.seq % 70 == 69:
            writer.conceal(f"secret{event.seq}!")

    goal = " ".join(f"secret{seq}!" for seq in range(69, 1000, 70))
    with _Telling(path, pipe, conceal_now_and_then) as writer:
        record_long_run(writer, 10_000, goal=goal, virtual_time=virtual_time)


def waiting_run(path, pipe, steps=3, virtual_time=False):
    """Waits at the start of its last step until it is sent something."""

    def wait(writer, event):
        if event.type == "step_started" and event.step == steps:
            pipe.send("waiting")
            pipe.recv()

    with _Telling(path, pipe, wait) as writer:
        record_long_run(writer, steps, probes=1, virtual_time=virtual_time)


def without_privileges(function, *arguments, **options):
    """Call it in a process that file permissions bind, even if the tests run as root."""
    with ProcessPoolExecutor(1, _CONTEXT, _drop_privileges) as pool:
        return pool.submit(function, *arguments, **options).result()


def _drop_privileges():
    if os.geteuid() == 0:
        version, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522), (ctypes.c_uint32 * 6)()
        if ctypes.CDLL(None).capset(version, no_capabilities):
            raise OSError("Root's privileges could not be dropped.")


@contextmanager
def read_only(folder):
    paths = [folder, *folder.iterdir()]
    for path in paths:
        path.chmod(0o500 if path.is_dir() else 0o400)
    try:
        yield
    finally:
        for path in paths:
            path.chmod(0o700 if path.is_dir() else 0o600)
