"""Saves memory in a long run by storing equal values once."""

from collections.abc import Callable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from mobile_explorer_core._record.events import Event, ScreenRef
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.verdict import Verdict

#: The fields that repeat, of the kinds of event that a run has many of.
_PARTS = {
    "candidates_ranked": ("step", "screen", "candidates"),
    "input_finished": ("step", "screen"),
    "input_started": ("step", "action", "frame", "element_key"),
    "probe_finished": ("step",),
    "probe_started": ("step", "label"),
    "rollback_finished": ("step", "reason"),
    "rollback_started": ("step",),
    "screen_checked": ("step", "expected", "actual", "verdict"),
    "step_started": ("step", "screen"),
}
# A tuple of its fields is hashed and compared several times faster than a dataclass.
_VALUES: dict[type, Callable[[Any], object]] = {
    kind: attrgetter(*(field.name for field in fields(kind)))
    for kind in (Action, ScreenRef, Verdict)
}
#: Repeats lie close together, so the table is emptied at this size rather than left to grow.
_MOST_REMEMBERED = 10_000


class Sharer:
    """Lets events share their equal parts, which halves their memory."""

    def __init__(self) -> None:
        self._seen: dict[Any, Any] = {}

    def share(self, event: Event) -> None:
        seen = self._seen
        if len(seen) > _MOST_REMEMBERED:
            seen.clear()
        for name in _PARTS.get(event.type, ()):
            part = getattr(event, name)
            values = _VALUES.get(type(part))
            # The event is frozen, but no one has seen it yet and its value stays the same.
            object.__setattr__(event, name, seen.setdefault(values(part) if values else part, part))
