"""The engine's own processor time between steps, and the cost of a screen check. Simulated."""

import argparse
import io
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import imagehash
from PIL import Image

from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.comparison import compare
from mobile_explorer_core._screens.frame import Frame
from tests.benchmarks.reporting import report
from tests.support.engine_run import Model, Phone
from tests.support.scripted_run import HurriedClock, record

CITIES = ("Rome", "Lisbon", "Kyoto", "Oslo", "Prague", "Porto")


def unseen(screen):
    """A copy with nothing worked out yet, as a real phone would give."""
    return replace(screen, frame=Frame(screen.frame.data))


class TimedPhone(Phone):
    spent = 0.0

    def capture(self):
        return self._timed(lambda: unseen(Phone.capture(self)))

    def perform(self, action):
        self._timed(lambda: Phone.perform(self, action))

    def _timed(self, work):
        began = time.perf_counter()
        result = work()
        self.spent += time.perf_counter() - began
        return result


class Stopwatch(Watcher):
    def __init__(self, phone):
        self.gaps, self.elements, self._phone, self._answered = [], [], phone, None

    def event(self, event):
        own_time = time.perf_counter() - self._phone.spent
        if isinstance(event, ev.ModelAnswered):
            self._answered = own_time
        elif isinstance(event, ev.StepStarted):
            self.elements.append(event.screen.controls)
        elif isinstance(event, ev.ModelAsked) and self._answered:
            self.gaps.append(own_time - self._answered)


def between_steps():
    """On the trip planner, with probing, hints, routes and recording all on."""
    clock = HurriedClock()
    phone = TimedPhone("Trips", clock=clock)
    watch = Stopwatch(phone)
    moves = [move for city in CITIES for move in (city, "Hotels", Action("back"), Action("back"))]
    with tempfile.TemporaryDirectory() as folder:
        goal = "Find a cheap hotel with a pool"
        record(
            Path(folder) / "run.mxs", Model(moves, 30), goal, phone, clock, watch, agent="explorer"
        )
    return {
        "steps": len(watch.gaps),
        "controls_a_screen": median(watch.elements),
        "between_steps_ms": round(1000 * median(watch.gaps), 1),
    }


def screen_check():
    """Pairs that are not byte for byte the same, so that all three tests run."""
    phone = Phone("Trips")
    start = phone.screen()
    phone.clock.sleep(60)
    ours, theirs = [], []
    for actual in (phone.screen(), phone.finger.tap("Rome").look()) * 30:
        compare(start, actual, 8)
        fresh, began = unseen(actual), time.perf_counter()
        compare(start, fresh, 8)
        between = time.perf_counter()
        imagehash.phash(Image.open(io.BytesIO(actual.frame.data)))
        ours.append(between - began)
        theirs.append(time.perf_counter() - between)
    return {
        "check_ms": round(1000 * median(ours), 1),
        "imagehash_ms": round(1000 * median(theirs), 1),
        "times_faster": round(median(theirs) / median(ours), 1),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    as_json = parser.parse_args().json
    report(between_steps() | screen_check(), as_json)
