"""Rollback that looks before every input."""

from collections.abc import Sequence
from dataclasses import replace

from mobile_explorer_core._app_map.place import resembles
from mobile_explorer_core._exploration.level1 import Level1
from mobile_explorer_core._exploration.level2 import Level2
from mobile_explorer_core._exploration.rollback import Result, Rollback
from mobile_explorer_core._exploration.undoing import (
    began_a_mode,
    stays_on_page,
)
from mobile_explorer_core._record.events import RollbackFinished, RollbackStarted
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._safety.layout import leaves_its_place
from mobile_explorer_core._safety.wording import closes_screen
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen


class VerifiedRollback(Rollback):
    verified = True

    def doubts(self, start: Screen, trail: Sequence[Move], seconds: float) -> dict[int, str]:
        screen, depth = trail[-1].after if trail else start, len(trail) + 1
        way_back = self.memory.way_back(start) if self.two_levels else None
        hard_to_undo = self.memory.map.notes(screen.package).hard_to_undo

        def doubt(element: Element) -> str:
            if (screen.package, element.key) in self.memory.never_undone:
                return "no rollback could undo it before"
            closes = closes_screen(element.label) and element.role != "tab"
            failed = element.key in hard_to_undo
            if closes and trail:
                return "it only leads back"
            # Back from a menu's item lands beneath the menu, which will do unless it is the start.
            closes = closes or (not trail and screen.layers.floating)
            if not (closes or failed or leaves_its_place(element, screen)):
                return ""
            what = "it closes the screen" if closes else "its bar has no tab for this page"
            what = "Back did not undo it before" if failed else what
            if way_back is None:
                return f"{what}, and no safe route leads back here"
            too_slow = self.pace.cost(depth + way_back) > seconds
            return f"{what}, and there is no time for Level 2" if too_slow else ""

        return {each.index: doubt(each) for each in screen.elements if each.role != "text"}

    def can_go_past(self, hop: Move) -> bool:
        is_tap = hop.action.kind == "tap"
        went_nowhere = (
            resembles(hop.before, hop.after) if is_tap else hop.before.key == hop.after.key
        )
        closes = closes_screen(hop.action.label) and not hop.in_place
        return not (went_nowhere or closes or began_a_mode(hop))

    def run(self, start: Screen, trail: list[Move]) -> Result:
        if is_interrupted(trail[-1].after):
            # Where the last tap led shows only once the pop-up has gone.
            self.phone.wait_out_pop_up()
            trail[-1] = replace(trail[-1], after=self.phone.screen)
        if self.phone.verifier.judge(start, self.phone.screen).same:
            self.phone.verifier.check(start)
            return "unchanged"
        result = super().run(start, trail)
        if result == "failed" and not is_interrupted(self.phone.screen):
            taps = [hop for hop in trail if not hop.in_place]
            # Back undoes a move to another page. It is a change within one that stays.
            suspects = [hop for hop in taps if stays_on_page(hop)] or taps[-1:]
            self.memory.never_undone.update(
                (hop.before.package, hop.element.key) for hop in suspects if hop.element
            )
        return result

    def retreat(self, trail: list[Move], depth: int) -> bool:
        wanted, hops = trail[depth].before, trail[depth:]
        self.phone.journal.emit(RollbackStarted(level=1))
        reason = self.level1(wanted, hops)
        self.phone.journal.emit(RollbackFinished(restored=not reason, reason=reason))
        if resembles(wanted, self.phone.screen) and not hops[0].in_place:
            # This screen was not watched for what moves, so only words and switches count.
            self._passed.append((hops[0], self.phone.screen))
            del trail[depth:]
        if self.side_effects:
            self.side_effects.report_on_the_way(self._passed)
        return not reason

    def level1(self, start: Screen, trail: Sequence[Move]) -> str:
        level = Level1(self.phone, self.memory, self.pace, self.side_effects)
        self._passed = level.passed
        return level.run(start, trail)

    def level2(self, start: Screen, trail: Sequence[Move] = ()) -> str:
        return Level2(self.phone, self.memory, self.pace, self.gate).run(start, trail)

    def _after_level1(self, trail: list[Move]) -> None:
        if self.side_effects:
            last = [(trail[-1], trail[-1].after)] if len(trail) > 1 else []
            self.side_effects.report_on_the_way(self._passed or last)
