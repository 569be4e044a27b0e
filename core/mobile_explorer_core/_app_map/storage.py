"""App maps on disk: a folder for each phone, a JSON file for each app."""

import io
import re
from collections.abc import Callable, Collection
from pathlib import Path
from urllib.parse import quote, unquote

import networkx as nx
from filelock import SoftFileLock

from mobile_explorer_core._app_map.app_map import AppMap, AppNotes
from mobile_explorer_core._app_map.masking import masker
from mobile_explorer_core._app_map.stored_map import StoredMap, masked, merged, trimmed
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import home, write_whole
from mobile_explorer_core._screens.tree import NOT_XML

MAX_MAP_BYTES = 50_000_000
#: Earlier releases saved maps of any size, though 2,000 full screens stay below this.
_MOST_BYTES_READ = 600_000_000
#: Another run holds the lock for one save, which takes a few seconds at most.
_LOCK_SECONDS = 30


class UnreadableMapError(UsageError):
    """It may be a newer release's, so it is neither used nor overwritten."""


class MapStore:
    """One phone's maps."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def for_device(cls, name: str) -> "MapStore":
        return cls(
            home() / "maps" / (re.sub(r"\W+", "-", name.casefold()).strip("-")[:80] or "phone")
        )

    @classmethod
    def however_attached(cls, name: str) -> list["MapStore"]:
        """An adb phone's name ends in how it is attached, so it has a folder for each way."""
        names = {re.sub(r"\((USB|Wi-Fi)\)$", way, name) for way in ("(USB)", "(Wi-Fi)")}
        return [cls.for_device(each) for each in sorted(names)]

    @classmethod
    def all(cls) -> list["MapStore"]:
        return [cls(folder) for folder in sorted((home() / "maps").glob("*")) if folder.is_dir()]

    def packages(self) -> list[str]:
        return sorted(unquote(path.stem) for path in self.folder.glob("[!.]*.json"))

    def problem(self, package: str) -> str:
        """Why an app's map cannot be read, and what to do; empty if it can."""
        try:
            self._read(package)
            self._read(package, ".bans")
        except UnreadableMapError as error:
            return str(error)
        return ""

    def open(self) -> AppMap:
        """A map that loads each app when it is first met."""
        return AppMap(self.load)

    def load_bans(self, notes: AppNotes, package: str) -> StoredMap:
        """Returns the map that they are from, which is empty if it cannot be read."""
        try:
            notes.harmful.update(self._read(package, ".bans").harmful)
            stored = self._read(package)
        except UnreadableMapError as error:
            notes.problem = str(error)
            return StoredMap.empty()
        notes.harmful.update(stored.harmful)
        return stored

    def load(self, app_map: AppMap, package: str) -> None:
        self.load_bans(app_map.notes(package), package).add_to(app_map, package)

    def save(self, app_map: AppMap, secrets: Collection[str] = ()) -> None:
        """Add what a run has learnt to what is stored by now."""
        self._update(app_map, secrets, lambda stored, package: merged(stored, app_map, package))

    def save_bans(self, app_map: AppMap, secrets: Collection[str] = ()) -> None:
        """The screens can wait: one of them may show a password that is yet to be typed."""
        self._update(app_map, secrets, lambda stored, package: stored)

    def clear(self, package: str, keep_later_bans: bool = True) -> bool:
        """True if bans remain: those found while the map could not be read start the new one."""
        path, bans = self._path(package), self._path(package, ".bans")
        if keep_later_bans and bans.is_file() and self.problem(package):
            bans.replace(path)
            if not self.problem(package):
                return True
        path.unlink(missing_ok=True)
        bans.unlink(missing_ok=True)
        return False

    def _path(self, package: str, suffix: str = ".json") -> Path:
        return self.folder / f"{quote(package, safe='')[:200]}{suffix}"

    def _read(self, package: str, suffix: str = ".json") -> StoredMap:
        path = self._path(package, suffix)
        try:
            if path.stat().st_size <= _MOST_BYTES_READ:
                return StoredMap.model_validate_json(path.read_text("utf-8-sig"))
            cause = f"it is over {_MOST_BYTES_READ // 10**6} MB"
        except (FileNotFoundError, NotADirectoryError):
            return StoredMap.empty()
        except OSError as error:
            cause = str(error.strerror)
        except ValueError:
            cause = "it is damaged, not in UTF-8, or from a newer release"
        raise UnreadableMapError(
            f"The app map {path} cannot be read: {cause}. "
            f"Restore it, or start a new one with 'mobile-explorer map clear {package}'."
        )

    def _update(
        self,
        app_map: AppMap,
        secrets: Collection[str],
        change: Callable[[StoredMap, str], StoredMap],
    ) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with SoftFileLock(self.folder / "saving.lock", timeout=_LOCK_SECONDS):
            for package in filter(None, app_map.apps):
                try:
                    suffix, stored = ".json", self._read(package)
                    new = change(stored, package)
                except UnreadableMapError:
                    suffix, stored = ".bans", self._later_bans(package)
                    new = stored
                bans = app_map.apps[package].harmful.union(new.harmful)
                new = new.model_copy(update={"harmful": sorted(bans)})
                if secrets:
                    new = masked(new, masker(secrets))
                if new != stored:
                    data = trimmed(new, app_map.seen, MAX_MAP_BYTES).dump()
                    write_whole(self._path(package, suffix), data)

    def _later_bans(self, package: str) -> StoredMap:
        try:
            return self._read(package, ".bans")
        except UnreadableMapError:
            return StoredMap.empty()


def app_graph(app_map: AppMap, package: str) -> "nx.MultiDiGraph[str]":
    """One app's screens and those they lead to, with plain attributes."""
    notes = app_map.notes(package)
    if notes.problem:
        raise UnreadableMapError(notes.problem)
    own = app_map.nodes(package)
    links = [link for node in own for link in app_map.links(node)]
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for node in dict.fromkeys([*own, *(link.target for link in links)]):
        place = app_map.place(node)
        labels = "\n".join(control.label for control in place.controls if control.label)
        graph.add_node(
            node,
            title=NOT_XML.sub("", place.title),
            package=place.package,
            elements=NOT_XML.sub("", labels),
            entry=node in notes.entries,
        )
    for link in links:
        graph.add_edge(
            link.source,
            link.target,
            label=NOT_XML.sub("", link.control.name),
            navigates=link.navigates,
            side_effect=notes.bans(link.control.key),
        )
    return graph


def write_graphml(graph: "nx.MultiDiGraph[str]", path: Path) -> None:
    document = io.BytesIO()
    nx.write_graphml(graph, document)
    write_whole(path, document.getvalue())
