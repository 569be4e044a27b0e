"""Which settings belong to the model."""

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
