"""Starting a child process from anywhere."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from types import ModuleType

from mobile_explorer_core._basics.stopping import STOP_SIGNALS

_starting = threading.Lock()


@contextmanager
def free_to_spawn() -> Iterator[None]:
    """Lift two of multiprocessing's habits, neither of which our children need.

    It runs the user's script again in the child, and it forbids children to daemons such as Dask's
    workers, for fear of orphans.
    """
    current = multiprocessing.current_process()
    with _starting:
        main, daemon = sys.modules["__main__"], current.daemon
        sys.modules["__main__"], current.daemon = ModuleType("__main__"), False
        try:
            yield
        finally:
            sys.modules["__main__"], current.daemon = main, daemon


@contextmanager
def shielding_children() -> Iterator[None]:
    """A child started within hears no stop signal in the seconds before its `prepare_child`."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        # The first child brings this helper with it, and starting it unblocks the signals.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def prepare_child() -> None:
    """For a child that its parent will kill."""
    from tqdm import tqdm

    # They reach every process of the group, and are the parent's to act on. Unlike SIG_IGN or a
    # block, a handler is not passed on to the programs that this child starts.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    # Its default lock is a semaphore, which would be reported as leaked.
    tqdm.set_lock(threading.RLock())
