"""The agent's shell lines: what is in one, and the line to run when part of it is left out."""

import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from mobile_explorer_core._attach.adb.command_names import described, name_of
from mobile_explorer_core._attach.adb.own_files import OwnFiles
from mobile_explorer_core._attach.adb.reading import Reading, depends_on_screen, is_plain_typing
from mobile_explorer_core._devices.adb_server.finger import Finger
from mobile_explorer_core._devices.adb_server.meaning import (
    DISPENSABLE_SERVER,
    UNKNOWN,
    Meaning,
    meaning_of_command,
    plain_words,
)
from mobile_explorer_core._devices.adb_server.shell_line import (
    LAST_STATUS,
    Command,
    ShellSyntaxError,
    split_line,
)
from mobile_explorer_core._screens.actions import Action

#: ADB Keyboard's clients send a broadcast again unless they hear this.
_BROADCAST_DONE = "echo 'Broadcast completed: result=-1'"
_TOUCH = re.compile(r"\b(?:tap|motionevent DOWN) (\d{1,5})(?:\.\d*)? (\d{1,5})")
_TEXT = re.compile(r"(?:\binput text|--es msg) (.+)")


def read_line(line: str, files: OwnFiles | None = None, finger: Finger | None = None) -> Reading:
    """`files` and `finger` are left as the line would leave them."""
    try:
        commands = split_line(line)
    except ShellSyntaxError:
        name = name_of(line.split())
        risk = f"run a script that begins with `{name}`"
        return Reading(acts=True, unknown=(name,), guesses=_guesses(line), risk=risk)
    reader = _LineReader(files or OwnFiles(), finger or Finger())
    for command in commands:
        reader.add(command)
    return reader.reading()


class _LineReader:
    def __init__(self, files: OwnFiles, finger: Finger) -> None:
        self._files = files
        self._finger = finger
        self._earlier_finger = finger.start
        self._so_far = Reading()
        self._unknown: list[Command] = []
        self._moved_on = False

    def add(self, command: Command) -> None:
        words, so_far, was_down = plain_words(command.words), self._so_far, self._finger.start
        meaning = self._with_gesture(meaning_of_command(command.words))
        if meaning.kind == "unknown" or not _keeps_to_its_own(command, meaning, self._files):
            self._unknown.append(command)
        if words[:1] == ["sleep"]:
            with suppress(ValueError):
                self._finger.wait(float("".join(words[1:])))
        lands = self._finger.start is not was_down and self._finger.start is not None
        aimed = (x for x in meaning.actions if depends_on_screen(x) and not is_plain_typing(x))
        begins = lands if meaning.touch else any(aimed) or bool(meaning.focus_use)
        # Typing turns a microphone into Send, and brings up suggestions.
        touches = begins and (meaning.touch or any(each.point for each in meaning.actions))
        typed = any(each.kind == "type" for each in so_far.actions)
        unrecorded = meaning.kind == "input" and not meaning.actions
        self._so_far = replace(
            so_far,
            actions=so_far.actions + meaning.actions,
            kinds=so_far.kinds | {meaning.kind},
            unrecorded=so_far.unrecorded + (described(command),) * unrecorded,
            focus_use=meaning.focus_use or so_far.focus_use,
            lifts=so_far.lifts or bool(meaning.actions and was_down and self._is_earlier(was_down)),
            unseen=so_far.unseen or (begins and self._moved_on) or bool(touches and typed),
        )
        typing = meaning.focus_use == "edit" or all(map(is_plain_typing, meaning.actions))
        self._moved_on |= words[:1] == ["sleep"] or meaning.kind == "unknown"
        self._moved_on |= (unrecorded and meaning.focus_use != "edit") or not typing

    def reading(self) -> Reading:
        so_far, unknown, start = self._so_far, self._unknown, self._finger.start
        lands = None if self._is_earlier(start) else start
        shown = " and ".join(f"`{each}`" for each in dict.fromkeys(map(described, unknown)))
        return replace(
            so_far,
            acts=bool(so_far.actions or so_far.unrecorded or unknown or lands),
            unknown=tuple(name_of(each.words) for each in unknown),
            guesses=_guesses("\n".join(" ".join(each.words) for each in unknown)),
            risk=shown and f"run {shown}",
            lands=lands,
        )

    def _is_earlier(self, finger: object) -> bool:
        return finger is self._earlier_finger

    def _with_gesture(self, meaning: Meaning) -> Meaning:
        try:
            gesture = self._finger.feed(meaning.touch) if meaning.touch else None
        except ValueError:
            return UNKNOWN
        return replace(meaning, actions=(gesture,)) if gesture else meaning


