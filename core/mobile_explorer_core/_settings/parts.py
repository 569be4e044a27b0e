"""Parts of the settings: those of the model, and those that a session holds."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._settings.settings import Settings

#: The settings that a reasoner is made from.
MODEL_SETTINGS = frozenset(
    {
        "model",
        "mmproj",
        "model_name",
        "dialect",
        "prompt_file",
        "gpu_layers",
        "threads",
        "context_size",
        "image_tokens",
        "model_timeout",
        "outage_timeout",
        "reply_tokens",
    }
)


def model_part(settings: Settings) -> dict[str, object]:
    return settings.model_dump(include=set(MODEL_SETTINGS))


def recorded_settings(stored: Mapping[str, Any], fallback: Settings) -> Settings:
    """With `fallback`'s value for whatever the run lacks, or has in a form that cannot be used."""
    for name in Settings.model_fields.keys() & stored.keys():
        with suppress(UsageError):
            fallback = fallback.changed(**{name: stored[name]})
    return fallback
