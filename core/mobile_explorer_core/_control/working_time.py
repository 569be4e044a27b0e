"""Time with the pauses left out."""

from collections.abc import Iterator
from contextlib import contextmanager

from mobile_explorer_core._basics.clock import Clock


class WorkingTime:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._origin = clock.now()
        self._held: float | None = None

    def now(self) -> float:
        return round(self.clock.now() - self._origin, 6) if self._held is None else self._held

    @contextmanager
    def held(self, at: float | None = None) -> Iterator[None]:
        """Stand still for this block, at the present time or `at` another."""
        outer = self._held
        self._held = standing = self.now() if at is None else at
        try:
            yield
        finally:
            self._held = outer
            if outer is None:
                self._origin = self.clock.now() - standing
