"""What to do when the start screen comes back changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from mobile_explorer_core._app_map.place import resembles
from mobile_explorer_core._control.phone import Phone
from mobile_explorer_core._exploration.memory import Memory
from mobile_explorer_core._record.events import SideEffectFound
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._safety.wording import confirms, plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import without_digits
from mobile_explorer_core._screens.gestures import Move
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Bounds, area, centre
from mobile_explorer_core._screens.verdict import Verdict


@dataclass
class SideEffects:
    phone: Phone
    memory: Memory
    _dealt_with: Move | None = None

    def undo_flip(self, trail: Sequence[Move]) -> bool:
        """If the last tap turned something over where it landed, report it and turn it back."""
        hop, phone = trail[-1], self.phone
        if hop.in_place or hop is self._dealt_with or not (change := self._flip(hop)):
            return False
        self._dealt_with = hop
        self._ban([hop])
        if former := _former_choice(hop, phone.verifier.judge(hop.before, phone.screen)):
            options = (each for each in hop.before.elements if _is_alike(each, former))
            self.memory.map.ban((hop.before.package, each.key) for each in options)
        phone.send(former.tap() if former else hop.action, "undo")
        undone = not self._flip(hop) and resembles(hop.before, phone.screen)
        self._note(trail, change, undone)
        return True

    def came_back_changed(self, start: Screen) -> bool:
        """Asked once a check has failed: is this the start screen all the same?"""
        screen = self.phone.screen
        if is_interrupted(screen) or screen.size != start.size:
            return False
        verdict = self.phone.verifier.judge(start, screen)
        # With δ set very low, the pHash alone can fail a screen on which nothing has changed.
        return resembles(start, screen) and not (verdict.tree and verdict.pixels)

    def report(self, start: Screen, trail: Sequence[Move], change: str) -> bool:
        """Record it, ban the probe's controls, and flip a switch back. True if that restores."""
        if trail[-1] is self._dealt_with:
            return False
        # Before the next input, which the run may not outlive.
        self._ban(trail)
        undone = False
        if switch := _flipped_switch(start, trail, self.phone.screen):
            self.phone.send(switch.tap(), "undo")
            undone = self.phone.verifier.check(start).same
        self._note(trail, change, undone)
        return undone

    def report_on_the_way(self, passed: Sequence[tuple[Move, Screen]]) -> None:
        """The screens between are not watched for what moves, so only words and switches count."""
        for hop, screen in passed:
            is_passed_over = hop.in_place or hop is self._dealt_with or is_interrupted(screen)
            if is_passed_over or not resembles(hop.before, screen):
                continue
            for was in hop.before.elements:
                now = screen.find(was.key)
                if change := now and _change(was, now):
                    self._ban([hop])
                    self._note([hop], change)
                    break

    def _flip(self, hop: Move) -> str:
        """How the tapped control has changed, if its words have not and it stands where it did."""
        phone, used = self.phone, hop.element
        now = phone.screen.find(used.key) if used else None
        if not (used and now and now.bounds == used.bounds and resembles(hop.before, phone.screen)):
            return ""
        if used.checked is not None and now.checked is not None:
            return "" if used.checked == now.checked else _change(used, now)
        if not _drawn_anew(used, phone.verifier.judge(hop.before, phone.screen)):
            return ""
        # A ripple or a toast fades, and what moves by itself does not hold still.
        if not _drawn_anew(used, phone.verifier.check(hop.before)):
            return ""
        earlier = phone.screen
        if _drawn_anew(used, phone.verifier.judge(earlier, phone.look())):
            return ""
        return f"'{used.label}' is drawn otherwise"

    def _ban(self, trail: Sequence[Move]) -> None:
        self.memory.map.current.clear()
        self.memory.map.ban(
            (hop.before.package, hop.element.key) for hop in _suspects(trail) if hop.element
        )

    def _note(self, trail: Sequence[Move], change: str, undone: bool = False) -> None:
        label = " › ".join(hop.action.label or hop.action.describe() for hop in trail)
        self.phone.journal.emit(SideEffectFound(label=label, change=change, undone=undone))


def _drawn_anew(control: Element, verdict: Verdict) -> bool:
    _, top, _, bottom = control.bounds
    return bool(verdict.tree) and any(top <= centre(each)[1] < bottom for each in verdict.regions)


def _former_choice(hop: Move, verdict: Verdict) -> Element | None:
    """The one row like the tapped one that a mark has left, for the same place in the tapped."""

    def marks(row: Element) -> list[Bounds]:
        return [each for each in verdict.regions if row.contains(centre(each))]

    if hop.element is None or hop.element.checked is not None:
        return None
    used = hop.element
    changed = [e for e in hop.before.elements if e != used and _is_alike(e, used) and marks(e)]
    if len(changed) != 1 or not marks(used) or plainly_commits(changed[0]):
        return None
    came, went = (max(marks(each), key=area) for each in (used, changed[0]))
    shared = min(came[2], went[2]) - max(came[0], went[0])
    moved = 2 * shared > max(came[2], went[2]) - min(came[0], went[0])
    return changed[0] if moved and not confirms(changed[0].label) else None


def _is_alike(one: Element, other: Element) -> bool:
    return (one.role, one.bounds[::2]) == (other.role, other.bounds[::2])


def _change(was: Element, now: Element) -> str:
    if now.checked != was.checked:
        return f"'{now.label}' is now {'on' if now.checked else 'off'}"
    same = without_digits(now.text) == without_digits(was.text)
    return "" if same else f"'{was.text}' became '{now.text}'"


def _suspects(trail: Sequence[Move]) -> Sequence[Move]:
    """A tap that changed its own screen is the culprit. Failing that, any of them may be."""
    taps = [hop for hop in trail if hop.action.kind == "tap"] or trail
    in_place = [
        hop
        for hop in taps
        if resembles(hop.before, hop.after) and hop.before.elements != hop.after.elements
    ]
    return in_place or taps


def _flipped_switch(start: Screen, trail: Sequence[Move], screen: Screen) -> Element | None:
    """Undoing is certain only if the probe's own tap is what turned a switch over."""
    flipped = [
        now
        for was in start.elements
        if was.role == "toggle" and (now := screen.find(was.key)) and now.checked != was.checked
    ]
    tapped = [
        hop.action.point for hop in trail if hop.action.point and resembles(start, hop.before)
    ]
    own = [switch for switch in flipped if any(switch.contains(point) for point in tapped)]
    return screen.element_at(own[-1].centre) if own else None
