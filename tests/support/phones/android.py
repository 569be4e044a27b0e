"""The simulated Android, with the quirks and faults of real phones as its attributes."""

import re
from dataclasses import replace

from PIL import Image

from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._devices.adb_server import android, reports
from mobile_explorer_core._devices.adb_server.shell import Output, complaint, said
from mobile_explorer_core._screens.frame import Frame
from tests.support.phones.rigged import RiggedPhone

EMPTY_TREE = (
    "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\r\n<hierarchy rotation=\"0\" />"
)
LOCK_SCREEN = (
    '<hierarchy rotation="0"><node package="com.android.systemui" bounds="[0,0][1080,2400]" />'
    "</hierarchy>"
)
WIDTH, HEIGHT = 1080, 2400
CLOSED_PANEL, OPEN_PANEL = "4619827259835644672", "4619827551948147201"
#: The `$` in it shows whether a command was quoted.
ACTIVITY = ".Main$Start"


class HurriedClock(WallClock):
    """Follows the wall clock, and jumps ahead instead of sleeping."""

    def sleep(self, seconds):
        self._origin -= seconds


class Android(android.Android):
    def __init__(self, phone=None, clock=None):
        self.clock = clock or HurriedClock()
        super().__init__(phone or RiggedPhone(self.clock))
        self.inputs = []
        """Every Action that reached the phone, in order."""
        self.calls = []
        """The name of every RPC method called."""
        self.commands = []
        """Every command of Android's own, as words."""
        self.focus = None
        """The title of the focused window, in place of the app in front."""
        self.focus_section = ["displays"]
        """Before Android 10 it is "windows"."""
        self.previews = 0
        """For how many more looks at the windows the clipboard's preview shows."""
        self.labels = {}
        """By package: a label's text, or its resource id and the app's string table."""
        self.ignores = set()
        """RPC methods that answer true and do nothing."""
        self.locked = False
        self.has_pin = True
        self.asleep = False
        """The screen is off. It wakes to the lock screen if it is `locked`."""
        self.moving = False
        """The screen is never still enough for `uiautomator dump`."""
        self.rotated = False
        """Turned on its side: the picture, the tree and the taps all follow."""
        self.picture = None
        """A Frame to show in place of the phone's own."""
        self.protected = False
        """A black picture over a valid tree."""
        self.foldable = False
        """The service gives no picture, and `screencap` warns and prefers the dark panel."""
        self.rewrite_tree = lambda xml: xml
        self.other_tool = False
        """Something else holds UiAutomation."""
        self.has_cmd = True
        self.takes_set_text = True
        self.clipboard_works = True
        self.clipboard_is_plain = True
        """False for a picture, a file or styled text, which `clipboard` gives only in part."""
        self.max_length = None
        """How much of a text a field keeps."""
        self.paste_lag = 0
        """How many further calls pass before a paste reads the clipboard."""
        self._paste_in = None

    def start_service(self):
        """What the service prints as it fails, if it does."""
        if self.other_tool:
            return "java.lang.IllegalStateException: UiAutomationService @5dealready registered!\n"
        return super().start_service()

    def answer(self, method, params):
        self.calls.append(method)
        self._paste_when_due()
        match method:
            case _ if method in self.ignores:
                return True
            case "takeScreenshot" if self.foldable:
                return None
            case "setText" if "stubborn_field" in getattr(self.phone, "traits", ()):
                return True
            case "setText" if not self.takes_set_text:
                return False
            case "getClipboard" | "setClipboard" if not self.clipboard_works:
                return None
            case "clipboardIsPlain":
                return self.clipboard_is_plain
            case "setClipboard":
                self.clipboard_is_plain = True
            case "pasteClipboard":
                self._paste_in = self.paste_lag
                return self._paste_when_due()
        return super().answer(method, params)

    def command(self, words):
        self.commands.append(words)
        match words:
            case ["dumpsys", "window", "policy"] if self.locked or self.asleep:
                flags = f"showing={self.locked}", f"secure={self.has_pin}"
                screen = f"screenState=SCREEN_STATE_{'OFF' if self.asleep else 'ON'}"
                return said("    KeyguardServiceDelegate", *map(str.lower, flags), screen)
            case ["input", "keyevent", "224"]:
                self.asleep = False
                return Output()
            case ["wm", "dismiss-keyguard"]:
                self.locked &= self.has_pin or self.asleep
                return Output()
            case ["uiautomator", "dump", *_] if self.moving:
                return complaint("ERROR: could not get idle state.", 0)
            case ["dumpsys", "window", "windows"] if self.previews:
                self.previews -= 1
                return said("  Window #3 Window{1f u0 ClipboardOverlay}:")
            case ["dumpsys", "window", *section] if section == self.focus_section:
                title = "NotificationShade" if self.locked else self.focus
                return said(*reports.focus(f"{self.screen().package}/.Main", title))
            case ["dumpsys", "window", *section] if section != ["policy"]:
                return Output()
            case ["dumpsys", "display"] if self.foldable:
                port = "DisplayViewport{type=INTERNAL, displayId=%d, uniqueId='local:%s'}"
                return said(f"mViewports=[{port % (3, CLOSED_PANEL)}, {port % (0, OPEN_PANEL)}]")
            case ["screencap", "-p", *display] if self.foldable:
                dark = Frame.from_image(Image.new("RGB", (1080, 2092)))
                picture = android.png(self.frame() if display == ["-d", OPEN_PANEL] else dark)
                return Output(b"[Warning] Multiple displays were found.\n" + picture)
            case ["cmd", *_] if not self.has_cmd:
                return complaint("/system/bin/sh: cmd: inaccessible or not found", 127)
            case ["cmd", "package", "query-activities", "-a", *_]:
                return said(*map(self._describe, self.phone.apps()))
            case ["cmd", "package", "query-activities", *_]:
                listing = super().command(words).data
                return Output(listing.replace(reports.ACTIVITY.encode(), ACTIVITY.encode()))
            case ["am", "start", *_, "-n", component] if not component.endswith(ACTIVITY):
                return complaint("Error type 3")
            case ["unzip", "-p", path, "resources.arsc"]:
                return Output(self.labels[path.split("/")[3]][1])
            case ["monkey", *_]:
                self.settings["accelerometer_rotation"] = "1"
        return super().command(words)

    def perform(self, action):
        text = action.text[: self.max_length] if action.kind == "type" else action.text
        ends = self._upright(action.point), self._upright(action.end)
        action = replace(action, point=ends[0], end=ends[1], text=text)
        self.inputs.append(action)
        super().perform(action)

    def screen(self):
        return self.phone.peek()

    def frame(self):
        frame = self.picture or self.phone.capture().frame
        if self.protected or self.asleep:
            frame = Frame.from_image(Image.new("RGB", frame.size))
        if self.rotated:
            frame = Frame.from_image(frame.image().transpose(Image.Transpose.ROTATE_90))
        return frame

    def tree(self):
        xml = LOCK_SCREEN if self.locked else super().tree()
        return self.rewrite_tree(turned(xml) if self.rotated else xml)

    def _describe(self, app):
        label = self.labels.get(app.package, app.name)
        number, text = (0, label or "null") if isinstance(label, str) else (label[0], "null")
        return reports.activity(app.package, text, number)

    def _paste_when_due(self):
        if self._paste_in == 0:
            super().answer("pasteClipboard", [])
        self._paste_in = self._paste_in - 1 if self._paste_in else None

    def _upright(self, point):
        return (WIDTH - 1 - point[1], point[0]) if point and self.rotated else point


def turned(xml):
    """The same tree with the phone on its side."""

    def turn(bounds):
        left, top, right, bottom = map(int, bounds.groups())
        return f"[{top},{WIDTH - right}][{bottom},{WIDTH - left}]"

    xml = xml.replace('rotation="0"', 'rotation="1"')
    return re.sub(r"\[(\d+),(\d+)\]\[(\d+),(\d+)\]", turn, xml)
