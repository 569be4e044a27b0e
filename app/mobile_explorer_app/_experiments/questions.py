"""Brings an episode's request for consent from its worker to the person who runs the experiment."""

import json
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import write_whole
from mobile_explorer_core._control.run_control import ConsentRequest

#: Takes the answer, on any thread. None: nobody is there.
Reply = Callable[[bool | None], None]
#: Must return at once.
Asker = Callable[[ConsentRequest, Reply], None]

_POLL_SECONDS = 0.1


def ask_through(folder: Path, stopped: threading.Event, request: ConsentRequest) -> bool | None:
    """In the worker. Waits for the answer."""
    answer = folder / f"{uuid.uuid4().hex}.answer"
    write_whole(answer.with_suffix(".question"), json.dumps(asdict(request)).encode())
    while not answer.exists():
        if stopped.wait(_POLL_SECONDS):
            return None
    agreed: bool | None = json.loads(answer.read_bytes())
    return agreed


def put_questions(folder: Path, ask: Asker) -> None:
    """Those that workers have left since the last call."""
    for question in folder.glob("*.question"):
        request = ConsentRequest(**json.loads(question.read_bytes()))
        question.unlink()
        ask(request, partial(_reply, question.with_suffix(".answer")))


def _reply(path: Path, agreed: bool | None) -> None:
    # The experiment may have been stopped meanwhile.
    with suppress(UsageError):
        write_whole(path, json.dumps(agreed).encode())
