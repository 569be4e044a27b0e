"""The child process that keeps torch out of the window's."""

from contextlib import closing

import numpy as np
import psutil
import pytest

from mobile_explorer_app._window.background.embedding_process import EmbeddingProcess
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._language.embedding_files import ENGLISH
from mobile_explorer_core._language.embedding_model import shared_model

pytestmark = pytest.mark.slow


def test_it_gives_the_same_vectors_and_is_replaced_when_it_dies():
    texts = ["Turn on dark theme", "Display"]
    with closing(EmbeddingProcess(ENGLISH)) as model:
        child = psutil.Process(model.pid)
        child.kill()
        while child.status() != psutil.STATUS_ZOMBIE or child.num_threads() > 1:
            pass
        vectors = model.encode(texts, normalize_embeddings=True)
        assert model.pid != child.pid
    np.testing.assert_allclose(vectors, shared_model(ENGLISH).embed(texts), atol=1e-5)


def test_a_model_that_cannot_be_had_is_one_clear_line(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UsageError, match="Cannot download the embedding model"):
        EmbeddingProcess(ENGLISH)
