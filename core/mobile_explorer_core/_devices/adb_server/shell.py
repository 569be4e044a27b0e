"""Runs a shell line for a simulated phone. Nothing in it ever reaches this computer's shell."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._devices.adb_server.meaning import plain_words
from mobile_explorer_core._devices.adb_server.shell_line import (
    LAST_STATUS,
    Command,
    ShellSyntaxError,
    split_line,
)
from mobile_explorer_core._devices.adb_server.storage import Storage, StorageFullError

#: Agents join two or three. Each may take a screenshot, so a line of thousands would take hours.
MAX_COMMANDS = 100
#: Several raw screenshots.
MAX_OUTPUT = 64_000_000
#: Agents look for two or three names at once.
_LONGEST_PATTERN = 300


@dataclass(frozen=True, slots=True)
class Output:
    data: bytes = b""
    errors: bytes = b""
    status: int = 0


def said(*lines: str) -> Output:
    return Output(_encode(lines))


def complaint(text: str, status: int = 1) -> Output:
    return Output(errors=_encode((text,)), status=status)


def run_line(line: str, files: Storage, run: Callable[[list[str]], Output], merged: bool) -> Output:
    """`run` gets each command that is Android's own, and not a tool for text or files.

    Without shell v2 there is one stream, into which errors are `merged` as they come.
    """
    try:
        commands = split_line(line)
    except ShellSyntaxError as error:
        return complaint(f"/system/bin/sh: syntax error, or more than is simulated: {error}")
    if len(commands) > MAX_COMMANDS:
        return complaint(f"/system/bin/sh: a line holds at most {MAX_COMMANDS} commands")
    data, errors, last, skipping = bytearray(), bytearray(), Output(), False
    for command, joint in zip(commands, [*(c.joint for c in commands[1:]), ";"], strict=False):
        if command.joint != "|":
            skipping = command.joint == ("&&" if last.status else "||")
        if skipping:
            continue
        words = [word.replace(LAST_STATUS, str(last.status)) for word in command.words]
        piped = last.data if command.joint == "|" else b""
        try:
            piped = next((files.read(x) for sign, x in command.redirects if sign == "<"), piped)
            last = _redirect(_tool(plain_words(words), piped, files) or run(words), command, files)
        except FileNotFoundError as error:
            last = complaint(f"{words[0]}: {error}: No such file or directory")
        except (StorageFullError, ExplorerError) as error:
            last = complaint(f"{words[0]}: {error}")
        data += b"" if joint == "|" else last.data
        (data if merged else errors).extend(last.errors)
        if len(data) > MAX_OUTPUT:
            return complaint(f"/system/bin/sh: the output is over {MAX_OUTPUT // 10**6} MB")
    return Output(bytes(data), bytes(errors), last.status)


def _redirect(output: Output, command: Command, files: Storage) -> Output:
    places = {"1": "1", "2": "2"}
    for sign, path in (each for each in command.redirects if each[0] != "<"):
        for stream in {"2": "2", "&": "12"}.get(sign[0], "1"):
            places[stream] = path or places.get(sign[-1], "/dev/null")
        if path and path != "/dev/null":
            files.write(path, files.read(path) if ">>" in sign and path in files else b"")
    shown = {"1": b"", "2": b""}
    for place, data in ((places["1"], output.data), (places["2"], output.errors)):
        if place in shown:
            shown[place] += data
        elif place != "/dev/null":
            files.write(place, files.read(place) + data)
    return Output(shown["1"], shown["2"], output.status)


def _tool(words: list[str], piped: bytes, files: Storage) -> Output | None:
    operands = [word for word in words[1:] if not word.startswith("-")]
    match words:
        case [] | ["true" | "chmod" | "mkdir" | "exit" | "cd", *_]:
            return Output()
        case ["false"]:
            return Output(status=1)
        case ["echo", "-n", *rest]:
            return Output(said(" ".join(rest)).data[:-1])
        case ["echo", *rest]:
            return said(" ".join(rest))
        case ["cat", *_] if len(operands) < 2:
            return Output(files.read(operands[0]) if operands else piped)
        case ["md5sum", path]:
            digest = hashlib.md5(files.read(path), usedforsecurity=False).hexdigest()
            return said(f"{digest}  {path}")
        case ["ls", *_] if len(operands) == 1:
            return said(*(operands if operands[0] in files else files.names_in(operands[0])))
        case ["rm", *_]:
            for path in operands:
                files.remove(path)
            return Output()
        case ["mv" | "cp" as tool, *_] if len(operands) == 2:
            content = files.read(operands[0])
            if tool == "mv":
                files.remove(operands[0])
            files.write(files.place_for(*operands), content)
            return Output()
        case ["touch", *_]:
            for path in operands:
                files.write(path, files.read(path) if path in files else b"")
            return Output()
        case ["test" | "[", "-e" | "-f" | "-s", path, *_]:
            return Output(status=int(path not in files))
        case ["pkill" | "pidof" | "pgrep" | "killall", *_]:
            return Output(status=1)
        case ["grep" | "egrep", *_] if len(operands) >= 1:
            return _grep(words[1:], piped)
        case ["head" | "tail" as end, *rest] if re.fullmatch(r"(-n?\d{1,9})?", "".join(rest)):
            count, lines = int("".join(rest).lstrip("-n") or 10), piped.splitlines(keepends=True)
            kept = lines[:count] if end == "head" else lines[max(0, len(lines) - count) :]
            return Output(b"".join(kept))
    return None


def _grep(words: list[str], piped: bytes) -> Output:
    """Plain words, with `|` between them and `.*` within: a client's pattern is never compiled."""
    flags = "".join(word for word in words[:-1] if word.startswith("-"))
    if set(flags) - set("-EFeimv1") or {word[:1] for word in words[:-1]} - {"-", "1"}:
        return complaint("grep: only -E, -F, -i, -v and -m1 on a pipe are simulated", 2)
    if len(words[-1]) > _LONGEST_PATTERN:
        return complaint(f"grep: a pattern holds at most {_LONGEST_PATTERN} characters", 2)
    fold = str.lower if "i" in flags else str
    choices = [each.split(".*") for each in re.sub(r"[\\()]", "", fold(words[-1])).split("|")]
    lines = [
        line
        for line in piped.decode(errors="replace").splitlines()
        for folded in [fold(line)]
        if any(_holds(folded, parts) for parts in choices) != ("v" in flags)
    ]
    return said(*lines[: 1 if "m" in flags else None]) if lines else Output(status=1)


def _holds(line: str, parts: list[str]) -> bool:
    at = 0
    for part in parts:
        if (at := line.find(part, at)) < 0:
            return False
        at += len(part)
    return True


def _encode(lines: tuple[str, ...]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")
