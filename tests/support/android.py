"""What the loopback adb server leads to: Android's shell and the uiautomator2 service, both
answered from the virtual phone. The attributes of `Android` are its quirks and faults."""

import base64
import hashlib
import io
import re
import shlex
import threading
import uuid

from PIL import Image

from mobile_explorer_core._actions import Action
from mobile_explorer_core._clock import WallClock
from mobile_explorer_core._devices.virtual.phone import VirtualPhone
from mobile_explorer_core._errors import InputRefusedError
from mobile_explorer_core._screens.frame import Frame

JAR = "/data/local/tmp/u2.jar"
EMPTY_TREE = (
    "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\r\n<hierarchy rotation=\"0\" />"
)
LOCK_SCREEN = (
    '<hierarchy rotation="0"><node package="com.android.systemui" bounds="[0,0][1080,2400]" />'
    "</hierarchy>"
)
WIDTH, HEIGHT = 1080, 2400
CLOSED_PANEL, OPEN_PANEL = "4619827259835644672", "4619827551948147201"
KEYS = {3: "home", 4: "back", 66: "enter"}
#: Android's key codes for some characters: without Shift, and with it.
CHARACTERS = {7 + n: f"{n}{')!@#$%^&*('[n]}" for n in range(10)}
CHARACTERS |= {29 + n: chr(97 + n) + chr(65 + n) for n in range(26)}
CHARACTERS |= {55: ",<", 56: ".>", 62: "  ", 69: "-_", 74: ";:", 76: "/?"}


class JavaError(Exception):
    """The class thrown, and its trace."""


class HurriedClock(WallClock):
    """Follows the wall clock, and jumps ahead instead of sleeping."""

    def sleep(self, seconds):
        self._origin -= seconds


