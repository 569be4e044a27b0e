"""The agent's finger on the phone, while it goes down, moves and lifts by separate commands."""

import re
import shlex
from functools import cache

from mobile_explorer_core._attach.adb.link import Refusal, Upstream
from mobile_explorer_core._attach.adb.reading import Reading
from mobile_explorer_core._devices.adb_server.finger import Finger
from mobile_explorer_core._screens.actions import Point

_AXIS = r"\b003{}\s*: value -?\d+, min (-?\d+), max (\d+)"
_LIFT = ("3 57 -1", "1 330 0", "0 0 0")


class Hand:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._ask = cache(lambda line: upstream.shell(line).decode(errors="replace"))
        self.finger = Finger(self._to_pixels)

    def settle(self, reading: Reading, passed: bool) -> None:
        """Once the door has decided. A gesture that may not end is called off."""
        if passed and reading.lands:
            self.finger.restart_clock()
        elif not passed and (reading.lands or reading.lifts):
            device = shlex.quote(self.finger.device) if self.finger.device else ""
            self.finger = Finger(self._to_pixels)
            ends = ["input motionevent CANCEL 0 0"] if reading.lifts else []
            # The panel keeps what it was told since its last report.
            ends += [f"sendevent {device} {event}" for event in _LIFT if device]
            if ends:
                self._upstream.shell("; ".join(ends))

    def _to_pixels(self, device: str, point: Point) -> Point:
        """Raises ValueError if the phone does not tell how its panel lies over its screen."""
        try:
            panel = self._ask(f"getevent -p {shlex.quote(device)}")
            sizes = re.findall(r"size: (\d+)x(\d+)", self._ask("wm size"))
            turned = not self.finger.start and self._is_turned()
        except (Refusal, OSError, EOFError) as error:
            raise ValueError(device) from error
        ranges = [re.search(_AXIS.format(axis), panel) for axis in "56"]
        if turned or not sizes or not all(ranges):
            raise ValueError(device)
        x, y = (
            (value - int(span[1])) * int(side) // max(1, int(span[2]) - int(span[1]) + 1)
            for value, span, side in zip(point, filter(None, ranges), sizes[-1], strict=True)
        )
        return x, y

    def _is_turned(self) -> bool:
        said = self._upstream.shell("dumpsys display | grep mCurrentOrientation")
        return bool(re.match(rb"\s*mCurrentOrientation=[123]", said))
