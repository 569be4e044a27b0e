"""What a command is called in a note or a question. Its arguments may hold a password."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from mobile_explorer_core._devices.adb_server.meaning import java_class, plain_words
from mobile_explorer_core._devices.adb_server.shell_line import Command

#: Programs whose second word says what they do, and is never text that somebody typed.
_WITH_VERBS = {"am", "pm", "cmd", "input", "settings", "content", "svc", "wm", "ime", "appops"}
_WITH_VERBS |= {"service", "dumpsys"}
_WITH_PATHS = ("rm", "rmdir", "mv", "cp", "touch", "chmod", "find", "screencap", "uiautomator")
#: Options, paths, packages, intents and key names. Any other argument may be a password.
_TELLING = re.compile(
    r"--?[a-zA-Z-]{1,20}|/.*|[a-z]+(\.\w+)+(/[\w.$]+)?|KEYCODE_\w+"
    r"|(content://|https?://|tel:|smsto:|sms:|mailto:)[^?#]*"
)
_MOST_SHOWN = 200
_PROGRAM = re.compile(r"[\w./-]+")


def name_of(words: Sequence[str]) -> str:
    plain = plain_words(list(dropwhile(lambda word: "=" in word, words)))
    if plain[:1] == ["app_process"]:
        return f"app_process {java_class(plain[1:])[0]}"[:80]
    program = "".join(_PROGRAM.findall("".join(plain[:1]))[:1]) or "?"
    return " ".join([program, *plain[1 : 2 if program in _WITH_VERBS else 1]])[:60]


def described(command: Command) -> str:
    """Enough for a person to decide by, and fit to be stored."""
    plain, name = plain_words(command.words), name_of(command.words)
    program = name.partition(" ")[0]
    shown = [name]
    rest = plain[len(name.split()) :] if program in (*_WITH_VERBS, *_WITH_PATHS) else []
    is_key = plain[:2] in (["input", "keyevent"], ["input", "keycombination"]) and len(rest) < 3
    # What is set is told, but not its value.
    naming = {"settings": 2, "cmd": 1, "svc": 1, "dumpsys": 1, "service": 1}.get(program, 0)
    for at, word in enumerate(rest):
        is_value = at > 1 and rest[at - 2].startswith(("-e", "--e"))
        tells = is_key or at < naming or (_TELLING.fullmatch(word) and not is_value and not naming)
        shown += [word] if tells and name != "input text" else ["…"] * (shown[-1] != "…")
    shown += [f"> {path}" for sign, path in command.redirects if path and sign != "<"]
    return " ".join(shown).encode(errors="replace").decode()[:_MOST_SHOWN]
