"""The phone's apps, and opening one as its launcher would."""

import re
from collections.abc import Callable

from mobile_explorer_core._devices.adb.app_names import find_package, name_apps
from mobile_explorer_core._devices.device import App
from mobile_explorer_core._errors import InputRefusedError

_CATEGORY = "android.intent.category.LAUNCHER"
_INTENT = ("-a", "android.intent.action.MAIN", "-c", _CATEGORY)
#: NEW_TASK and RESET_TASK_IF_NEEDED, with which a running app is resumed.
_LAUNCHER_FLAGS = "0x10200000"
_AUTO_ROTATE = ("system", "accelerometer_rotation")


class Launcher:
    def __init__(self, shell: Callable[..., str]) -> None:
        self._shell = shell
        """Runs the words that it is given on the phone, and returns their output."""
        self._activities: dict[str, str] = {}
        """The activity that opens each package; empty where the phone does not say."""

    def apps(self) -> tuple[App, ...]:
        listing = self._shell("cmd", "package", "query-activities", "--brief", *_INTENT)
        found = re.findall(r"^\s*([\w.]+)/([\w.$]+)\s*$", listing, re.MULTILINE)
        if not found:
            # Before Android 7 there is no `cmd`.
            listing = self._shell("pm", "list", "packages")
            found = [(package, "") for package in re.findall(r"package:([\w.]+)", listing)]
        self._activities = dict(reversed(found))
        return name_apps(self._activities)

    def open(self, name: str) -> None:
        # Listed afresh: the run itself may have installed the app.
        package = find_package(name, self.apps())
        if activity := self._activities[package]:
            component = f"{package}/{activity}"
            said = self._shell("am", "start", *_INTENT, "-f", _LAUNCHER_FLAGS, "-n", component)
        else:
            said = self._monkey(package)
        if re.search(r"^Error|Exception\b|monkey aborted", said, re.MULTILINE):
            raise InputRefusedError(f"The phone would not open {package}. It may be disabled.")

    def _monkey(self, package: str) -> str:
        """`monkey` needs no activity, but turns auto-rotate on."""
        was_off = self._shell("settings", "get", *_AUTO_ROTATE).strip() == "0"
        said = self._shell("monkey", "-p", package, "-c", _CATEGORY, "1")
        if was_off:
            self._shell("settings", "put", *_AUTO_ROTATE, "0")
        return said
