"""What an episode cost this machine."""

from contextlib import suppress
from pathlib import Path

import psutil

_ENERGY_COUNTERS = Path("/sys/class/powercap")


class Meter:
    """Covers this process and its children. Energy is the whole processor's."""

    def __init__(self) -> None:
        self._cpu, self._peak_bytes = _usage()
        self._energy = _microjoules()

    def sample(self) -> None:
        self._peak_bytes = max(self._peak_bytes, _usage()[1])

    def cpu_seconds(self) -> float:
        return round(max(0.0, _usage()[0] - self._cpu), 2)

    def peak_megabytes(self) -> float:
        self.sample()
        return round(self._peak_bytes / 1e6)

    def joules(self) -> float | None:
        now = _microjoules()
        # A counter that wrapped round says nothing.
        usable = now is not None and self._energy is not None and now >= self._energy
        return round((now - self._energy) / 1e6, 1) if usable and now and self._energy else None


def _usage() -> tuple[float, int]:
    cpu, resident = 0.0, 0
    own = psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            times = process.cpu_times()
            # The last two are of children that have ended, as an outside agent has by then.
            cpu += times.user + times.system + times.children_user + times.children_system
            resident += process.memory_info().rss
    return cpu, resident


def _microjoules() -> int | None:
    try:
        counts = [int(path.read_text()) for path in _ENERGY_COUNTERS.glob("intel-rapl:?/energy_uj")]
    except (OSError, ValueError):
        return None
    return sum(counts) if counts else None
