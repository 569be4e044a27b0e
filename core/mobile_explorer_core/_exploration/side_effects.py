"""What to do when the start screen comes back changed."""

from collections.abc import Sequence

from mobile_explorer_core._exploration.context import Context
from mobile_explorer_core._exploration.memory import Move
from mobile_explorer_core._exploration.verified_rollback import resembles
from mobile_explorer_core._record.events import SideEffectFound
from mobile_explorer_core._safety.gate import is_interrupted
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.extraction import without_digits
from mobile_explorer_core._screens.screen import Screen


def came_back_changed(context: Context, start: Screen) -> bool:
    """Asked once a check has failed: is this the start screen all the same?"""
    screen = context.phone.screen
    if is_interrupted(screen) or screen.size != start.size:
        return False
    verdict = context.verifier.judge(start, screen)
    # With δ set very low, the pHash alone can fail a screen on which nothing has changed.
    return resembles(start, screen) and not (verdict.tree and verdict.pixels)


def report_side_effect(context: Context, start: Screen, trail: Sequence[Move], change: str) -> bool:
    """Record it, ban the probe's controls, and flip a switch back. True if that restores."""
    # Before the next input, which the run may not outlive.
    _ban(context, trail)
    undone = False
    if switch := _flipped_switch(start, trail, context.phone.screen):
        context.phone.send(switch.tap(), "undo")
        undone = context.verifier.check(start).same
    _report(context, trail, change, undone)
    return undone


def report_changes_on_the_way(context: Context, passed: Sequence[tuple[Move, Screen]]) -> None:
    """The screens between are not watched for what moves, so only words and switches count."""
    for hop, screen in passed:
        if hop.in_place or is_interrupted(screen) or not resembles(hop.before, screen):
            continue
        for was in hop.before.elements:
            now = screen.find(was.key)
            if change := now and _change(was, now):
                _ban(context, [hop])
                _report(context, [hop], change)
                break


def _change(was: Element, now: Element) -> str:
    if now.checked != was.checked:
        return f"'{now.label}' is now {'on' if now.checked else 'off'}"
    same = without_digits(now.text) == without_digits(was.text)
    return "" if same else f"'{was.text}' became '{now.text}'"


def _ban(context: Context, trail: Sequence[Move]) -> None:
    context.memory.map.ban(
        (hop.before.package, hop.element.key) for hop in _suspects(trail) if hop.element
    )


def _report(context: Context, trail: Sequence[Move], change: str, undone: bool = False) -> None:
    label = " › ".join(hop.action.label or hop.action.describe() for hop in trail)
    context.journal.emit(SideEffectFound(label=label, change=change, undone=undone))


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
