"""The order in which to try a screen's controls."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from mobile_explorer_core._app_map.app_map import AppMap
from mobile_explorer_core._app_map.place import SCROLL, Control, Place
from mobile_explorer_core._exploration.findings import best_behind, findings, unconfirmed
from mobile_explorer_core._exploration.scoring import GoalScorer
from mobile_explorer_core._record.details import Candidate
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words
from mobile_explorer_core._screens.screen import Screen

#: A scroll shows several rows at once, and cannot press anything.
_SCROLL_BONUS = 0.1


def plain_relevance(scorer: GoalScorer, elements: Sequence[Element]) -> list[float]:
    """The paper's: the cosine of an element's label, description and id with the goal."""
    texts = [f"{each.text} {id_words(each.resource_id)}".strip() for each in elements]
    return scorer.cosines(texts)


def own_scores(scorer: GoalScorer, controls: Sequence[Control | Element]) -> list[float]:
    own = scorer.scores(controls)
    rows = sorted(score for each, score in zip(controls, own, strict=True) if each.role != "list")
    # What lies below the fold is unknown, so a list is taken to be as good as a fair row.
    fair = round(rows[len(rows) * 3 // 4] + _SCROLL_BONUS, 3) if rows else 0.0
    return [fair if e.role == "list" else score for e, score in zip(controls, own, strict=True)]


def weigh_ahead(
    screen: Screen,
    elements: Sequence[Element],
    app_map: AppMap,
    scorer: GoalScorer,
    tried: Container[str],
) -> tuple[list[float], list[float | None]]:
    """Ours: each element's own score, and that of the best thing known behind it."""
    behind = best_behind(findings(app_map, Place.of(screen), scorer))
    ahead = {key: finding.score for key, finding in behind.items()}
    if pending := unconfirmed(screen, tried, scorer):
        ahead[pending.button.key] = pending.score
    return own_scores(scorer, elements), [ahead.get(each.key) for each in elements]


def rank(
    elements: Sequence[Element],
    relevance: Sequence[float],
    look_ahead: Sequence[float | None],
    tried: Container[str],
    revisit_penalty: float,
    frontiers: Mapping[int, float],
) -> list[Candidate]:
    """Best first. `tried` has the keys of the controls used on this screen before."""
    candidates = []
    for each, own, ahead in zip(elements, relevance, look_ahead, strict=True):
        label = SCROLL if each.role == "list" else each.label
        # A list keeps its key as it moves, and each further scroll shows new rows.
        again, frontier = each.key in tried and each.role != "list", frontiers.get(each.index)
        weighed = Candidate(each.index, label, own, 0.0, again, ahead, frontier=frontier)
        priority = weighed.worth - revisit_penalty * again
        candidates.append(replace(weighed, priority=round(priority, 3)))
    return sorted(candidates, key=lambda candidate: -candidate.priority)
