"""Which of a replay's phone and model are live."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReplayPlan:
    live_phone: bool = False
    live_model: bool = False
    until: int | None = None
    """The step from which the live model answers. With none, the replay ends there."""
    ignore: tuple[str, ...] = ()
    """Patterns for `Volatile`."""
    passwords: Mapping[int, str] = field(default_factory=dict, repr=False)
    """For a live phone, by each of `password_steps`."""

    @property
    def begins_taped(self) -> bool:
        """Whether the first replies come from the tape."""
        return not self.live_model or self.live_phone or (self.until or 1) > 1

    @property
    def goes_on(self) -> bool:
        """Whether the run needs no tape, and so outlasts its judgement."""
        return self.live_phone and self.live_model
