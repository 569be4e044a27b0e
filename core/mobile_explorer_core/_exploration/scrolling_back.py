"""Putting a list back as it stood."""

from collections.abc import Callable

from mobile_explorer_core._app_map.place import Place
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.comparison import unnoticed_shift
from mobile_explorer_core._screens.gestures import drag, main_list, scroll_offset, use
from mobile_explorer_core._screens.screen import Screen

#: Two drags usually put a list back, and a short one takes two more.
_MOST_DRAGS = 8
#: How far down a list is searched for rows that are out of view.
_MOST_PAGES = 5


def scroll_back(
    screen: Screen,
    wanted: Screen,
    send: Callable[[Action], Screen],
    swipe: Action | None = None,
    roughly: bool = False,
) -> bool:
    """Drag by what is measured and no more, since pulling past the top may refresh a list.

    `swipe` is what scrolled it, if that is known. `roughly`: one drag will do. Returns
    whether anything was sent.
    """
    # A list moves less than the finger by the touch slop, and further if it coasts on.
    slop, coasting = 0, 1.0
    shortest = min(screen.size) // 18
    for drags in range(_MOST_DRAGS):
        scroller, offset = main_list(screen), scroll_offset(wanted, screen)
        is_measured = offset is not None
        if offset is None and swipe and swipe.point and swipe.end and not drags:
            offset = swipe.point[1] - swipe.end[1]
        same_page = Place.of(wanted).heading == Place.of(screen).heading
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
        if left is not None and is_measured and action.point and action.end:
            dragged, moved = abs(action.end[1] - action.point[1]), abs(offset - left)
            coasting = max(1.0, moved / dragged)
            slop = min(max(dragged - moved, 0), shortest)
    return True
