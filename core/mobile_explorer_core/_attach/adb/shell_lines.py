"""The agent's shell lines: what is in one, and the line to run when part of it is left out."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mobile_explorer_core._devices.adb_server.meaning import (
    UNKNOWN,
    meaning_of_command,
    plain_words,
)
from mobile_explorer_core._devices.adb_server.shell_line import (
    LAST_STATUS,
    ShellSyntaxError,
    split_line,
)
from mobile_explorer_core._screens.actions import Action

#: These act on the phone even in a form that we have no action for, so a pause holds them too.
_ACTING = re.compile(
    r"\b(input (-d|[a-z]+)|sendevent|monkey|am (start|broadcast|force-stop)|pm clear|yadb)\b"
    r"|> ?/dev/input/"
)
#: Programs whose second word says what they do, and is never text that somebody typed.
_WITH_VERBS = ("am", "pm", "cmd", "input", "settings", "content", "svc", "wm", "ime", "appops")
#: ADB Keyboard's clients send a broadcast again unless they hear this.
_BROADCAST_DONE = "echo 'Broadcast completed: result=-1'"
_TOUCH = re.compile(r"\b(?:tap|motionevent DOWN) (\d{1,5})(?:\.\d*)? (\d{1,5})")
_TEXT = re.compile(r"(?:\binput text|--es msg) (.+)")


@dataclass(frozen=True, slots=True)
class Reading:
    actions: tuple[Action, ...] = ()
    acts: bool = False
    """Whether it holds an input, with or without an action."""
    kinds: frozenset[str] = frozenset()
    unknown: tuple[str, ...] = ()
    """The names of the commands that were not understood. Their arguments may be a password."""
    guesses: tuple[Action, ...] = ()
    """What those commands seem to touch or type."""


def read_line(line: str) -> Reading:
    try:
        commands = [command.words for command in split_line(line)]
    except ShellSyntaxError:
        acts = bool(_ACTING.search(line))
        return Reading(acts=acts, unknown=(_name(line.split()),), guesses=_guesses(line))
    meanings = [meaning_of_command(words) for words in commands]
    unknown = [words for words, each in zip(commands, meanings, strict=True) if each == UNKNOWN]
    actions = tuple(action for meaning in meanings for action in meaning.actions)
    return Reading(
        actions,
        bool(actions) or any(map(_acts, unknown)),
        frozenset(meaning.kind for meaning in meanings),
        tuple(map(_name, unknown)),
        _guesses("\n".join(map(" ".join, unknown))),
    )


def without_inputs(line: str) -> str:
    """The rest still runs, as the agent may wait for its output."""

    def harmless(words: Sequence[str]) -> str | None:
        if meaning_of_command(words).kind not in ("input", "unknown"):
            return None
        return _BROADCAST_DONE if "broadcast" in words[:3] else "true"

    try:
        return rewritten(line, harmless)
    except ShellSyntaxError:
        return "true"


def rewritten(line: str, change: Callable[[Sequence[str]], str | None]) -> str:
    """`change` gives what is to run in a command's place, if anything is."""
    parts = []
    for command in split_line(line):
        parts += [command.joint, change(command.words) or " ".join(map(_quoted, command.words))]
        parts += [sign + (path and _quoted(path)) for sign, path in command.redirects]
    return " ".join(parts[1:])


def _guesses(text: str) -> tuple[Action, ...]:
    plain = re.sub(r"""["'\\]""", "", text)
    taps = (Action("tap", (int(x), int(y))) for x, y in _TOUCH.findall(plain))
    typed = (Action("type", text=x.replace("%s", " ").rstrip(" &")) for x in _TEXT.findall(plain))
    return (*taps, *typed)


def _acts(words: Sequence[str]) -> bool:
    plain = plain_words(words)
    return "-screenshot" not in plain and bool(_ACTING.search(" ".join(plain)))


def _name(words: Sequence[str]) -> str:
    plain = plain_words(words)
    return " ".join(plain[: 2 if plain and plain[0] in _WITH_VERBS else 1])[:60]


def _quoted(word: str) -> str:
    return "$?".join(part and shlex.quote(part) for part in word.split(LAST_STATUS)) or "''"
