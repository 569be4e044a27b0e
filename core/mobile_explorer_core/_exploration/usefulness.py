"""Which controls are not worth a probe, though they may be safe."""

from collections import defaultdict
from collections.abc import Sequence

from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._exploration.gate import Gate
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.scoring import GoalScorer
from mobile_explorer_core._safety.layout import is_cut_off
from mobile_explorer_core._safety.surroundings import shows_a_value
from mobile_explorer_core._safety.wording import closes_screen, names_a_place
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen

#: Below this, a row of content is not worth the risk of opening.
_LEAST_RELEVANCE = 0.12
#: Two pages may be alike by chance.
_ITEMS_OPENED = 3

Shape = tuple[str, str, int]


def useless_controls(
    memory: Memory,
    scorer: GoalScorer,
    gate: Gate,
    screen: Screen,
    worth: dict[Element, float],
    arrival: Move | None,
) -> dict[int, str]:
    """By index. `worth` is each control's own score, or that of the best finding behind it."""
    well_known = _well_known_shapes(memory, screen, list(worth))
    in_settings = "setting" in f"{screen.package} {screen.activity}".lower()

    def worth_the_risk(row: Element) -> bool:
        """Most such rows open a list of choices. One that does not changes its value."""
        # If the row is in the model's view, the model opens it before it could hear of its choices.
        is_wanted = arrival is not None and scorer.is_about(row.label)
        return is_wanted or gate.is_allowed_by_rule(screen, row)

    def reason(each: Element) -> str:
        if each.role == "tab" and each.selected:
            return "it is the open tab"
        if closes_screen(each.label) and each.role != "tab":
            return "it only leads back"
        if shows_a_value(each, screen) and not worth_the_risk(each):
            return "a tap may change its value"
        if arrival and _was_in_view(each, arrival):
            return "it was in view a hop earlier"
        if _shape(each) in well_known and not scorer.mentions(each.label):
            return "the items like it all led to the same kind of page"
        is_content = each.role == "button" and not in_settings and not names_a_place(each.label)
        faint = is_content and worth[each] < _LEAST_RELEVANCE
        return "it has too little to do with the goal" if faint else ""

    return {each.index: why for each in worth if (why := reason(each))}


def _was_in_view(control: Element, arrival: Move) -> bool:
    """A bar of tabs may stay on the pages that open within them."""
    earlier = arrival.before.find(control.key) if control.tappable else None
    if earlier is None or is_cut_off(earlier, arrival.before):
        return False
    return arrival.in_place or (earlier.role == "tab" and earlier.bounds == control.bounds)


def _well_known_shapes(memory: Memory, screen: Screen, controls: Sequence[Element]) -> set[Shape]:
    """The kinds of item on this screen of which enough have been opened to know the rest."""
    app_map = memory.map
    targets = {
        link.control.key: app_map.place(link.target)
        for link in app_map.links(memory.locate(screen))
    }
    pages: dict[Shape, list[Place]] = defaultdict(list)
    for each in controls:
        if each.role == "button" and each.key in targets:
            pages[_shape(each)].append(targets[each.key])
    return {
        shape
        for shape, (first, *rest) in pages.items()
        if len(rest) + 1 >= _ITEMS_OPENED and all(first.overlap(e) >= 0.5 for e in rest)
    }


def _shape(element: Element) -> Shape:
    return element.role, element.resource_id, element.bounds[2] - element.bounds[0]
