"""Which of the things known to lie ahead are worth a model's attention.

A wrong hint costs more than a missing one: the model follows it, and then has to come back.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache
from itertools import islice

from mobile_explorer_core._app_map.app_map import SAME_PLACE, AppMap, Link
from mobile_explorer_core._app_map.place import Control, Place
from mobile_explorer_core._exploration.findings import Finding, Scorer, findings
from mobile_explorer_core._relevance import Embedder
from mobile_explorer_core._words import stems

#: Embeddings know little of proper names, so a label that the goal spells out gets this much more.
NAMED_BONUS = 0.1
#: What lies behind this many controls is part of every item's page, and picks out none.
_MANY = 3


class GoalScorer(Scorer):
    """Scores by what the goal asks for, leaving out which app it says to do it in."""

    def __init__(self, goal: str, embedder: Embedder, apps: Iterable[str] = ()) -> None:
        self._whole_goal, self._said = goal, stems(goal)
        for app in apps:
            goal = re.sub(rf"\b(?:in|with|using) {re.escape(app)}\b,?", "", goal, flags=re.I)
        self._asked = [stems(word) for word in goal.split()]
        super().__init__(goal.strip() or " ".join(sorted(self._said)), embedder)

    def _score(self, label: str, cosine: float) -> float:
        return round(super()._score(label, cosine) + NAMED_BONUS * self.names(label), 3)

    def cosines(self, texts: Sequence[str]) -> list[float]:
        """With the goal as it was given."""
        return self._embedder.relevance(self._whole_goal, texts)

    def names(self, label: str) -> bool:
        """Whether the goal has every word of the label."""
        return bool(words := stems(label)) and words <= self._said

    def position(self, label: str) -> int | None:
        """At which word the goal begins to name the label, if it does."""
        if not self.names(label):
            return None
        return next((at for at, word in enumerate(self._asked) if word & stems(label)), None)

    def mentions(self, label: str) -> bool:
        return bool(self.shared(label))

    def shared(self, label: str) -> frozenset[str]:
        return stems(label) & self._said


def useful_findings(
    app_map: AppMap, view: Place, scorer: GoalScorer, visited: Container[str | None] = ()
) -> list[Finding]:
    """Best first. The model has been on the places in `visited`, and chose to leave."""
    wrong_items = cache(lambda node: _wrong_items(app_map, node, scorer))
    known = findings(app_map, view, scorer, lambda link: not wrong_items(link.source)(link))
    found = [each for each in known if each.path[-1].target not in visited]
    due = _due(app_map, view, scorer, visited)
    places = Counter(label for label, _ in {(e.control.label, e.path[-1].target) for e in found})
    return [
        each
        for each in found
        if (places[each.control.label] < _MANY or scorer.mentions(each.path[-1].control.label))
        and not _jumps_ahead(each, due, scorer)
        and not _echoes_title(each, view, scorer)
    ]


def _due(
    app_map: AppMap, view: Place, scorer: GoalScorer, visited: Container[str | None]
) -> int | None:
    """Where the goal names the first button in view that the model has yet to go through."""
    taken = {
        link.control.key for link in app_map.links(app_map.locate(view)) if link.target in visited
    }
    buttons = [each for each in view.controls if each.role == "button" and each.key not in taken]
    positions = (scorer.position(each.label) for each in buttons)
    return min((at for at in positions if at is not None), default=None)


def _jumps_ahead(finding: Finding, due: int | None, scorer: GoalScorer) -> bool:
    """For "Add Rome to my Summer plan", the plan can wait while Rome is in view."""
    named_at = scorer.position(finding.control.label)
    later = due is not None and named_at is not None and named_at > due
    return later and all(scorer.position(link.control.label) != due for link in finding.path)


def _echoes_title(finding: Finding, view: Place, scorer: GoalScorer) -> bool:
    """On the page "Rome Castle", a "Dublin Castle" further on matches nothing that is still due."""
    shared = scorer.shared(finding.control.label)
    return bool(shared) and shared <= stems(view.title) and not scorer.names(finding.control.label)


def _wrong_items(app_map: AppMap, node: str, scorer: GoalScorer) -> Callable[[Link], bool]:
    """Tells list items other than the goal's: Paris when it names Rome, or any one contact.

    Items are known by a shared resource id, or by leading to pages that look alike.
    """
    buttons = {each.key: each for each in app_map.place(node).controls if each.role == "button"}
    named_ids = {_resource_id(each) for each in buttons.values() if scorer.names(each.label)} - {""}
    pages: dict[str, list[Place]] = {}
    for link in app_map.links(node):
        page = app_map.place(link.target)
        pages.setdefault(page.heading, []).append(page)

    def has_twins(page: Place) -> bool:
        twins = (other for other in pages[page.heading] if page.likeness(other) >= SAME_PLACE)
        return len(list(islice(twins, _MANY))) == _MANY

    def is_wrong(link: Link) -> bool:
        button = buttons.get(link.control.key)
        if button is None or scorer.mentions(button.label):
            return False
        return _resource_id(button) in named_ids or has_twins(app_map.place(link.target))

    return is_wrong


def _resource_id(control: Control) -> str:
    return control.key.partition("|")[0]
