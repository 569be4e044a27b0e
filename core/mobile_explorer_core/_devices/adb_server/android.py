"""Android's commands and the uiautomator2 service, both answered from a simulated phone."""

import base64
import io
import json
import struct
import threading
import uuid
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache

from mobile_explorer_core._basics.errors import ExplorerError, InputRefusedError
from mobile_explorer_core._devices.adb import service
from mobile_explorer_core._devices.adb_server import reports, selectors
from mobile_explorer_core._devices.adb_server.finger import Finger
from mobile_explorer_core._devices.adb_server.keys import key_code
from mobile_explorer_core._devices.adb_server.meaning import (
    Meaning,
    meaning_of_call,
    meaning_of_command,
    option,
    plain_words,
)
from mobile_explorer_core._devices.adb_server.shell import Output, complaint, run_line, said
from mobile_explorer_core._devices.adb_server.storage import Storage
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._devices.interface.simulation import input_seconds
from mobile_explorer_core._devices.virtual.dump import dump_hierarchy
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import centre, parse_hierarchy

JAR = "/data/local/tmp/u2.jar"
#: Agents look for ADB Keyboard or uiautomator2's before they start, and type through it.
KEYBOARDS = (
    "com.google.android.inputmethod.latin/.LatinIME",
    "com.android.adbkeyboard/.AdbIME",
    "com.github.uiautomator/.AdbKeyboard",
)
#: A simulated phone takes as long as a real one, and does nothing else meanwhile.
_LONGEST_INPUT_SECONDS = 60
_DELETE = 67
_SELECT_ALL = [113, 29]
_BY_SELECTOR = {"exist", "waitForExists", "waitUntilGone", "count", "objInfo", "getText"}
_BY_SELECTOR |= {"setText", "clearTextField", "click", "longClick"}
#: They outlast a transition, and nothing else would bring a control.
_LOOKS_IN_A_WAIT = 5


class JavaError(Exception):
    """The class thrown, and its trace."""


