"""A run's dealings with the stored maps. Whatever goes wrong with them is said."""

from collections.abc import Callable, Collection, Mapping

from mobile_explorer_core._app_map.app_map import AppMap, AppNotes
from mobile_explorer_core._app_map.recalled import RecalledMap
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._app_map.stored_map import StoredMap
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
        self._recalled: Mapping[str, RecalledMap] | None = None
        self.map = AppMap(self._load, self._save_bans)

    def begin_from(self, recalled: Mapping[str, RecalledMap], todays_bans: bool = True) -> None:
        """Go by an earlier run's maps. They are stale, so nothing but bans is saved.

        Without `todays_bans`, for a phone that is only taped, no stored map is read or written.
        """
        self._recalled = recalled
        if not todays_bans:
            self._wanted, self._banning, self._keeping_bans = False, [], []

    def save(self) -> None:
        if self._wanted:
            write = MapStore.save if self._recalled is None else MapStore.save_bans
            self._write("The app map", self._store, write)
        # Again, as a ban may name a password that was typed after it.
        for store in self._keeping_bans if self._banned else ():
            self._write(_BAN, store, MapStore.save_bans)

    def _load(self, app_map: AppMap, package: str) -> None:
        notes = app_map.notes(package)
        stored = self._store.load_bans(notes, package) if self._wanted else StoredMap.empty()
        for store in self._banning:
            store.load_bans(notes, package)
        if self._recalled is not None:
            stored = self._as_it_was(self._recalled.get(package), stored, notes)
        known = stored.model_copy(update={"harmful": sorted(notes.harmful.union(stored.harmful))})
        RecalledMap(package=package, stored=known, problem=notes.problem).record(self._journal)
        known.add_to(app_map, package)
        if problem := notes.problem:
            self._journal.note(
                "warning", f"{problem} Until then the app is not probed, as the map may hold bans."
            )

    def _as_it_was(self, then: RecalledMap | None, now: StoredMap, notes: AppNotes) -> StoredMap:
        if then is None:
            return StoredMap.empty()
        notes.problem = notes.problem or then.problem
        if later := len(notes.harmful.difference(then.stored.harmful)):
            self._journal.note(
                "info", f"Bans in {then.package} found since then hold too: {later}."
            )
        if not then.whole:
            self._journal.note("warning", f"The session lacks the large map of {then.package}.")
        return then.stored if then.whole else now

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
