"""Frames a second that the mirror can show through the adb path.

The client is the real one; the phone is simulated, on loopback. So this is the program's own
ceiling: a real phone's time to take and send a picture comes on top.
"""

import argparse
import statistics
import time
from contextlib import closing

import numpy as np
import uiautomator2
from adbutils import AdbClient
from PIL import Image

from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._screens.frame import Frame
from tests.benchmarks.reporting import report
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.finger import Finger

TARGET = 10
FRAMES = 100
SHOWN_AT = (540, 1200)


def photograph():
    """Detail all over, so that it is as large a JPEG as a full-screen photograph."""
    grain = np.random.default_rng(0).integers(0, 256, (400, 180, 3), np.uint8)
    return Frame.from_image(Image.fromarray(grain).resize((1080, 2400)))


def frames_a_second(phone):
    began = time.perf_counter()
    for _ in range(FRAMES):
        phone.screenshot().image(SHOWN_AT)
    return round(FRAMES / (time.perf_counter() - began), 1)


def median_ms(operation):
    times = []
    for _ in range(FRAMES // 4):
        began = time.perf_counter()
        operation()
        times.append(time.perf_counter() - began)
    return round(statistics.median(times) * 1000, 1)


def measure():
    with serve_phone() as server, closing(open_device("adb", WallClock())) as phone:
        Finger(phone, server.android.clock).open("Settings").look()
        stock = uiautomator2.connect(AdbClient().device(server.serial))
        figures = {
            "simulated": True,
            "target": TARGET,
            "frames_a_second": frames_a_second(phone),
            "frame_kb": len(phone.screenshot().data) // 1000,
            "capture_ms": median_ms(phone.capture),
            "stock_client_capture_ms": median_ms(
                lambda: (stock.screenshot().load(), stock.dump_hierarchy())
            ),
        }
        server.android.picture = photograph()
        figures["photograph_frames_a_second"] = frames_a_second(phone)
        figures["photograph_kb"] = len(phone.screenshot().data) // 1000
    slowest = min(figures["frames_a_second"], figures["photograph_frames_a_second"])
    return {**figures, "met": slowest >= TARGET}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    as_json = parser.parse_args().json
    report(measure(), as_json)
