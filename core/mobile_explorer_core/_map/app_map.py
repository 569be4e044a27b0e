"""The graph of screens and the controls between them."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import networkx as nx

from mobile_explorer_core._map.place import Control, Place

#: How alike two views must be to count as one screen whose content changed.
SAME_PLACE = 0.6
MOST_PLACES = 2000


@dataclass(frozen=True, slots=True)
class Link:
    """What using a control was last seen to do."""

    source: str
    control: Control
    target: str
    navigates: bool
    """It led to another screen, and nothing suggests that it did more."""
    replayable: bool
    """It also passes the safety gate, so the engine may use it unasked."""


@dataclass(slots=True)
class AppNotes:
    """What is known of one app besides its graph. Controls are named by their keys."""

    entries: set[str] = field(default_factory=set)
    """Places where opening the app has led."""
    harmful: set[str] = field(default_factory=set)
    hard_to_undo: set[str] = field(default_factory=set)
    """Level 1 failed after these."""


class AppMap:
    """Nodes are named `package/key`, and each edge is keyed by its control."""

    def __init__(self, load: Callable[["AppMap", str], None] | None = None) -> None:
        self.graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        self.apps: dict[str, AppNotes] = {}
        self.seen: set[str] = set()
        """The places met in this run. What the others show may have changed since."""
        self._load = load
        self._aliases: dict[str, str] = {}
        self._by_heading: dict[tuple[str, str], list[str]] = {}

    def notes(self, package: str) -> AppNotes:
        """Loads the app's stored map, the first time."""
        if package not in self.apps:
            self.apps[package] = AppNotes()
            if self._load:
                self._load(self, package)
        return self.apps[package]

    def place(self, node: str) -> Place:
        place: Place = self.graph.nodes[node]["place"]
        return place

    def locate(self, view: Place, exactly: bool = False) -> str | None:
        self.notes(view.package)
        known = self._aliases.get(f"{view.package}/{view.key}")
        if known or exactly:
            return known
        rivals = self._by_heading.get((view.package, view.heading), [])
        best = max(rivals, key=lambda node: view.likeness(self.place(node)), default=None)
        return best if best and view.likeness(self.place(best)) >= SAME_PLACE else None

    def visit(self, view: Place, exactly: bool = False) -> str:
        """Remember a view, forgetting the links of controls that its screen no longer has."""
        node = self.locate(view, exactly) or f"{view.package}/{view.key}"
        self.put(node, view)
        self.seen.add(node)
        for link in list(self.links(node)):
            if link.control.key not in view.by_key:
                self.unlink(node, link.control.key)
        return node

    def put(self, node: str, view: Place) -> None:
        if node not in self.graph:
            self._by_heading.setdefault((view.package, view.heading), []).append(node)
        self.graph.add_node(node, place=view)
        self._aliases[node] = self._aliases[f"{view.package}/{view.key}"] = node

    def connect(self, link: Link) -> None:
        """The newest outcome replaces the old, which is how the map heals."""
        self.unlink(link.source, link.control.key)
        self.graph.add_edge(link.source, link.target, link.control.key, link=link)

    def unlink(self, node: str, key: str) -> None:
        if old := self.link(node, key):
            self.graph.remove_edge(node, old.target, key)

    def link(self, node: str | None, key: str) -> Link | None:
        return next((link for link in self.links(node) if link.control.key == key), None)

    def links(self, node: str | None) -> Iterator[Link]:
        if node is not None and node in self.graph:
            for edges in self.graph.adj[node].values():
                for attributes in edges.values():
                    yield attributes["link"]

    def paths(
        self, start: str, usable: Callable[[Link], bool], longest: int
    ) -> Iterator[tuple[Link, ...]]:
        """A shortest path to each place within reach, nearest first, avoiding harmful controls."""
        seen = {start}
        queue: deque[tuple[Link, ...]] = deque([()])
        while queue:
            path = queue.popleft()
            node = path[-1].target if path else start
            harmful = self.notes(self.place(node).package).harmful
            for link in self.links(node):
                if link.target not in seen and link.control.key not in harmful and usable(link):
                    seen.add(link.target)
                    yield (*path, link)
                    if len(path) + 1 < longest:
                        queue.append((*path, link))

    def safe_path(self, start: str | None, goal: str) -> tuple[Link, ...] | None:
        """The shortest way that repeats no side effect."""
        if start is None or start == goal:
            return None if start is None else ()
        paths = self.paths(start, lambda link: link.replayable, longest=12)
        return next((path for path in paths if path[-1].target == goal), None)
