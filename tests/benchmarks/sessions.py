"""Time and memory for recording, opening and replaying long sessions, and for a large library.

The runs are made up (tests/support/sessions/long_session.py). Each is replayed in a fresh process:
once by itself, with every step's picture and details decoded, and once in the window, off screen.
Now and then an event waits while SQLite moves its log into the file, which
`record_share_over_5_ms` and `record_ms_max` show.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import sqlite3
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
from PIL import Image

from mobile_explorer_core._record.details import ELEMENTS, PROMPT
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_sessions import Library, Recorder, Session, SessionWriter
from mobile_explorer_sessions._library.table import grouped
from tests.benchmarks.reporting import report, share
from tests.support.sessions.long_session import record_long_run, write_long_session

SHORT, LONG = 500, 5000
LIBRARY, DISTINCT = 5000, 50
SEARCHES = (
    '"connection reset"',
    "the",
    "the screen",
    '"the screen"',
    "eta",
    "设置",
    "e",
    "nowhere",
)


class TimedWriter(SessionWriter):
    """Charges the blobs that an event needs to that event."""

    def __init__(self, path):
        super().__init__(path)
        self.times = []
        self.spent = 0.0

    def put(self, sha, data):
        began = time.perf_counter()
        super().put(sha, data)
        self.spent += time.perf_counter() - began

    def append(self, event):
        began = time.perf_counter()
        super().append(event)
        self.times.append(self.spent + time.perf_counter() - began)
        self.spent = 0.0


def recording(path):
    """As under the wall clock, where every event is committed by itself."""
    with TimedWriter(path) as writer:
        record_long_run(writer, SHORT, virtual_time=False)
    with Session(path) as session:
        shown = [event.screen.frame for event in session.events() if getattr(event, "screen", None)]
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT count(*) FROM blobs WHERE hex(substr(data, 1, 2)) = 'FFD8'"
        (stored,) = database.execute(query).fetchone()
    return {
        "record_ms_mean": round(statistics.mean(writer.times) * 1000, 2),
        "record_ms_p99": round(statistics.quantiles(writer.times, n=100)[-1] * 1000, 2),
        "record_share_over_5_ms": share(sum(t > 0.005 for t in writer.times), len(writer.times)),
        "record_ms_max": round(max(writer.times) * 1000, 2),
        "frames_seen": len(shown),
        "frames_distinct": len(set(shown)),
        "frames_stored": stored,
    }


def replay(path):
    process = psutil.Process()
    began = time.perf_counter()
    with Session(path) as session:
        state = session.state()
        opened, peak = time.perf_counter(), process.memory_info().rss
        for step in state.steps:
            Frame(session.blob(step.started.screen.frame)).image((540, 1200))
            ELEMENTS.load(session, step.started.screen.elements)
            PROMPT.load(session, step.calls[0].asked.prompt)
            peak = max(peak, process.memory_info().rss)
    return {
        "events": len(state.events),
        "open_seconds": round(opened - began, 3),
        "replay_seconds": round(time.perf_counter() - opened, 2),
        "memory_mb": round(peak / 1e6),
    }


def replay_in_window(path):
    """Stops at SHORT steps, evenly spaced."""
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "MOBILE_EXPLORER_HOME": str(path.parent)}
    from PySide6.QtCore import QEventLoop, QTimer

    from mobile_explorer_app._window.background.garbage_collection import keeping_responsive
    from mobile_explorer_app._window.main_window import MainWindow
    from mobile_explorer_app._window.qt_startup import start_qt

    app, process, peak = start_qt(), psutil.Process(), 0
    window, loop = MainWindow(), QEventLoop()
    window.show()
    shown = window.bench.session
    shown.replaced.connect(loop.quit)
    with keeping_responsive():
        app.processEvents()
        began, processor = time.perf_counter(), time.process_time()
        window.open_session(path)
        loop.exec()
        window.repaint()
        opened, processor = time.perf_counter(), time.process_time() - processor
        steps = shown.state.steps
        for step in steps[:: len(steps) // SHORT]:
            shown.seek(step.started.seq)
            QTimer.singleShot(20, loop.quit)
            loop.exec()
            peak = max(peak, process.memory_info().rss)
    window.close()
    return {
        "window_open_seconds": round(opened - began, 3),
        "window_open_cpu_seconds": round(processor, 3),
        "window_memory_mb": round(peak / 1e6),
    }


def replay_apart(path):
    figures = {}
    for way in (replay, replay_in_window):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            figures |= pool.submit(way, path).result()
    return figures


def make_library(folder):
    """Runs of 20 steps with 35 kB of text each. Every run is there under many names, as links."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(3, 9))) for _ in range(20_000)]
    words[5::10] = (
        "".join(chr(0x4E00 + chance.randrange(2000)) for _ in "ab") for _ in words[5::10]
    )
    words[:3] = "the", "screen", "设置"
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    picture = Frame.from_image(Image.new("RGB", (54, 120), "white")).data

    def text(count):
        return " ".join(chance.choices(words, cum_weights=zipf, k=count))

    for number in range(DISTINCT):
        with Recorder(text(8), folder / f"{number}.mxs", tags=f"night {number % 5}") as recorder:
            for _ in range(20):
                recorder.screen(picture)
                recorder.model_call(text(200), text(60), seconds=5)
                recorder.action("tap", (chance.randrange(54), chance.randrange(120)))
            recorder.verdict(number % 2)
            recorder.finish(*(("error", "", "Connection reset") if number == 0 else ()))
    for number in range(DISTINCT, LIBRARY):
        os.link(folder / f"{number % DISTINCT}.mxs", folder / f"{number}.mxs")


