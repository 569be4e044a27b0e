"""Starting a command, and ending it with everything that it has started."""

import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from mobile_explorer_core._basics.errors import UsageError

#: Time for the agent to write its own report, once it has been asked to end.
_GRACE_SECONDS = 3.0
#: One that was being started as its parent was killed is found by the next sweep.
_MOST_SWEEPS = 5
_MARK_VARIABLE = "MOBILE_EXPLORER_COMMAND"
# It waits to be marked, leaves a watchdog in its group, and only then becomes the command. The
# watchdog reads from a pipe that only we hold open, so it wakes however we end.
_GUARDED = """
read marked </dev/fd/{pipe} || exit
(trap '' HUP INT TERM; /bin/sh -c 'read end; kill -s KILL 0' </dev/fd/{pipe} >/dev/null 2>&1 &)
exec "$@"
"""
#: A shell drops other variables, and macOS takes the linker's from it.
_PASSES_A_SHELL = re.compile(r"(?!LD_|DYLD_)[A-Za-z_]\w*", re.ASCII)
#: cmd.exe reads a batch file's arguments again. Only one with a space is given quotes.
_READ_BY_CMD = re.compile(r'["%\r\n]|\A\S*[&|<>^]\S*\Z')


def find_program(name: str, folder: Path | None, path: str | None = None) -> str | None:
    here = Path(folder or "", name).absolute()
    beside = shutil.which(here.name, path=here.parent)
    return beside if Path(name).name != name else shutil.which(name, path=path) or beside


@contextmanager
def running(
    arguments: list[str], environment: dict[str, str], folder: Path | None, **streams: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """The command, with all that it has started, ends with this block or with our process."""
    family, name = _Family(), arguments[0]
    environment = environment | {_MARK_VARIABLE: str(family.mark)}
    with ExitStack() as stack:
        lifeline: tuple[int, ...] = ()
        if sys.platform == "win32":
            arguments = windows_arguments(arguments, folder, environment.get("PATH"))
        else:
            lifeline = os.pipe()
            for end in lifeline:
                stack.callback(os.close, end)
            arguments = _guarded(arguments, environment, lifeline[0])
        try:
            process = subprocess.Popen(
                arguments,
                env=environment,
                pass_fds=lifeline[:1],
                cwd=folder,
                # Ctrl-C is ours to act on: a probe must come back before the agent is ended.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                **streams,
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UsageError(f"Cannot run {name!r}: {reason}.") from error
        stack.callback(family.end, process)
        if lifeline:
            family.limit(process)
            os.write(lifeline[1], b"\n")
        yield process


def windows_arguments(arguments: list[str], folder: Path | None, path: str | None) -> list[str]:
    """Given a bare name, Windows looks beside our own Python first, and only for an .exe."""
    program = find_program(arguments[0], folder, path) or arguments[0]
    if program.lower().endswith((".cmd", ".bat")) and any(map(_READ_BY_CMD.search, arguments[1:])):
        raise UsageError(
            f"{Path(program).name} is a batch file, which would obey the quotes, %, & or the like "
            "in an argument. Leave them out, or start the program itself, as in: node main.js"
        )
    return [program, *arguments[1:]]


def _guarded(arguments: list[str], environment: dict[str, str], pipe: int) -> list[str]:
    lost = [f"{name}={x}" for name, x in environment.items() if not _PASSES_A_SHELL.fullmatch(name)]
    shell = ["/bin/sh", "-c", _GUARDED.format(pipe=pipe), "mobile-explorer"]
    return [*shell, *(["/usr/bin/env", *lost] if lost else []), *arguments]


class _Family:
    """A daemon leaves its parent and its group, so it is known by a mark that it inherits."""

    def __init__(self) -> None:
        self.mark = 2**60 + secrets.randbits(59)
        self._limited = False

    def limit(self, process: subprocess.Popen[bytes]) -> None:
        """Linux no longer enforces the limit on locks, which outlasts an emptied environment."""
        if sys.platform == "linux":
            with suppress(psutil.Error, OSError, ValueError):
                limits = self.mark, psutil.RLIM_INFINITY
                psutil.Process(process.pid).rlimit(psutil.RLIMIT_LOCKS, limits)
                self._limited = True

    def end(self, process: subprocess.Popen[bytes]) -> None:
        family = self._members()
        if process.poll() is None:
            with suppress(psutil.Error):
                family += psutil.Process(process.pid).children(recursive=True)
            if sys.platform == "win32":
                process.terminate()
            else:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
            process.kill()
            process.wait()
        for _ in range(_MOST_SWEEPS):
            for member in family:
                with suppress(psutil.Error):
                    member.kill()
            if not (family := self._members()):
                return

    def _members(self) -> list[psutil.Process]:
        return [each for each in psutil.process_iter() if self._is_marked(each)]

    def _is_marked(self, process: psutil.Process) -> bool:
        with suppress(psutil.Error, OSError):
            if sys.platform == "linux" and self._limited:
                marked = process.rlimit(psutil.RLIMIT_LOCKS)[0] == self.mark
                return marked and process.status() != psutil.STATUS_ZOMBIE
            return process.environ().get(_MARK_VARIABLE) == str(self.mark)
        return False
