"""Rollback that looks before every input."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mobile_explorer_core._app_map.app_map import Link
from mobile_explorer_core._app_map.place import Place, resembles
from mobile_explorer_core._exploration.rollback import Result, Rollback
from mobile_explorer_core._exploration.scrolling_back import scroll_back
from mobile_explorer_core._exploration.undoing import (
    began_a_mode,
    changed_its_content,
    dimmed_spot,
    is_undone,
    pushed,
    second_tap,
    stays_on_page,
    tab_towards,
)
from mobile_explorer_core._record.events import InputRole, RollbackFinished, RollbackStarted
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._safety.layout import leaves_its_place
from mobile_explorer_core._safety.wording import closes_screen, plainly_commits
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.comparison import may_be_toast
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, scroll_offset, use
from mobile_explorer_core._screens.screen import Screen

#: Home, the app's icon, and the longest safe path.
_MOST_REPLAY_INPUTS = 14
#: Some apps ask for Back twice. A screen that outlasts that does not take Back.
_MOST_IDLE_BACKS = 2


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
        #: Each inner hop that Level 1 undid, and what the phone then showed.
        self._passed: list[tuple[Move, Screen]] = []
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
        wanted, hops, self._passed = trail[depth].before, trail[depth:], []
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

    def _after_level1(self, trail: list[Move]) -> None:
        if self.side_effects:
            last = [(trail[-1], trail[-1].after)] if len(trail) > 1 else []
            self.side_effects.report_on_the_way(self._passed or last)

    def level1(self, start: Screen, trail: Sequence[Move]) -> str:
        """Undo each hop in the way that suits it, and stop as soon as Back could overshoot."""
        spare_backs = 2
        hops, only_scrolled = list(trail), False
        while reason := self._check(start):
            screen = self.phone.screen
            if is_interrupted(screen):
                break
            if hops and hops[-1] is trail[-1] and self._undo_in_place(trail):
                self._passed.append((hops.pop(), self.phone.screen))
                continue
            self._drop_undone(hops, screen, only_scrolled)
            self._drop_needless_scrolls(hops, screen)
            if hops:
                self._undo(hop := hops.pop(), hops, start)
                only_scrolled = hop.action.kind == "swipe"
                if is_interrupted(self.phone.screen):
                    hops.append(hop)  # The pop-up may have swallowed the input.
                elif hops:
                    self._passed.append((hop, self.phone.screen))
            elif spare_backs and self._back_is_safe(start, screen, trail):
                spare_backs -= 1
                self._send(Action("back"), "rollback", start)
            elif not self._restore_scroll(start, "rollback"):
                break
            else:
                return self._check(start)
        return reason

    def _undo_in_place(self, trail: Sequence[Move]) -> bool:
        """Deal with a last hop that changed its own page, where Back would take the page away."""
        hop, phone = trail[-1], self.phone
        if began_a_mode(hop):
            self.memory.never_undone.add(
                (hop.before.package, hop.element.key if hop.element else "")
            )
            closers = (e for e in phone.screen.elements if e.tappable and closes_screen(e.label))
            closer = next((each for each in closers if not hop.before.find(each.key)), None)
            self._send(closer.tap() if closer else Action("back"), "rollback", hop.before)
            self._restore_scroll(hop.before, "rollback", hop)
            return True
        if self.side_effects and self.side_effects.undo_flip(trail):
            return True
        if len(trail) > 1 and may_be_toast(hop.before, phone.screen):
            phone.verifier.check(hop.before)
        again = second_tap(hop, phone.screen)
        if again is None or self.gate.refusal(phone.screen, again):
            return False
        self._send(again.tap(), "rollback", hop.before)
        return phone.screen.key == hop.before.key

    def level2(self, start: Screen, trail: Sequence[Move] = ()) -> str:
        """If the start cannot be reached, the model at least goes on in the app that it was in."""
        reason = self._reopen(start) if start.layers.floating else self._walk_to(start, trail)
        screen, memory = self.phone.screen, self.memory
        is_outside = screen.package != start.package and not memory.is_launcher(start)
        if reason and is_outside and not is_interrupted(screen):
            self._send(Action("open_app", text=start.package), "replay", start)
            return self._check(start) and reason
        return reason

    def _walk_to(self, start: Screen, trail: Sequence[Move]) -> str:
        """Take the shortest safe route from wherever the phone is, planning anew at each hop."""
        memory = self.memory
        goal = memory.locate(start)
        relaunched = False
        failed: set[tuple[str, str]] = set()
        guessed: set[str] = set()
        idle_backs: Counter[str] = Counter()
        reason = "no safe route leads back"
        for _ in range(_MOST_REPLAY_INPUTS):
            screen = self.phone.screen
            if is_interrupted(screen):
                return "a pop-up covers the screen"
            if resembles(start, screen) or (goal and memory.locate(screen) == goal):
                if screen.keyboard_shown and not start.keyboard_shown:
                    self._send(Action("back"), "replay", start)
                self._restore_scroll(start, "replay")
                return self._check(start)
            path = memory.map.safe_path(memory.locate(screen), goal) if goal else None
            in_app = screen.package == start.package
            takes_back = idle_backs[screen.key] < _MOST_IDLE_BACKS
            if path and (path[0].source, path[0].control.key) not in failed:
                if not self._take(path[0], start):
                    failed.add((path[0].source, path[0].control.key))
            elif in_app and (guess := self._guess_towards(start, trail, guessed)):
                guessed.add(guess.key)
                self._send(guess.tap(), "replay", start)
            elif relaunched and takes_back and self._back_is_safe(start, screen, trail):
                idle_backs[screen.key] += self._press_back(start)
            elif memory.way_back(start) is None and (relaunched or in_app):
                break
            elif memory.is_launcher(start):
                if relaunched:
                    break
                relaunched = True
                self._send(Action("home"), "replay", start)
            elif in_app and takes_back and not (relaunched and self._at_entry(screen)):
                # Opening an app resumes it where it was, so the way to its first screen is Back.
                idle_backs[screen.key] += self._press_back(start)
            elif relaunched and in_app:
                break
            else:
                if not memory.is_launcher(screen):
                    self._send(Action("home"), "replay", start)
                opened = self.phone.send(Action("open_app", text=start.package), "replay")
                if opened.screen.package != start.package:
                    break
                relaunched = True
            self.phone.wait_out_pop_up()
        return self._check(start) and reason

    def _guess_towards(
        self, start: Screen, trail: Sequence[Move], spent: set[str]
    ) -> Element | None:
        """With no route known: the start's own tab, or a control that bears its title."""
        screen = self.phone.screen
        tab = tab_towards(start, trail, screen)
        named = (e for e in screen.elements if e.role == "button" and e.label == start.title)
        safe = (each for each in named if not self.gate.refusal(screen, each))
        return next((each for each in (tab, *safe) if each and each.key not in spent), None)

    def _press_back(self, start: Screen) -> bool:
        """Returns whether the screen stayed as it was."""
        before = self.phone.screen
        self._send(Action("back"), "replay", start)
        return self.phone.screen.key == before.key

    def _reopen(self, menu: Screen) -> str:
        """Every row's menu looks alike, so only the control that opened this one leads back."""
        opener = self.memory.opener(menu)
        if opener is None or opener.element is None:
            return self._check(menu) and "no safe route leads back"
        reason = self.level2(opener.before)
        if reason and not resembles(opener.before, self.phone.screen):
            return reason
        element = self.phone.screen.find(opener.element.key)
        if element is not None and not self.gate.refusal(self.phone.screen, element):
            self._send(use(element), "replay", menu)
        return self._check(menu)

    def _check(self, start: Screen) -> str:
        self.phone.wait_out_pop_up()
        return self.phone.verifier.check(start).reason

    def _drop_undone(self, hops: list[Move], screen: Screen, only_scrolled: bool) -> None:
        """Forget the hops that changed nothing, or that one Back undid together with another."""
        for position, hop in enumerate(hops):
            if is_undone(hop, screen):
                del hops[position:]
                return
        # A title may scroll away, and then the page is not known by it.
        while hops and not only_scrolled and not self._stands_after(hops[-1], screen):
            hops.pop()

    def _drop_needless_scrolls(self, hops: list[Move], screen: Screen) -> None:
        """Back takes a page away however it is scrolled. An app left by Home stays as it is."""
        while len(hops) > 1 and all(hop.action.kind == "swipe" for hop in hops[-2:]):
            if scroll_offset(hops[-2].before, screen) is None:
                break
            hops.pop()
        taps = [at for at, hop in enumerate(hops) if hop.action.kind != "swipe"]
        if taps and not self.memory.is_launcher((hop := hops[taps[-1]]).before):
            closes_page = pushed(hop) and any(
                self._stands_after(e, screen) for e in hops[taps[-1] :]
            )
            del hops[taps[-1] + 1 if closes_page else len(hops) :]

    def _stands_after(self, hop: Move, screen: Screen) -> bool:
        here, there = Place.of(screen), Place.of(hop.after)
        return (here.package, here.heading) == (there.package, there.heading)

    def _back_is_safe(self, start: Screen, screen: Screen, trail: Sequence[Move]) -> bool:
        """Whether something stands above the start: a keyboard, a dialog, a screen of the probe."""
        if screen.keyboard_shown and not start.keyboard_shown:
            return True
        is_top = any(
            e.role == "tab" and e.bounds[1] > 0.8 * screen.size[1] for e in screen.elements
        )
        if resembles(start, screen) or self.memory.is_launcher(screen) or is_top:
            return False
        above = any(self._stands_after(hop, screen) and pushed(hop) for hop in trail)
        return above or (screen.layers.floating and not start.layers.floating)

    def _undo(self, hop: Move, earlier: Sequence[Move], start: Screen) -> None:
        screen = self.phone.screen
        if self.memory.is_launcher(hop.before) and screen.package != hop.before.package:
            # Back would unwind an app that was resumed in the middle of something.
            self._send(Action("home"), "rollback", start)
        elif hop.action.kind == "swipe":
            roughly = bool(earlier) and earlier[-1].action.kind == "swipe"
            self._restore_scroll(hop.before, "rollback", hop, roughly)
        elif any(screen.find(each.key) for each in hop.former_tabs):
            self._choose_former_tab(hop)
        elif not (changed_its_content(hop) or self._dismiss_panel(hop)):
            self._send(Action("back"), "rollback", hop.before)
            if screen.keyboard_shown and self._stands_after(hop, self.phone.screen) and pushed(hop):
                self._send(Action("back"), "rollback", hop.before)
            crossed = hop.after.package != hop.before.package
            fell_out = crossed and self.memory.is_launcher(self.phone.screen)
            if fell_out and not self.memory.is_launcher(hop.before):
                # The first app still waits on the probe's page, where the model would find it.
                self._send(Action("open_app", text=hop.before.package), "rollback", hop.before)

    def _choose_former_tab(self, hop: Move) -> None:
        for was in hop.former_tabs[:2]:
            tab = self.phone.screen.find(was.key)
            is_chosen = tab is not None and tab.selected and not tab.drawn
            # It was open a moment ago, which is surer than anything that its label says.
            if tab and not is_chosen and (was.selected or not plainly_commits(tab)):
                self._send(tab.tap(), "rollback", hop.before)
            if is_undone(hop, self.phone.screen):
                return

    def _dismiss_panel(self, hop: Move) -> bool:
        """A panel drawn within the page may let Back through to it. A tap beside it is safe."""
        spot = dimmed_spot(hop, self.phone.screen)
        if spot is not None:
            self._send(Action("tap", spot, label="(outside the panel)"), "rollback", hop.before)
        return spot is not None and self.phone.screen.layers.panel is None

    def _restore_scroll(
        self, wanted: Screen, role: InputRole, scroll: Move | None = None, roughly: bool = False
    ) -> bool:
        def send(action: Action) -> Screen:
            self._send(action, role, wanted)
            return self.phone.screen

        return scroll_back(self.phone.screen, wanted, send, scroll, roughly)

    def _take(self, link: Link, start: Screen) -> bool:
        screen = self.phone.screen
        element = screen.find(link.control.key)
        if element is None or self.gate.refusal(screen, element):
            return False
        action = use(element, screen)
        self._send(action, "replay", start)
        self.memory.chart(Move(screen, action, element, self.phone.screen), probeable=True)
        return self.memory.locate(self.phone.screen) == link.target

    def _at_entry(self, screen: Screen) -> bool:
        memory = self.memory
        return memory.locate(screen) in memory.map.notes(screen.package).entries

    def _send(self, action: Action, role: InputRole, hoped_for: Screen) -> None:
        began = self.phone.time.now()
        self.phone.send(
            action,
            role,
            expected=lambda seen: (
                seen.key == hoped_for.key and self.phone.verifier.judge(hoped_for, seen).same
            ),
        )
        self.pace.observe("undo", self.phone.time.now() - began)
