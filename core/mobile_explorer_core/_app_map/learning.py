"""How one observed action enters the map."""

from mobile_explorer_core._app_map.app_map import AppMap, Link
from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._safety.wording import plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen


def learn(app_map: AppMap, before: Screen, used: Element, after: Screen, probeable: bool) -> None:
    """`used` was tapped or, if a list, scrolled down. `probeable`: it passes the safety gate."""
    view = Place.of(before)
    source = app_map.visit(view)
    reached = Place.of(after)
    distinct = used.role == "list" or _another_items_page(app_map, used, reached)
    target = app_map.visit(reached, exactly=distinct)
    if control := view.by_key.get(used.key):
        navigates = target != source and (probeable or not plainly_commits(used))
        app_map.connect(Link(source, control, target, navigates, navigates and probeable))


def _another_items_page(app_map: AppMap, used: Element, reached: Place) -> bool:
    """Two contacts' pages differ by little more than the name that was tapped."""
    known = app_map.locate(reached)
    return known is not None and reached.says(used.label) > app_map.place(known).says(used.label)
