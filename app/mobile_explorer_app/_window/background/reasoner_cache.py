"""Keeps the last model loaded from one run to the next."""

import threading

from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._settings.parts import model_part
from mobile_explorer_core._settings.settings import Settings


class ReasonerCache:
    """Not for the window's thread, since opening a model imports its libraries."""

    def __init__(self, plugged: Reasoner | None = None) -> None:
        self.plugged = plugged
        self._kept: tuple[dict[str, object], Reasoner] | None = None
        self._lock = threading.Lock()

    def describe(self, settings: Settings) -> ModelInfo:
        """Loads nothing. Raises UsageError if the model cannot be used."""
        if self.plugged:
            return self.plugged.info
        reasoner = _open(settings)
        reasoner.close()
        return reasoner.info

    def reasoner(self, settings: Settings) -> Reasoner:
        if self.plugged:
            return self.plugged
        with self._lock:
            kept, made_from = self._kept, model_part(settings)
            # A stand-in costs nothing to make, and a prompt file may have been edited.
            if (
                kept
                and kept[0] == made_from
                and not (kept[1].info.simulated or settings.prompt_file)
            ):
                return kept[1]
            self._kept = made_from, _open(settings)
            if kept:
                kept[1].close()
            return self._kept[1]

    def close(self) -> None:
        with self._lock:
            kept, self._kept = self._kept, None
        if kept:
            kept[1].close()


def _open(settings: Settings) -> Reasoner:
    from mobile_explorer_core._reasoners.registry import open_reasoner

    return open_reasoner(settings)