def timed(work, *arguments):
    began = time.perf_counter()
    return work(*arguments), round(time.perf_counter() - began, 3)


def use_table(folder):
    """As at a later start. Each search also looks for changed files."""
    library = Library(folder)
    entries, opening = timed(library.entries)
    assert len(entries) == LIBRARY
    searches = {search: timed(library.entries, search) for search in SEARCHES}
    assert len(searches['"connection reset"'][0]) == LIBRARY // DISTINCT
    return {
        "table_open_seconds": opening,
        "table_search_seconds": {search: seconds for search, (_, seconds) in searches.items()},
        "table_group_seconds": timed(grouped, entries, "problem")[1],
    }


def table(home):
    os.environ["MOBILE_EXPLORER_HOME"] = str(home)
    make_library(folder := home / "sessions")
    _, indexing = timed(Library(folder).entries)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        figures = pool.submit(use_table, folder).result()
    size = sum(file.stat().st_size for file in (home / "indexes").iterdir())
    return {"table_index_seconds": indexing, "table_index_mb": round(size / 1e6), **figures}


def table_targets(figures):
    return {
        "table_opens_within_1_s": figures["table_open_seconds"] <= 1,
        "search_within_200_ms": max(figures["table_search_seconds"].values()) <= 0.2,
    }


def with_verdict(figures, met):
    return {**figures, "missed": [name for name in met if not met[name]], "met": all(met.values())}


def measure_table():
    with tempfile.TemporaryDirectory() as name:
        figures = {"simulated": True, **table(Path(name))}
    return with_verdict(figures, table_targets(figures))


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        figures = {"simulated": True, **recording(folder / "short.mxs")}
        short = replay_apart(folder / "short.mxs")
        long = replay_apart(write_long_session(folder / "long.mxs", LONG))
        figures |= table(folder / "home")
    for steps, measured in ((SHORT, short), (LONG, long)):
        figures |= {f"{name}_{steps}": value for name, value in measured.items()}
    growth = {name: round(long[name] / short[name], 2) for name in short}
    figures |= {f"{name}_growth": value for name, value in growth.items()}
    met = {
        "opens_within_1_s": short["window_open_seconds"] <= 1,
        "under_400_mb": short["window_memory_mb"] < 400,
        "time_at_most_12x": all(growth[name] <= 12 for name in growth if "seconds" in name),
        "memory_at_most_2x": growth["window_memory_mb"] <= 2,
        "memory_at_most_2x_without_the_window": growth["memory_mb"] <= 2,
        "at_most_5_ms_for_every_event": figures["record_ms_max"] <= 5,
        "p99_at_most_5_ms_an_event": figures["record_ms_p99"] <= 5,
        "frames_stored_once": figures["frames_stored"] == figures["frames_distinct"],
    }
    return with_verdict(figures, met | table_targets(figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--table", action="store_true", help="only the table of runs")
    arguments = parser.parse_args()
    report(measure_table() if arguments.table else measure(), arguments.json)
