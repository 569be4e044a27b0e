"""The virtual phone's true state. For task checkers and tests; no agent may read it."""

import marshal
from collections.abc import Hashable
from typing import NamedTuple

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.virtual.android.app import Data
from mobile_explorer_core._devices.virtual.android.interruptions import KINDS, Interruptions, Kind
from mobile_explorer_core._devices.virtual.android.system import System


class Position(NamedTuple):
    """Where the interface stands. Two are equal when a person would say that it is the same."""

    app: str
    screen: str
    arguments: tuple[Hashable, ...]
    tab: int
    overlays: tuple[Hashable, ...]
    """The menus, dialogs and sheets that are open."""
    scroll: int
    drafts: tuple[tuple[str, Hashable], ...]
    """What the fields hold, and other unsaved choices."""
    keyboard: bool
    popup: str
    """The kind of interruption showing. It comes and goes by itself."""


class Truth:
    """Apps go by their key: the name of their module, such as `settings` or `notes`."""

    def __init__(self, system: System, seed: int) -> None:
        self._system = system
        self._seed = seed

    def data(self) -> dict[str, Data]:
        """A deep copy of every app's saved data and settings, by key.

        Only inputs change it: time passing and interruptions do not.
        """
        live = {key: app.data for key, app in self._system.apps.items()}
        # Many times quicker than deepcopy, and this is asked for around every probe.
        copy: dict[str, Data] = marshal.loads(marshal.dumps(live))
        return copy

    def app(self, key: str) -> Data:
        """One app's saved data itself. Change it to set a task up."""
        return self._system.apps[self._known(key)].data

    def position(self) -> Position:
        front, popup = self._system.look(), self._system.popup()
        page, *overlays = front.open_screens
        return Position(
            self._system.front,
            page.screen,
            page.arguments,
            page.tab,
            tuple((open_screen.screen, open_screen.arguments) for open_screen in overlays),
            front.scene.scroll,
            tuple(
                item
                for open_screen in front.open_screens
                for item in sorted(open_screen.draft.items())
                if item[1]
            ),
            front.open_screens[-1].keyboard,
            popup.kind if popup else "",
        )

    def interrupt(self, every: float | None = 45, kinds: tuple[Kind, ...] = KINDS) -> None:
        """From now on, show one seeded pop-up in each period of `every` seconds. None stops them.

        An alarm takes the whole screen and ignores Back, until Stop, Snooze or Home. The others
        cover the toolbar: a tap opens their app and a swipe dismisses them. All time out.
        """
        now = self._system.clock.now()
        self._system.interruptions = Interruptions(self._seed, now, every, kinds) if every else None

    def play_media(self, playing: bool = True) -> None:
        """Play in the background. Whenever the player plays, every operation is slower."""
        self.app("player")["playing"] = playing

    def _known(self, key: str) -> str:
        if key not in self._system.apps:
            keys = ", ".join(self._system.apps)
            raise UsageError(f"The virtual phone has no app '{key}'. It has: {keys}.")
        return key
