"""`map`: the app maps that runs have stored."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import console, errors, one_line, print_json
from mobile_explorer_core._basics.errors import UsageError

if TYPE_CHECKING:
    import networkx as nx

    from mobile_explorer_core._app_map.storage import MapStore

map_app = typer.Typer(help="View, export and clear the stored app maps.")

Package = Annotated[str, typer.Argument(help="An app's package, as 'map list' shows it.")]
Phone = Annotated[str | None, typer.Option(metavar="NAME", help="Whose map, if several have one.")]


@map_app.command("list")
def list_maps(as_json: options.Json = False) -> None:
    """The apps that have a map, by phone."""
    from mobile_explorer_core._app_map.storage import MapStore

    stores = MapStore.all()
    found = {store.folder.name: store.packages() for store in stores if store.packages()}
    problems = [text for store in stores for text in map(store.problem, store.packages()) if text]
    if as_json:
        print_json({"maps": found, "problems": problems} if problems else {"maps": found})
        return
    lines = [f"{phone}  {package}" for phone, packages in found.items() for package in packages]
    console.print(
        "\n".join(map(one_line, lines)) or "No app has a map yet. Runs of explorer make them."
    )
    for problem in problems:
        errors.print(one_line(problem))


@map_app.command("show")
def show_map(package: Package, phone: Phone = None) -> None:
    """An app's screens, and where their controls lead."""
    graph = _graph(package, phone)
    for node, screen in graph.nodes(data=True):
        if screen["package"] == package:
            console.print(one_line(screen["title"]))
        for _, target, link in graph.out_edges(node, data=True):
            mark = "  (had a side effect)" if link["side_effect"] else ""
            console.print(one_line(f"  {link['label']} → {graph.nodes[target]['title']}{mark}"))


@map_app.command("export")
def export_map(
    package: Package,
    output: Annotated[Path, typer.Option(metavar="FILE", help="A new GraphML file.")],
    phone: Phone = None,
) -> None:
    """Write an app's map as GraphML."""
    from mobile_explorer_core._app_map.storage import write_graphml

    if output.exists():
        raise UsageError(f"{output} exists already. Choose another name.")
    write_graphml(_graph(package, phone), output)


@map_app.command("clear")
def clear_maps(
    package: Annotated[str | None, typer.Argument(help="An app's package.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every app's map.")] = False,
    phone: Phone = None,
) -> None:
    """Forget an app's map, and with it which of its controls had side effects."""
    if everything == bool(package):
        raise UsageError("Name one app's package, or pass --all.")
    for store in _stores(package, phone):
        for each in [package] if package else store.packages():
            if store.clear(each, keep_later_bans=not everything):
                console.print("The bans found since it became unreadable start the new map.")


def _stores(package: str | None, phone: str | None) -> list["MapStore"]:
    from mobile_explorer_core._app_map.storage import MapStore

    stores = [store for store in MapStore.all() if phone in (None, store.folder.name)]
    stores = [store for store in stores if package is None or package in store.packages()]
    if package and not stores:
        raise UsageError(f"There is no map of {package}. See 'mobile-explorer map list'.")
    return stores


def _graph(package: str, phone: str | None) -> "nx.MultiDiGraph[str]":
    from mobile_explorer_core._app_map.storage import app_graph

    stores = _stores(package, phone)
    if len(stores) > 1:
        names = ", ".join(store.folder.name for store in stores)
        raise UsageError(
            f"Several phones have a map of {package}. Pass --phone with one of: {names}."
        )
    return app_graph(stores[0].open(), package)
