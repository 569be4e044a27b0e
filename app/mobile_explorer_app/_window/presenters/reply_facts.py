"""A reply's action and cost, as rows of names and values."""

from mobile_explorer_core._record.request import Usage
from mobile_explorer_core._screens.actions import Action


def action_facts(action: Action | None) -> list[tuple[str, object]]:
    if action is None:
        return []
    return [
        ("Action", action.describe()),
        ("On the screen", action.point),
        ("As written", action.model_point),
    ]


def usage_facts(usage: Usage | None) -> list[tuple[str, object]]:
    if usage is None:
        return []
    phases = {
        "Image encoding": usage.encode_seconds,
        "Prefill": usage.prefill_seconds,
        "Decoding": usage.decode_seconds,
    }
    return [
        *((name, f"{seconds:.2f} s") for name, seconds in phases.items() if seconds is not None),
        ("Prompt tokens", usage.prompt_tokens),
        ("  cached", usage.cached_tokens),
        ("  of the image", usage.image_tokens),
        ("Reply tokens", usage.reply_tokens),
    ]
