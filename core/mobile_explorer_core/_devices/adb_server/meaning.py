"""What a shell command or a uiautomator2 call means, in our own actions."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise
from typing import Literal

from mobile_explorer_core._devices.adb_server import harmless
from mobile_explorer_core._devices.adb_server.finger import Motion, RawEvent, stroke
from mobile_explorer_core._devices.adb_server.intents import read_intent
from mobile_explorer_core._devices.adb_server.keys import (
    CTRL_KEY,
    CTRL_META,
    DELETES,
    SERVICE_KEYS,
    SHORTCUTS,
    FocusUse,
    key_code,
    read_keys,
)
from mobile_explorer_core._safety.vocabulary import DELETION, MESSAGE, PAYMENT
from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.extraction import id_words

Kind = Literal["read", "chore", "tree", "screenshot", "input", "touch", "unknown"]

_STEPS_A_SECOND = 200
#: Far off any screen, and short of overflowing Android's integers.
_LARGEST_NUMBER = 1e9

_INPUT_SOURCES = {"touchscreen", "keyboard", "mouse", "stylus", "touchpad", "dpad", "gamepad"}
_MOTIONS: dict[object, Literal["down", "move", "up", "cancel"]] = {
    **{"DOWN": "down", "UP": "up", "MOVE": "move", "CANCEL": "cancel"},
    **{0: "down", 1: "up", 2: "move", 3: "cancel"},
}

#: mobile-mcp's. It is never started, and its client then uses the shell.
DISPENSABLE_SERVER = "com.mobilenext.mobilecli.DeviceServer"
OUTPUTS = {"", "/dev/null", "/dev/tty", "/dev/stdout", "/dev/stderr", "/proc/self/fd/1"}
#: Others, such as PATH, could make any command another.
_PLAIN_VARIABLE = re.compile(r"(CLASSPATH|LANG|LC_\w+|TERM|TZ)=")
_SERVICES = {"package": "pm", "activity": "am", "window": "wm", "input": "input"}
_SERVICES |= {"settings": "settings", "appops": "appops"}
_LAUNCH = re.compile(r"( -p \S+| -c \S+| -v| --throttle \d+| --pct-syskeys 0)+")
_SETTINGS_PAGE = re.compile(r"android\.settings\.\w*SETTINGS")
_PORTAL = re.compile(r"content://com\.(?:mobilerun|droidrun)\.portal/(.+)")

_READING_CALL = re.compile(
    r"(get|has|is|wait|find|child|objInfo)\w*|deviceInfo|exist|count|ping|removeUiObject"
)
_CHORE_CALL = re.compile(
    r"setClipboard|setConfigurator|setToastListener|clearLastToast|wakeUp|freezeRotation"
)
_NAVIGATING_CALL = re.compile(
    r"(scroll|fling)\w+|pinch(In|Out)|open(Notification|QuickSettings)|setOrientation|sleep"
)


@dataclass(frozen=True, slots=True)
class Meaning:
    kind: Kind
    """An `input` for which we have no action is harmless, but for its `focus_use`. A `touch` is
    part of a gesture. What is `unknown` may do anything."""
    actions: tuple[Action, ...] = ()
    path: str = ""
    """The file on the phone that a screenshot or a tree goes to; empty for the output."""
    written: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    touch: Motion | RawEvent | None = None
    focus_use: FocusUse = ""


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
            case ["monkey", *rest, "1"] if _LAUNCH.fullmatch(" ".join(["", *rest])):
                package = option(rest, "-p")
                return _input(Action("open_app", text=package)) if package else UNKNOWN
            case ["sendevent", device, kind, code, value]:
                event = RawEvent(device, (int(kind), int(code)), int(value))
                return Meaning("touch", touch=event) if event.is_of_one_finger else UNKNOWN
            case ["app_process", *rest]:
                return _java_program(rest)
            case ["content", "insert", "--uri", uri, *rest] if portal := _PORTAL.fullmatch(uri):
                return _portal(portal[1], rest)
            case ["screencap", *rest]:
                path = _last_path(rest)
                return Meaning("screenshot", path="" if path in OUTPUTS else path)
            case ["screenrecord", *_, path]:
                return Meaning("chore", written=() if path == "-" else (path,))
            case ["uiautomator", "dump", *rest]:
                path = _last_path(rest) or "/sdcard/window_dump.xml"
                return Meaning("tree", path="" if path in OUTPUTS else path)
    except ValueError:
        return UNKNOWN
    if harmless.is_read(words):
        return READ
    if changed := harmless.files_changed(words):
        return Meaning("chore", written=tuple(changed[0]), removed=tuple(changed[1]))
    return _input() if harmless.navigates(words) else CHORE if harmless.is_chore(words) else UNKNOWN


def meaning_of_call(method: str, params: object, clipboard: str | None = None) -> Meaning:
    """`clipboard` is the text last given to `setClipboard`, which a paste types."""
    try:
        match method, params:
            case "click", [x, y]:
                return _input(Action("tap", _point(x, y)))
            case "click", [x, y, held]:
                return _input(stroke(_point(x, y), _point(x, y), _number(held) / 1000))
            case "longClick", [x, y]:
                return _input(Action("long_press", _point(x, y)))
            case "swipe" | "drag", [x, y, to_x, to_y, steps]:
                seconds = _number(steps) / _STEPS_A_SECOND
                return _input(stroke(_point(x, y), _point(to_x, to_y), seconds, method == "drag"))
            case "swipePoints", [[x, y, *between, to_x, to_y], steps]:
                seconds = (1 + len(between) // 2) * _number(steps) / _STEPS_A_SECOND
                return _input(stroke(_point(x, y), _point(to_x, to_y), seconds))
            case "injectInputEvent", [int(kind), x, y, *_] if kind in _MOTIONS:
                return Meaning("touch", touch=Motion(_MOTIONS[kind], _point(x, y)))
            case "pressKey", [str(name)]:
                return _keys([SERVICE_KEYS.get(name.upper(), name.upper())])
            case "pressKeyCode", [int(code)]:
                return _keys([str(code)])
            case "pressKeyCode", [int(code), int(meta)] if not meta & ~0xC1:
                return _keys([str(code)], shift=bool(meta))
            case "pressKeyCode", [int(code), int(meta)] if not meta & ~CTRL_META:
                return _shortcut(code)
            case "pasteClipboard", _:
                return _input() if clipboard is None else _input(Action("type", text=clipboard))
            case "clearInputText", _:
                return _input(_CLEAR)
            case "setText", [{"focused": True} | str(), str(text)]:
                return _input(Action("type", text=text, clear=True))
            case "takeScreenshot", _:
                return Meaning("screenshot")
            case "dumpWindowHierarchy", _:
                return Meaning("tree")
    except ValueError:
        return UNKNOWN
    if _NAVIGATING_CALL.fullmatch(method):
        return _input()
    return (
        READ
        if _READING_CALL.fullmatch(method)
        else CHORE
        if _CHORE_CALL.fullmatch(method)
        else UNKNOWN
    )


def plain_words(words: Sequence[str]) -> list[str]:
    """The usual spelling of a command: no variables before it, no folder, no `toybox` or `cmd`."""
    plain = list(dropwhile(_PLAIN_VARIABLE.match, words))
    plain[:1] = [word.removeprefix("/system/bin/") for word in plain[:1]]
    match plain:
        case ["toybox" | "busybox" | "nohup", first, *rest] | ["timeout", _, first, *rest]:
            return plain if first.startswith("-") else [first.removeprefix("/system/bin/"), *rest]
        case ["cmd", service, *rest] if service in _SERVICES:
            return [_SERVICES[service], *rest]
    return plain


def java_class(words: Sequence[str]) -> tuple[str, Sequence[str]]:
    """Of what follows `app_process`: the class that it runs, and that program's arguments."""
    rest = list(dropwhile(lambda word: word.startswith(("-", "/")), words))
    return "".join(rest[:1]), rest[1:]


