"""Which settings a fork takes from the recorded run, and which from the window."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mobile_explorer_app._window.presenters.model_settings import MODEL_SETTINGS
from mobile_explorer_core._basics.errors import UsageError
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


def recorded_settings(stored: Mapping[str, Any], fallback: Settings) -> Settings:
    """With `fallback`'s value for whatever the run lacks, or has in a form that cannot be used."""
    for name in Settings.model_fields.keys() & stored.keys():
        with suppress(UsageError):
            fallback = fallback.changed(**{name: stored[name]})
    return fallback


def changes(recorded: Settings, chosen: Settings, when_opened: Settings) -> list[Change]:
    old, new, opened = (each.model_dump(mode="json") for each in (recorded, chosen, when_opened))
    return [
        Change(name, old[name], new[name], name in _GUARDED or new[name] != opened[name])
        for name in new
        if old[name] != new[name]
    ]


def with_changes(recorded: Settings, taken: Iterable[Change]) -> Settings:
    return recorded.changed(**{each.name: each.chosen for each in taken})
