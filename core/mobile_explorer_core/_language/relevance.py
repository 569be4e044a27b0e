"""How much a label has to do with a goal, by the model that suits a run's languages."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._language.coverage import is_untaught
from mobile_explorer_core._language.detection import has_english, is_foreign_goal, is_foreign_screen
from mobile_explorer_core._language.embedding_files import ENGLISH, MULTILINGUAL
from mobile_explorer_core._language.embedding_model import EmbeddingModel, Progress, shared_model


class Embedder:
    """One run's model: the English one until another language shows, and then the other for good.

    The two models' scores cannot be compared, so drop any that were kept when `name` changes.
    """

    def __init__(
        self, multilingual: str | None = None, warn: Callable[[str], object] = lambda text: None
    ) -> None:
        self.model = shared_model(ENGLISH)
        self.multilingual = False
        self._wanted: str | None = multilingual or MULTILINGUAL
        self._warn = warn
        self._english_apps: set[str] = set()
        self._untaught_apps: set[str] = set()

    @property
    def name(self) -> str:
        return self.model.name

    def load(self, progress: Progress | None = None) -> None:
        self.model.load(progress)

    def make_repeatable(self) -> None:
        """For every model in this process."""
        EmbeddingModel.repeatable = True

    def notice_goal(self, goal: str, progress: Progress | None = None) -> bool:
        """Returns whether the model changed."""
        return is_foreign_goal(goal) and self._change_model(progress)

    def notice_screen(
        self, labels: Sequence[str], package: str = "", progress: Progress | None = None
    ) -> bool:
        """Returns whether the model changed."""
        if self.cannot_read(labels, package):
            changed = self._change_model(progress)
            if self.multilingual and self.cannot_read(labels, package):
                self._give_up_on(package)
            return changed
        if not self.multilingual and any(map(has_english, labels)):
            self._english_apps.add(package)
        return False

    def cannot_read(self, labels: Sequence[str], package: str = "") -> bool:
        """Whether this screen is in another language than the model's."""
        if not self.multilingual:
            return is_foreign_screen(labels, package in self._english_apps)
        # Nothing is known of the languages of a model that the person chose.
        if self.name != MULTILINGUAL:
            return False
        untaught = is_untaught("\n".join(labels))
        if package in self._untaught_apps:
            return untaught is not False
        return bool(untaught) and is_foreign_screen(labels)

    def relevance(self, goal: str, texts: Sequence[str]) -> list[float]:
        """The cosine of each text with the goal."""
        vectors = self.model.embed([goal, *texts]).astype(np.float64)
        return [round(float(cosine), 3) for cosine in vectors[1:] @ vectors[0]]

    def _give_up_on(self, package: str) -> None:
        if package not in self._untaught_apps:
            self._untaught_apps.add(package)
            self._warn(
                f"The embedding model does not know the language of {package or 'this app'}. "
                "Nothing in it is probed, and on a real phone every tap waits for approval. "
                "The setting multilingual_model names another model."
            )

    def _change_model(self, progress: Progress | None) -> bool:
        if self._wanted is None:
            return False
        model, self._wanted = shared_model(self._wanted), None
        try:
            model.load(progress)
        except UsageError as error:
            self._warn(
                f"{error} Until then, nothing in another language than English is probed, and on "
                "a real phone every tap on it waits for approval."
            )
            return False
        self.model, self.multilingual = model, True
        return True


@cache
def shared_embedder() -> Embedder:
    """For English alone: nobody tells it of a goal or a screen."""
    return Embedder()
