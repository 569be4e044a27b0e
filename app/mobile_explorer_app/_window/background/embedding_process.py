"""The embedding model in a child process.

Importing torch holds the interpreter for up to a second at a time, which would freeze the window.
"""

import atexit
import multiprocessing
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._basics.spawning import free_to_spawn, prepare_child, shielding_children
from mobile_explorer_core._language.embedding_model import load_model


class EmbeddingProcess:
    """Stands in for the model, for one thread at a time. A child that has died is replaced."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._start()

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def encode(self, texts: list[str], **options: Any) -> Any:
        if not self._process.is_alive():
            self._start()
        # If the child has gone, the answer reports it.
        with suppress(OSError):
            self._pipe.send((texts, options))
        return self._answer()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(theirs, self._name), name="embeddings", daemon=True
        )
        with theirs, free_to_spawn(), shielding_children():
            self._process.start()
        # At exit, multiprocessing would ask it to terminate, which it ignores, and wait.
        atexit.register(self._process.kill)
        self._answer()

    def _answer(self) -> Any:
        try:
            answer = self._pipe.recv()
        except (EOFError, OSError):
            answer = ExplorerError("The embedding model stopped. Is memory short? Run again.")
        if isinstance(answer, ExplorerError):
            self.close()
            raise answer
        return answer


def _serve(pipe: Connection, name: str) -> None:
    prepare_child()
    # However the window's process ends, its end of the pipe closes.
    with suppress(EOFError, BrokenPipeError, ConnectionResetError):
        try:
            model = load_model(name)
        except ExplorerError as error:
            pipe.send(error)
            return
        pipe.send(None)
        while True:
            texts, options = pipe.recv()
            pipe.send(model.encode(texts, **options))
