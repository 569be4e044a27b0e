"""What the window's garbage collection gains over Python's own, and whether it frees memory.

A made-up session is opened again and again, off screen, with a dialog opened and closed each
time. Each way of collecting runs in a fresh process.
"""

import argparse
import gc
import multiprocessing
import os
import statistics
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import psutil

from tests.benchmarks.reporting import report
from tests.support.sessions.long_session import write_long_session

STEPS, ROUNDS = 500, 8


def reopen(path, ours):
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "MOBILE_EXPLORER_HOME": str(path.parent)}
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QDialog

    from mobile_explorer_app._window.background.garbage_collection import keeping_responsive
    from mobile_explorer_app._window.main_window import MainWindow
    from mobile_explorer_app._window.qt_startup import start_qt

    start_qt()
    window, loop = MainWindow(), QEventLoop()
    window.show()
    window.bench.session.replaced.connect(loop.quit)
    marks, elsewhere, memory, openings = [], [], [], []

    def collecting(phase, info):
        marks.append(time.thread_time())
        if phase == "stop" and threading.current_thread() is not threading.main_thread():
            elsewhere.append(info)

    with keeping_responsive() if ours else nullcontext():
        gc.callbacks.append(collecting)
        for _ in range(ROUNDS):
            began = time.process_time()
            window.open_session(path)
            loop.exec()
            openings.append(time.process_time() - began)
            window.bench.commands.fork.trigger()
            for dialog in window.findChildren(QDialog):
                dialog.reject()
            QTimer.singleShot(300, loop.quit)
            loop.exec()
            memory.append(round(psutil.Process().memory_info().rss / 1e6))
        gc.callbacks.remove(collecting)
    window.close()
    pauses = [stop - start for start, stop in zip(marks[::2], marks[1::2], strict=True)]
    return {
        "longest_collection_cpu_ms": round(max(pauses) * 1000),
        "collections_on_other_threads": len(elsewhere),
        "open_cpu_seconds": round(statistics.median(openings), 2),
        "memory_mb_after_each": memory,
    }


def measure(path):
    figures = {"simulated": True}
    for name, ours in (("python", False), ("ours", True)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            measured = pool.submit(reopen, path, ours).result()
        figures |= {f"{name}_{key}": value for key, value in measured.items()}
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    as_json = parser.parse_args().json
    with tempfile.TemporaryDirectory() as folder:
        report(measure(write_long_session(Path(folder, "run.mxs"), STEPS)), as_json)
