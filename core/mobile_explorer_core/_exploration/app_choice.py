"""Which of the launcher's icons the goal has a bearing on. An app's content is private."""

import re
from collections.abc import Mapping
from heapq import nlargest
from operator import itemgetter

from mobile_explorer_core._exploration.scoring import GoalScorer
from mobile_explorer_core._screens.element import Element

#: An app's name alone must be this near the goal: "Clock" for "Set an alarm".
_RELATED = 0.35
#: A goal seldom names the phone's own settings, so they go by what they are for as well.
_SETTINGS_APP = re.compile(r"\.settings$")
_SETTINGS_ARE_FOR = ("turn on", "turn off", "enable a feature", "change a setting of the phone")
#: Less will do for them, since their pages are nobody's content.
_SETTINGS_RELATED = 0.22


def likely_apps(
    worth: Mapping[Element, float], scorer: GoalScorer, names: Mapping[str, str]
) -> dict[int, float]:
    """The icons to open, by index and with their scores: those named, or else the likeliest."""
    if named := {e.index: score for e, score in worth.items() if scorer.names_app(e.label)}:
        return named
    settings = {name for package, name in names.items() if _SETTINGS_APP.search(package)}
    purpose = max(scorer.cosines(_SETTINGS_ARE_FOR))
    related = {}
    for icon, score in worth.items():
        is_settings = icon.label in settings
        fit = max(score, purpose) if is_settings else score
        if icon.tappable and fit >= (_SETTINGS_RELATED if is_settings else _RELATED):
            related[icon.index] = fit
    return dict(nlargest(1, related.items(), key=itemgetter(1)))
