"""What is known to lie ahead of a screen, and how much it has to do with the goal."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain

from mobile_explorer_core._app_map.app_map import AppMap, Link
from mobile_explorer_core._app_map.place import Control, Place
from mobile_explorer_core._exploration.scoring import GoalScorer, Scorer
from mobile_explorer_core._safety.wording import closes_screen, confirms
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen

#: Links, scrolls among them: from the launcher to a setting five pages deep.
REACH = 9
#: What is one tap further off counts this much.
DISCOUNT = 0.9
#: So does what is on a page that the model has seen and left.
_LEFT_DISCOUNT = 0.6
#: Every item's page has a "Delete". The one behind the item that the goal names should win.
_NAMED_WAY_BONUS = 0.05
#: More copies of one label than this would only crowd out the rest.
_MOST_ALIKE = 2
#: Of the controls known only from earlier runs. Embedding this many takes half a second.
MOST_RECALLED = 200


@dataclass(frozen=True, slots=True)
class Finding:
    """A control on another screen, and the known way to it."""

    path: tuple[Link, ...]
    control: Control
    score: float

    @property
    def names(self) -> tuple[str, ...]:
        return (*(link.control.name for link in self.path), self.control.label)


@dataclass(frozen=True, slots=True)
class Unconfirmed:
    """A choice made on a screen, and the button that it takes effect through."""

    choice: Element
    button: Element
    score: float


def findings(
    app_map: AppMap, view: Place, scorer: GoalScorer, left: Container[str | None] = ()
) -> list[Finding]:
    """Best first. The model has been on the places in `left`."""
    ahead = list(controls_ahead(app_map, view, scorer))
    scores = iter(scorer.scores([each for _, controls in ahead for each in controls]))
    found = []
    for path, controls in ahead:
        taps = [link.control for link in path if link.control.role != "list"]
        share = DISCOUNT ** max(1, len(taps)) * (_LEFT_DISCOUNT if path[-1].target in left else 1)
        bonus = _NAMED_WAY_BONUS * any(scorer.names(each.label) for each in taps)
        found += [Finding(path, each, round(next(scores) * share + bonus, 3)) for each in controls]
    copies: Counter[str] = Counter()
    best = []
    for each in sorted(found, key=lambda finding: -finding.score):
        copies[text := each.control.text] += 1
        if copies[text] <= _MOST_ALIKE:
            best.append(each)
    return best


def controls_ahead(
    app_map: AppMap, view: Place, scorer: Scorer
) -> Iterator[tuple[tuple[Link, ...], list[Control]]]:
    """The way to each place within reach, and the controls that it adds to those in view."""
    start = app_map.locate(view)
    if start is None:
        return

    def leads_on(link: Link) -> bool:
        offered = link.source != start or link.control.key in view.by_key
        return link.navigates and offered and not closes_screen(link.control.label)

    paths = {path[-1].target: path for path in app_map.paths(start, leads_on, REACH)}
    recalled = _recall([app_map.place(node) for node in paths if node not in app_map.seen], scorer)
    in_view = {(each.role, each.label, each.detail) for each in view.controls}
    for node, path in paths.items():
        scrolled, seen = path[-1].control.role == "list", node in app_map.seen
        earlier = app_map.place(path[-1].source).by_key if scrolled else {}
        controls = [
            each
            for each in app_map.place(node).worth_naming
            if seen or each.detail in recalled.get(each.label, ())
            if each.key not in earlier and (each.role, each.label, each.detail) not in in_view
        ]
        yield path, controls


def _recall(places: Sequence[Place], scorer: Scorer) -> dict[str, set[str]]:
    """The labels worth scoring, with their details: those most like the goal, then the nearest."""
    echoes = chain.from_iterable(map(scorer.echoes, places))
    alike = (each for _, each in nlargest(MOST_RECALLED // 2, echoes, key=lambda echo: echo[0]))
    recalled: dict[str, set[str]] = {}
    room = MOST_RECALLED
    for control in chain(alike, (each for place in places for each in place.controls)):
        details = recalled.setdefault(control.label, set())
        room -= control.detail not in details
        details.add(control.detail)
        if not room:
            break
    return recalled


def best_behind(found: Iterable[Finding]) -> dict[str, Finding]:
    """The best finding behind each control, by the control's key."""
    best: dict[str, Finding] = {}
    for finding in found:
        best.setdefault(finding.path[0].control.key, finding)
    return best


def unconfirmed(screen: Screen, tried: Container[str], scorer: Scorer) -> Unconfirmed | None:
    """Behind an OK or a Save lies whatever was chosen beside it."""
    button = next((e for e in screen.elements if e.role == "button" and confirms(e.label)), None)
    chosen = [
        e for e in screen.elements if e.key in tried and e.role in ("toggle", "choice", "input")
    ]
    if button is None or not chosen:
        return None
    score, choice = max(zip(scorer.scores(chosen), chosen, strict=True), key=lambda pair: pair[0])
    return Unconfirmed(choice, button, score)
