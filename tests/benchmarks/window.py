"""How soon the window is up, how long its thread stalls in a run, and how fast it repaints.

Each part runs in a fresh process, on the display if there is one and otherwise off screen. The run
is simulated: the navigator on the virtual phone. The long session is made up
(tests/support/sessions/long_session.py). Figures that end in `cpu_ms` count only the window's own
thread, so they change less on a busy machine.

A `scrub` drags the playhead to random events: the mirror, the tree and the timeline repaint at each
move, and the inspector and the plot when the hand rests. A `jump` repaints them all.

The `table` of runs has the 5,000 made-up sessions of sessions.py. It is used once while they are
first indexed, and once at a later start.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.reporting import report

STEPS, TRANSCRIPT_STEPS = 500, 5000
LAUNCHES = 5
MOVES = 120
SIZE = 1600, 900


def with_the_window(then, *arguments):
    """Run the real command, and call `then` with its window as soon as that has been painted."""
    from mobile_explorer_app._window.qt_startup import start_qt

    app = start_qt()
    from PySide6.QtCore import QTimer

    def look():
        shown = [each for each in app.topLevelWidgets() if hasattr(each, "bench")]
        if not (shown and shown[0].windowHandle().isExposed()):
            QTimer.singleShot(1, look)
            return
        shown[0].repaint()
        try:
            print(json.dumps(then(shown[0])))
        finally:
            shown[0].quit()

    QTimer.singleShot(0, look)
    from mobile_explorer_app import main

    main(list(arguments))


def wait(condition, every_ms=20):
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer = QEventLoop(), QTimer(interval=every_ms)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def launch(_window):
    return {"up_at": time.time(), "torch_imported": "torch" in sys.modules}


def heartbeat():
    """Returns a function that gives the longest gaps between beats so far."""
    from PySide6.QtCore import Qt, QTimer

    beats = []
    heart = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append((time.perf_counter(), time.thread_time())))
    heart.start()
    wait(lambda: beats)

    def stalls():
        heart.stop()
        return {
            f"longest_stall_{unit}": round(1000 * max(b - a for a, b in itertools.pairwise(at)), 1)
            for unit, at in zip(("ms", "cpu_ms"), zip(*beats, strict=True), strict=True)
        }

    return stalls


def run(window):
    """From the click on Run, so the loading of the embedding model is included."""
    window.resize(*SIZE)
    bench = window.bench
    wait(lambda: bench.runner.frame)
    stalls, began = heartbeat(), time.perf_counter()
    window.panels.run_bar.goal.setText("Turn off Bluetooth")
    bench.commands.run.trigger()
    wait(lambda: not bench.runner.control)
    figures = {
        "run_outcome": bench.session.state.finished.outcome,
        "run_seconds": round(time.perf_counter() - began, 1),
        **stalls(),
    }
    bench.settings.change(agent="sequential", think_time=40)
    bench.commands.run.trigger()
    wait(lambda: bench.runner.recording and bench.session.step and bench.session.step.calls, 500)
    pressed = time.perf_counter()
    bench.commands.stop.trigger()
    wait(lambda: not bench.runner.control, 5)
    return figures | {"stop_in_a_40_s_inference_ms": round(1000 * (time.perf_counter() - pressed))}


def repaints(name, moves):
    """Time each move until every panel that it touches has been painted."""
    from PySide6.QtWidgets import QApplication

    wall, cpu = [], []
    for number, move in enumerate(moves, 1):
        began = time.perf_counter(), time.thread_time()
        move()
        for _ in range(3):
            QApplication.processEvents()
        wall.append(time.perf_counter() - began[0])
        cpu.append(time.thread_time() - began[1])
        # The hand rests now and then, so that some moves meet the decoding of thumbnails.
        wait(lambda: True, 10 if number % 5 else 120)
    return {
        f"{name}_p95_{unit}": round(1000 * statistics.quantiles(times, n=20)[-1], 1)
        for unit, times in (("ms", wall), ("cpu_ms", cpu))
    }


def replay(window):
    from functools import partial

    from PySide6.QtTest import QTest

    window.resize(*SIZE)
    panels, session, chance = window.panels, window.bench.session, random.Random(0)
    wait(lambda: panels.tuning.what_if)
    figures = {"tree_nodes": sum(len(list(limb.nodes())) for limb in panels.tree.tree.limbs)}

    def slides(slider):
        """Each to a place of its own, so that nothing is left as it was."""
        places = (chance.randint(0, slider.maximum()) for _ in range(MOVES))
        return [partial(slider.setValue, place) for place, _ in itertools.groupby(places)]

    scrubber = panels.transport.scrubber
    scrubber.setSliderDown(True)
    figures |= repaints("scrub", slides(scrubber))
    scrubber.setSliderDown(False)
    for tab in range(panels.inspector.count()):
        panels.inspector.setCurrentIndex(tab)
        name = f"jump_with_{panels.inspector.tabText(tab).lower()}_tab"
        figures |= repaints(name, slides(scrubber))
    panels.inspector.setCurrentIndex(0)
    session.seek(len(session.state.events) // 2)
    for name, slider in panels.tuning.sliders.items():
        figures |= repaints(f"slide_{name}", slides(slider))
        panels.tuning.adopt()
    for name in ("tree", "timeline"):
        zooms = itertools.islice(itertools.cycle("+" * 4 + "-" * 10 + "+" * 6), MOVES)
        view = getattr(panels, name)
        figures |= repaints(f"zoom_{name}", [partial(QTest.keyClick, view, key) for key in zooms])
    return figures


def transcript(window):
    """Scrolls by the wheel, jumps by the scroll bar, and searches, once the run has been read."""
    from functools import partial

    import psutil
    from PySide6.QtCore import QPoint, QPointF, Qt
    from PySide6.QtGui import QWheelEvent
    from PySide6.QtWidgets import QApplication

    window.resize(*SIZE)
    wait(lambda: window.bench.review.diagnosis)
    panel, chance = window.panels.transcript, random.Random(0)
    window.arrangement.docks["Transcript"].raise_()
    wait(lambda: True, 3000)
    steps, stalls = panel.steps, heartbeat()
    bar, rest = steps.verticalScrollBar(), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    bar.setValue(bar.maximum() // 2)
    turn = QPointF(9, 9), QPointF(9, 9), QPoint(), QPoint(0, -360), *rest
    wheel = QWheelEvent(*turn, Qt.ScrollPhase.NoScrollPhase, False)
    figures = repaints("wheel", [partial(QApplication.sendEvent, steps.viewport(), wheel)] * MOVES)
    places = (chance.randint(0, bar.maximum()) for _ in range(MOVES))
    figures |= repaints("jump", [partial(bar.setValue, place) for place in places])
    panel.query.setText("step 4999")
    wait(lambda: steps.current == 4998)
    memory = round(psutil.Process().memory_info().rss / 1e6)
    return figures | stalls() | {"memory_mb": memory, "under_400_mb": memory < 400}


def transcript_sessions(folder):
    """One of words alone, with 1,200 characters a step, and one with pictures and probes."""
    from mobile_explorer_sessions import import_runs
    from tests.support.sessions.long_session import write_long_session
    from tests.support.sessions.outside_runs import FAILED, bundle, click, task

    thought = "I can see a list with several rows, and I weigh which one to open. " * 18
    steps = [(click(n % 11), f"{n}. {thought}") for n in range(TRANSCRIPT_STEPS)]
    source = bundle(folder / "long.json.gz", {"Long": task(steps, FAILED)})
    yield "words", import_runs(source, folder=folder).sessions[0]
    yield "pictures", write_long_session(folder / "long.mxs", TRANSCRIPT_STEPS)


def table(window):
    """Opens it at once, then searches, groups and sorts, and opens a run at its wrong step."""
    from PySide6.QtCore import Qt

    bench = window.bench
    wait(lambda: bench.runner.frame)
    stalls, began = heartbeat(), time.perf_counter()
    bench.commands.runs.trigger()

    def views():
        return [each for each in window.children() if hasattr(each, "group_by")]

    wait(views, 5)
    (view,) = views()
    wait(lambda: view.table.items, 5)
    figures, searches = {"open_s": round(time.perf_counter() - began, 2)}, []
    wait(lambda: not bench.library.waiting, 5)
    figures["full_s"] = round(time.perf_counter() - began, 2)
    for words in ('"connection reset"', "the screen", "nowhere", "e"):
        before, began = len(view.table.items), time.perf_counter()
        view.query.setText(words)
        view.query.returnPressed.emit()
        wait(lambda before=before: len(view.table.items) != before, 5)
        searches.append(time.perf_counter() - began)
    for position in range(view.group_by.count()):
        view.group_by.setCurrentIndex(position)
        wait(lambda: True, 50)
    for position in range(view.table.model().columnCount()):
        view.table.horizontalHeader().setSortIndicator(position, Qt.SortOrder.AscendingOrder)
        wait(lambda: True, 50)
    view.table.selectRow(view.table.items.index(next(x for x in view.table.items if x.problems)))
    view.table.activated.emit(view.table.currentIndex())
    wait(lambda: bench.review.diagnosis)
    wait(lambda: True, 4000)  # Past the next look for new sessions.
    return figures | {"slowest_search_ms": round(1000 * max(searches))} | stalls()


PARTS = {"launch": launch, "run": run, "replay": replay, "transcript": transcript, "table": table}


def in_a_process(part, *arguments, home=None):
    with tempfile.TemporaryDirectory() as fresh:
        environment = os.environ | {"MOBILE_EXPLORER_HOME": home or fresh}
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & environment.keys():
            environment["QT_QPA_PLATFORM"] = "offscreen"
        command = [sys.executable, "-m", __spec__.name, "--child", part, *arguments]
        began = time.time()
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return began, json.loads(output)


def measure(parts):
    figures = {"simulated": True}
    if "launch" in parts:
        launches = [in_a_process("launch") for _ in range(LAUNCHES)]
        seconds = [each["up_at"] - began for began, each in launches]
        figures["window_up_median_s"] = round(statistics.median(seconds), 2)
        figures["window_up_slowest_s"] = round(max(seconds), 2)
        figures["torch_imported_by_then"] = any(each["torch_imported"] for _, each in launches)
    if "run" in parts:
        figures |= in_a_process("run")[1]
    if "replay" in parts:
        from tests.support.sessions.long_session import write_long_session

        with tempfile.TemporaryDirectory() as folder:
            path = write_long_session(Path(folder) / "long.mxs", STEPS)
            figures |= in_a_process("replay", "open", str(path))[1]
    if "transcript" in parts:
        with tempfile.TemporaryDirectory() as folder:
            for kind, path in transcript_sessions(Path(folder)):
                found = in_a_process("transcript", "open", str(path))[1]
                figures |= {f"transcript_{kind}_{name}": value for name, value in found.items()}
    if "table" in parts:
        from tests.benchmarks.sessions import make_library

        with tempfile.TemporaryDirectory() as home:
            make_library(Path(home) / "sessions")
            for start in ("indexing", "indexed"):
                found = in_a_process("table", home=home)[1]
                figures |= {f"table_{start}_{name}": value for name, value in found.items()}
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--child", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        with_the_window(PARTS[options.child[0]], *options.child[1:])
    else:
        report(measure([options.only] if options.only else PARTS), options.json)
