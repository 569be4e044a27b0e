"""What a full app map costs before the first question, and a long run in memory. Simulated."""

import argparse
import gc
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import psutil

from mobile_explorer_core._agent.engine import Engine
from mobile_explorer_core._app_map.app_map import MOST_PLACES
from mobile_explorer_core._app_map.storage import MapStore
from mobile_explorer_core._language.relevance import shared_embedder
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._run.run import Run
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions import SessionWriter
from tests.benchmarks.reporting import report
from tests.support.big_maps import big_map
from tests.support.engine_run import Phone, play
from tests.support.wanderer import Wanderer


def seconds_to_first_question(screens):
    """Processor time, with the embedding model loaded."""
    phone, asked = Phone("Settings"), []

    def hear(event):
        if isinstance(event, ev.ModelAsked):
            asked.append(time.process_time())

    with tempfile.TemporaryDirectory() as folder:
        MapStore(Path(folder)).save(big_map(phone.screen(), screens, controls=40))
        began = time.process_time()
        play("Turn on telescope mode", phone=phone, maps=Path(folder), hear=hear, depth=0)
    return round(asked[0] - began, 2)


class Homebody(Wanderer):
    """Never goes to the launcher, where a run forgets its moves."""

    def __init__(self, phone):
        super().__init__(0)
        self._phone = phone

    def decide(self, request, prompt, call):
        while True:
            reply = super().decide(request, prompt, call)
            if reply.action.kind != "back" or self._phone.truth.position().screen != "home":
                return reply


def megabytes_a_step(steps=300):
    """The growth of resident memory over each third of a run that is recorded to a file."""
    phone, sizes = Phone("Trips"), []
    with tempfile.TemporaryDirectory() as name, SessionWriter(Path(name) / "run.mxs") as writer:
        settings, maps = Settings(max_steps=steps + 1, budget=4), MapStore(Path(name) / "maps")
        run = Run(
            Engine("Find a hotel", Homebody(phone)), settings, phone, writer, phone.clock, maps=maps
        )
        for step, _ in enumerate(run.steps()):
            if step % (steps // 3) == 0:
                gc.collect()
                sizes.append(psutil.Process().memory_info().rss / 1e6)
    return [round((after - before) / (steps // 3), 3) for before, after in pairwise(sizes)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    as_json = parser.parse_args().json
    shared_embedder().load()
    figures = {
        "megabytes_a_step": megabytes_a_step(),
        "first_question_s_1_screen": seconds_to_first_question(1),
        "first_question_s_full_map": seconds_to_first_question(MOST_PLACES),
    }
    report(figures, as_json)
