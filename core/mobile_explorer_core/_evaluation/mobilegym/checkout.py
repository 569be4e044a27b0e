"""The Python code in a checkout of MobileGym."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

from mobile_explorer_core._basics.errors import UsageError


def module_in(checkout: Path, name: str) -> ModuleType:
    """A module of its `bench_env` package, such as "task.judge"."""
    folder = checkout.expanduser().resolve()
    if not (folder / "bench_env" / "task").is_dir():
        raise UsageError(f"{checkout} has no bench_env folder. Name a checkout of MobileGym.")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        return importlib.import_module(f"bench_env.{name}")
    except ModuleNotFoundError as error:
        raise UsageError(
            f"MobileGym's code needs {error.name}. Install its bench_env/requirements.txt."
        ) from error
