"""The child process."""

import os
import queue
import threading
from concurrent.futures import CancelledError
from multiprocessing.connection import Connection

from mobile_explorer_core._basics.errors import ExplorerError, ReasonerError
from mobile_explorer_core._basics.spawning import prepare_child
from mobile_explorer_core._reasoners.llama.messages import Ask, Idle, Loading, Options, Piece


def serve(pipe: Connection, options: Options) -> None:
    prepare_child()
    _silence()
    # OpenMP's threads spin while they wait for each other. When exploring or the window takes a
    # core, the usual long spin keeps the late thread from running on the other.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    asks: queue.SimpleQueue[Ask] = queue.SimpleQueue()
    cancelled = threading.Event()
    threading.Thread(target=_listen, args=(pipe, asks, cancelled), daemon=True).start()
    try:
        from mobile_explorer_core._reasoners.llama.inference import Inference

        inference = Inference(options, cancelled, lambda fraction: pipe.send(Loading(fraction)))
    except Exception as error:
        pipe.send(_explained(error))
        return
    pipe.send(Idle())
    while True:
        ask = asks.get()
        try:
            pipe.send(inference.complete(ask, lambda text: pipe.send(Piece(text))))
        except CancelledError:
            pipe.send(Idle())
        except Exception as error:
            pipe.send(_explained(error))


def _listen(pipe: Connection, asks: "queue.SimpleQueue[Ask]", cancelled: threading.Event) -> None:
    """Runs beside the native code. However the program ends, its end of the pipe closes."""
    try:
        while True:
            if isinstance(message := pipe.recv(), Ask):
                cancelled.clear()
                asks.put(message)
            else:
                cancelled.set()
    finally:
        os._exit(0)


def _silence() -> None:
    """The native code writes to the terminal, prompts included, whatever it is told."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)


def _explained(error: Exception) -> ExplorerError:
    if isinstance(error, ExplorerError):
        return error
    return ReasonerError(" ".join(f"llama.cpp failed: {type(error).__name__}: {error}".split()))