def _keeps_to_its_own(command: Command, meaning: Meaning, files: OwnFiles) -> bool:
    look = meaning.kind in ("screenshot", "tree")
    written = [path for sign, path in command.redirects if sign != "<"]
    return all(map(files.may_remove, meaning.removed)) and all(
        files.may_write(path, look) for path in (meaning.path, *meaning.written, *written)
    )


def without_inputs(line: str, files: OwnFiles | None = None) -> str:
    """The rest still runs, as the agent may wait for its output."""

    def left_out(command: Command) -> str | None:
        meaning = meaning_of_command(command.words)
        acts = meaning.kind in ("input", "touch", "unknown")
        if not acts and _keeps_to_its_own(command, meaning, files or OwnFiles()):
            return None
        return _BROADCAST_DONE if "broadcast" in command.words[:3] else "true"

    try:
        return joined(split_line(line), left_out)
    except ShellSyntaxError:
        return "true"


def rewritten(line: str, change: Callable[[Sequence[str]], str | None]) -> str:
    """`change` gives what is to run in a command's place, if anything is."""

    def changed(command: Command) -> str | None:
        instead = change(command.words)
        return instead and " ".join([instead, *_redirects(command)])

    return joined(split_line(line), changed)


def joined(
    commands: Sequence[Command], change: Callable[[Command], str | None] = lambda command: None
) -> str:
    parts, joint_needed = [], False
    for command in commands:
        whole = " ".join([*map(_quoted, command.words), *_redirects(command)])
        parts += [command.joint] * joint_needed + [change(command) or whole]
        parts += ["&"] * command.background
        joint_needed = not command.background
    return " ".join(parts)


def pipelines(line: str) -> list[list[Command]]:
    """The parts of a line that can run one after another, each in a shell of its own."""
    found: list[list[Command]] = []
    for command in (commands := split_line(line)):
        if command.background or command.words[0] in ("cd", "exit"):
            return [commands]
        if command.joint != "|":
            found.append([])
        found[-1].append(command)
    return found


def without_dispensable_server(line: str) -> str:
    """What went through that server could be neither recorded nor judged."""

    def left_out(words: Sequence[str]) -> str | None:
        return "true" if DISPENSABLE_SERVER in words else None

    if DISPENSABLE_SERVER in line:
        with suppress(ShellSyntaxError):
            return rewritten(line, left_out)
    return line


def starts_a_driver(line: str) -> bool:
    """Whether it may want the phone's one slot for automation, for as long as it runs."""
    return bool(
        re.search(r"\b(am|activity) instrument\b|\bapp_process|\buiautomator runtest", line)
    )


def _redirects(command: Command) -> list[str]:
    return [sign + (path and _quoted(path)) for sign, path in command.redirects]


def _guesses(text: str) -> tuple[Action, ...]:
    plain = re.sub(r"""["'\\]""", "", text)
    taps = (Action("tap", (int(x), int(y))) for x, y in _TOUCH.findall(plain))
    typed = (Action("type", text=x.replace("%s", " ").rstrip(" &")) for x in _TEXT.findall(plain))
    return (*taps, *typed)


def _quoted(word: str) -> str:
    return "$?".join(part and shlex.quote(part) for part in word.split(LAST_STATUS)) or "''"
