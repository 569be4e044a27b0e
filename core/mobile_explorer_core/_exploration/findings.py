"""What a control is worth to a goal, by its own words and by what lies behind it."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain

from mobile_explorer_core._app_map.app_map import AppMap, Link
from mobile_explorer_core._app_map.place import Control, Place
from mobile_explorer_core._relevance import Embedder
from mobile_explorer_core._safety.wording import closes_screen, confirms
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._words import stems

REACH = 4
#: What is one tap further off counts this much.
DISCOUNT = 0.9
WORD_WEIGHT = 0.5
MOST_ROUTES = 3
#: What scores less is neither hinted at nor offered as a route.
LEAST_SCORE = 0.3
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


class Scorer:
    """Cosine with the goal, plus a little for each of a label's words that the goal has too."""

    def __init__(self, goal: str, embedder: Embedder) -> None:
        self._goal = goal
        self._words = stems(goal)
        self._embedder = embedder
        self._scores: dict[tuple[str, str], float] = {}
        self._echoes: dict[str, list[tuple[float, Control]]] = {}

    def scores(self, controls: Sequence[Control | Element]) -> list[float]:
        keys = [(each.label, each.text) for each in controls]
        if new := [key for key in dict.fromkeys(keys) if key not in self._scores]:
            cosines = self._embedder.relevance(self._goal, [text for _, text in new])
            for (label, text), cosine in zip(new, cosines, strict=True):
                self._scores[label, text] = self._score(label, cosine)
        return [self._scores[key] for key in keys]

    def echoes(self, place: Place) -> list[tuple[float, Control]]:
        """Its controls that have words of the goal, and how much so. Nothing is embedded."""
        if (found := self._echoes.get(place.wording)) is None:
            words = [word for word in self._words if word in place.wording]
            found = self._echoes[place.wording] = [
                (shared, each)
                for each in (place.controls if words else ())
                if any(map(each.label.casefold().__contains__, words))
                and (shared := self._shared(each.label))
            ]
        return found

    def _score(self, label: str, cosine: float) -> float:
        return round(cosine + WORD_WEIGHT * self._shared(label), 3)

    def _shared(self, label: str) -> float:
        words = stems(label)
        return len(words & self._words) / (len(words) + 1)


def findings(
    app_map: AppMap, view: Place, scorer: Scorer, wanted: Callable[[Link], bool]
) -> list[Finding]:
    """What is known to lie behind this view's controls, best first."""
    start = app_map.locate(view)
    if start is None:
        return []

    def leads_on(link: Link) -> bool:
        offered = link.source != start or link.control.key in view.by_key
        return link.navigates and offered and not closes_screen(link.control.label) and wanted(link)

    paths = {path[-1].target: path for path in app_map.paths(start, leads_on, REACH)}
    recalled = _recall([app_map.place(node) for node in paths if node not in app_map.seen], scorer)
    in_view = {"", *(control.label for control in view.controls)}
    ahead = [
        (path, control)
        for node, path in paths.items()
        for control in app_map.place(node).controls
        if (control.label in recalled or node in app_map.seen)
        and control.role != "list"
        and control.label not in in_view
        and (node in app_map.seen or control.detail in recalled[control.label])
    ]
    scores = scorer.scores([control for _, control in ahead])
    found = [
        Finding(path, control, round(score * DISCOUNT ** len(path), 3))
        for (path, control), score in zip(ahead, scores, strict=True)
    ]
    return sorted(found, key=lambda finding: -finding.score)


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


def choose_routes(found: Iterable[Finding]) -> list[Finding]:
    """The best ways to a control that can be tapped."""
    routes: dict[tuple[str, ...], Finding] = {}
    for finding in found:
        if finding.score >= LEAST_SCORE and _worth_tapping(finding.control):
            routes.setdefault(finding.names, finding)
        if len(routes) == MOST_ROUTES:
            break
    return list(routes.values())


def _worth_tapping(control: Control) -> bool:
    """Typing aims at its own field, and a choice that is made needs no making."""
    settled = control.role == "choice" and control.checked
    return (
        control.role not in ("text", "input") and not settled and not closes_screen(control.label)
    )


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
