"""Ctrl-C, a request to terminate and a closed terminal all mean one thing: stop, tidily."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STOP_SIGNALS = tuple(
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
    if hasattr(signal, name)
)
#: Long enough for a Level 2 rollback on a slow phone.
STOPPING_SECONDS = 30


def interrupt() -> None:
    raise KeyboardInterrupt


@contextmanager
def stopping_on_signals(*responses: Callable[[], object], pass_on: bool = False) -> Iterator[None]:
    """The first signal gets the first response. Each further Ctrl-C gets the next, then Python's.

    Only Ctrl-C insists: the others often come twice, to the process and to its group. `pass_on` is
    for use inside another's program, which gets the signal once the block has ended.
    """
    heard: list[int] = []

    def handle(number: int, frame: object) -> None:
        if number == signal.SIGINT or not heard:
            heard.append(number)
            (responses[len(heard) - 1] if len(heard) <= len(responses) else interrupt)()

    on_main_thread = threading.current_thread() is threading.main_thread()
    earlier = {
        number: signal.signal(number, handle)
        for number in STOP_SIGNALS
        if on_main_thread and not _left_alone(number)
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if pass_on and heard:
        signal.raise_signal(heard[0])


def _left_alone(number: signal.Signals) -> bool:
    """Under `nohup`, or where a program that embeds Python has a handler of its own."""
    handler = signal.getsignal(number)
    # A shell has its background jobs ignore these two, unasked.
    return handler is None or (
        handler is signal.SIG_IGN and number.name not in ("SIGINT", "SIGQUIT")
    )
