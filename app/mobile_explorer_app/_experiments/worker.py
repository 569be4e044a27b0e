"""What a worker process does with an episode. Only JSON and a session's bytes cross over."""

import multiprocessing
import os
import tempfile
import threading
from contextlib import closing
from multiprocessing.connection import wait
from pathlib import Path

from mobile_explorer_core._evaluation.episode import Episode, run_episode
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._relevance import shared_embedder
from mobile_explorer_core._spawning import prepare_child
from mobile_explorer_sessions import SessionWriter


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
    settings = episode.variant.settings.changed(seed=episode.seed)
    # A model kept from the last episode would find this one's first prompt in its cache.
    with closing(open_reasoner(settings)) as reasoner, tempfile.TemporaryDirectory() as folder:
        # Loading is not one of the episode's costs.
        reasoner.load(lambda what, fraction: None)
        shared_embedder().make_repeatable()
        shared_embedder().load()
        path = Path(folder) / "episode.mxs"
        with SessionWriter(path) as writer:
            result = run_episode(episode, reasoner, writer)
        return result.model_dump_json(), path.read_bytes()
