"""One question to a model, outside any run."""

import threading
from collections.abc import Callable

from mobile_explorer_app._window.background.reasoner_cache import ReasonerCache
from mobile_explorer_core._analysis.ask_again import Question
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._reasoners.interface.reasoner import Progress
from mobile_explorer_core._record.request import ModelInfo, Prompt, Reply
from mobile_explorer_core._settings.settings import Settings


class ModelQuestion:
    """`ask` takes as long as the model does. Any thread may `cancel` it."""

    def __init__(
        self, models: ReasonerCache, progress: Progress, on_text: Callable[[str], None]
    ) -> None:
        self._models, self._progress, self._on_text = models, progress, on_text
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def ask(
        self, settings: Settings, question: Question, edited: Prompt | None
    ) -> tuple[ModelInfo, Reply]:
        from mobile_explorer_core._analysis.asker import Asker

        reasoner = self._models.reasoner(settings)
        reasoner.load(self._loading)
        self._loading("Thinking", None)
        return reasoner.info, Asker(reasoner, settings).ask(
            question, edited, self._on_text, self._poll
        )

    def _loading(self, what: str, fraction: float | None) -> None:
        self._poll()
        self._progress(what, fraction)

    def _poll(self) -> None:
        if self._cancelled.is_set():
            raise ExplorerError("Cancelled.")
