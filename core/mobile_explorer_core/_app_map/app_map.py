"""The graph of screens and the controls between them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import networkx as nx

from mobile_explorer_core._app_map.masking import stands_for
from mobile_explorer_core._app_map.place import Control, Place

#: How alike two views must be to count as one screen whose content changed.
SAME_PLACE = 0.6
MOST_PLACES = 2000
_LONGEST_SAFE_PATH = 12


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
    problem: str = ""
    """Why its stored map cannot be read, and what to do. Its bans are then not all known."""

    def bans(self, key: str) -> bool:
        return key in self.harmful or any(stands_for(each, key) for each in self.harmful)


class AppMap:
    """Nodes are named `package/key`, and each edge is keyed by its control."""

    def __init__(
        self,
        load: Callable[["AppMap", str], None] | None = None,
        on_ban: Callable[[], None] = lambda: None,
    ) -> None:
        self.graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        self.apps: dict[str, AppNotes] = {}
        self.seen: set[str] = set()
        """The places met in this run."""
        self.current: set[str] = set()
        """Those met since the run last did something that may have changed what they show."""
        self.used: set[tuple[str, str]] = set()
        """The links found in this run, by their source and their control's key."""
        self._load = load
        self._on_ban = on_ban
        self._aliases: dict[str, str] = {}
        self._by_content: dict[str, str] = {}
        self._by_heading: dict[tuple[str, str], list[str]] = {}

    def notes(self, package: str) -> AppNotes:
        """Loads the app's stored map, the first time."""
        if package not in self.apps:
            self.apps[package] = AppNotes()
            if self._load:
                self._load(self, package)
        return self.apps[package]

    def ban(self, controls: Iterable[tuple[str, str]]) -> None:
        """Mark as harmful each control, given as its package and key."""
        for package, key in controls:
            self.notes(package).harmful.add(key)
        self._on_ban()

    def nodes(self, package: str) -> list[str]:
        return [node for node in self.graph if self.place(node).package == package]

    def place(self, node: str) -> Place:
        place: Place = self.graph.nodes[node]["place"]
        return place

    def locate(self, view: Place, exactly: bool = False) -> str | None:
        self.notes(view.package)
        known = self._by_content.get(view.content) or self._aliases.get(
            f"{view.package}/{view.key}"
        )
        if known or exactly:
            return known
        rivals = self._by_heading.get((view.package, view.heading), [])
        best = max(rivals, key=lambda node: view.likeness(self.place(node)), default=None)
        return best if best and view.likeness(self.place(best)) >= SAME_PLACE else None

    def visit(self, view: Place, node: str | None = None) -> str:
        """Remember a view, forgetting the links of controls that its screen no longer has."""
        node = node or self.locate(view) or f"{view.package}/{view.key}"
        self.put(node, view)
        self.seen.add(node)
        self.current.add(node)
        self._by_content[view.content] = node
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
        self.put_link(link)
        self.used.add((link.source, link.control.key))

    def put_link(self, link: Link) -> None:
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
        ways: dict[str, tuple[Link, ...]] = {start: ()}

        def onward(node: str) -> Iterator[str]:
            notes = self.notes(self.place(node).package)
            for link in self.links(node):
                if link.target not in ways and not notes.bans(link.control.key) and usable(link):
                    ways[link.target] = (*ways[node], link)
                    yield link.target

        return (ways[node] for _, node in nx.generic_bfs_edges(self.graph, start, onward, longest))

    def safe_path(self, start: str | None, goal: str) -> tuple[Link, ...] | None:
        """The shortest way that repeats no side effect."""
        if start is None or start == goal:
            return None if start is None else ()
        paths = self.paths(start, lambda link: link.replayable, _LONGEST_SAFE_PATH)
        return next((path for path in paths if path[-1].target == goal), None)

    def safe_distance(self, starts: Iterable[str], goal: str) -> int | None:
        """The length of the shortest safe path from any of `starts`."""

        def leading_to(target: str) -> Iterator[str]:
            for source, _, edge in list(self.graph.in_edges(target, data=True)):
                link, notes = edge["link"], self.notes(self.place(source).package)
                if link.replayable and not notes.bans(link.control.key):
                    yield source

        hops = {goal: 0}
        for nearer, node in nx.generic_bfs_edges(self.graph, goal, leading_to, _LONGEST_SAFE_PATH):
            hops[node] = hops[nearer] + 1
        return min((hops[node] for node in starts if node in hops), default=None)
