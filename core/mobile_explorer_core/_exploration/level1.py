"""Level 1: undo the hops of a probe, the last first."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mobile_explorer_core._exploration.returning import Returning
from mobile_explorer_core._exploration.side_effects import SideEffects
from mobile_explorer_core._exploration.undoing import (
    began_a_mode,
    changed_its_content,
    dimmed_spot,
    is_undone,
    pushed,
    second_tap,
    stands_after,
    tab_towards,
)
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._safety.wording import closes_screen, plainly_commits
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.comparison import may_be_toast
from mobile_explorer_core._screens.gestures import Move, scroll_offset
from mobile_explorer_core._screens.screen import Screen


@dataclass
class Level1(Returning):
    side_effects: SideEffects | None
    passed: list[tuple[Move, Screen]] = field(default_factory=list)
    """Each inner hop that was undone, and what the phone then showed."""
    _passed_over: set[str] = field(default_factory=set)
    """The keys of tabs that were taken for the start's, and did not lead back."""

    def run(self, start: Screen, trail: Sequence[Move]) -> str:
        """Undo each hop in the way that suits it, and stop as soon as Back could overshoot."""
        spare_backs, may_choose = 2, True
        hops, only_scrolled = list(trail), False
        while reason := self.check(start):
            screen = self.phone.screen
            if is_interrupted(screen):
                break
            if hops and hops[-1] is trail[-1] and self._undo_in_place(trail):
                self.passed.append((hops.pop(), self.phone.screen))
                continue
            self._drop_undone(hops, screen, only_scrolled)
            self._drop_needless_scrolls(hops, screen)
            if hops:
                self._undo(hop := hops.pop(), hops, start)
                only_scrolled = hop.action.kind == "swipe"
                if is_interrupted(self.phone.screen):
                    hops.append(hop)  # The pop-up may have swallowed the input.
                elif hops:
                    self.passed.append((hop, self.phone.screen))
            elif spare_backs and self.back_is_safe(start, screen, trail):
                spare_backs -= 1
                self.send(Action("back"), "rollback", start)
            elif may_choose and (tab := tab_towards(start, trail, screen, self._passed_over)):
                # A list of folders, say, has come back with another of the start's filters chosen.
                may_choose = False
                if trail and not trail[0].in_place and changed_its_content(trail[0]):
                    # On another page, what such a button chooses would not show.
                    self._avoid(trail[0])
                self.send(tab.tap(), "rollback", start)
            elif not self.restore_scroll(start, "rollback"):
                break
            else:
                return self.check(start)
        return reason

    def _avoid(self, hop: Move) -> None:
        if hop.element:
            self.memory.never_undone.add((hop.before.package, hop.element.key))

    def _undo_in_place(self, trail: Sequence[Move]) -> bool:
        """Deal with a last hop that changed its own page, where Back would take the page away."""
        hop, phone = trail[-1], self.phone
        if began_a_mode(hop):
            self._avoid(hop)
            closers = (e for e in phone.screen.elements if e.tappable and closes_screen(e.label))
            closer = next((each for each in closers if not hop.before.find(each.key)), None)
            self.send(closer.tap() if closer else Action("back"), "rollback", hop.before)
            self.restore_scroll(hop.before, "rollback", hop)
            return True
        if self.side_effects and self.side_effects.undo_flip(trail):
            return True
        if len(trail) > 1 and may_be_toast(hop.before, phone.screen):
            phone.verifier.check(hop.before)
        again = second_tap(hop, phone.screen)
        if again is None:
            return False
        self.send(again.tap(), "rollback", hop.before)
        return phone.screen.key == hop.before.key

    def _drop_undone(self, hops: list[Move], screen: Screen, only_scrolled: bool) -> None:
        """Forget the hops that changed nothing, or that one Back undid together with another."""
        for position, hop in enumerate(hops):
            if is_undone(hop, screen):
                del hops[position:]
                return
        # A title may scroll away, and then the page is not known by it.
        while hops and not only_scrolled and not stands_after(hops[-1], screen):
            hops.pop()

    def _drop_needless_scrolls(self, hops: list[Move], screen: Screen) -> None:
        """Back takes a page away however it is scrolled. An app left by Home stays as it is."""
        while len(hops) > 1 and all(hop.action.kind == "swipe" for hop in hops[-2:]):
            if (scroll_offset(hops[-2].before, screen) or 0) <= 0:
                break
            hops.pop()
        taps = [at for at, hop in enumerate(hops) if hop.action.kind != "swipe"]
        if taps and not self.memory.is_launcher((hop := hops[taps[-1]]).before):
            closes_page = pushed(hop) and any(stands_after(e, screen) for e in hops[taps[-1] :])
            del hops[taps[-1] + 1 if closes_page else len(hops) :]

    def _undo(self, hop: Move, earlier: Sequence[Move], start: Screen) -> None:
        screen = self.phone.screen
        if self.memory.is_launcher(hop.before) and screen.package != hop.before.package:
            # Back would unwind an app that was resumed in the middle of something.
            self.send(Action("home"), "rollback", start)
        elif hop.action.kind == "swipe":
            roughly = bool(earlier) and earlier[-1].action.kind == "swipe"
            self.restore_scroll(hop.before, "rollback", hop, roughly)
        elif any(screen.find(each.key) for each in hop.former_tabs):
            self._choose_former_tab(hop)
        elif not (changed_its_content(hop) or self._dismiss_panel(hop)):
            self.send(Action("back"), "rollback", hop.before)
            if screen.keyboard_shown and stands_after(hop, self.phone.screen) and pushed(hop):
                self.send(Action("back"), "rollback", hop.before)
            crossed = hop.after.package != hop.before.package
            fell_out = crossed and self.memory.is_launcher(self.phone.screen)
            if fell_out and not self.memory.is_launcher(hop.before):
                # The first app still waits on the probe's page, where the model would find it.
                self.send(Action("open_app", text=hop.before.package), "rollback", hop.before)

    def _choose_former_tab(self, hop: Move) -> None:
        for was in hop.former_tabs[:2]:
            tab = self.phone.screen.find(was.key)
            is_chosen = tab is not None and tab.selected and not tab.drawn
            # It was open a moment ago, which is surer than anything that its label says.
            if tab and not is_chosen and (was.selected or not plainly_commits(tab)):
                self.send(tab.tap(), "rollback", hop.before)
            if is_undone(hop, self.phone.screen):
                return
            self._passed_over.add(was.key)

    def _dismiss_panel(self, hop: Move) -> bool:
        """A panel drawn within the page may let Back through to it. A tap beside it is safe."""
        spot = dimmed_spot(hop, self.phone.screen)
        if spot is not None:
            self.send(Action("tap", spot, label="(outside the panel)"), "rollback", hop.before)
        return spot is not None and self.phone.screen.layers.panel is None
