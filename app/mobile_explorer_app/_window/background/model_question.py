"""One question to a model, outside any run."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError

from mobile_explorer_app._window.background.reasoner_cache import ReasonerCache
from mobile_explorer_core._errors import ExplorerError
from mobile_explorer_core._reasoners.interface.reasoner import Progress
from mobile_explorer_core._record.request import ModelInfo, Prompt, Reply, Request
from mobile_explorer_core._settings import Settings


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
        self, settings: Settings, request: Request, prompt: Prompt | None
    ) -> tuple[ModelInfo, Reply]:
        reasoner = self._models.reasoner(settings)
        reasoner.load(self._loading)
        self._loading("Thinking", None)
        call = reasoner.start(request, prompt, self._on_text)
        while not call.done(0.05):
            if self._cancelled.is_set():
                call.cancel()
        try:
            return reasoner.info, call.result()
        except CancelledError:
            raise ExplorerError("Cancelled.") from None

    def _loading(self, what: str, fraction: float | None) -> None:
        if self._cancelled.is_set():
            raise ExplorerError("Cancelled.")
        self._progress(what, fraction)
