"""Which settings a fork takes from the recorded run, and which from the window."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mobile_explorer_core._settings.parts import MODEL_SETTINGS
from mobile_explorer_core._settings.settings import Settings

#: A session may come from anyone, so by default these come from the window and not the file.
_GUARDED = MODEL_SETTINGS | {"allow", "deny"}


@dataclass(frozen=True, slots=True)
class Change:
    name: str
    recorded: Any
    chosen: Any
    wanted: bool
    """Whether the fork takes the window's value, unless the person says otherwise."""


def changes(recorded: Settings, chosen: Settings, when_opened: Settings) -> list[Change]:
    old, new, opened = (each.model_dump(mode="json") for each in (recorded, chosen, when_opened))
    return [
        Change(name, old[name], new[name], name in _GUARDED or new[name] != opened[name])
        for name in new
        if old[name] != new[name]
    ]


def with_changes(recorded: Settings, taken: Iterable[Change]) -> Settings:
    return recorded.changed(**{each.name: each.chosen for each in taken})
