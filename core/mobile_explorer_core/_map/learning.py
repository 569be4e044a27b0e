"""How one observed action enters the map."""

from mobile_explorer_core._map.app_map import AppMap, Link
from mobile_explorer_core._map.place import Place
from mobile_explorer_core._safety.wording import plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen


def learn(app_map: AppMap, before: Screen, used: Element, after: Screen, probeable: bool) -> None:
    """`used` was tapped or, if a list, scrolled down. `probeable`: it passes the safety gate."""
    view = Place.of(before)
    source = app_map.visit(view)
    target = app_map.visit(Place.of(after), exactly=used.role == "list")
    if control := view.by_key.get(used.key):
        navigates = target != source and (probeable or not plainly_commits(used))
        app_map.connect(Link(source, control, target, navigates, navigates and probeable))
