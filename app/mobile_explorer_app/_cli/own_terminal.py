"""Where a person is asked, when another program talks to the attached command through us."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import TextIO


@dataclass(frozen=True)
class Terminal:
    answers: TextIO
    questions: TextIO | None = None
    """None for standard error."""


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
    found = Terminal(sys.stdin) if sys.stdin is not None and sys.stdin.isatty() else None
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
