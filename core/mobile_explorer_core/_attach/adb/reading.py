"""What one shell line or call of the agent's would do, as the door needs to know it."""

from dataclasses import dataclass
from typing import Any

from mobile_explorer_core._devices.adb_server.keys import FocusUse
from mobile_explorer_core._screens.actions import Action, Point


@dataclass(frozen=True, slots=True)
class Reading:
    actions: tuple[Action, ...] = ()
    acts: bool = False
    """Whether it holds an input, with or without an action."""
    kinds: frozenset[str] = frozenset()
    unknown: tuple[str, ...] = ()
    """The names of the commands that were not understood. Their arguments may be a password."""
    unrecorded: tuple[str, ...] = ()
    """And of the harmless inputs for which we have no action."""
    guesses: tuple[Action, ...] = ()
    """What the unknown commands seem to touch or type."""
    risk: str = ""
    """What in it is not known to be harmless, as in "the agent wants to …"."""
    focus_use: FocusUse = ""
    selector: dict[str, Any] | None = None
    """The control that the guesses are meant for, where they lack a point."""
    lands: Point | None = None
    """A finger goes down here, and stays down."""
    lifts: bool = False
    """The first action is the gesture of a finger that was down already."""
    unseen: bool = False
    """An input comes after another, or after a wait, and so on a screen that nobody has seen."""


def is_plain_typing(action: Action) -> bool:
    return action.kind == "type" and "\n" not in action.text


def depends_on_screen(action: Action) -> bool:
    return action.kind not in ("back", "home", "open_app")
