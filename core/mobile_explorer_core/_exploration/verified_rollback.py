"""Rollback that looks before every input."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mobile_explorer_core._app_map.app_map import Link
from mobile_explorer_core._app_map.place import Place, resembles
from mobile_explorer_core._exploration.rollback import Result, Rollback
from mobile_explorer_core._record.events import InputRole, RollbackFinished, RollbackStarted
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._safety.wording import closes_screen
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, drag, main_list, scroll_offset, use
from mobile_explorer_core._screens.screen import Screen

#: Two drags usually put a list back, and a short one takes two more.
_MOST_DRAGS = 5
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
            if not closes and not failed and (trail or not screen.layers.floating):
                return ""
            what = "Back did not undo it before" if failed else "it closes the screen"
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
        return not went_nowhere and not closes_screen(hop.action.label)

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
            suspects = [hop for hop in taps if _stays_on_page(hop)] or taps[-1:]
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
        hops = list(trail)
        while reason := self._check(start):
            screen = self.phone.screen
            if is_interrupted(screen):
                break
            self._drop_undone(hops, screen)
            self._drop_needless_scrolls(hops, screen)
            if hops:
                self._undo(hop := hops.pop(), start)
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

    def level2(self, start: Screen, trail: Sequence[Move] = ()) -> str:
        """Take the shortest safe route from wherever the phone is, planning anew at each hop."""
        memory = self.memory
        if start.layers.floating:
            return self._reopen(start)
        goal = memory.locate(start)
        relaunched = False
        failed: set[tuple[str, str]] = set()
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

    def _drop_undone(self, hops: list[Move], screen: Screen) -> None:
        """Forget the hops that changed nothing, or that one Back undid together with another."""
        for position, hop in enumerate(hops):
            scrolled = hop.action.kind == "swipe" and scroll_offset(hop.before, screen) != 0
            gained_keyboard = screen.keyboard_shown and not hop.before.keyboard_shown
            if resembles(hop.before, screen) and not scrolled and not gained_keyboard:
                del hops[position:]
                return
        while hops and not self._stands_after(hops[-1], screen):
            hops.pop()

    def _drop_needless_scrolls(self, hops: list[Move], screen: Screen) -> None:
        """Back takes a page away however it is scrolled. An app left by Home stays as it is."""
        taps = [at for at, hop in enumerate(hops) if hop.action.kind != "swipe"]
        if taps and not self.memory.is_launcher((hop := hops[taps[-1]]).before):
            closes_page = _pushed(hop) and self._stands_after(hop, screen)
            del hops[taps[-1] + 1 if closes_page else len(hops) :]

    def _stands_after(self, hop: Move, screen: Screen) -> bool:
        here, there = Place.of(screen), Place.of(hop.after)
        return (here.package, here.heading) == (there.package, there.heading)

    def _back_is_safe(self, start: Screen, screen: Screen, trail: Sequence[Move]) -> bool:
        """Whether something stands above the start: a keyboard, a dialog, a screen of the probe."""
        if screen.keyboard_shown and not start.keyboard_shown:
            return True
        if resembles(start, screen) or self.memory.is_launcher(screen):
            return False
        above = any(self._stands_after(hop, screen) and _pushed(hop) for hop in trail)
        return above or (screen.layers.floating and not start.layers.floating)

    def _undo(self, hop: Move, start: Screen) -> None:
        screen = self.phone.screen
        if self.memory.is_launcher(hop.before) and screen.package != hop.before.package:
            # Back would unwind an app that was resumed in the middle of something.
            self._send(Action("home"), "rollback", start)
        elif hop.action.kind == "swipe":
            self._restore_scroll(hop.before, "rollback", hop.action)
        elif hop.element and hop.element.role == "tab" and (tab := _former_tab(hop, screen)):
            self._send(tab, "rollback", hop.before)
        else:
            self._send(Action("back"), "rollback", hop.before)
            if (
                screen.keyboard_shown
                and self._stands_after(hop, self.phone.screen)
                and _pushed(hop)
            ):
                self._send(Action("back"), "rollback", hop.before)
            crossed = hop.after.package != hop.before.package
            fell_out = crossed and self.memory.is_launcher(self.phone.screen)
            if fell_out and not self.memory.is_launcher(hop.before):
                # The first app still waits on the probe's page, where the model would find it.
                self._send(Action("open_app", text=hop.before.package), "rollback", hop.before)

    def _restore_scroll(self, wanted: Screen, role: InputRole, swipe: Action | None = None) -> bool:
        """Drag by what is measured and no more, since pulling past the top may refresh a list."""
        slop, at_end = 0, False
        for drags in range(_MOST_DRAGS):
            screen = self.phone.screen
            scroller, offset = main_list(screen), scroll_offset(wanted, screen)
            if offset is None and swipe and swipe.point and swipe.end and not drags:
                offset = swipe.point[1] - swipe.end[1]
            same_page = Place.of(wanted).heading == Place.of(screen).heading
            if scroller is None or not offset or not (same_page or swipe):
                return drags > 0
            # A drag shorter than the touch slop would be a tap, so overshoot and come back.
            shortest = min(screen.size) // 18
            pixels = offset + (slop if offset > 0 else -slop)
            overshoots = abs(pixels) < shortest and not at_end
            if abs(pixels) < shortest:
                # A list that barely scrolls has no room for that, and stops at its top by itself.
                pixels = 2 * shortest if at_end else -4 * shortest
            action = drag(scroller, pixels)
            self._send(action, role, wanted)
            left = scroll_offset(wanted, self.phone.screen)
            if left == offset:
                if not (at_end := overshoots):
                    break
                continue
            if left is not None and action.point and action.end:
                slop = min(
                    max(abs(action.end[1] - action.point[1]) - abs(offset - left), 0), shortest
                )
        return True

    def _take(self, link: Link, start: Screen) -> bool:
        screen = self.phone.screen
        element = screen.find(link.control.key)
        if element is None or self.gate.refusal(screen, element):
            return False
        action = use(element)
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


def _pushed(hop: Move) -> bool:
    """Whether a hop put a new screen on top, which Back would take off."""
    return not hop.in_place and not resembles(hop.before, hop.after)


def _former_tab(hop: Move, screen: Screen) -> Action | None:
    row = hop.element.bounds[1] if hop.element else None
    was = [e for e in hop.before.elements if e.role == "tab" and e.selected and e.bounds[1] == row]
    now = screen.find(was[0].key) if was else None
    return now.tap() if now and not now.selected else None


def _stays_on_page(hop: Move) -> bool:
    same_heading = Place.of(hop.before).heading == Place.of(hop.after).heading
    return same_heading and not hop.after.layers.floating
