"""Whether a screen is the one that a taped reply was made for."""

import glob
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import zip_longest

from mobile_explorer_core._analysis.diff import element_text
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record.shown_passwords import painted_places
from mobile_explorer_core._replay.clocks import (
    Period,
    phone_time,
    same_but_for_clocks,
    without_clocks,
)
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import hamming, phash_of
from mobile_explorer_core._screens.pixels import changed_regions, is_fleeting, not_the_app, patched
from mobile_explorer_core._screens.screen import Screen, is_unlisted
from mobile_explorer_core._screens.tree import Bounds, area, centre

#: Unrelated pictures are 32 bits apart. A tree that agrees may be stale.
_ANOTHER_PICTURE_BITS = 24
#: As a share of the screen's short side: a reply's point must still land on its control.
_IN_PLACE = 0.01


def screen_difference(recorded: Screen, then: Period, live: Screen, now: Period) -> str:
    """The first difference in words; empty if there is none. Digits count, clocks aside."""
    if recorded.size != live.size:
        return "the screen is {}×{}, and was {}×{}".format(*live.size, *recorded.size)
    if recorded.package and live.package and recorded.package != live.package:
        return f"{live.package} is in front, and {recorded.package} was"
    then = replace(then, phone_time=phone_time(recorded))
    now = replace(now, phone_time=phone_time(live))
    if recorded.elements and live.elements:
        for was, has in zip_longest(recorded.elements, live.elements):
            if difference := _element_difference(was, then, has, now, min(live.size)):
                return difference
        if not (is_unlisted(recorded) or is_unlisted(live)):
            far = _is_far(recorded, live, []) and _is_far(
                recorded, live, painted_places(recorded.frame)
            )
            return "the picture is another" if far else ""
    if recorded.frame.black or live.frame.black:
        return "a picture is black, so nothing shows that the screen is the same"
    clocks = [*_clocks(recorded, then), *_clocks(live, now)]
    region = picture_difference(recorded, live, clocks)
    return f"the picture differs near {centre(region)}" if region else ""


def picture_difference(recorded: Screen, live: Screen, masked: list[Bounds]) -> Bounds | None:
    """The largest change outside the system bars, for pictures of one size."""
    if recorded.frame == live.frame:
        return None
    # Paint is slow to find, and seldom there.
    return _largest_change(recorded, live, masked) and _largest_change(
        recorded, live, [*masked, *painted_places(recorded.frame)]
    )


def _is_far(recorded: Screen, live: Screen, masked: list[Bounds]) -> bool:
    shown = phash_of(patched(live, recorded, masked))
    return hamming(recorded.frame.phash, shown) > _ANOTHER_PICTURE_BITS


def _largest_change(recorded: Screen, live: Screen, masked: list[Bounds]) -> Bounds | None:
    sketch = patched(live, recorded, [*masked, *not_the_app(recorded, live)])
    lasting = (
        region
        for region in changed_regions(recorded, sketch)
        if not (is_fleeting(region, recorded) or is_fleeting(region, live))
    )
    return max(lasting, key=area, default=None)


def _element_difference(
    was: Element | None, then: Period, has: Element | None, now: Period, side: int
) -> str:
    if was and has and _reads_alike(was, then, has, now):
        # A label's width follows its text.
        edges = (0, 1, 2, 3) if has.tappable else (1,)
        moved = any(abs(was.bounds[at] - has.bounds[at]) > _IN_PLACE * side for at in edges)
        return f"'{has.label}' has moved" if moved else ""
    return f"it shows {element_text(has)} where the recording has {element_text(was)}"


def _reads_alike(was: Element, then: Period, has: Element, now: Period) -> bool:
    if (was.role, was.checked, was.selected) != (has.role, has.checked, has.selected):
        return False
    texts = ((was.label, has.label), (was.detail, has.detail), (was.value, has.value))
    return all(
        old == new or _is_unmasked(old, new) or same_but_for_clocks(old, new, then, now)
        for old, new in texts
    )


def _is_unmasked(old: str, new: str) -> bool:
    return MASK in old and fnmatchcase(new, "?*".join(map(glob.escape, old.split(MASK))))


def _clocks(screen: Screen, period: Period) -> list[Bounds]:
    """Where a text is nothing but a clock."""
    texts = (each for each in screen.elements if each.text)
    return [x.bounds for x in texts if not without_clocks(x.text, period).strip("\0 ,")]
