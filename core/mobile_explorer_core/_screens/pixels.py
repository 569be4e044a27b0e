"""Where two pictures of a screen differ, leaving out what changes on any screen."""

from collections.abc import Iterable, Sequence

import numpy as np

from mobile_explorer_core._screens.frame import Sketch
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Bounds

#: Grey levels by which JPEG noise stays below.
_NOISE = 14
#: Sketch pixels a side. Changes in neighbouring cells are one region.
_CELL = 3
_SPECK = 3


def not_the_app(expected: Screen, actual: Screen) -> list[Bounds]:
    """Overlays, and the system bars: as the tree gives them, or else where they usually are."""
    width, height = expected.size
    usual = [
        (0, 0, width, round(height * 0.045)),
        (0, height - min(width, height) * 2 // 15, width, height),
    ]
    overlays = (*expected.layers.overlays, *actual.layers.overlays)
    bars = [*expected.layers.bars, *actual.layers.bars]
    has_top = any(top <= 0 for _, top, _, _ in bars)
    assumed = [] if has_top else usual[:1] if bars else usual
    return [*bars, *assumed, *(each.bounds for each in overlays)]


def patched(actual: Screen, expected: Screen, regions: Iterable[Bounds]) -> Sketch:
    """The actual picture, with these regions taken from the expected one."""
    sketch = actual.frame.sketch.copy()
    scale = sketch.shape[1] / actual.size[0]
    for left, top, right, bottom in regions:
        rows = slice(max(0, int(top * scale) - 1), max(0, int(bottom * scale) + 2))
        columns = slice(max(0, int(left * scale) - 1), max(0, int(right * scale) + 2))
        sketch[rows, columns] = expected.frame.sketch[rows, columns]
    return sketch


def changed_regions(expected: Screen, sketch: Sketch) -> list[Bounds]:
    """In the screen's own pixels."""
    from scipy import ndimage

    original = expected.frame.sketch
    changed = np.maximum(original, sketch) - np.minimum(original, sketch) > _NOISE
    if not changed.any():
        return []
    padded = np.pad(changed, [(0, -side % _CELL) for side in changed.shape])
    rows = np.logical_or.reduce([padded[offset::_CELL] for offset in range(_CELL)])
    cells = np.logical_or.reduce([rows[:, offset::_CELL] for offset in range(_CELL)])
    labels, _ = ndimage.label(cells, structure=np.ones((3, 3), bool))
    scale = expected.size[0] / sketch.shape[1]
    regions = []
    for found in ndimage.find_objects(labels):
        down, across = (slice(span.start * _CELL, span.stop * _CELL) for span in found)
        if np.count_nonzero(changed[down, across]) > _SPECK:
            corners = (across.start, down.start, across.stop, down.stop)
            left, top, right, bottom = (round(corner * scale) for corner in corners)
            regions.append((left, top, right, bottom))
    return regions


def is_toast(regions: Sequence[Bounds], screen: Screen) -> bool:
    """Whether the changes together make one low band, centred near the bottom."""
    if not regions:
        return False
    lefts, tops, rights, bottoms = zip(*regions, strict=True)
    width, height = screen.size
    centred = abs(min(lefts) + max(rights) - width) < 0.06 * width
    low = min(tops) > 0.75 * height
    return bool(centred and low and max(bottoms) - min(tops) < 0.09 * height)


def is_fleeting(region: Bounds, screen: Screen) -> bool:
    """Whether a change is a text cursor, its handle, or a fading scroll bar."""
    left, top, right, bottom = region
    unit = min(screen.size) / 1080
    width, height = (right - left) / unit, (bottom - top) / unit
    for element in screen.elements:
        its_left, its_top, its_right, its_bottom = element.bounds
        if element.role == "list" and width <= 36 and abs(right - its_right) <= 24 * unit:
            return height > 2 * width
        near = (
            element.role == "input"
            and its_left - 48 * unit <= left <= right <= its_right + 48 * unit
            and its_top - 12 * unit <= top <= bottom <= its_bottom + 84 * unit
        )
        if near and width <= 84 and height <= 180:
            return True
    return False
