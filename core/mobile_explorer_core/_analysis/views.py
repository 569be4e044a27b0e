"""Whether two recorded screens show the same thing."""

import hashlib
from functools import lru_cache

from mobile_explorer_core._basics.errors import CaptureError
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._record.events import ScreenRef
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._screens.frame import Frame, hamming
from mobile_explorer_core._screens.pixels import changed_regions, not_the_app, patched
from mobile_explorer_core._screens.screen import Screen

#: Room for a blinking cursor or the status bar, and not for another page.
SAME_PICTURE_BITS = 4
#: On a nearly empty screen, the clock alone moves the pHash far. Unrelated pictures are 32 apart.
UNRELATED_BITS = 20
#: The pHash of a picture of one colour, which an import puts where it has no screenshot.
_PLAIN = 1 << 63
_NO_ELEMENTS = hashlib.sha256(ELEMENTS.dump(())).hexdigest()


def has_elements(screen: ScreenRef) -> bool:
    return screen.elements != _NO_ELEMENTS


def has_picture(screen: ScreenRef, state: RunState) -> bool:
    return not (state.driver == "import" and screen.phash == _PLAIN)


def is_blank(screen: ScreenRef, state: RunState) -> bool:
    """Whether the record shows nothing of it, neither a picture nor elements."""
    return not has_elements(screen) and (screen.protected or not has_picture(screen, state))


class Views:
    """Decodes pictures only where names and hashes leave the question open."""

    def __init__(self, state: RunState, blobs: Blobs) -> None:
        self._state = state
        # A loop comes back to a picture within a few steps.
        self._screen = lru_cache(16)(lambda sha: Screen(Frame(blobs.blob(sha))))
        # A run that is watched for loops asks of the same pairs at each step.
        self._same_pixels = lru_cache(2048)(self._compare_pixels)

    def same(self, one: ScreenRef, other: ScreenRef) -> bool | None:
        """None if the record cannot tell."""
        if is_blank(one, self._state) or is_blank(other, self._state):
            return None
        # An attached agent may read the tree at one look and not at the next.
        listed = has_elements(one) and has_elements(other)
        if one.size != other.size or (listed and one.elements != other.elements):
            return False
        if one.frame == other.frame:
            return True
        distance = hamming(one.phash, other.phash)
        if listed:
            return distance <= SAME_PICTURE_BITS
        return distance <= UNRELATED_BITS and self._same_pixels(one.frame, other.frame)

    def _compare_pixels(self, one: str, other: str) -> bool | None:
        """pHash misses a ticked box or another digit."""
        first, second = self._screen(one), self._screen(other)
        try:
            return first.size == second.size and not changed_regions(
                first, patched(second, first, not_the_app(first, second))
            )
        except CaptureError:
            return None
