"""Where a person is asked, also when another program talks to an attached command through us."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import TextIO

from mobile_explorer_app._cli.output import errors, one_line

STANDARD_OUTPUT, STANDARD_ERROR = 1, 2


@dataclass(frozen=True)
class Terminal:
    answers: TextIO
    questions: TextIO | None = None
    """None for standard error."""

    def ask(self, wording: str) -> bool | None:
        """Whether the answer is yes. None if the terminal has closed."""
        answer = ""
        with suppress(OSError, ValueError):
            if self.questions:
                print(one_line(wording), end="", file=self.questions, flush=True)
            else:
                errors.print(one_line(wording), end="")
            answer = self.answers.readline()
        return answer.strip().casefold() in ("y", "yes") if answer else None


def is_at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def is_piped_to() -> bool:
    """As an MCP client starts a server. Standard input and output are then the command's alone."""
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


@contextmanager
def terminal() -> Iterator[Terminal | None]:
    """None if there is nobody to ask."""
    found = Terminal(sys.stdin) if is_at_terminal() else None
    with ExitStack() as stack:
        if found is None and is_piped_to():
            keys, screen = ("CONIN$", "CONOUT$") if sys.platform == "win32" else ("/dev/tty",) * 2
            with suppress(OSError):
                questions = stack.enter_context(open(screen, "w", errors="replace"))  # noqa: PTH123
                # A job in the background is stopped if it reads.
                if sys.platform == "win32" or os.tcgetpgrp(questions.fileno()) == os.getpgrp():
                    # Never closed, as that would wait for a question that is left unanswered.
                    found = Terminal(open(keys, errors="replace"), questions)  # noqa: PTH123, SIM115
        yield found
