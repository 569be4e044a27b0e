"""Reasoners and devices that other installed packages add, by entry point."""

from importlib.metadata import entry_points
from typing import Any

from mobile_explorer_core._basics.errors import ExplorerError, UsageError


def plug_in_names(group: str) -> list[str]:
    return sorted(name.lower() for name in entry_points(group=group).names)


def open_plug_in(group: str, name: str, argument: str, kind: type) -> Any:
    """Call the entry, with `argument` if there is one, and check that it gives a `kind`."""
    entry = next(each for each in entry_points(group=group) if each.name.lower() == name.lower())
    try:
        factory = entry.load()
        made = factory(argument) if argument else factory()
    except ExplorerError:
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise UsageError(
            f"The plug-in {kind.__name__.lower()} {entry.name!r} did not open: {cause}"
        ) from error
    if not isinstance(made, kind):
        raise UsageError(
            f"The plug-in {entry.name!r} ({entry.value}) does not give a {kind.__name__}."
        )
    return made
