"""What a hop did to its screen, which says how to undo it."""

from collections.abc import Container, Sequence

from mobile_explorer_core._app_map.place import Place, resembles
from mobile_explorer_core._safety.layout import SELECTING, leads_up, working_mode
from mobile_explorer_core._screens.actions import Point
from mobile_explorer_core._screens.comparison import unnoticed_shift
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.gestures import Move, scroll_offset
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tab_bars import is_at_the_foot, looks_as_it_did


def is_undone(hop: Move, screen: Screen) -> bool:
    """Whether this is the screen that it began on, with the same scroll, tab and keyboard."""
    if not resembles(hop.before, screen) or (screen.keyboard_shown > hop.before.keyboard_shown):
        return False
    if hop.action.kind == "swipe":
        offset = scroll_offset(hop.before, screen)
        return offset is not None and abs(offset) <= unnoticed_shift(screen)
    if hop.element is None or not hop.former_tabs:
        return True
    return looks_as_it_did(hop.element, hop.before, screen)


def pushed(hop: Move) -> bool:
    """Whether it put a new screen on top, which Back would take off."""
    return not (hop.in_place or resembles(hop.before, hop.after) or changed_its_content(hop))


def changed_its_content(hop: Move) -> bool:
    """Whether it kept its title and either the control, as "Today" does, or the app's main bar."""
    before, after, used = hop.before, hop.after, hop.element
    again = after.find(used.key) if used else None
    frames = {(e.activity, e.title, e.layers.floating, e.keyboard_shown) for e in (before, after)}
    is_titled = any(each.label == after.title for each in after.elements)
    keeps_control = bool(used and again and again.bounds == used.bounds)
    keeps_bar = any(e.role == "tab" and is_at_the_foot(e, after.size) for e in after.elements)
    is_deeper = any(leads_up(e, after) and not before.find(e.key) for e in after.elements)
    return len(frames) == 1 and is_titled and (keeps_control or keeps_bar) and not is_deeper


def stands_after(hop: Move, screen: Screen) -> bool:
    here, there = Place.of(screen), Place.of(hop.after)
    return (here.package, here.heading) == (there.package, there.heading)


def stays_on_page(hop: Move) -> bool:
    same_heading = Place.of(hop.before).heading == Place.of(hop.after).heading
    return same_heading and not hop.after.layers.floating


def began_a_mode(hop: Move) -> bool:
    """Whether a scroll was taken for a long press, which opens a menu or starts selecting."""
    before, after = hop.before, hop.after
    if hop.action.kind != "swipe":
        return False
    gained_marks = sum(
        was.role == "button"
        and now.role in ("choice", "toggle")
        and now.bounds[3] - now.bounds[1] == was.bounds[3] - was.bounds[1]
        for was in before.elements
        if (now := after.find(was.key))
    )
    floats = after.layers.floating and not before.layers.floating
    selects = working_mode(after) == SELECTING
    return floats or selects or gained_marks > 1


def second_tap(hop: Move, screen: Screen) -> Element | None:
    """The control that unfolded or filtered its own page, and so should put it back."""
    used = hop.element
    if used is None or hop.in_place or screen.key == hop.before.key or not stays_on_page(hop):
        return None
    again = screen.find(used.key)
    if again is None or again.role not in ("button", "tab") or screen.keyboard_shown:
        return None
    return again if (again.bounds[1], again.text) == (used.bounds[1], used.text) else None


def dimmed_spot(hop: Move, screen: Screen) -> Point | None:
    """Somewhere above a panel that the hop drew, where the page beneath has no control."""
    panel, (width, height) = screen.layers.panel, screen.size
    if panel is None or hop.before.layers.floating:
        return None
    heights = range(height // 12, panel[1] - height // 40, height // 40)
    spots = ((x, y) for y in heights for x in (width // 2, width * 2 // 3, width // 3))
    controls = [e for e in (*hop.before.elements, *screen.elements) if e.tappable and e.label]
    free = (spot for spot in spots if not any(each.contains(spot) for each in controls))
    return next((spot for spot in free if hop.before.element_at(spot) is None), None)


def tab_towards(
    start: Screen, trail: Sequence[Move], screen: Screen, spent: Container[str]
) -> Element | None:
    """A tab on this screen that was open at the start, and is not now. `spent` were tried."""
    first = trail[0] if trail else None
    is_left = first and first.element and not looks_as_it_did(first.element, start, screen)
    learnt = first.former_tabs[:1] if first and is_left else []
    seen = (each for each in start.elements if each.role == "tab" and each.selected)
    were_open = [*learnt, *(each for each in seen if not looks_as_it_did(each, start, screen))]
    untried = (screen.find(each.key) for each in were_open if each.key not in spent)
    return next(filter(None, untried), None)
