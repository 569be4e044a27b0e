"""Chooses the device, and follows phones as they are plugged in and out."""

from pathlib import Path

from PySide6.QtCore import QTimer, Signal

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.runner import Runner
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.settings_editors.picker import Option, Picker
from mobile_explorer_app._window.widgets.dialogs import ask_text, choose_path
from mobile_explorer_app._window.widgets.notices import Notices
from mobile_explorer_core._basics.plug_ins import plug_in_names
from mobile_explorer_core._devices.adb.discovery import Attached, list_phones
from mobile_explorer_core._devices.registry import ENTRY_POINT_GROUP

_WATCH_MS = 1000
_NO_PHONE = "Plug a phone in, and turn on USB debugging in its Developer options."


class DevicePicker(Picker):
    """adb is left alone until the list is opened or a phone is the device."""

    session_wanted = Signal()

    def __init__(self, settings: SettingsModel, runner: Runner, notices: Notices) -> None:
        super().__init__(settings, "device", 10)
        self._runner, self._notices = runner, notices
        self._phones: list[Attached] | None = None
        self._adb_trouble = self._explanation = ""
        self._plug_ins: list[str] = []
        self._looking = False
        if not runner.plugged:
            self.extras = {
                "Phone on Wi-Fi…": self._ask_address,
                "MobileGym…": self._ask_url,
                "Recording…": self._ask_folder,
                "Session…": self.session_wanted.emit,
            }
        self._timer = QTimer(self, interval=_WATCH_MS)
        self._timer.timeout.connect(self._look)
        self._timer.start()
        runner.changed.connect(self.refresh)
        settings.changed.connect(self._explain)
        self.refresh()

    def options(self) -> list[Option]:
        spec, info = self._settings.value.device, self._runner.device_info
        if self._runner.plugged:
            return [Option(spec, info.name if info else "Plugged in", "Given from Python")]
        options = [Option("virtual", "Virtual phone", "A simulated phone that needs no set-up")]
        options += [
            Option(each.spec, each.name, each.explanation, not each.ready)
            for each in self._phones or ()
        ]
        if not self._phones and spec != "adb":
            name = "Looking for phones…" if self._phones is None else "No phone is attached"
            options.append(Option("adb", name, self._adb_trouble or _NO_PHONE))
        options += [Option(name, name, "A plug-in") for name in self._plug_ins]
        if all(each.value != spec for each in options):
            kind, _, rest = spec.partition(":")
            name = Path(rest).name if kind in ("recording", "session") else rest or "Phone"
            name = "MobileGym" if kind == "mobilegym" else name
            why = self._why_not()
            options.append(Option(spec, name, why or (info.note if info else ""), bool(why)))
        return options

    def choose(self, value: str) -> None:
        super().choose(value)
        self._runner.connect_device()

    def showPopup(self) -> None:
        super().showPopup()
        self._look()

    def _on_phone(self) -> bool:
        return self._settings.value.device.partition(":")[0].lower() == "adb"

    def _why_not(self) -> str:
        if self._phones is None or not self._on_phone():
            return ""
        spec = self._settings.value.device
        meant = [each for each in self._phones if spec in ("adb", each.spec)]
        if meant:
            return meant[0].explanation and f"{meant[0].name}: {meant[0].explanation}"
        return self._adb_trouble or f"The phone is not attached. {_NO_PHONE}"

    def _look(self) -> None:
        wanted = self.view().isVisible() or (self._on_phone() and not self._runner.control)
        if wanted and self.isVisible() and not self._looking and not self._runner.plugged:
            self._looking = True
            run_job(self, self._list, self._listed, self._listed)

    def _list(self) -> list[Attached]:
        self._plug_ins = plug_in_names(ENTRY_POINT_GROUP)
        return list_phones()

    def _listed(self, result: list[Attached] | str) -> None:
        self._looking = False
        self._adb_trouble, phones = (result, []) if isinstance(result, str) else ("", result)
        changed, self._phones = phones != self._phones, phones
        if changed and self._on_phone() and not self._why_not():
            self._runner.connect_device()
        self._explain()
        self.refresh()

    def _explain(self) -> None:
        if (why := self._why_not()) != self._explanation:
            self._explanation = why
            self._notices.tell("device", why, "failure")

    def _ask_address(self) -> None:
        prompt = "Address and port, from Wireless debugging in the phone's Developer options:"
        ask_text(self, "Phone on Wi-Fi", prompt, "", lambda at: self.choose(f"adb:{at.strip()}"))

    def _ask_url(self) -> None:
        prompt, usual = "The address of a MobileGym that you have started:", "http://localhost:3000"
        ask_text(self, "MobileGym", prompt, usual, lambda url: self.choose(f"mobilegym:{url}"))

    def _ask_folder(self) -> None:
        choose_path(self, "A DroidBot output folder", lambda at: self.choose(f"recording:{at}"))
