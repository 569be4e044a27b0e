"""Brings the embedding model into the Hugging Face cache, or says quickly why it cannot."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from mobile_explorer_core._errors import UsageError

_WEIGHTS = "model.safetensors"
_FILES = (
    "modules.json",
    "config.json",
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
    "tokenizer_config.json",
    "tokenizer.json",
    _WEIGHTS,
)
#: A hub that has not answered by now is taken to be out of reach. Its client tries for minutes.
_ANSWER_SECONDS = 8


def fetch_model(name: str, waiting: Callable[[], None] = lambda: None) -> Path:
    """Returns the model's folder in the cache. `waiting` is called often, and may raise."""
    from huggingface_hub import try_to_load_from_cache
    from safetensors import SafetensorError, safe_open

    if not all(isinstance(try_to_load_from_cache(name, file), str) for file in _FILES):
        _download(name, waiting)
    weights = Path(str(try_to_load_from_cache(name, _WEIGHTS)))
    folder = weights.parents[2]
    try:
        with safe_open(weights, "numpy"):
            return folder
    except (SafetensorError, OSError) as error:
        raise damaged(folder) from error


def damaged(folder: Path) -> UsageError:
    return UsageError(
        f"The embedding model is damaged. Delete {folder}, and it will be downloaded again."
    )


def _download(name: str, waiting: Callable[[], None]) -> None:
    import huggingface_hub as hub

    # It would print every retry.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    answered, failures = threading.Event(), list[Exception]()

    def work() -> None:
        try:
            hub.get_hf_file_metadata(hub.hf_hub_url(name, _FILES[0]), timeout=_ANSWER_SECONDS)
            answered.set()
            for file in _FILES:
                hub.hf_hub_download(name, file)
        except Exception as error:
            failures.append(error)

    # On a thread that can be left behind, as nothing interrupts the client.
    thread = threading.Thread(target=work, name="download", daemon=True)
    thread.start()
    deadline = time.monotonic() + _ANSWER_SECONDS
    while thread.is_alive() and (answered.is_set() or time.monotonic() < deadline):
        waiting()
        thread.join(0.1)
    if failures or not answered.is_set():
        raise UsageError(
            f"Cannot download the embedding model {name} (90 MB, needed once). Check the "
            "connection to huggingface.co and the room on the disk, or set HF_ENDPOINT to a mirror."
        ) from next(iter(failures), None)
