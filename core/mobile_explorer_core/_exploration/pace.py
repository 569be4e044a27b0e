"""How long the model and the phone have been taking, and so how much probing there is time for."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from mobile_explorer_core._record.request import Prompt

#: Until a model has been timed, it is taken to be as slow as the paper's.
_ASSUMED_LATENCY = 30.0
#: An input and the looks until the screen has settled, on a phone over USB.
_ASSUMED_COST = 0.9
#: An input that took longer met a pop-up or a dropped cable, which says nothing of the next.
_HIGHEST_COST = 10.0
#: A screenshot is about a thousand tokens, and so takes as long to read as this much text.
_PICTURE_BYTES = 4000


class Until(Protocol):
    """What is awaited while the explorer probes."""

    def done(self) -> bool: ...

    def seconds_left(self) -> float: ...


@dataclass(frozen=True)
class Deadline:
    """By default, for probes that nothing is waiting on."""

    seconds_left: Callable[[], float] = lambda: float("inf")
    done: Callable[[], bool] = lambda: False


def size_of(prompt: Prompt) -> int:
    """How much there is to read, in bytes of text."""
    parts = (part for message in prompt.messages for part in message.parts)
    sizes = (
        len(e.encode(errors="replace")) if isinstance(e, str) else _PICTURE_BYTES for e in parts
    )
    return max(1, sum(sizes))


class Latencies:
    def __init__(self) -> None:
        self._timed: deque[tuple[float, int]] = deque(maxlen=8)

    def add(self, seconds: float, size: int = 1) -> None:
        """`size` is the prompt's. Give it always or never."""
        self._timed.append((seconds, size))

    def window(self, budget: float | None, adaptive: bool, size: int = 1) -> float:
        """The seconds for probing: if `adaptive`, what the next answer will seldom beat."""
        timed = self._timed
        if not adaptive:
            usual = sum(seconds for seconds, _ in timed) / len(timed) if timed else _ASSUMED_LATENCY
            return usual if budget is None else budget
        # A local model spends most of its time reading, so a longer prompt takes longer.
        scaled = [seconds * max(1, size / earlier) for seconds, earlier in timed]
        # The margin narrows as timings add up.
        short = min(scaled) * (1 - 0.1 / len(timed)) if timed else _ASSUMED_LATENCY
        return short if budget is None else min(short, budget)


class Pace:
    def __init__(self, adaptive: bool) -> None:
        """If not `adaptive`, as in the paper, no time is set aside for the way back."""
        self._adaptive = adaptive
        self._costs = {"hop": _ASSUMED_COST, "undo": _ASSUMED_COST}

    def observe(self, operation: Literal["hop", "undo"], seconds: float) -> None:
        """A moving average, which follows a change of pace within a few inputs."""
        self._costs[operation] += 0.3 * (min(seconds, _HIGHEST_COST) - self._costs[operation])

    def cost(self, undos: int) -> float:
        """The seconds to set aside for one more hop, and this many inputs back."""
        return self._costs["hop"] + undos * self._costs["undo"] if self._adaptive else 0.0
