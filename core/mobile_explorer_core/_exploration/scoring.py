"""How much a control's words have to do with the goal."""

import re
from collections.abc import Iterable, Sequence

from mobile_explorer_core._app_map.place import Control, Place
from mobile_explorer_core._language.detection import has_english
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import stems
from mobile_explorer_core._screens.element import Element

#: Sharing all its words with the goal then counts about as much as being on its topic.
WORD_WEIGHT = 0.5
#: Embeddings know little of proper names, so a label that the goal spells out gets this much more.
NAMED_BONUS = 0.1
#: The cosine of a sentence with its own translation, less a verb.
_SAME_MEANING = 0.85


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


class GoalScorer(Scorer):
    """Scores by what the goal asks for, leaving out which app it says to do it in."""

    def __init__(self, goal: str, embedder: Embedder, apps: Iterable[str] = ()) -> None:
        self._whole_goal, self._said = goal, stems(goal)
        for app in apps:
            goal = re.sub(rf"\b(?:in|with|using) {re.escape(app)}\b,?", "", goal, flags=re.I)
        super().__init__(goal.strip() or " ".join(sorted(self._said)), embedder)

    def _score(self, label: str, cosine: float) -> float:
        return round(super()._score(label, cosine) + NAMED_BONUS * self.names(label), 3)

    @property
    def is_multilingual(self) -> bool:
        return self._embedder.multilingual

    def cosines(self, texts: Sequence[str]) -> list[float]:
        """With the goal as it was given."""
        return self._embedder.relevance(self._whole_goal, texts)

    def names(self, label: str) -> bool:
        """Whether the goal has every word of the label."""
        return bool(words := stems(label)) and words <= self._said

    def is_about(self, label: str) -> bool:
        """Whether the goal names the label, and has little more than a verb and a value besides."""
        return self.names(label) and 3 * len(stems(label)) >= len(self._words)

    def names_app(self, name: str) -> bool:
        """With its capital, where the script has one: "Show photos first" is not about Photos."""
        return self.names(name) and (name in self._whole_goal or self._whole_goal.islower())

    def mentions(self, label: str) -> bool:
        return bool(stems(label) & self._said)

    def is_met_by(self, controls: Iterable[Control | Element]) -> bool:
        """Whether switches or choices among these account for the goal, but for its verb."""
        settings = [each for each in controls if each.role in ("toggle", "choice")]
        named = set().union(*(stems(each.label) for each in settings if self.names(each.label)))
        # "On" is a filler word, so "off" must not count either.
        rest = len(self._words - named - {"off"})
        if named and (rest <= 1 or rest == 2 < len(named)):
            return True
        # Within one language, meaning alone would take a switch's neighbour for the switch.
        in_english = has_english(self._goal)
        labels = [each.label for each in settings]
        likely = [each for each in labels if self.names(each) or has_english(each) != in_english]
        return any(each >= _SAME_MEANING for each in self.cosines(likely))


class NameScorer(GoalScorer):
    """Scores by the name of a control that is being searched for."""

    def __init__(self, name: str, goal: GoalScorer) -> None:
        super().__init__(name, goal._embedder)
        self._for_goal = goal

    def is_about(self, label: str) -> bool:
        """Only the person's goal can make a risky row worth opening."""
        return self._for_goal.is_about(label)
