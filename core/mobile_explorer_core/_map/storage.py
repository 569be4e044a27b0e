"""App maps on disk: a folder for each phone, a JSON file for each app."""

import logging
import re
import tempfile
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

import networkx as nx
from pydantic import BaseModel, ValidationError

from mobile_explorer_core._errors import UsageError
from mobile_explorer_core._map.app_map import MOST_PLACES, AppMap, Link
from mobile_explorer_core._map.place import Place
from mobile_explorer_core._paths import home

MAX_MAP_BYTES = 50_000_000

_log = logging.getLogger(__name__)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _StoredMap(BaseModel):
    format: Literal[1]
    places: dict[str, Place]
    links: list[Link]
    entries: list[str]
    harmful: list[str]
    hard_to_undo: list[str]


class MapStore:
    """One phone's maps."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._unreadable: set[str] = set()

    @classmethod
    def for_device(cls, name: str) -> "MapStore":
        return cls(
            home() / "maps" / (re.sub(r"\W+", "-", name.casefold()).strip("-")[:80] or "phone")
        )

    @classmethod
    def all(cls) -> list["MapStore"]:
        return [cls(folder) for folder in sorted((home() / "maps").glob("*")) if folder.is_dir()]

    def packages(self) -> list[str]:
        return sorted(unquote(path.stem) for path in self.folder.glob("*.json"))

    def open(self) -> AppMap:
        """A map that loads each app when it is first met."""
        return AppMap(self._load)

    def save(self, app_map: AppMap) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for package, notes in app_map.apps.items():
            nodes = [node for node in app_map.graph if app_map.place(node).package == package]
            if not package or not nodes or package in self._unreadable:
                continue
            stored = _StoredMap(
                format=1,
                places={node: app_map.place(node) for node in nodes[-MOST_PLACES:]},
                links=[link for node in nodes[-MOST_PLACES:] for link in app_map.links(node)],
                entries=sorted(notes.entries),
                harmful=sorted(notes.harmful),
                hard_to_undo=sorted(notes.hard_to_undo),
            )
            with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".new", delete=False) as file:
                file.write(stored.model_dump_json(exclude_defaults=True).encode())
            Path(file.name).replace(self._path(package))

    def clear(self, package: str) -> None:
        self._path(package).unlink(missing_ok=True)

    def _path(self, package: str) -> Path:
        return self.folder / f"{quote(package, safe='')[:200]}.json"

    def _load(self, app_map: AppMap, package: str) -> None:
        path = self._path(package)
        if not path.is_file():
            return
        try:
            with path.open("rb") as file:
                stored = _StoredMap.model_validate_json(file.read(MAX_MAP_BYTES))
        except (OSError, ValidationError):
            # It may be a newer release's, so it is neither used nor overwritten.
            _log.warning("The app map %s cannot be read. Clear it to start a new one.", path)
            self._unreadable.add(package)
            return
        for node, place in stored.places.items():
            app_map.put(node, place)
        notes = app_map.notes(package)
        notes.entries.update(node for node in stored.entries if node in stored.places)
        notes.harmful.update(stored.harmful)
        notes.hard_to_undo.update(stored.hard_to_undo)
        for link in stored.links:
            app_map.notes(link.target.partition("/")[0])
            if link.source in app_map.graph and link.target in app_map.graph:
                app_map.connect(link)


def app_graph(app_map: AppMap, package: str) -> "nx.MultiDiGraph[str]":
    """One app's screens and those they lead to, with plain attributes."""
    harmful = app_map.notes(package).harmful
    own = [node for node in app_map.graph if app_map.place(node).package == package]
    links = [link for node in own for link in app_map.links(node)]
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for node in dict.fromkeys([*own, *(link.target for link in links)]):
        place = app_map.place(node)
        labels = "\n".join(control.label for control in place.controls if control.label)
        graph.add_node(
            node,
            title=_NOT_XML.sub("", place.title),
            package=place.package,
            elements=_NOT_XML.sub("", labels),
            entry=node in app_map.notes(package).entries,
        )
    for link in links:
        graph.add_edge(
            link.source,
            link.target,
            label=_NOT_XML.sub("", link.control.name),
            navigates=link.navigates,
            side_effect=link.control.key in harmful,
        )
    return graph


def write_graphml(graph: "nx.MultiDiGraph[str]", path: Path) -> None:
    try:
        nx.write_graphml(graph, path)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