def option(words: Sequence[str], *names: str) -> str:
    """The word after the first of these names, or nothing."""
    return next((value for name, value in pairwise(words) if name in names), "")


def _input(*actions: Action, focus_use: FocusUse = "") -> Meaning:
    # Bytes that are not UTF-8 arrive as lone surrogates, which can be neither drawn nor stored.
    sound = (replace(each, text=each.text.encode(errors="replace").decode()) for each in actions)
    return Meaning("input", tuple(sound), focus_use=focus_use)


def _input_command(words: Sequence[str]) -> Meaning:
    words = words[1:] if words and words[0] in _INPUT_SOURCES else words
    match words[2:] if list(words[:2]) == ["-d", "0"] else words:
        case ["tap", x, y]:
            return _input(Action("tap", _point(x, y)))
        case ["swipe" | "draganddrop" as how, x, y, to_x, to_y, *lasts] if len(lasts) < 2:
            seconds = _number(lasts[0]) / 1000 if lasts else 0.3
            return _input(stroke(_point(x, y), _point(to_x, to_y), seconds, how != "swipe"))
        case ["motionevent", kind, x, y] if kind.upper() in _MOTIONS:
            return Meaning("touch", touch=Motion(_MOTIONS[kind.upper()], _point(x, y)))
        case ["motionevent", "CANCEL"]:
            return Meaning("touch", touch=Motion("cancel"))
        case ["text", text, *_]:
            return _input(Action("type", text=text.replace("%s", " ")))
        case ["keyevent", "--longpress", *keys] if set(map(key_code, keys)) <= DELETES:
            return _keys(keys)
        case ["keyevent", "--delay", _, *keys] | ["keyevent", *keys] if keys:
            return _keys(keys)
        case ["keycombination", held, key] if key_code(held) == CTRL_KEY:
            return _shortcut(key_code(key))
    return UNKNOWN


