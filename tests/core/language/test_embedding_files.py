"""An embedding model that cannot be had is one line, and soon."""

import socket

import pytest
from huggingface_hub import constants

from mobile_explorer_core import UsageError
from mobile_explorer_core._language import embedding_files
from mobile_explorer_core._language.embedding_files import ENGLISH
from mobile_explorer_core._language.embedding_model import EmbeddingModel


@pytest.fixture(autouse=True)
def silent_hub(tmp_path, monkeypatch):
    """It takes connections, and never answers. The cache is empty."""
    with socket.create_server(("127.0.0.1", 0)) as hub:
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        yield


def test_a_hub_that_does_not_answer_is_given_up(monkeypatch):
    monkeypatch.setattr(embedding_files, "_ANSWER_SECONDS", 0.3)
    with pytest.raises(UsageError, match=r"Cannot download .* HF_ENDPOINT"):
        EmbeddingModel(ENGLISH).load()


def test_a_stop_is_heard_while_the_hub_is_awaited():
    calls = iter(range(2))
    with pytest.raises(StopIteration):
        EmbeddingModel(ENGLISH).load(lambda what, fraction: next(calls))


def test_a_model_that_is_cut_short_is_named_with_the_remedy(tmp_path):
    folder = tmp_path / f"models--{ENGLISH.replace('/', '--')}"
    (folder / "refs").mkdir(parents=True)
    (folder / "refs" / "main").write_text("0" * 40)
    for name in embedding_files._FILES:
        path = folder / "snapshots" / ("0" * 40) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b'\xff\0\0\0\0\0\0\0{"cut')
    with pytest.raises(UsageError) as refusal:
        EmbeddingModel(ENGLISH).load()
    assert f"Delete {folder}," in str(refusal.value)
