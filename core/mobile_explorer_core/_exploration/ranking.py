"""The order in which to try a screen's controls."""

from collections.abc import Container, Sequence

from mobile_explorer_core._app_map.app_map import AppMap
from mobile_explorer_core._app_map.place import SCROLL, Place
from mobile_explorer_core._exploration.findings import best_behind, unconfirmed
from mobile_explorer_core._exploration.useful_findings import GoalScorer, useful_findings
from mobile_explorer_core._record.details import Candidate
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import id_words
from mobile_explorer_core._screens.screen import Screen


def plain_relevance(scorer: GoalScorer, elements: Sequence[Element]) -> list[float]:
    """The paper's: the cosine of an element's label, description and id with the goal."""
    texts = [f"{each.text} {id_words(each.resource_id)}".strip() for each in elements]
    return scorer.cosines(texts)


def weigh_ahead(
    screen: Screen,
    elements: Sequence[Element],
    app_map: AppMap,
    scorer: GoalScorer,
    tried: Container[str],
) -> tuple[list[float], list[float | None]]:
    """Ours: each element's own score, and that of the best thing known behind it."""
    own = scorer.scores(elements)
    rows = sorted(score for each, score in zip(elements, own, strict=True) if each.tappable)
    # What lies below the fold is unknown, so a list is taken to be as good as a fair row.
    own = [
        rows[len(rows) * 3 // 4] if each.role == "list" and rows else score
        for each, score in zip(elements, own, strict=True)
    ]
    behind = best_behind(useful_findings(app_map, Place.of(screen), scorer))
    ahead = {key: finding.score for key, finding in behind.items()}
    if pending := unconfirmed(screen, tried, scorer):
        ahead[pending.button.key] = pending.score
    return own, [ahead.get(each.key) for each in elements]


def rank(
    elements: Sequence[Element],
    relevance: Sequence[float],
    look_ahead: Sequence[float | None],
    tried: Container[str],
    revisit_penalty: float,
) -> list[Candidate]:
    """Best first. `tried` has the keys of the controls used on this screen before."""
    candidates = [
        Candidate(
            element.index,
            SCROLL if element.role == "list" else element.label,
            own,
            round(
                max(own, own if ahead is None else ahead)
                - revisit_penalty * (element.key in tried),
                3,
            ),
            probed_before=element.key in tried,
            look_ahead=ahead,
        )
        for element, own, ahead in zip(elements, relevance, look_ahead, strict=True)
    ]
    return sorted(candidates, key=lambda candidate: -candidate.priority)
