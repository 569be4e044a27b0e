"""What a shell command or a uiautomator2 call means, in our own actions."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from mobile_explorer_core._devices.adb.key_codes import KEYS
from mobile_explorer_core._screens.actions import Action, ActionKind, Point

Kind = Literal["read", "chore", "tree", "screenshot", "input", "unknown"]

#: A finger that stays put for this long makes a long press, by Android's default.
_LONG_PRESS_SECONDS = 0.4
#: A finger that moves no further has stayed put: Android's slop, on a small screen.
_SLOP_PIXELS = 8
#: Agents empty a field with dozens of deletes in one command. A few are a correction.
_DELETES_THAT_CLEAR = 20
_STEPS_A_SECOND = 200
#: Far off any screen, and short of overflowing Android's integers.
_LARGEST_NUMBER = 1e9

_NAMED_KEYS = {"HOME": 3, "BACK": 4, "SPACE": 62, "ENTER": 66, "DEL": 67, "FORWARD_DEL": 112}
_NAMED_KEYS |= {"CTRL_LEFT": 113, "MOVE_HOME": 122, "MOVE_END": 123, "NUMPAD_ENTER": 160}
_KEY_ACTIONS: dict[int, ActionKind] = {3: "home", 4: "back", 66: "enter", 160: "enter"}
_DELETES, _CURSOR_JUMPS = {67, 112}, {122, 123}
_CHARACTERS = {(code, bool(meta)): character for character, (code, meta) in KEYS.items()}
_INPUT_SOURCES = {"touchscreen", "keyboard", "mouse", "stylus", "touchpad", "dpad"}

_OUTPUTS = {"", "/dev/null", "/dev/tty", "/dev/stdout"}

#: The first words of commands that change nothing.
_READS = (
    *("cat", "cut", "df", "dumpsys", "echo", "egrep", "false", "getprop", "grep", "head", "id"),
    *("ls", "md5sum", "pidof", "printf", "ps", "sleep", "sort", "stat", "tail", "test", "tr"),
    *("true", "uname", "wc", "which", "base64", "content query", "ime list", "settings get"),
    *("settings list", "pm list", "pm path", "pm dump", "pm resolve-activity"),
    "pm query-activities",
)
#: And of those with which an agent sets itself up or tidies up, leaving the apps alone.
_CHORES = ("rm", "mkdir", "chmod", "ime set", "ime enable", "ime disable", "ime reset")
_READING_CALLS = {"deviceInfo", "exist", "count", "objInfo", "objInfoOfAllInstances", "getText"}
_READING_CALLS |= {"getClipboard", "getLastToast", "getUiObject", "removeUiObject", "ping"}
_READING_CALLS |= {"waitForExists", "waitUntilGone", "waitForIdle", "waitForWindowUpdate"}


@dataclass(frozen=True, slots=True)
class Meaning:
    kind: Kind
    """Only an `input` has actions. What is `unknown` may well be an input too."""
    actions: tuple[Action, ...] = ()
    path: str = ""
    """The file on the phone that a screenshot or a tree goes to; empty for the output."""


READ, CHORE, UNKNOWN = Meaning("read"), Meaning("chore"), Meaning("unknown")
_CLEAR = Action("type", clear=True)


def meaning_of_command(words: Sequence[str]) -> Meaning:
    words = plain_words(words)
    try:
        match words:
            case ["input", *rest]:
                return _input_command(rest)
            case ["am", "broadcast", *rest]:
                return _broadcast(rest)
            case ["am", "start" | "start-activity", *rest]:
                return _start(rest)
            case ["monkey", *rest, "1"] if package := option(rest, "-p"):
                return _input(Action("open_app", text=package))
            case ["app_process", *_, "-keyboard", text] if "yadb" in " ".join(words[:-2]):
                return _input(Action("type", text=text.replace("\\n", "\n")))
            case ["app_process", *_, "-keyboardClear"]:
                return _input(_CLEAR)
            case ["screencap", *rest]:
                return Meaning("screenshot", path=_last_path(rest))
            case ["uiautomator", "dump", *rest]:
                path = _last_path(rest) or "/sdcard/window_dump.xml"
                return Meaning("tree", path="" if path in _OUTPUTS else path)
            case ["rm", *rest] if any(word[:1] == "-" and "r" in word.lower() for word in rest):
                return UNKNOWN
            case ["wm", "size" | "density"] | ["date"]:
                return READ
            case ["date", form] if form.startswith("+"):
                return READ
    except ValueError:
        return UNKNOWN
    beginnings = {" ".join(words[:1]), " ".join(words[:2])}
    if beginnings.intersection(_READS):
        return READ
    return CHORE if beginnings.intersection(_CHORES) else UNKNOWN


def meaning_of_call(method: str, params: object, clipboard: str | None = None) -> Meaning:
    """`clipboard` is the text last given to `setClipboard`, which a paste types."""
    try:
        match method, params:
            case "click", [x, y]:
                return _input(Action("tap", _point(x, y)))
            case "click", [x, y, held]:
                return _input(_touch(_point(x, y), _number(held) / 1000))
            case "swipe" | "drag", [x, y, to_x, to_y, steps]:
                seconds = _number(steps) / _STEPS_A_SECOND
                return _input(_stroke(_point(x, y), _point(to_x, to_y), seconds, method == "drag"))
            case "pressKey", [str(name)]:
                return _keys([name.upper()])
            case "pressKeyCode", [int(code)]:
                return _keys([str(code)])
            case "pressKeyCode", [int(code), int(meta)] if not meta & ~0xC1:
                return _keys([str(code)], shift=bool(meta))
            case "pasteClipboard", _ if clipboard is not None:
                return _input(Action("type", text=clipboard))
            case "clearInputText", _:
                return _input(_CLEAR)
            case "setText", [{"focused": True}, str(text)]:
                return _input(Action("type", text=text, clear=True))
            case "takeScreenshot", _:
                return Meaning("screenshot")
            case "dumpWindowHierarchy", _:
                return Meaning("tree")
            case "setClipboard", _:
                return CHORE
    except ValueError:
        return UNKNOWN
    return READ if method in _READING_CALLS else UNKNOWN


def plain_words(words: Sequence[str]) -> list[str]:
    """The usual spelling of a command: no variables before it, no folder, no `toybox` or `cmd`."""
    first = next((at for at, word in enumerate(words) if "=" not in word), len(words))
    plain = [word.removeprefix("/system/bin/") for word in words[first : first + 1]]
    plain += words[first + 1 :]
    match plain:
        case ["toybox" | "busybox", *rest]:
            return rest
        case ["cmd", "package" | "activity" | "input" | "settings" as service, *rest]:
            return [{"package": "pm", "activity": "am"}.get(service, service), *rest]
    return plain


def option(words: Sequence[str], *names: str) -> str:
    """The word after the first of these names, or nothing."""
    return next((value for name, value in pairwise(words) if name in names), "")


def _input(*actions: Action) -> Meaning:
    # Bytes that are not UTF-8 arrive as lone surrogates, which can be neither drawn nor stored.
    sound = (replace(each, text=each.text.encode(errors="replace").decode()) for each in actions)
    return Meaning("input", tuple(sound))


def _input_command(words: Sequence[str]) -> Meaning:
    words = words[1:] if words and words[0] in _INPUT_SOURCES else words
    match words[2:] if list(words[:2]) == ["-d", "0"] else words:
        case ["tap", x, y]:
            return _input(Action("tap", _point(x, y)))
        case ["swipe" | "draganddrop" as how, x, y, to_x, to_y, *lasts] if len(lasts) < 2:
            seconds = _number(lasts[0]) / 1000 if lasts else 0.3
            return _input(_stroke(_point(x, y), _point(to_x, to_y), seconds, how != "swipe"))
        case ["text", text, *_]:
            return _input(Action("type", text=text.replace("%s", " ")))
        case ["keyevent", "--delay", _, *keys] | ["keyevent", *keys] if keys:
            return _keys(keys)
    return UNKNOWN


def key_code(key: str) -> int | None:
    """The number of a key that is given as `4`, `BACK` or `KEYCODE_BACK`."""
    if key.isascii() and key.isdigit() and len(key) < 4:
        return int(key)
    name = key.removeprefix("KEYCODE_")
    return KEYS[name.lower()][0] if name.lower() in KEYS else _NAMED_KEYS.get(name)


def _keys(keys: Sequence[str], shift: bool = False) -> Meaning:
    codes = [key_code(key) for key in keys]
    deletes = sum(code in _DELETES for code in codes)
    if deletes >= _DELETES_THAT_CLEAR and set(codes) <= _DELETES | _CURSOR_JUMPS:
        return _input(_CLEAR)
    actions = []
    for code in codes:
        if code in _KEY_ACTIONS:
            actions.append(Action(_KEY_ACTIONS[code]))
        elif code is not None and (code, shift) in _CHARACTERS:
            actions.append(Action("type", text=_CHARACTERS[code, shift]))
        else:
            return UNKNOWN
    return _input(*actions)


def _broadcast(words: Sequence[str]) -> Meaning:
    """The broadcasts of ADB Keyboard, and of uiautomator2's keyboard."""
    text = option(words, "msg", "text")
    match option(words, "-a"):
        case "ADB_INPUT_TEXT" | "ADB_INPUT_B64" if not text:
            # Open-AutoGLM wakes the keyboard this way.
            return CHORE
        case "ADB_INPUT_TEXT":
            return _input(Action("type", text=text))
        case "ADB_INPUT_B64" | "ADB_KEYBOARD_INPUT_TEXT":
            return _input(Action("type", text=base64.b64decode(text).decode()))
        case "ADB_INPUT_CHARS":
            codes = option(words, "chars").split(",")
            return _input(Action("type", text="".join(chr(int(_number(x))) for x in codes)))
        case "ADB_KEYBOARD_SET_TEXT":
            return _input(Action("type", text=base64.b64decode(text).decode(), clear=True))
        case "ADB_CLEAR_TEXT" | "ADB_KEYBOARD_CLEAR_TEXT":
            return _input(_CLEAR)
        case "ADB_INPUT_CODE" | "ADB_KEYBOARD_INPUT_KEYCODE":
            return _keys([option(words, "code")])
        case "ADB_EDITOR_CODE" | "ADB_KEYBOARD_EDITOR_CODE" | "ADB_KEYBOARD_SMART_ENTER":
            return _input(Action("enter"))
        case "ADB_KEYBOARD_HIDE":
            return CHORE
    return UNKNOWN


