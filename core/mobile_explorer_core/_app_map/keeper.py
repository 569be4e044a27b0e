"""A run's dealings with the stored maps. Whatever goes wrong with them is said."""

from collections.abc import Callable, Collection

from mobile_explorer_core._app_map.app_map import AppMap
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._record.journal import Journal

_BAN = "The ban on a control that had a side effect"


class MapKeeper:
    def __init__(
        self, device: DeviceInfo, store: MapStore | None, journal: Journal, wanted: bool
    ) -> None:
        phones_own = MapStore.for_device(device.name)
        self._store = store or phones_own
        # A real phone's bans hold whichever map the run uses, if any.
        self._banning = [
            each
            for each in MapStore.however_attached(device.name)
            if device.real and not (wanted and each.folder == self._store.folder)
        ]
        # And those that it finds are kept with the phone's own map, where every run looks.
        self._keeping_bans = [each for each in self._banning if each.folder == phones_own.folder]
        self._journal = journal
        self._wanted = wanted
        self._banned = False
        self.map = AppMap(self._load, self._save_bans)

    def save(self) -> None:
        if self._wanted:
            self._write("The app map", self._store, MapStore.save)
        # Again, as a ban may name a password that was typed after it.
        for store in self._keeping_bans if self._banned else ():
            self._write(_BAN, store, MapStore.save_bans)

    def _load(self, app_map: AppMap, package: str) -> None:
        if self._wanted:
            self._store.load(app_map, package)
        for store in self._banning:
            store.load_bans(app_map.notes(package), package)
        if problem := app_map.notes(package).problem:
            self._journal.note(
                "warning", f"{problem} Until then the app is not probed, as the map may hold bans."
            )

    def _save_bans(self) -> None:
        self._banned = True
        for store in [self._store] * self._wanted + self._keeping_bans:
            self._write(_BAN, store, MapStore.save_bans)

    def _write(
        self, what: str, store: MapStore, write: Callable[[MapStore, AppMap, Collection[str]], None]
    ) -> None:
        try:
            write(store, self.map, self._journal.secrets)
        except UsageError as error:
            self._journal.note("warning", f"{what} was not saved. {error}")
        except OSError as error:
            reason = error.strerror or "another run holds it"
            self._journal.note("warning", f"{what} was not saved in {store.folder}: {reason}.")
