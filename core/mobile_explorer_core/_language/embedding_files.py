"""Brings the embedding model into the Hugging Face cache, or says quickly why it cannot."""

import logging
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path

from mobile_explorer_core._basics.errors import UsageError

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MEGABYTES = {ENGLISH: 90, MULTILINGUAL: 470}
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
#: Other models are laid out in other ways. Their pickled and converted weights are left behind.
_ANY_MODELS_FILES = ["*.json", "*.txt", "*.model", "*model.safetensors"]
#: A hub that has not answered by now is taken to be out of reach. Its client tries for minutes.
_ANSWER_SECONDS = 8
_NAME = re.compile(r"\w+(?:[-.]\w+)*/\w+(?:[-.]\w+)*", re.ASCII)


def fetch_model(name: str, waiting: Callable[[], None] = lambda: None) -> Path:
    """Returns the model's folder in the cache. `waiting` is called often, and may raise."""
    from huggingface_hub import try_to_load_from_cache
    from safetensors import SafetensorError, safe_open

    if Path(name).is_dir():
        return Path(name)
    needed = _FILES if name in _MEGABYTES else (_FILES[0], _WEIGHTS)
    if not _NAME.fullmatch(name):
        raise UsageError(f"The embedding model {name} is neither a folder nor a model's name.")
    if not all(isinstance(try_to_load_from_cache(name, file), str) for file in needed):
        _download(name, waiting)
    weights = Path(str(try_to_load_from_cache(name, _WEIGHTS)))
    folder = weights.parents[2]
    try:
        with safe_open(weights, "numpy"):
            return folder
    except (SafetensorError, OSError) as error:
        raise damaged(folder) from error


def download_size(name: str) -> str:
    return f"a {_MEGABYTES[name]} MB download" if name in _MEGABYTES else "a download"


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
            if name not in _MEGABYTES:
                hub.snapshot_download(name, allow_patterns=_ANY_MODELS_FILES)
            for file in _FILES if name in _MEGABYTES else [_WEIGHTS]:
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
            f"Cannot download the embedding model {name} ({download_size(name)}, needed once). "
            "Check the connection to huggingface.co and the room on the disk, or set HF_ENDPOINT "
            "to a mirror."
        ) from next(iter(failures), None)
