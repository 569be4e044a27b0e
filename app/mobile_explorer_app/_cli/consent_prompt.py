"""Puts an experiment's requests for consent to the person at the terminal."""

import sys
import threading

from rich.progress import Progress

from mobile_explorer_app._cli.output import errors, one_line
from mobile_explorer_app._cli.own_terminal import Terminal, is_at_terminal
from mobile_explorer_app._experiments.questions import Reply
from mobile_explorer_core._control.run_control import ConsentRequest


class ConsentPrompt:
    def __init__(self, bar: Progress) -> None:
        self._bar = bar
        self._one_at_a_time = threading.Lock()
        self._advised: set[ConsentRequest] = set()

    def ask(self, request: ConsentRequest, reply: Reply) -> None:
        if is_at_terminal():
            threading.Thread(target=lambda: reply(self._answer(request)), daemon=True).start()
            return
        if request not in self._advised:
            self._advised.add(request)
            errors.print(f"WARNING: {one_line(request.advice)}", style="bold red")
        reply(None)

    def _answer(self, request: ConsentRequest) -> bool | None:
        with self._one_at_a_time:
            self._bar.stop()
            agreed = Terminal(sys.stdin).ask(f"{request.question} [y/N] ")
            self._bar.start()
        return agreed
