"""Whether AndroidWorld can be used."""

from importlib import import_module

from mobile_explorer_core._basics.errors import UsageError


def require_android_world() -> None:
    try:
        import_module("android_world.agents.base_agent")
    except ImportError as error:
        raise UsageError(
            f"AndroidWorld cannot be imported ({error}). Install it from its source into this "
            "environment, as docs/how-to/android-world.md describes."
        ) from error
