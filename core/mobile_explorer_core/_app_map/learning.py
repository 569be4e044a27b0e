"""How one observed action enters the map."""

from mobile_explorer_core._app_map.app_map import AppMap, Link
from mobile_explorer_core._app_map.place import RESEMBLANCE, Place
from mobile_explorer_core._safety.wording import plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen


def learn(app_map: AppMap, before: Screen, used: Element, after: Screen, probeable: bool) -> None:
    """`used` was tapped or, if a list, scrolled down. `probeable`: it passes the safety gate."""
    view = Place.of(before)
    source = app_map.visit(view)
    reached = Place.of(after)
    target = app_map.visit(reached, _target(app_map, source, used, reached))
    if control := view.by_key.get(used.key):
        navigates = target != source and (probeable or not plainly_commits(used))
        app_map.connect(Link(source, control, target, navigates, navigates and probeable))


def _target(app_map: AppMap, source: str, used: Element, reached: Place) -> str:
    """A scrolled view is a place of its own, and so is each list item's page."""
    own = f"{reached.package}/{reached.key}"
    known = app_map.locate(reached, exactly=used.role == "list") or own
    if known == source or known not in app_map.graph:
        return known
    if (old := app_map.link(source, used.key)) and app_map.place(old.target).key == reached.key:
        known = old.target
    page = app_map.place(known)
    if page.content == reached.content:
        return known
    is_another_items = reached.says(used.label) > page.says(used.label) or any(
        (origin, key) != (source, used.key)
        and _are_siblings(app_map, source, origin, key == used.key)
        for origin, _, key in (
            app_map.graph.in_edges(known, keys=True) if used.role != "tab" else ()
        )
    )
    if not is_another_items:
        return known
    # Two orders' pages may differ in nothing but their digits, which the key leaves out.
    return f"{reached.package}/{reached.content}" if own in app_map.graph else own


def _are_siblings(app_map: AppMap, source: str, origin: str, same_control: bool) -> bool:
    """Two rows of one list, or the same row on two products' pages, each under its own title."""
    first, second = app_map.place(source), app_map.place(origin)
    return first.heading == second.heading or (
        same_control and first.overlap(second) >= RESEMBLANCE
    )
