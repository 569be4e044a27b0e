"""The sentence-transformers models that this process has loaded."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._language.embedding_files import damaged, download_size, fetch_model

_CACHED_TEXTS = 50_000
_LONGEST_TEXT = 400

Vectors = NDArray[np.float32]
Progress = Callable[[str, float | None], None]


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


class EmbeddingModel:
    """Loads on first use, which takes seconds. Any thread may call it."""

    loader: ClassVar[Callable[[str], Any]] = load_model
    """Makes whatever has `encode`. The window puts a child process here."""
    repeatable: ClassVar[bool] = False
    """Encode texts singly: in a batch, the last digits depend on the rest."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model: Any = None
        self._vectors: dict[tuple[str, bool], Vectors] = {}
        self._lock = threading.RLock()

    def load(self, progress: Progress | None = None) -> None:
        if self._model is None and progress:
            loading = f"Loading the embedding model ({download_size(self.name)}, the first time)"
            progress(loading, None)
            fetch_model(self.name, lambda: progress(loading, None))
        with self._lock:
            if self._model is None:
                self._model = EmbeddingModel.loader(self.name)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a row."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        keys = [(text[:_LONGEST_TEXT], self.repeatable) for text in texts]
        with self._lock:
            if len(self._vectors) > _CACHED_TEXTS:
                self._vectors.clear()
            if new := [key for key in dict.fromkeys(keys) if key not in self._vectors]:
                self.load()
                vectors = self._model.encode(
                    [text for text, _ in new],
                    batch_size=1 if self.repeatable else 32,
                    normalize_embeddings=True,
                    show_progress_bar=False,
                )
                self._vectors.update(zip(new, vectors, strict=True))
            return np.stack([self._vectors[key] for key in keys])


@cache
def shared_model(name: str) -> EmbeddingModel:
    return EmbeddingModel(name)
