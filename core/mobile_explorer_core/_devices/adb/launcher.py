"""The phone's apps, and opening one as its launcher would."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

from mobile_explorer_core._basics.errors import InputRefusedError
from mobile_explorer_core._devices.adb.app_labels import AppLabels
from mobile_explorer_core._devices.interface.app_names import (
    NoSuchAppError,
    bare_name,
    find_package,
    name_apps,
)
from mobile_explorer_core._devices.interface.device import App, Device
from mobile_explorer_core._safety.approval import stakes
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.tree import centre

_CATEGORY = "android.intent.category.LAUNCHER"
_INTENT = ("-a", "android.intent.action.MAIN", "-c", _CATEGORY)
#: NEW_TASK and RESET_TASK_IF_NEEDED, with which a running app is resumed.
_LAUNCHER_FLAGS = "0x10200000"
_AUTO_ROTATE = ("system", "accelerometer_rotation")
_HOME = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.HOME")
_COMPONENT = re.compile(r"^\s*([\w.]+)/([\w.$]+)\s*$", re.MULTILINE)
# A string table can take seconds over Wi-Fi. What is left unread is read at the next miss.
_READING_SECONDS = 20.0
_HOME_SECONDS = 0.6


class Launcher:
    def __init__(
        self, device: Device, shell: Callable[..., str], shell_bytes: Callable[..., bytes]
    ) -> None:
        self._device = device
        self._labels = AppLabels(shell_bytes)
        self._shell = shell
        """Runs the words that it is given on the phone, and returns their output."""
        self._activities: dict[str, str] = {}
        """The activity that opens each package; empty where the phone does not say."""

    def apps(self) -> tuple[App, ...]:
        listing = self._shell("cmd", "package", "query-activities", "--brief", *_INTENT)
        found = _COMPONENT.findall(listing)
        if not found:
            # Before Android 7 there is no `cmd`.
            listing = self._shell("pm", "list", "packages")
            found = [(package, "") for package in re.findall(r"package:([\w.]+)", listing)]
        if dict(reversed(found)) != self._activities:
            self._labels.update(self._shell("cmd", "package", "query-activities", *_INTENT))
        self._activities = dict(reversed(found))
        return name_apps(self._activities, self._labels.plain)

    def open(self, name: str) -> None:
        try:
            package = self._find(name)
        except NoSuchAppError:
            if self._labels.complete or not self._tap_icon(name):
                raise
            return
        if activity := self._labels.activity(package, name) or self._activities[package]:
            component = f"{package}/{activity}"
            said = self._shell("am", "start", *_INTENT, "-f", _LAUNCHER_FLAGS, "-n", component)
        else:
            said = self._monkey(package)
        if re.search(r"^Error|Exception\b|monkey aborted", said, re.MULTILINE):
            raise InputRefusedError(f"The phone would not open {package}. It may be disabled.")

    def _find(self, name: str) -> str:
        # Listed afresh: the run itself may have installed the app.
        apps = self.apps()
        with suppress(InputRefusedError):
            return find_package(name, apps, self._exact_labels(name))
        deadline = time.monotonic() + _READING_SECONDS
        for _ in self._labels.read_more():
            if self._exact_labels(name) or time.monotonic() >= deadline:
                break
        return find_package(name, apps, self._labels.known)

    def _exact_labels(self, name: str) -> dict[str, tuple[str, ...]]:
        """A loose fit must wait, since an app that is yet to be read may have the very name."""
        wanted, known = bare_name(name), self._labels.known
        return {each: known[each] for each in known if wanted in map(bare_name, known[each])}

    def _tap_icon(self, name: str) -> bool:
        """Where the apps' own labels cannot be read, the home screen shows some of them."""
        listing = self._shell("cmd", "package", "query-activities", "--brief", *_HOME)
        # Settings stands in for the launcher while the phone starts.
        homes = {each for each, _ in _COMPONENT.findall(listing)} - self._activities.keys()

        def at_home(package: str) -> bool:
            return package in homes or "launcher" in package

        screen = self._device.capture()
        if not at_home(screen.package):
            self._device.perform(Action("home"))
            time.sleep(_HOME_SECONDS)
            screen = self._device.capture()
        wanted = bare_name(name)
        icons = [x for x in screen.elements if x.tappable and bare_name(x.label) == wanted]
        if not (wanted and len(icons) == 1 and at_home(screen.package)) or screen.tree_problem:
            return False
        tap = Action("tap", centre(icons[0].bounds))
        # A shortcut may call or pay, and opening an app has not been approved for that.
        if screen.element_at(centre(icons[0].bounds)) != icons[0] or stakes(tap, screen):
            return False
        self._device.perform(tap)
        return True

    def _monkey(self, package: str) -> str:
        """`monkey` needs no activity, but turns auto-rotate on."""
        was_off = self._shell("settings", "get", *_AUTO_ROTATE).strip() == "0"
        said = self._shell("monkey", "-p", package, "-c", _CATEGORY, "1")
        if was_off:
            self._shell("settings", "put", *_AUTO_ROTATE, "0")
        return said
