"""What a worker process does with an episode. Only plain text and a session's bytes cross over."""

import multiprocessing
import os
import shutil
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path

from mobile_explorer_app._experiments.labels import labels_of
from mobile_explorer_app._experiments.questions import ask_through
from mobile_explorer_core._basics.credentials import without_credentials
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._basics.spawning import prepare_child
from mobile_explorer_core._basics.stopping import STOPPING_SECONDS
from mobile_explorer_core._control.run_control import RunControl
from mobile_explorer_core._evaluation.episode import Episode, Result, run_episode
from mobile_explorer_core._language.relevance import shared_embedder
from mobile_explorer_core._reasoners.registry import open_reasoner
from mobile_explorer_core._record.sink import ReadableSink
from mobile_explorer_sessions import SessionWriter
from mobile_explorer_sessions._secrets.masking import Masker

#: The result as JSON, the session, and the passwords that were typed.
Outcome = tuple[str, bytes, set[str]]

#: By the pool that sent the episodes: a cluster's worker may serve several.
_controls: defaultdict[str, RunControl] = defaultdict(lambda: RunControl(attended=False))
_playing = threading.Lock()


def start_local_worker(scratch: str, lifeline: Connection) -> None:
    """Stop when the parent lets go of `lifeline`, and end with the parent however it ends."""
    prepare_child()

    def follow() -> None:
        wait([lifeline])
        stop_episodes(scratch)
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel])
        _playing.acquire(timeout=STOPPING_SECONDS)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def stop_episodes(pool: str) -> None:
    _controls[pool].stop()


def play_locally(episode_json: str, scratch: str) -> Outcome:
    with _playing:
        return play(episode_json, scratch, scratch)


def play(episode_json: str, pool: str, scratch: str | None = None) -> Outcome:
    """Temporary files go into `scratch`."""
    episode, control = Episode.model_validate_json(episode_json), _controls[pool]
    control.may_probe, control.approve_all = episode.may_probe, episode.approve_all
    if episode.questions:
        control.relay = partial(ask_through, Path(episode.questions), control.stop_wanted)
    settings = episode.variant.settings.changed(seed=episode.seed)

    def loading(what: str, fraction: float | None) -> None:
        if control.stop_wanted.is_set():
            raise ExplorerError("Stopped before the episode began.")

    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=scratch))
        run: Callable[[ReadableSink, RunControl, Path], Result]
        # Loading is not one of the episode's costs.
        if command := episode.variant.command:
            from mobile_explorer_core._evaluation.outside_episode import run_outside_episode

            run = partial(run_outside_episode, episode, command)
        else:
            # A model kept from the last episode would find this one's first prompt in its cache.
            reasoner = stack.enter_context(closing(open_reasoner(settings)))
            reasoner.load(loading)
            run = partial(run_episode, episode, reasoner)
        if not command or command.explore:
            shared_embedder().make_repeatable()
            shared_embedder().load(loading)
        loading("", None)
        with SessionWriter(Path(folder) / "episode.mxs") as writer:
            try:
                result = run(writer, control, Path(folder) / "maps")
            except UsageError:
                raise
            except Exception as error:
                result = Result.of_crash(episode, error)
            result.reason = Masker(writer.secrets).text(result.reason)
            # An episode that was stopped is run again, and a full disk is in its error already.
            if not control.stop_wanted.is_set():
                with suppress(ExplorerError):
                    writer.annotate(*labels_of(result))
        if result.error:
            result.error = without_credentials(Masker(writer.secrets).text(result.error))
        return result.model_dump_json(), writer.path.read_bytes(), writer.secrets
