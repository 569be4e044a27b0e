"""Which of the launcher's icons the goal has a bearing on. An app's content is private."""

import re
from collections.abc import Mapping
from heapq import nlargest
from operator import itemgetter
from statistics import median

from mobile_explorer_core._exploration.scoring import GoalScorer
from mobile_explorer_core._screens.element import Element

#: An app's name must be this much nearer the goal than any word is: "Clock" for "Set an alarm".
_RELATED = 0.22
#: How near "any word" is differs by model and by language, so it is measured on these.
_ANY_WORDS = ("table", "river", "yellow", "Tuesday", "bread", "window", "horse", "seven", "chair")
#: A goal seldom names the phone's own settings, so they go by what they are for as well.
_SETTINGS_APP = re.compile(r"\.settings$")
_SETTINGS_ARE_FOR = (
    *("turn on", "turn off", "activate", "deactivate"),
    *("enable a feature", "change a setting of the phone"),
)
#: A plain cosine. Less will do for them, since their pages are nobody's content.
_SETTINGS_RELATED = 0.22
#: The multilingual model is unsure of single words, so with it the settings win a near thing.
_SETTINGS_LEAD = 0.15


def likely_apps(
    worth: Mapping[Element, float], scorer: GoalScorer, names: Mapping[str, str]
) -> dict[int, float]:
    """The icons to open, by index and with their scores: those named, or else the likeliest."""
    if named := {e.index: score for e, score in worth.items() if scorer.names_app(e.label)}:
        return named
    settings = {name for package, name in names.items() if _SETTINGS_APP.search(package)}
    purpose = max(scorer.cosines(_SETTINGS_ARE_FOR))
    chance = median(scorer.cosines(_ANY_WORDS))
    related = {}
    for icon, score in worth.items():
        if not icon.tappable:
            continue
        if icon.label not in settings:
            if score - chance >= _RELATED:
                related[icon.index] = score
        elif (fit := max(score, purpose)) >= _SETTINGS_RELATED:
            related[icon.index] = fit + _SETTINGS_LEAD * scorer.is_multilingual
    return dict(nlargest(1, related.items(), key=itemgetter(1)))
