"""Putting a list back as it stood."""

from collections.abc import Callable

from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.comparison import unnoticed_shift
from mobile_explorer_core._screens.gestures import Move, drag, main_list, scroll_offset, use
from mobile_explorer_core._screens.screen import Screen

#: Two drags usually put a list back, and a short one takes two more.
_MOST_DRAGS = 8
#: How far down a list is searched for rows that are out of view.
_MOST_PAGES = 5
_SHARED_ROWS = 0.4


def scroll_back(
    screen: Screen,
    wanted: Screen,
    send: Callable[[Action], Screen],
    scroll: Move | None = None,
    roughly: bool = False,
) -> bool:
    """Drag by what is measured and no more, since pulling past the top may refresh a list.

    `scroll` is what moved it, if that is known. `roughly`: one drag will do. Returns
    whether anything was sent.
    """
    shortest, swipe = min(screen.size) // 18, scroll and scroll.action
    slop, coasting = 0, 1.0
    if scroll and (moved := scroll_offset(scroll.before, scroll.after)):
        slop, coasting = _feel(scroll.action, moved, shortest)
    for drags in range(_MOST_DRAGS):
        scroller, offset = main_list(screen), scroll_offset(wanted, screen)
        if scroll and not drags and screen.key == scroll.after.key and (offset or 0) < 0:
            offset = None  # Rows with the same words further down were taken for those that went.
        is_measured = offset is not None
        if offset is None and swipe and swipe.point and swipe.end and not drags:
            offset = swipe.point[1] - swipe.end[1]
        same_page = _is_same_page(Place.of(wanted), Place.of(screen))
        if offset is None and same_page and scroller and not swipe and drags < _MOST_PAGES:
            # Some apps open a list anew at its top when they come back to it.
            earlier, screen = screen, send(use(scroller, screen))
            if screen.key == earlier.key:
                break
            continue
        is_there = not offset or abs(offset) <= unnoticed_shift(screen)
        if scroller is None or offset is None or is_there or not (same_page or swipe):
            return drags > 0
        pixels = round(offset / coasting) + (slop if offset > 0 else -slop)
        if abs(pixels) < shortest:
            # It would be a tap, so overshoot and come back. An end of the list stops it just right.
            pixels += (3 * shortest if offset > 0 else -3 * shortest) // 2
        screen = send(action := drag(scroller, pixels, screen))
        left = scroll_offset(wanted, screen)
        if left == offset or roughly:
            break
        if left is not None and is_measured:
            slop, coasting = _feel(action, offset - left, shortest)
    return True


def _is_same_page(wanted: Place, here: Place) -> bool:
    """A title may scroll away."""
    return wanted.heading == here.heading or wanted.overlap(here) >= _SHARED_ROWS


def _feel(swipe: Action, moved: int, most_slop: int) -> tuple[int, float]:
    """A list moves less than the finger by the touch slop, and further if it coasts on."""
    dragged = abs(swipe.end[1] - swipe.point[1]) if swipe.point and swipe.end else 0
    short = dragged - abs(moved)
    # Much shorter than that, it met an end.
    return short if 0 < short <= most_slop else 0, max(1.0, abs(moved) / max(1, dragged))
