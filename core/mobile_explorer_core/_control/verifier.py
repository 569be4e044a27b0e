"""Checks the phone against an earlier screen, learning what on it moves by itself."""

from typing import Literal

from mobile_explorer_core._control.viewer import Viewer
from mobile_explorer_core._record.events import ScreenChecked
from mobile_explorer_core._screens.comparison import (
    compare,
    compare_by_phash,
    may_be_toast,
    moving_regions,
    same_layout,
)
from mobile_explorer_core._screens.pixels import is_toast
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Bounds
from mobile_explorer_core._screens.verdict import Verdict

#: Long enough to see a label that ticks every second.
_WATCH_SECONDS = 1.0
#: A long toast lasts 3.5 s, counted from the tap that raised it.
_FADE_SECONDS = 3.0

Purpose = Literal["rollback", "before_action", "resume", "fork"]


class Verifier:
    def __init__(self, phone: Viewer) -> None:
        self._delta, self._thorough = 8, True
        self._phone = phone
        self._moving: dict[str, list[Bounds]] = {}

    def tune(self, delta: int, thorough: bool) -> None:
        """`thorough`: test the tree and the pixels as well as the pHash."""
        self._delta, self._thorough = delta, thorough

    def judge(self, expected: Screen, actual: Screen) -> Verdict:
        if not self._thorough:
            return compare_by_phash(expected, actual, self._delta)
        return compare(expected, actual, self._delta, self._moving.get(expected.key, ()))

    def watch_seconds(self, screen: Screen) -> float:
        """How long `watch` takes. A screen once seen to stand still is not watched again."""
        still = self._moving.get(screen.key) == []
        return 0.0 if still or not self._thorough else _WATCH_SECONDS

    def watch(self, screen: Screen) -> bool:
        """Learn what moves on the present screen. False if a pop-up got in the way.

        This comes before any probe: whatever starts to move only after one is its side effect.
        """
        if seconds := self.watch_seconds(screen):
            self._phone.clock.sleep(seconds - self._phone.since_look)
            if not same_layout(screen, later := self._phone.look()):
                return False
            self._moving[screen.key] = moving_regions(screen, later)
        return True

    def check(self, expected: Screen, purpose: Purpose = "rollback") -> Verdict:
        """Judge the latest look, giving a ripple or a toast time to fade, and record that."""
        phone = self._phone
        verdict = self.judge(expected, phone.screen)
        deadline = phone.clock.now() + _FADE_SECONDS
        while self._may_fade(expected, verdict) and phone.clock.now() < deadline:
            phone.stop.poll(urgent=False)
            phone.clock.sleep(0.25)
            verdict = self.judge(expected, phone.look())
        if verdict.tree and is_toast(verdict.regions, expected):
            # One that the probe raised has faded by now, so this one was in the earlier picture.
            self._moving[expected.key] = [*self._moving.get(expected.key, ()), *verdict.regions]
            verdict = self.judge(expected, phone.screen)
        phone.journal.emit(
            ScreenChecked(
                purpose=purpose,
                expected=phone.journal.frame(expected.frame),
                actual=phone.journal.frame(phone.screen.frame),
                verdict=verdict,
            )
        )
        return verdict

    def _may_fade(self, expected: Screen, verdict: Verdict) -> bool:
        if verdict.tree is False:
            return may_be_toast(expected, self._phone.screen)
        return bool(verdict.tree and not verdict.pixels)
