"""The stored app maps: view, export, clear, and turn them off."""

from pathlib import Path

import networkx as nx
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.presenters.event_text import counted
from mobile_explorer_app._window.widgets.basic import (
    Line,
    Table,
    button,
    column,
    named,
    row,
    splitter,
)
from mobile_explorer_app._window.widgets.dialogs import choose_path, confirm
from mobile_explorer_app._window.widgets.map_graph import MapGraph
from mobile_explorer_app._window.widgets.marks import mark_icon
from mobile_explorer_app._window.workbench.parts import Workbench
from mobile_explorer_core._app_map.storage import MapStore, app_graph, write_graphml

_KEY = Qt.ItemDataRole.UserRole


class AppMapView(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window, Qt.WindowType.Window)
        self.setWindowTitle("App maps")
        self.resize(1240, 660)
        self._bench = bench
        self._graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        self._apps = Table(
            "Apps", ["App", "Phone"], 0, "No app has a map yet. Runs of explorer make them."
        )
        self._apps.setColumnWidth(1, 110)
        self._drawing = MapGraph()
        self._contents = Table(
            "Contents", ["On that screen", "Leads to"], 0, "Click a place in the graph."
        )
        self._contents.setColumnWidth(1, 140)
        self._status = Line("muted")
        self._export = button("Export as GraphML…", self._ask_where)
        self._clear = button("Clear this map…", self._ask_to_clear)
        self._keep = named(
            QCheckBox("Keep maps between runs"),
            "Keep maps between runs",
            "Off, each run starts with an empty map and stores none.",
        )
        panes = splitter(self._apps, self._drawing, self._contents)
        panes.setSizes([250, 700, 290])
        footer = row(self._keep, self._status, self._export, self._clear, spacing=10)
        self.setLayout(column(panes, footer, margin=8, shares=(1,)))

        self._apps.currentItemChanged.connect(self._load)
        self._drawing.chosen.connect(self._show_contents)
        self._keep.clicked.connect(self._set_keeping)
        bench.runner.ended.connect(self._list_apps)

    def showEvent(self, event: QShowEvent) -> None:
        self._keep.setChecked(self._bench.settings.value.switches.get("app_map", True))
        self._list_apps()

    def _chosen(self) -> tuple[MapStore, str] | None:
        item = self._apps.currentItem()
        return (MapStore(Path(item.data(0, _KEY))), item.data(1, _KEY)) if item else None

    def _list_apps(self) -> None:
        self._apps.clear()
        for store in MapStore.all():
            for package in store.packages():
                item = self._apps.add(package, store.folder.name, key=str(store.folder))
                item.setData(1, _KEY, package)
        if first := self._apps.topLevelItem(0):
            self._apps.setCurrentItem(first)
        else:
            self._load()

    def _load(self) -> None:
        self._show(nx.MultiDiGraph())
        if chosen := self._chosen():
            store, package = chosen
            item = self._apps.currentItem()

            def arrived(graph: "nx.MultiDiGraph[str]") -> None:
                if self._apps.currentItem() is item:
                    self._show(graph)
                    self._status.say(
                        f"{counted(len(graph), 'place')}, {counted(len(graph.edges), 'link')}"
                        if graph
                        else "This map cannot be read. Clear it to start a new one."
                    )

            run_job(self, lambda: app_graph(store.open(), package), arrived, self._status.say)

    def _show(self, graph: "nx.MultiDiGraph[str]") -> None:
        self._graph = graph
        self._drawing.display(graph)
        self._contents.clear()
        self._status.say("")
        self._export.setEnabled(bool(graph))
        self._clear.setEnabled(self._chosen() is not None)

    def _show_contents(self, node: str) -> None:
        self._contents.clear()
        if node not in self._graph:
            return
        links = self._graph.out_edges(node, data=True)
        for _, target, link in links:
            harm = "Had a side effect" if link["side_effect"] else ""
            item = self._contents.add(link["label"], harm or self._graph.nodes[target]["title"])
            item.setIcon(0, mark_icon("failure" if harm else "probe"))
        linked = {link["label"] for _, _, link in links}
        for text in self._graph.nodes[node]["elements"].splitlines():
            if text not in linked:
                self._contents.add(text, "")

    def _ask_where(self) -> None:
        if chosen := self._chosen():
            name = f"{chosen[1]}.graphml"
            choose_path(self, "Export the map", self._write, "GraphML (*.graphml)", name)

    def _write(self, path: Path) -> None:
        graph, say = self._graph, self._status.say
        run_job(self, lambda: write_graphml(graph, path), lambda _: say(f"Wrote {path}"), say)

    def _ask_to_clear(self) -> None:
        if self._bench.runner.control:
            self._status.say("A run is going on, and would store its map again. Stop it first.")
        elif chosen := self._chosen():
            store, package = chosen
            question = f"Forget the map of {package}, and which of its controls had side effects?"
            confirm(self, question, "Clear", lambda: self._forget(store, package))

    def _forget(self, store: MapStore, package: str) -> None:
        run_job(self, lambda: store.clear(package), lambda _: self._list_apps(), self._status.say)

    def _set_keeping(self, keep: bool) -> None:
        settings = self._bench.settings.value
        switches = dict(settings.switches)
        if keep:
            switches.pop("app_map", None)
        else:
            switches["app_map"] = False
        self._bench.settings.set(settings.changed(switches=switches))
