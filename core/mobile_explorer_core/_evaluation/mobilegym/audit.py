"""Holds what the engine believes against MobileGym's true state."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._devices.mobilegym.phone import MobileGymPhone
from mobile_explorer_core._evaluation.mobilegym.checkout import module_in
from mobile_explorer_core._record import events as ev

_POSITION = """() => {
    const os = __OS__.getState();
    return os.isLauncherVisible ? "launcher" : `${os.activeAppId} ${__OS__.getAppRoute()?.path}`;
}"""
_STATE = "() => { const {apps, os} = __SIM__.getState(); return JSON.stringify({apps, os}); }"
#: What an app keeps for its own sake, and changes whenever a page is merely opened.
_CACHE_OR_POINTER = re.compile(r"cache", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ProbeTruth:
    wanted: str
    """The app and the route that the probe was to end on."""
    reached: str
    changes: tuple[str, ...]
    """The paths in the state that MobileGym's own check for side effects would flag."""
    believed_back: bool
    reported: bool

    @property
    def is_false_restore(self) -> bool:
        unnoticed = bool(self.changes) and not self.reported
        return self.believed_back and (self.reached != self.wanted or unnoticed)


class MobileGymAudit(Watcher):
    """It only listens: nothing that it reads reaches the agent."""

    def __init__(self, phone: MobileGymPhone, checkout: Path) -> None:
        self.probes: list[ProbeTruth] = []
        self._browser = phone.browser
        self._comparator = module_in(checkout, "task.judge").StateComparator
        self._ignored = list(module_in(checkout, "task.base").BaseTask.always_ignore)
        #: Where the probe under way began, and where each of its hops led.
        self._positions: list[str] = []
        self._state = ""
        self._reported = self._hopping = False

    @property
    def side_effects(self) -> int:
        """Probes that left the state changed, whether or not that was noticed."""
        return sum(bool(each.changes) for each in self.probes)

    @property
    def false_restores(self) -> int:
        """Probes called restored with the phone elsewhere, or with a change unnoticed."""
        return sum(each.is_false_restore for each in self.probes)

    def event(self, event: ev.Event) -> None:
        match event:
            case ev.ProbeStarted():
                self._state, self._reported = self._browser.evaluate(_STATE), False
                self._positions = self._positions or [self._browser.evaluate(_POSITION)]
            case ev.SideEffectFound():
                self._reported = True
            case ev.InputStarted():
                self._hopping = event.role == "probe"
            case ev.InputFinished() if self._hopping and self._positions and event.status == "ok":
                self._positions.append(self._browser.evaluate(_POSITION))
            case ev.ProbeFinished():
                if event.result != "abandoned":
                    self._judge(self._positions[event.depth], event.result != "failed")
                self._positions = self._positions[: event.depth + 1] if event.depth else []

    def _judge(self, wanted: str, believed_back: bool) -> None:
        reached, state = self._browser.evaluate(_POSITION), self._browser.evaluate(_STATE)
        found: list[dict[str, Any]] = []
        if state != self._state:
            differences = self._comparator.diff_states(json.loads(self._state), json.loads(state))
            found = self._comparator.filter_unexpected_changes(differences, self._ignored)
        paths = tuple(each["path"] for each in found if not _CACHE_OR_POINTER.search(each["path"]))
        self.probes.append(ProbeTruth(wanted, reached, paths, believed_back, self._reported))
