"""Our agents inside AndroidWorld's own harness. AndroidWorld is installed separately.

`mobile-explorer android-world` runs the whole comparison.
"""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mobile_explorer_app._android_world.installed import require_android_world
from mobile_explorer_core import Reasoner, Settings

if TYPE_CHECKING:
    from mobile_explorer_app._android_world.agent import HarnessAgent

__all__ = ["create_agent"]


def create_agent(
    env: Any,
    settings: Settings | None = None,
    *,
    reasoner: Reasoner | None = None,
    sessions: str | PathLike[str] | None = None,
) -> "HarnessAgent":
    """An `EnvironmentInteractingAgent` for AndroidWorld's `suite_utils.run`. Close it afterwards.

    Each episode is recorded, to the library unless `sessions` names a folder. A `reasoner` takes
    the place of the model in `settings`, and is left open. Raises UsageError if AndroidWorld is
    not installed, or the model cannot be loaded.
    """
    require_android_world()
    from mobile_explorer_app._android_world.agent import HarnessAgent

    return HarnessAgent(env, settings or Settings(), reasoner, Path(sessions) if sessions else None)
