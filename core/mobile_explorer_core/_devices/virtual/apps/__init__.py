"""The virtual phone's apps. Each module here defines one `VirtualApp`, and is found by itself."""

import importlib
import pkgutil
from functools import cache

from mobile_explorer_core._devices.virtual.android.app import VirtualApp


@cache
def installed() -> dict[str, type[VirtualApp]]:
    """Every app by its key, which is the name of its module."""
    found = {}
    for key in sorted(module.name for module in pkgutil.iter_modules(__path__)):
        module = importlib.import_module(f"{__name__}.{key}")
        for value in vars(module).values():
            if isinstance(value, type) and VirtualApp in value.__bases__:
                found[key] = value
    return found
