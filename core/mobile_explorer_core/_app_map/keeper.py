"""A run's dealings with the stored maps. Whatever goes wrong with them is said."""

from collections.abc import Callable, Collection

from mobile_explorer_core._app_map.app_map import AppMap
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._record.journal import Journal


class MapKeeper:
    def __init__(
        self, device: DeviceInfo, store: MapStore | None, journal: Journal, wanted: bool
    ) -> None:
        self._store = store or MapStore.for_device(device.name)
        # A real phone's bans hold whichever map the run uses, if any.
        self._banning = [
            each
            for each in MapStore.however_attached(device.name)
            if device.real and not (wanted and each.folder == self._store.folder)
        ]
        self._journal = journal
        self._wanted = wanted
        self.map = AppMap(self._load, self._save_bans)

    def save(self) -> None:
        self._write("The app map", self._store.save)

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
        self._write("The ban on a control that had a side effect", self._store.save_bans)

    def _write(self, what: str, write: Callable[[AppMap, Collection[str]], None]) -> None:
        if not self._wanted:
            return
        try:
            write(self.map, self._journal.secrets)
        except UsageError as error:
            self._journal.note("warning", f"{what} was not saved. {error}")
        except OSError as error:
            reason = error.strerror or "another run holds it"
            self._journal.note(
                "warning", f"{what} was not saved in {self._store.folder}: {reason}."
            )
