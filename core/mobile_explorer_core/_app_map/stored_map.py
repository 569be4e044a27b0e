"""One app's map as its file holds it, and what is done to it on the way there."""

import hashlib
from collections.abc import Callable, Container
from dataclasses import replace
from typing import Literal

import networkx as nx
from pydantic import BaseModel, TypeAdapter

from mobile_explorer_core._app_map.app_map import MOST_PLACES, AppMap, Link
from mobile_explorer_core._app_map.place import Control, Place

_PART = TypeAdapter(tuple[str, Place, list[Link]])


class StoredMap(BaseModel):
    format: Literal[1]
    places: dict[str, Place]
    links: list[Link]
    entries: list[str]
    harmful: list[str]
    hard_to_undo: list[str]

    @classmethod
    def empty(cls) -> "StoredMap":
        return cls(format=1, places={}, links=[], entries=[], harmful=[], hard_to_undo=[])

    def add_to(self, app_map: AppMap, package: str) -> None:
        notes = app_map.notes(package)
        for node, place in self.places.items():
            app_map.put(node, place)
        notes.entries.update(node for node in self.entries if node in self.places)
        notes.harmful.update(self.harmful)
        notes.hard_to_undo.update(self.hard_to_undo)
        for link in {(each.source, each.control.key): each for each in self.links}.values():
            if link.target not in self.places:
                app_map.notes(link.target.partition("/")[0])
            if link.source in self.places and link.target in app_map.graph:
                app_map.put_link(link)

    def dump(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True).encode()


def merged(stored: StoredMap, app_map: AppMap, package: str) -> StoredMap:
    """With what this run saw for itself. The rest may be another run's, and newer than ours."""
    notes = app_map.notes(package)
    own = app_map.nodes(package)
    places = stored.places | {
        node: app_map.place(node)
        for node in own
        if node in app_map.seen or node not in stored.places
    }
    links = {(link.source, link.control.key): link for link in stored.links}
    for node in own:
        for link in app_map.links(node):
            if (name := (node, link.control.key)) in app_map.used or name not in links:
                links[name] = link
    return StoredMap(
        format=1,
        places=places,
        links=[
            link
            for (node, key), link in links.items()
            if node in places and (node not in app_map.seen or key in places[node].by_key)
        ],
        entries=sorted(notes.entries.union(stored.entries)),
        harmful=sorted(notes.harmful.union(stored.harmful)),
        hard_to_undo=sorted(notes.hard_to_undo.union(stored.hard_to_undo)),
    )


def masked(stored: StoredMap, mask: Callable[[str], str]) -> StoredMap:
    def clean(control: Control) -> Control:
        key, label, detail = map(mask, (control.key, control.label, control.detail))
        return replace(control, key=key, label=label, detail=detail)

    places, renamed = {}, {}
    for node, was in stored.places.items():
        controls = tuple(map(clean, was.controls))
        place = replace(was, title=mask(was.title), heading=mask(was.heading), controls=controls)
        if place != was:
            # A screen's key is a hash of its labels, against which guesses could be tried.
            key = hashlib.sha256(repr((place.heading, controls)).encode()).hexdigest()[:16]
            place, renamed[node] = replace(place, key=key), f"{place.package}/{key}"
        places[renamed.get(node, node)] = place
    return StoredMap(
        format=1,
        places=places,
        links=[
            replace(
                link,
                source=renamed.get(link.source, link.source),
                control=clean(link.control),
                target=renamed.get(link.target, link.target),
            )
            for link in stored.links
        ],
        entries=sorted({renamed.get(node, node) for node in stored.entries}),
        harmful=sorted(set(map(mask, stored.harmful))),
        hard_to_undo=sorted(set(map(mask, stored.hard_to_undo))),
    )


def trimmed(stored: StoredMap, recent: Container[str], most_bytes: int) -> StoredMap:
    """Within the limits. Entries go last, then the `recent`, then what is nearest to an entry."""
    onward: dict[str, list[Link]] = {node: [] for node in stored.places}
    for link in stored.links:
        onward.setdefault(link.source, []).append(link)
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(onward)
    graph.add_edges_from((link.source, link.target) for link in stored.links)
    entries = [node for node in stored.entries if node in stored.places]
    hops = {node: n for n, layer in enumerate(nx.bfs_layers(graph, entries)) for node in layer}
    newest_first = reversed(stored.places)
    by_worth = sorted(
        newest_first,
        key=lambda node: (hops.get(node) != 0, node not in recent, hops.get(node, len(graph))),
    )
    room = most_bytes - len(stored.model_copy(update={"places": {}, "links": []}).dump())
    kept = set()
    for node in by_worth[:MOST_PLACES]:
        part = node, stored.places[node], onward[node]
        if (room := room - len(_PART.dump_json(part, exclude_defaults=True))) < 0:
            break
        kept.add(node)
    dropped = stored.places.keys() - kept
    return stored.model_copy(
        update={
            "places": {node: place for node, place in stored.places.items() if node in kept},
            "links": [e for e in stored.links if e.source in kept and e.target not in dropped],
            "entries": [node for node in entries if node in kept],
        }
    )
