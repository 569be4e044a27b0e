"""What a worker process does with an episode. Only JSON and a session's bytes cross over."""

import multiprocessing
import os
import tempfile
import threading
from multiprocessing.connection import wait
from pathlib import Path

from mobile_explorer_core._evaluation.episode import Episode, run_episode
from mobile_explorer_core._reasoners.reasoner import Reasoner
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._relevance import shared_embedder
from mobile_explorer_core._settings import TUNABLE, Settings
from mobile_explorer_core._spawning import prepare_child
from mobile_explorer_sessions import SessionWriter

_loaded = threading.local()


def start_local_worker() -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""
    prepare_child()
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            wait([parent.sentinel])
            os._exit(1)

        threading.Thread(target=follow, daemon=True).start()


def play(episode_json: str) -> tuple[str, bytes]:
    episode = Episode.model_validate_json(episode_json)
    shared_embedder().make_repeatable()
    shared_embedder().load()  # Not to be counted in the first episode's costs.
    reasoner = _reasoner(episode.variant.settings.changed(seed=episode.seed))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "episode.mxs"
        with SessionWriter(path) as writer:
            result = run_episode(episode, reasoner, writer)
        return result.model_dump_json(), path.read_bytes()


def _reasoner(settings: Settings) -> Reasoner:
    """A real model takes long to load, so it is kept for the next episode."""
    key = settings.model_dump_json(exclude={*TUNABLE, "agent", "seed", "resolution"})
    kept: Reasoner | None = getattr(_loaded, "reasoner", None)
    if kept and _loaded.key == key and not kept.info.simulated:
        return kept
    if kept:
        kept.close()
        _loaded.reasoner = None
    fresh = open_reasoner(settings)
    _loaded.reasoner, _loaded.key = fresh, key
    return fresh
