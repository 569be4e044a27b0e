"""Sentence embeddings, for how much a label has to do with a goal."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._embedding_files import damaged, fetch_model

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_LOADING = "Loading the embedding model (a 90 MB download, the first time)"
_CACHED_TEXTS = 50_000
_LONGEST_TEXT = 400

Vectors = NDArray[np.float32]


class Embedder:
    """Loads the model on first use, which takes seconds. Any thread may call it."""

    def __init__(self, name: str = MODEL) -> None:
        self.name = name
        self.loader: Callable[[str], Any] = load_model
        """Makes whatever has `encode`. The window puts a child process here."""
        self._model: Any = None
        self._batch_size = 32
        self._vectors: dict[str, Vectors] = {}
        self._lock = threading.RLock()

    def load(self, progress: Callable[[str, float | None], None] | None = None) -> None:
        if self._model is None and progress:
            progress(_LOADING, None)
            fetch_model(self.name, lambda: progress(_LOADING, None))
        with self._lock:
            if self._model is None:
                self._model = self.loader(self.name)

    def make_repeatable(self) -> None:
        """Encode texts singly from now on: in a batch, the last digits depend on the rest."""
        with self._lock:
            if self._batch_size > 1:
                self._batch_size = 1
                self._vectors.clear()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a row."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        with self._lock:
            if len(self._vectors) > _CACHED_TEXTS:
                self._vectors.clear()
            if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
                self.load()
                clipped = [text[:_LONGEST_TEXT] for text in new]
                vectors = self._model.encode(
                    clipped,
                    batch_size=self._batch_size,
                    normalize_embeddings=True,
                    show_progress_bar=False,
                )
                self._vectors.update(zip(new, vectors, strict=True))
            return np.stack([self._vectors[text] for text in texts])

    def relevance(self, goal: str, texts: Sequence[str]) -> list[float]:
        """The cosine of each text with the goal."""
        vectors = self.embed([goal, *texts]).astype(np.float64)
        return [round(float(cosine), 3) for cosine in vectors[1:] @ vectors[0]]


@cache
def shared_embedder() -> Embedder:
    return Embedder()


def load_model(name: str) -> Any:
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    folder = fetch_model(name)
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    # The other cores belong to the VLM.
    torch.set_num_threads(1)
    try:
        return SentenceTransformer(name, device="cpu", local_files_only=True)
    except Exception as error:
        # Each file's reader has failures of its own.
        raise damaged(folder) from error
