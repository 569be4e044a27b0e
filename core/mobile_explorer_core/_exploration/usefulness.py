"""Which controls are not worth a probe, though they may be safe."""

from collections import defaultdict
from collections.abc import Sequence

from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._exploration.ranking import weigh_ahead
from mobile_explorer_core._exploration.useful_findings import GoalScorer
from mobile_explorer_core._safety.surroundings import shows_a_value
from mobile_explorer_core._safety.wording import closes_screen, names_a_place
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen

#: From the launcher, only the apps likeliest to be the task's are opened.
_APPS_OPENED = 2
#: Below this, a row of content is not worth the risk of opening.
_LEAST_RELEVANCE = 0.12
#: Two pages may be alike by chance.
_ITEMS_OPENED = 3

Shape = tuple[str, str, int]


def useless_controls(
    memory: Memory,
    scorer: GoalScorer,
    screen: Screen,
    controls: Sequence[Element],
    arrival: Move | None,
    ranked: bool,
) -> dict[int, str]:
    own, ahead = weigh_ahead(screen, controls, memory.map, scorer, ())
    worth = [max(score, behind or 0.0) for score, behind in zip(own, ahead, strict=True)]
    launcher = memory.is_launcher(screen)
    best_apps = sorted(worth, reverse=True)[:_APPS_OPENED]
    same_page = arrival.before if arrival and arrival.in_place else None
    well_known = _well_known_shapes(memory, screen, controls)
    reasons = {}
    for each, score in zip(controls, worth, strict=True):
        if each.role == "tab" and each.selected:
            reasons[each.index] = "it is the open tab"
        elif closes_screen(each.label) and each.role != "tab":
            reasons[each.index] = "it only leads back"
        elif shows_a_value(each, screen) and not scorer.mentions(each.label):
            reasons[each.index] = "a tap may change its value, and the goal is not about it"
        elif same_page and each.tappable and same_page.find(each.key):
            reasons[each.index] = "it was in view a hop earlier"
        elif _shape(each) in well_known and not scorer.mentions(each.label):
            reasons[each.index] = "the items like it all led to the same kind of page"
        elif launcher and ranked and score < best_apps[-1]:
            reasons[each.index] = "other apps are likelier to be the task's"
        elif each.role == "button" and score < _LEAST_RELEVANCE and not names_a_place(each.label):
            reasons[each.index] = "it has too little to do with the goal"
    return reasons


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