class Android:
    """Any thread may call it. One at a time reaches the phone."""

    def __init__(self, phone: Device) -> None:
        self.phone = phone
        self.files = Storage()
        self.clipboard: str | None = None
        self.properties = dict(reports.PROPERTIES)
        self.settings = {
            "default_input_method": KEYBOARDS[0],
            "accelerometer_rotation": "0",
            "android_id": uuid.uuid4().hex[:16],
        }
        self.lock = threading.RLock()
        self._all_selected = False
        self._finger = Finger()

    def shell(self, line: str, merged: bool = True) -> Output:
        with self.lock:
            if recorded := self.phone.recorded_answer(line):
                return Output(recorded[0].encode(errors="replace"), status=recorded[1])
            return run_line(line, self.files, self.command, merged)

    def call(self, method: str, params: object) -> object:
        """Raises JavaError as the service would."""
        with self.lock:
            try:
                return self.answer(method, params)
            except ExplorerError as error:
                raise JavaError("java.lang.IllegalStateException", str(error)) from error

    def start_service(self) -> str:
        """What the service prints as it fails, if it does."""
        closed = service.LAUNCHER in self.files and service.JAR in self.files
        return "" if closed or JAR in self.files else "Aborted\n"

    def screen(self) -> Screen:
        return self.phone.capture()

    def frame(self) -> Frame:
        return self.phone.screenshot()

    def tree(self) -> str:
        """Every window, as uiautomator2 gives them."""
        screen = self.screen()
        return _dump_as_read(screen, every_window=True) or dump_hierarchy(screen.windows)

    def perform(self, action: Action) -> None:
        self.phone.perform(action)

    def refusal(self, *actions: Action) -> str:
        """Perform them. Gives the reason if the phone refuses one."""
        if sum(map(input_seconds, actions)) > _LONGEST_INPUT_SECONDS:
            return f"Refused: this input would take over {_LONGEST_INPUT_SECONDS} s."
        selected, self._all_selected = self._all_selected, False
        try:
            for at, action in enumerate(actions):
                replaces = selected and at == 0 and action.kind == "type"
                self.perform(replace(action, clear=True) if replaces else action)
        except InputRefusedError as error:
            return str(error)
        return ""

    def answer(self, method: str, params: object) -> object:
        if (meaning := meaning_of_call(method, params, self.clipboard)).actions:
            return not self.refusal(*meaning.actions)
        if meaning.touch:
            return not self._touch(meaning)
        match method, params:
            case "takeScreenshot", _:
                return base64.encodebytes(self.frame().data).decode()
            case "dumpWindowHierarchy", _:
                return self.tree()
            case "deviceInfo", _:
                if recorded := self.phone.recorded_answer(method):
                    with suppress(ValueError):
                        return json.loads(recorded[0])
                return reports.device_info(self.screen())
            case "getUiObject", [{"focused": True}]:
                return "focused"
            case "getClipboard", _:
                return self.clipboard
            case "clipboardIsPlain", _:
                return True
            case "setClipboard", [_, str(text)]:
                self.clipboard = text
            case ("pressKey", ["del" | "delete"]) | ("pressKeyCode", [67]):
                return not self._backspace(1)
            case "pressKey" | "pressKeyCode", _ if meaning.kind == "input":
                return True
            case _, [dict(selector), *rest] if method in _BY_SELECTOR:
                return self._by_selector(method, selector, rest)
            case "removeUiObject" | "pasteClipboard" | "waitForIdle", _:
                pass
            case _ if meaning.kind == "chore":
                pass
            case _:
                raise JavaError("java.lang.NoSuchMethodException", f"{method} is not simulated")
        return None

    def _by_selector(self, method: str, selector: dict[str, object], rest: list[object]) -> object:
        for _ in range(_LOOKS_IN_A_WAIT if method.startswith("wait") else 1):
            nodes = selectors.selected(selector, self.screen())
            if bool(nodes) != (method == "waitUntilGone"):
                break
        match method, nodes:
            case "exist" | "waitForExists" | "waitUntilGone", _:
                return bool(nodes) != (method == "waitUntilGone")
            case "count", _:
                return len(nodes)
            case "objInfo" | "getText", [node, *_]:
                return node.text if method == "getText" else selectors.info(node)
            case "click" | "longClick", [node, *_]:
                touch = Action("tap" if method == "click" else "long_press", centre(node.bounds))
                return not self.refusal(touch)
            case _, [node, *_] if "EditText" in node.class_name:
                typing = Action("type", text="".join(map(str, rest)), clear=True)
                return not self.refusal(Action("tap", centre(node.bounds)), typing)
        raise JavaError("androidx.test.uiautomator.UiObjectNotFoundException", "")

    def command(self, words: list[str]) -> Output:
        words, meaning = plain_words(words), meaning_of_command(words)
        if meaning.kind == "screenshot":
            return self._screencap(words, meaning)
        if meaning.kind == "tree":
            return self._dump(meaning)
        if words[:2] == ["am", "broadcast"]:
            taken = meaning.kind != "unknown" and not self.refusal(*meaning.actions)
            intent = f"Intent {{ act={option(words, '-a')} }}"
            return said(f"Broadcasting: {intent}", f"Broadcast completed: result={-taken}")
        if meaning.actions:
            return self._input(words, meaning)
        if meaning.touch:
            return complaint(refusal, 0) if (refusal := self._touch(meaning)) else Output()
        if words[:1] == ["sleep"]:
            with suppress(ValueError):
                self._finger.wait(float("".join(words[1:])))
            return Output()
        return (
            self._keys(words, meaning)
            or self._about_apps(words)
            or self._about_settings(words)
            or self._about_screen(words)
            or complaint(f"/system/bin/sh: {words[0]}: inaccessible or not found", 127)
        )

    def _touch(self, meaning: Meaning) -> str:
        """A gesture is performed whole, as the finger lifts."""
        try:
            gesture = self._finger.feed(meaning.touch) if meaning.touch else None
        except ValueError as error:
            return f"Ignored: {error}."
        return self.refusal(gesture) if gesture else ""

    def _screencap(self, words: list[str], meaning: Meaning) -> Output:
        frame = self.frame()
        picture = png(frame) if "-p" in words or meaning.path.endswith(".png") else _raw(frame)
        if not meaning.path:
            return Output(picture)
        self.files.write(meaning.path, picture)
        return Output()

    def _dump(self, meaning: Meaning) -> Output:
        screen = self.screen()
        xml = _dump_as_read(screen, every_window=False) or reports.active_window_xml(screen)
        if not xml:
            return complaint(reports.NO_ROOT, 0)
        notice = said(reports.DUMPED + (meaning.path or "/dev/tty"))
        if not meaning.path:
            return Output(xml.encode() + notice.data)
        self.files.write(meaning.path, xml.encode())
        return notice

    def _input(self, words: list[str], meaning: Meaning) -> Output:
        first = meaning.actions[0]
        # Only by its package, as on a phone, though ours would also take a name.
        missing = first.kind == "open_app" and first.text not in self._packages()
        refusal = "no such package" if missing else self.refusal(*meaning.actions)
        match words:
            case ["monkey", *_] if refusal:
                return Output(b"** No activities found to run, monkey aborted.\n", status=252)
            case ["monkey", *_]:
                return said("Events injected: 1")
            case ["am", *_] if refusal:
                return complaint(f"Error type 3\nError: Activity not started: {refusal}")
            case ["am", *_]:
                return said("Starting: Intent { }", *["Status: ok", "Complete"] * ("-W" in words))
        # A phone takes any input without a word, so a refusal is no failure.
        return complaint(refusal, 0) if refusal else Output()

    def _keys(self, words: list[str], meaning: Meaning) -> Output | None:
        """The keys for which there is no action."""
        match words:
            case ["input", "keyevent", *keys] if deletes := list(map(key_code, keys)).count(
                _DELETE
            ):
                refusal = self._backspace(deletes)
                return complaint(refusal, 0) if refusal else Output()
            case ["input", "keycombination", *keys] if list(map(key_code, keys)) == _SELECT_ALL:
                self._all_selected = True
                return Output()
            case ["input", *_] if meaning.focus_use == "press":
                pressed = (each.tap() for each in self.screen().elements if each.focused)
                return complaint(refusal, 0) if (refusal := self.refusal(*pressed)) else Output()
            case ["input", "keyevent" | "keycombination", *_] | ["am", "force-stop", _]:
                return complaint(f"Ignored: this {words[1]} is not simulated.", 0)
            case ["input" | "am" | "monkey", *_]:
                return complaint(f"Error: this use of {words[0]} is malformed, or not simulated.")
        return None

    def _backspace(self, count: int) -> str:
        if self._all_selected:
            return self.refusal(Action("type"))
        nodes = (node for window in self.screen().layers.front for node in window.walk())
        field = next((node for node in nodes if node.focused), None)
        if field is None or field.text in ("", field.hint):
            return ""
        if field.password and count < len(field.text):
            return "Ignored: deleting part of a password is not simulated."
        return self.refusal(Action("type", text=field.text[:-count], clear=True))

    def _packages(self) -> list[str]:
        return [app.package for app in self.phone.apps()]

    def _about_apps(self, words: list[str]) -> Output | None:
        match words:
            case ["pm", "list", "packages", *rest]:
                part = "".join(word for word in rest if not word.startswith("-"))
                found = [each for each in self._packages() if part in each]
                listed = (f"{reports.apk(x)}={x}" if "-f" in rest else x for x in found)
                return said(*(f"package:{each}" for each in listed))
            case ["pm", "path", package]:
                known = package in self._packages()
                return said(f"package:{reports.apk(package)}") if known else Output(status=1)
            case ["pm", "resolve-activity", *_, package] if package in self._packages():
                return said(*reports.brief_activity(package))
            case ["pm", "resolve-activity", *_]:
                return said("No activity found")
            case ["pm", "query-activities", *_] if "android.intent.category.HOME" in words:
                return said("No activities found")
            case ["pm", "query-activities", *_] if "--brief" in words:
                briefs = map(reports.brief_activity, self._packages())
                return said(*(f"    {line}" for brief in briefs for line in brief))
            case ["pm", "query-activities", *_]:
                return said(*(reports.activity(app.package, app.name) for app in self.phone.apps()))
            case ["pm", "install" | "uninstall", *_]:
                return complaint("Failure [a simulated phone's apps cannot be changed]")
            case ["content", *_]:
                return complaint("Error while accessing provider: Could not find provider", 0)
        return None

    def _about_settings(self, words: list[str]) -> Output | None:
        match words:
            case ["settings", "get", _, name]:
                return said(self.settings.get(name, "null"))
            case ["settings", "put", _, name, value]:
                self.settings[name] = value
                return Output()
            case ["ime", "list", *_]:
                return said(*KEYBOARDS)
            case ["ime", "set", keyboard] if keyboard in KEYBOARDS:
                self.settings["default_input_method"] = keyboard
                return said(f"Input method {keyboard} selected for user #0")
            case ["ime", "enable" | "disable" as verb, keyboard] if keyboard in KEYBOARDS:
                return said(f"Input method {keyboard}: now {verb}d for user #0")
            case ["ime", _, keyboard]:
                return complaint(f"Unknown input method {keyboard}", 255)
            case ["getprop"]:
                return said(*(f"[{name}]: [{value}]" for name, value in self.properties.items()))
            case ["getprop", name]:
                return said(self.properties.get(name, ""))
            case ["date", *options] if all(each.startswith(("+", "-u")) for each in options):
                return said(
                    reports.date(self._now(), "".join(x[1:] for x in options if x[0] == "+"))
                )
        return None

    def _now(self) -> datetime:
        """The virtual phone has a date of its own, from which its calendar counts "tomorrow"."""
        if isinstance(self.phone, VirtualPhone):
            return self.phone.date_and_time().replace(tzinfo=UTC)
        return datetime.now(UTC)

    def _about_screen(self, words: list[str]) -> Output | None:
        match words:
            case ["wm", "size"]:
                return said("Physical size: {}x{}".format(*self.frame().size))
            case ["wm", "density"]:
                return said(f"Physical density: {reports.density(self.frame().size)}")
            case ["getevent", flags, *_] if "p" in flags or "i" in flags:
                return said(*reports.touch_panel(self.screen().size, labelled="l" in flags))
            case ["dumpsys", *section] if lines := reports.dumpsys(section, self.screen):
                return said(*lines)
            case ["dumpsys", service, *_]:
                return complaint(f"Can't find service: {service}", 0)
        return None


def _dump_as_read(screen: Screen, every_window: bool) -> str:
    """A tape's own text, unless it was read the other way: every window, or only the top one."""
    has_several = bool(screen.dump) and len(parse_hierarchy(screen.dump)) > 1
    return screen.dump if has_several == (every_window and len(screen.windows) > 1) else ""


@lru_cache(maxsize=4)
def png(frame: Frame) -> bytes:
    if frame.data.startswith(b"\x89PNG"):
        return frame.data
    picture = io.BytesIO()
    frame.image().save(picture, "PNG", compress_level=1)
    return picture.getvalue()


def _raw(frame: Frame) -> bytes:
    """The width, height, pixel format and colour space, and then the pixels."""
    image = frame.image().convert("RGBA")
    return struct.pack("<4I", *image.size, 1, 1) + image.tobytes()
