"""Starting a child process from anywhere."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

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


def prepare_child() -> None:
    """For a child that its parent will end."""
    from tqdm import tqdm

    # Ctrl-C reaches every process in the terminal, and it is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Its default lock is a semaphore, which would be reported as leaked.
    tqdm.set_lock(threading.RLock())
