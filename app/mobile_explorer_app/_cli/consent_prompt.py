"""Puts an experiment's requests for consent to the person at the terminal."""

import sys
import threading
from contextlib import suppress

from rich.progress import Progress

from mobile_explorer_app._cli.output import errors, one_line
from mobile_explorer_app._experiments.questions import Reply
from mobile_explorer_core._control.run_control import ConsentRequest


class ConsentPrompt:
    def __init__(self, bar: Progress) -> None:
        self._bar = bar
        self._one_at_a_time = threading.Lock()
        self._advised: set[ConsentRequest] = set()

    def ask(self, request: ConsentRequest, reply: Reply) -> None:
        if sys.stdin is not None and sys.stdin.isatty():
            threading.Thread(target=lambda: reply(self._answer(request)), daemon=True).start()
            return
        if request not in self._advised:
            self._advised.add(request)
            errors.print(f"WARNING: {one_line(request.advice)}", style="bold red")
        reply(None)

    def _answer(self, request: ConsentRequest) -> bool | None:
        answer = ""
        with self._one_at_a_time:
            self._bar.stop()
            errors.print(one_line(f"{request.question} [y/N] "), end="")
            # The terminal may have closed.
            with suppress(OSError, UnicodeDecodeError):
                answer = sys.stdin.readline()
            self._bar.start()
        return answer.strip().casefold() in ("y", "yes") if answer else None