class Android:
    def __init__(self, phone=None, clock=None):
        self.clock = clock or HurriedClock()
        self.phone = phone or VirtualPhone(self.clock)
        self.inputs = []
        """Every Action that reached the phone, in order."""
        self.calls = []
        """The name of every RPC method called."""
        self.commands = []
        """Every shell command, as words."""
        self.files = {}
        self.clipboard = None
        self.settings = {
            "default_input_method": "com.google.android.inputmethod.latin/.LatinIME",
            "accelerometer_rotation": "0",
            "android_id": uuid.uuid4().hex[:16],
        }
        self.serial_number = "0123456789ABCDEF"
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
        self.max_length = None
        """How much of a text a field keeps."""
        self.paste_lag = 0
        """How many further calls pass before a paste reads the clipboard."""
        self._paste_in = None
        self._lock = threading.RLock()

    def start_service(self):
        """What the service prints as it fails, if it does."""
        if self.other_tool:
            return "java.lang.IllegalStateException: UiAutomationService @5dealready registered!\n"
        return "" if JAR in self.files else "Aborted\n"

    def call(self, method, params):
        with self._lock:
            self.calls.append(method)
            self._paste_when_due()
            return self._call(method, params)

    def shell(self, command):
        words = shlex.split(command)
        with self._lock:
            self.commands.append(words)
            output = self._shell(words)
        return output if isinstance(output, bytes) else output.encode()

    def _call(self, method, params):
        match method, params:
            case _ if method in self.ignores:
                return True
            case "takeScreenshot", _:
                return None if self.foldable else base64.encodebytes(self._frame().data).decode()
            case "dumpWindowHierarchy", _:
                return self._tree()
            case "deviceInfo", _:
                return {"currentPackageName": self.phone.peek().package, "sdkInt": 34}
            case "click", [int(x), int(y)]:
                return self._perform(Action("tap", self._upright(x, y)))
            case "click", [int(x), int(y), int(held)]:
                return self._perform(Action("long_press", self._upright(x, y), seconds=held / 1000))
            case "swipe" | "drag", [int(x), int(y), int(to_x), int(to_y), int(steps)]:
                path = self._upright(x, y), self._upright(to_x, to_y)
                return self._perform(
                    Action("swipe", *path, seconds=steps / 200, hold=method == "drag")
                )
            case "pressKeyCode", [code]:
                return self._perform(Action(KEYS[code]))
            case "pressKeyCode", [code, meta]:
                return self._type(CHARACTERS[code][meta & 1], clear=False)
            case "getUiObject", [{"focused": True}]:
                return "focused"
            case "setText", _ if self.phone.ignores_set_text:
                return True
            case "setText", ["focused", text]:
                return self.takes_set_text and self._type(text, clear=True)
            case "getClipboard", _:
                return self.clipboard if self.clipboard_works else None
            case "setClipboard", [_, text]:
                self.clipboard = text if self.clipboard_works else self.clipboard
            case "pasteClipboard", _:
                self._paste_in = self.paste_lag
                self._paste_when_due()
            case "clearInputText", _:
                self._type("", clear=True)
            case "removeUiObject", _:
                pass
            case _:
                raise JavaError("java.lang.NoSuchMethodException", method)
        return None

    def _shell(self, words):
        match words:
            case ["true"]:
                return ""
            case ["toybox", "md5sum", path]:
                return hashlib.md5(self.files[path]).hexdigest() if path in self.files else ""
            case ["settings", "get", _, name]:
                return self.settings.get(name, "null") + "\n"
            case ["settings", "put", _, name, value]:
                self.settings[name] = value
                return ""
            case ["dumpsys", "window", "policy"]:
                return f"    KeyguardServiceDelegate\n      showing={str(self.locked).lower()}\n"
            case ["getprop", "ro.serialno"]:
                return self.serial_number + "\n"
            case ["dumpsys", "window", "windows"] if self.previews:
                self.previews -= 1
                return "  Window #3 Window{1f u0 ClipboardOverlay}:\n"
            case ["dumpsys", "window", *section] if section == self.focus_section:
                return self._focus()
            case ["dumpsys", "input_method"]:
                return f"  mInputShown={str(self.phone.peek().keyboard_shown).lower()}\n"
            case ["dumpsys", "display"]:
                viewport = "DisplayViewport{type=INTERNAL, displayId=%d, uniqueId='local:%s'}"
                return f"mViewports=[{viewport % (3, CLOSED_PANEL)}, {viewport % (0, OPEN_PANEL)}]"
            case ["screencap", "-p", *display]:
                return self._screencap(display)
            case ["cmd", "package", "query-activities", "-a", *_] if self.has_cmd:
                return "".join(self._describe(app) for app in self.phone.apps())
            case ["unzip", "-p", path, "resources.arsc"]:
                return self.labels[path.split("/")[3]][1]
            case ["cmd", "package", "query-activities", *_] if self.has_cmd:
                apps = self.phone.apps()
                return "".join(f"    match=0x108000\n    {a.package}/.Main$Start\n" for a in apps)
            case ["pm", "list", "packages"]:
                return "".join(f"package:{app.package}\n" for app in self.phone.apps())
            case ["am", "start", *_, "-n", component] if component.endswith("/.Main$Start"):
                opened = self._perform(Action("open_app", text=component.partition("/")[0]))
                return "Starting: Intent { }\n" + ("" if opened else "Error type 3\n")
            case ["monkey", "-p", package, *_]:
                self.settings["accelerometer_rotation"] = "1"
                opened = self._perform(Action("open_app", text=package))
                return "Events injected: 1\n" if opened else "** No activities, monkey aborted.\n"
        return f"/system/bin/sh: {words[0]}: inaccessible or not found\n"

    def _focus(self):
        app = f"{self.phone.peek().package}/.Main"
        title = "NotificationShade" if self.locked else self.focus or app
        return (
            f"  mCurrentFocus=Window{{1f u0 {title}}}\n"
            f"  mFocusedApp=ActivityRecord{{2e u0 {app} t7}}\n"
        )

    def _describe(self, app):
        label = self.labels.get(app.package, app.name)
        number, text = (0, label or "null") if isinstance(label, str) else (label[0], "null")
        return (
            f"    ActivityInfo:\n      packageName={app.package}\n      ApplicationInfo:\n"
            f"        labelRes={number:#x} nonLocalizedLabel={text} icon=0x0 banner=0x0\n"
            f"        sourceDir=/data/app/{app.package}/base.apk\n"
        )

    def _perform(self, action):
        self.inputs.append(action)
        try:
            self.phone.perform(action)
        except InputRefusedError:
            return False
        return True

    def _type(self, text, clear):
        return self._perform(Action("type", text=text[: self.max_length], clear=clear))

    def _paste_when_due(self):
        if self._paste_in == 0:
            self._type(self.clipboard or "", clear=False)
        self._paste_in = self._paste_in - 1 if self._paste_in else None

    def _frame(self):
        frame = self.picture or self.phone.capture().frame
        if self.protected:
            frame = Frame.from_image(Image.new("RGB", frame.size))
        if self.rotated:
            frame = Frame.from_image(frame.image().transpose(Image.Transpose.ROTATE_90))
        return frame

    def _screencap(self, display):
        image = self._frame().image()
        if self.foldable and display != ["-d", OPEN_PANEL]:
            image = Image.new("RGB", (1080, 2092))
        picture = io.BytesIO()
        image.save(picture, "PNG", compress_level=1)
        warning = b"[Warning] Multiple displays were found.\n" if self.foldable else b""
        return warning + picture.getvalue()

    def _tree(self):
        xml = LOCK_SCREEN if self.locked else self.phone.hierarchy_xml()
        return self.rewrite_tree(turned(xml) if self.rotated else xml)

    def _upright(self, x, y):
        return (WIDTH - 1 - y, x) if self.rotated else (x, y)


def turned(xml):
    """The same tree with the phone on its side."""

    def turn(bounds):
        left, top, right, bottom = map(int, bounds.groups())
        return f"[{top},{WIDTH - right}][{bottom},{WIDTH - left}]"

    xml = xml.replace('rotation="0"', 'rotation="1"')
    return re.sub(r"\[(\d+),(\d+)\]\[(\d+),(\d+)\]", turn, xml)