def _keys(keys: Sequence[str], shift: bool = False) -> Meaning:
    read = read_keys(keys, shift)
    return _input(*read[0], focus_use=read[1]) if read else UNKNOWN


def _shortcut(code: int | None) -> Meaning:
    return _input(focus_use=SHORTCUTS[code]) if code in SHORTCUTS else UNKNOWN


def _broadcast(words: Sequence[str]) -> Meaning:
    """The broadcasts of ADB Keyboard, and of uiautomator2's keyboard."""
    intent = read_intent(words)
    text = intent.extras.get("msg") or intent.extras.get("text", "")
    # Any other receiver that is named gets the broadcast, whatever its action.
    elsewhere = intent.package and not harmless.AGENTS_KEYBOARDS.fullmatch(intent.package)
    match "" if intent.data or elsewhere else intent.action:
        case "ADB_INPUT_TEXT" | "ADB_INPUT_B64" if not text:
            # Open-AutoGLM wakes the keyboard this way.
            return CHORE
        case "ADB_INPUT_TEXT":
            return _input(Action("type", text=text))
        case "ADB_INPUT_B64" | "ADB_KEYBOARD_INPUT_TEXT":
            return _input(Action("type", text=base64.b64decode(text).decode()))
        case "ADB_INPUT_CHARS":
            codes = intent.extras.get("chars", "").split(",")
            return _input(Action("type", text="".join(chr(int(_number(x))) for x in codes)))
        case "ADB_KEYBOARD_SET_TEXT":
            return _input(Action("type", text=base64.b64decode(text).decode(), clear=True))
        case "ADB_CLEAR_TEXT" | "ADB_KEYBOARD_CLEAR_TEXT":
            return _input(_CLEAR)
        case "ADB_INPUT_CODE" | "ADB_KEYBOARD_INPUT_KEYCODE":
            return _keys([intent.extras.get("code", "")])
        case "ADB_EDITOR_CODE" | "ADB_KEYBOARD_EDITOR_CODE" | "ADB_KEYBOARD_SMART_ENTER":
            return _input(Action("enter"))
        case "ADB_KEYBOARD_HIDE":
            return CHORE
    return UNKNOWN


def _start(words: Sequence[str]) -> Meaning:
    """An intent with an action or data of its own can call, send or pay, so it opens no app.

    Nor does one for a page that is named after such an act.
    """
    intent = read_intent(words)
    page = id_words(intent.component.rpartition(".")[2])
    if intent.extras or intent.data or any(x.search(page) for x in (PAYMENT, DELETION, MESSAGE)):
        return UNKNOWN
    if intent.action not in ("", "android.intent.action.MAIN"):
        return _input() if _SETTINGS_PAGE.fullmatch(intent.action) else UNKNOWN
    if "android.intent.category.HOME" in intent.categories:
        return _input(Action("home"))
    return _input(Action("open_app", text=intent.package)) if intent.package else UNKNOWN


def _java_program(words: Sequence[str]) -> Meaning:
    """yadb, and uiautomator2's service, whose calls are read one by one."""
    name, arguments = java_class(words)
    if name in ("com.wetest.uia2.Main", DISPENSABLE_SERVER):
        return CHORE
    match arguments if name == "com.ysbing.yadb.Main" else ():
        case ["-keyboard", text, *_]:
            return _input(Action("type", text=text.replace("\\n", "\n")))
        case ["-keyboardClear"]:
            return _input(_CLEAR)
        case ["-touch", x, y, *held] if len(held) < 2:
            return _input(stroke(_point(x, y), _point(x, y), sum(map(_number, held)) / 1000))
        case ["-swipe" | "-longPressDrag" as how, x, y, to_x, to_y, *_, lasts]:
            seconds = _number(lasts) / 1000
            return _input(stroke(_point(x, y), _point(to_x, to_y), seconds, how != "-swipe"))
        case ["-pinch", *_]:
            return _input()
        case ["-screenshot" | "-layout" as look, *path] if len(path) < 2:
            return Meaning("screenshot" if look == "-screenshot" else "read", written=tuple(path))
        case ["-readClipboard" | "-writeClipboard", *_]:
            return CHORE
    return UNKNOWN


def _portal(place: str, words: Sequence[str]) -> Meaning:
    """mobilerun's app on the phone. Each value is bound as NAME:TYPE:VALUE."""
    bound = {word.partition(":")[0]: word.split(":", 2)[-1] for word in words[1::2]}
    if place == "keyboard/input":
        text = base64.b64decode(bound.get("base64_text", "")).decode()
        return _input(Action("type", text=text, clear=bound.get("clear") != "false"))
    return CHORE if place.startswith(("overlay_", "toggle_socket_server")) else UNKNOWN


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
