"""The program's side of the child process: starting it, asking it, and replacing it."""

import atexit
import importlib.util
import logging
import multiprocessing
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress

import psutil

from mobile_explorer_core._basics.errors import ExplorerError, ReasonerError, UsageError
from mobile_explorer_core._basics.spawning import free_to_spawn, shielding_children
from mobile_explorer_core._reasoners.interface.backend import Backend, Completion
from mobile_explorer_core._reasoners.interface.reasoner import Call, Progress
from mobile_explorer_core._reasoners.llama.files import Files
from mobile_explorer_core._reasoners.llama.messages import (
    Ask,
    Cancel,
    FromChild,
    Idle,
    Loading,
    Options,
    Piece,
)
from mobile_explorer_core._reasoners.llama.worker import serve
from mobile_explorer_core._record.request import Prompt
from mobile_explorer_core._settings.settings import Settings

_log = logging.getLogger(__name__)

_POLL_SECONDS = 0.05
# Encoding a picture cannot be interrupted, so a child that takes longer than this is killed.
_CANCEL_GRACE_SECONDS = 0.4


class _ChildLostError(ReasonerError):
    """The child crashed or hung, which a new one may not."""


class LlamaChild(Backend):
    def __init__(self, files: Files, settings: Settings) -> None:
        if importlib.util.find_spec("llama_cpp") is None:
            raise UsageError(
                "Running a GGUF model needs llama-cpp-python. In the project's folder, run: "
                "python3 packaging/start.py add llama (or, in an environment of your own: "
                'pip install ".[llama]").'
            )
        self.name = files.name
        self.image_tokens = settings.image_tokens
        self._files = files
        self._settings = settings
        self._options: Options | None = None
        self._child: _Child | None = None
        self._in_use = threading.Lock()
        self._closed = threading.Event()

    @property
    def pid(self) -> int | None:
        return self._child.process.pid if self._child else None

    def load(self, progress: Progress) -> None:
        with self._in_use:
            self._closed.clear()
            self._running(progress, self._closed)

    def complete(self, prompt: Prompt, reply_tokens: int, call: Call) -> Completion:
        try:
            return self._ask(prompt, reply_tokens, call)
        except _ChildLostError as error:
            _log.warning("Asking the model again: %s", error)
        try:
            return self._ask(prompt, reply_tokens, call)
        except _ChildLostError as error:
            raise ReasonerError(f"{error} (2 attempts)") from None

    def _ask(self, prompt: Prompt, reply_tokens: int, call: Call) -> Completion:
        with self._in_use:
            if self._closed.is_set() or call.cancelled.is_set():
                raise CancelledError
            child = self._running(lambda what, fraction: None, call.cancelled)
            try:
                child.send(Ask(prompt, reply_tokens))
                for message in child.listen(self._settings.model_timeout, call.cancelled):
                    if isinstance(message, Piece):
                        call.stream(message.text)
                    elif isinstance(message, Completion):
                        return message
            finally:
                child.settle()
        raise CancelledError

    def close(self) -> None:
        self._closed.set()
        if (child := self._child) is not None:
            child.process.kill()
        with self._in_use:
            self._discard()

    def _running(self, progress: Progress, cancelled: threading.Event) -> "_Child":
        if self._child is not None and self._child.process.is_alive():
            return self._child
        self._discard()
        settings = self._settings
        self._options = self._options or Options(
            *self._files.fetch(progress),
            settings.threads or default_threads(),
            settings.gpu_layers,
            settings.context_size,
            settings.image_tokens,
        )
        progress(f"Loading {self.name}", None)
        self._child = child = _Child(self._options)
        try:
            for message in child.listen(max(settings.model_timeout, 300), cancelled, self._closed):
                if isinstance(message, Loading):
                    progress(f"Loading {self.name}", message.fraction)
        except BaseException:
            self._discard()
            raise
        return child

    def _discard(self) -> None:
        if self._child is not None:
            self._child.end()
            self._child = None


class _Child:
    def __init__(self, options: Options) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(
            target=serve, args=(theirs, options), name="llama.cpp", daemon=True
        )
        with theirs, free_to_spawn(), shielding_children():
            self.process.start()
        # At exit, multiprocessing would ask it to terminate, which it ignores, and wait.
        atexit.register(self.process.kill)
        self._busy = True

    def send(self, message: Ask | Cancel) -> None:
        self._busy = True
        # If the child has gone, listening reports it.
        with suppress(OSError):
            self._pipe.send(message)

    def listen(self, seconds: float, *cancelled: threading.Event) -> Iterator[FromChild]:
        """The child's messages until it is idle again. Its errors are raised."""
        deadline = time.monotonic() + seconds
        while self._busy:
            if any(event.is_set() for event in cancelled):
                raise CancelledError
            if time.monotonic() > deadline:
                self.end()
                raise _ChildLostError(
                    f"llama.cpp did not answer within {seconds:g} s. "
                    "If the model is just slow, raise the model_timeout setting."
                )
            try:
                if not self._pipe.poll(_POLL_SECONDS):
                    continue
                message: FromChild = self._pipe.recv()
            except (EOFError, OSError):
                self.end()
                raise _ChildLostError(
                    f"llama.cpp stopped with exit status {self.process.exitcode}. "
                    "If memory is short, lower context_size or choose a smaller model."
                ) from None
            self._busy = not isinstance(message, Idle | Completion | ExplorerError)
            if isinstance(message, ExplorerError):
                raise message
            yield message

    def settle(self) -> None:
        """Leave the child either idle or dead, so that no late reply meets the next question."""
        if self._busy:
            self.send(Cancel())
            with suppress(ExplorerError):
                for _ in self.listen(_CANCEL_GRACE_SECONDS):
                    pass

    def end(self) -> None:
        self._busy = False
        self.process.kill()
        self.process.join()
        self._pipe.close()


def default_threads() -> int:
    """Each real core that we may use, but for one left to exploring where there are plenty."""
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else sys.maxsize
    cores = min(psutil.cpu_count(logical=False) or 1, allowed)
    return cores - 1 if cores > 4 else cores
