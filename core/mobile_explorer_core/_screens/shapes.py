"""What is drawn at the ends of a row: a switch, an empty box or ring, a tick, an arrow."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import Bounds

#: Grey levels. The track of a switch that is off may be only 20 darker than its row.
_FAINTEST = 9
#: Sizes are shares of the screen's short side, which is about 360 dp.
_SWITCH_WIDTH, _SWITCH_HEIGHT = (0.075, 0.19), (0.04, 0.11)
_TICK_WIDTH, _BOX_SIDE = (0.03, 0.085), (0.042, 0.085)
_ARROW_HEIGHT = (0.016, 0.065)
#: How far from its row's end a shape may reach.
_END = 0.27
#: In pixels. In a smaller picture no shape can be made out.
_SMALLEST_SKETCH = 180

Kind = Literal["switch", "empty box", "tick", "other"]
#: How much lighter than its row each pixel of a shape is.
Grey = NDArray[np.int16]


@dataclass(frozen=True, slots=True)
class Shape:
    kind: Kind
    bounds: Bounds
    on: bool = False


def shapes_at_the_ends(row: Bounds, frame: Frame) -> list[Shape]:
    """Those that stand clear near either end of a row, or beyond it."""
    from scipy import ndimage

    sketch = frame.sketch
    scale, unit = sketch.shape[1] / frame.size[0], min(sketch.shape)
    left, top, right, bottom = (max(0, round(edge * scale)) for edge in row)
    within = sketch[top:bottom, left:right]
    if not within.size or unit < _SMALLEST_SKETCH:
        return []
    band = sketch[top:bottom].astype(np.int16) - int(np.bincount(within.ravel()).argmax())
    labels, _ = ndimage.label(np.abs(band) >= _FAINTEST, np.ones((3, 3), bool))
    shapes = []
    for down, across in ndimage.find_objects(labels):
        height, width = (down.stop - down.start) / unit, (across.stop - across.start) / unit
        at_an_end = across.stop <= left + _END * unit or across.start >= right - _END * unit
        if at_an_end and height >= 0.6 * _TICK_WIDTH[0] and _TICK_WIDTH[0] <= width <= _END:
            grey = band[down, across]
            corners = across.start, top + down.start, across.stop, top + down.stop
            x0, y0, x1, y1 = (round(corner / scale) for corner in corners)
            kind = _kind(grey, width, height)
            shapes.append(Shape(kind, (x0, y0, x1, y1), kind == "switch" and _is_on(grey)))
    return shapes


def last_shape(row: Bounds, frame: Frame) -> Literal["arrow", "other", "none"]:
    """What stands last on a row's middle line, if that is near its right end."""
    sketch = frame.sketch
    scale, unit = sketch.shape[1] / frame.size[0], min(sketch.shape)
    left, top, right, bottom = (max(0, round(edge * scale)) for edge in row)
    middle = (top + bottom) // 2
    reach = min(round(_ARROW_HEIGHT[1] * unit / 2) + 2, (bottom - top) // 2 - 1)
    # A card's own edge may run along the row's.
    end = sketch[middle - reach : middle + reach, max(left, right - round(0.2 * unit)) : right - 3]
    if reach < 2 or not end.size:
        return "none"
    ink = np.abs(end.astype(np.int16) - int(np.bincount(end.ravel()).argmax()))
    inked = ink >= _FAINTEST
    inked[:, inked.all(axis=0)] = False
    runs = np.flatnonzero(np.diff(inked.any(axis=0), prepend=False, append=False)).reshape(-1, 2)
    if not runs.size:
        return "none"
    last = ink[:, slice(*runs[-1])]
    stroke = last >= max(_FAINTEST, last.max() / 2)
    stroke = stroke[stroke.any(axis=1)]
    if not _within(len(stroke) / unit, _ARROW_HEIGHT) or stroke.shape[1] > len(stroke):
        return "other" if inked.any(axis=0).sum() > _ARROW_HEIGHT[1] * unit / 2 else "none"
    across = (stroke @ np.arange(stroke.shape[1])) / stroke.sum(axis=1)
    point = across[(len(across) - 1) // 2 : len(across) // 2 + 1].mean()
    is_thin = stroke.sum(axis=1).max() <= max(3, 0.4 * len(stroke))
    return "arrow" if is_thin and point - max(across[0], across[-1]) >= len(stroke) / 5 else "other"


def _kind(grey: Grey, width: float, height: float) -> Kind:
    if _within(width, _SWITCH_WIDTH) and _within(height, _SWITCH_HEIGHT) and _is_switch(grey):
        return "switch"
    if _within(width, _BOX_SIDE) and _is_empty_box(grey):
        return "empty box"
    return "tick" if _within(width, _TICK_WIDTH) and _is_tick(grey) else "other"


def _is_switch(grey: Grey) -> bool:
    """A smooth pill whose top mirrors its bottom, as no word does, and whose ends differ."""
    rows, columns = grey.shape
    if not 1.4 <= columns / rows <= 2.6:
        return False
    inked = np.abs(grey) >= _FAINTEST
    outline = np.maximum.accumulate(inked) & np.maximum.accumulate(inked[::-1])[::-1]
    core = grey[1:-1, 1:-1]
    upright, sideways = np.abs(core - core[::-1]).mean(), np.abs(core - core[:, ::-1]).mean()
    # A knob may have a sign on it, but the track's other end is plain.
    is_smooth = min(np.ptp(end) for end in _ends(grey)) <= max(_FAINTEST, np.ptp(grey) / 5)
    return bool(outline.mean() > 0.65 and is_smooth and 3 <= sideways > 1.4 * upright)


def _is_on(grey: Grey) -> bool:
    """Whether the knob is on the right."""
    rows, columns = grey.shape
    heights = (np.abs(grey) >= _FAINTEST)[:, [rows // 2, -1 - rows // 2]]
    left, right = (np.ptp(np.flatnonzero(each)) if each.any() else 0 for each in heights.T)
    if abs(left - right) <= rows / 5:  # Unless an older switch's knob stands out above its track.
        track = grey[max(1, rows // 7), columns // 2]
        left, right = (np.abs(end - track).mean() for end in _ends(grey))
    return bool(right > left)


def _ends(grey: Grey) -> tuple[Grey, Grey]:
    """The middles of the two places where a knob can be."""
    middle, reach = len(grey) // 2, max(1, len(grey) // 7)
    near = slice(middle - reach, middle + reach)
    return grey[near, near], grey[:, ::-1][near, near]


def _is_empty_box(grey: Grey) -> bool:
    rows, columns = grey.shape
    if abs(rows - columns) > 1:
        return False
    ink, rim = np.abs(grey), rows * 3 // 10
    inked = ink >= _FAINTEST
    sides = inked[rows // 2, :2], inked[rows // 2, -2:], inked[:2, rows // 2], inked[-2:, rows // 2]
    return bool(
        max((inked != inked[::-1]).mean(), (inked != inked[:, ::-1]).mean()) < 0.2
        and ink[rim:-rim, rim:-rim].max() < max(_FAINTEST, ink.max() / 6)
        and all(side.any() for side in sides)
    )


def _is_tick(grey: Grey) -> bool:
    """One stroke that falls to its lowest point left of the middle, and ends above its start."""
    stroke = np.abs(grey) >= np.abs(grey).max() / 2
    thickness = stroke.sum(axis=0)
    depth = (np.arange(len(grey)) @ stroke)[thickness > 0] / thickness[thickness > 0]
    lowest = int(depth.argmax())
    return bool(
        thickness.max() <= 0.6 * len(grey)
        and 0 < lowest < len(depth) / 2
        and depth[-1] + 1 < depth[0] < depth[lowest] - 1
        and np.all(np.diff(depth[lowest:]) <= 0.5)
    )


def _within(value: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= value <= limits[1]