def _start(words: Sequence[str]) -> Meaning:
    """An intent with an action or data of its own can call, send or pay, so it opens no app."""
    extras = any(word.startswith(("-e", "--e")) for word in words)
    if extras or "-d" in words or option(words, "-a") not in ("", "android.intent.action.MAIN"):
        return UNKNOWN
    if "android.intent.category.HOME" in words:
        return _input(Action("home"))
    named = option(words, "-n", "-p") or next((word for word in words if "/" in word), "")
    package = named.partition("/")[0]
    return _input(Action("open_app", text=package)) if package and ":" not in package else UNKNOWN


def _stroke(start: Point, end: Point, seconds: float, hold: bool) -> Action:
    if not hold and max(abs(start[0] - end[0]), abs(start[1] - end[1])) <= _SLOP_PIXELS:
        return _touch(start, seconds)
    return Action("swipe", start, end, seconds=seconds, hold=hold)


def _touch(point: Point, seconds: float) -> Action:
    if seconds < _LONG_PRESS_SECONDS:
        return Action("tap", point)
    return Action("long_press", point, seconds=seconds)


def _point(x: object, y: object) -> Point:
    return int(_number(x)), int(_number(y))


def _number(value: object) -> float:
    if isinstance(value, str):
        value = float(value)
    if not isinstance(value, int | float) or not abs(value) < _LARGEST_NUMBER:
        raise ValueError(value)
    return value


def _last_path(words: Sequence[str]) -> str:
    paths = [word for before, word in pairwise(["", *words]) if before != "-d" and word[:1] != "-"]
    return paths[-1] if paths else ""
