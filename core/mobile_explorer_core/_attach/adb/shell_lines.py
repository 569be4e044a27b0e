"""The agent's shell lines: what is in one, and the line to run when part of it is left out."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mobile_explorer_core._actions import Action
from mobile_explorer_core._devices.adb_server.meaning import (
    UNKNOWN,
    meaning_of_command,
    plain_words,
)
from mobile_explorer_core._devices.adb_server.shell_line import (
    LAST_STATUS,
    Command,
    ShellSyntaxError,
    split_line,
)

#: These act on the phone even in a form that we have no action for, so a pause holds them too.
_ACTING = re.compile(
    r"\b(input (-d|[a-z]+)|sendevent|monkey|am (start|broadcast|force-stop)|pm clear|yadb)\b"
)
#: Programs whose second word says what they do, and is never text that somebody typed.
_WITH_VERBS = ("am", "pm", "cmd", "input", "settings", "content", "svc", "wm", "ime", "appops")
#: ADB Keyboard's clients send a broadcast again unless they hear this.
_BROADCAST_DONE = ("echo", "Broadcast completed: result=-1")
_DEEPEST_SHELL = 3


@dataclass(frozen=True, slots=True)
class Reading:
    actions: tuple[Action, ...] = ()
    acts: bool = False
    """Whether it holds an input, with or without an action."""
    kinds: frozenset[str] = frozenset()
    unknown: tuple[str, ...] = ()
    """The names of the commands that were not understood. Their arguments may be a password."""


def read_line(line: str) -> Reading:
    try:
        commands = [command.words for command in _commands(line)]
    except ShellSyntaxError:
        return Reading(acts=bool(_ACTING.search(line)), unknown=(_name(line.split()),))
    meanings = [meaning_of_command(words) for words in commands]
    unknown = [words for words, each in zip(commands, meanings, strict=True) if each == UNKNOWN]
    actions = tuple(action for meaning in meanings for action in meaning.actions)
    return Reading(
        actions,
        bool(actions) or any(map(_acts, unknown)),
        frozenset(meaning.kind for meaning in meanings),
        tuple(map(_name, unknown)),
    )


def without_inputs(line: str) -> str:
    """The rest still runs, as the agent may wait for its output."""

    def harmless(words: Sequence[str]) -> Sequence[str]:
        if meaning_of_command(words).kind not in ("input", "unknown"):
            return words
        return _BROADCAST_DONE if "broadcast" in words[:3] else ("true",)

    try:
        return rewritten(line, harmless)
    except ShellSyntaxError:
        return "true"


def rewritten(line: str, change: Callable[[Sequence[str]], Sequence[str]]) -> str:
    parts = []
    for command in _commands(line):
        parts += [command.joint, *map(_quoted, change(command.words))]
        parts += [sign + (path and _quoted(path)) for sign, path in command.redirects]
    return " ".join(parts[1:])


def _commands(line: str, depth: int = 0) -> list[Command]:
    """Some clients wrap a whole line in `sh -c`."""
    commands = split_line(line)
    match [(plain_words(command.words), command.redirects) for command in commands]:
        case [(["sh", "-c", inner], ())] if depth < _DEEPEST_SHELL:
            return _commands(inner, depth + 1)
    return commands


def _acts(words: Sequence[str]) -> bool:
    plain = plain_words(words)
    return "-screenshot" not in plain and bool(_ACTING.search(" ".join(plain)))


def _name(words: Sequence[str]) -> str:
    plain = plain_words(words)
    return " ".join(plain[: 2 if plain and plain[0] in _WITH_VERBS else 1])[:60]


def _quoted(word: str) -> str:
    return "$?".join(part and shlex.quote(part) for part in word.split(LAST_STATUS)) or "''"
