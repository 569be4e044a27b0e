"""A dialog or a sheet that an app draws within its page, and that only the picture shows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.layers import LAUNCHER, Layers
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import Bounds

#: As shares of the screen's height: the system's bars, which are not dimmed with the page.
_STATUS_BAR, _NAVIGATION_BAR = 0.06, 0.94
#: No page starts with this much that holds nothing bright.
_TALLEST_APP_BAR = 0.22
#: The lightest veil leaves this share of the light.
_VEIL = 0.82
_LEAST_BRIGHT = 180


def with_drawn_panel(layers: Layers, frame: Frame) -> Layers:
    """A launcher's wallpaper may be as dark as a veil."""
    is_known = layers.floating or layers.split or not layers.front or LAUNCHER.search(layers.package)
    panel = None if is_known else _bright_part(frame)
    if panel is None:
        return layers
    is_sheet = panel[3] == frame.size[1]
    return replace(layers, panel=panel, floating=True, dialog=not is_sheet and panel[0] > 0)


def beneath_panel(elements: Iterable[Element], layers: Layers) -> list[Element]:
    """The page's elements may stay in the tree. Those that are dimmed are marked as covered."""
    if layers.panel is None:
        return list(elements)
    _, top, _, bottom = layers.panel
    return [
        replace(each, covered=True) if each.bounds[3] <= top or each.bounds[1] >= bottom else each
        for each in elements
    ]


def _bright_part(frame: Frame) -> Bounds | None:
    """The part that is bright, if all that lies above it has been dimmed."""
    sketch = frame.sketch
    height, width = sketch.shape
    first = round(height * _STATUS_BAR)
    page = sketch[first : round(height * _NAVIGATION_BAR)]
    if not page.size or (brightest := int(page.max())) < _LEAST_BRIGHT:
        return None
    bright = page > _VEIL * brightest
    rows, columns = np.flatnonzero(bright.any(axis=1)), np.flatnonzero(bright.any(axis=0))
    top, bottom, left, right = rows[0], rows[-1] + 1, columns[0], columns[-1] + 1
    inset = min(left, width - right) > width / 30 and top > height / 30
    is_card = inset and bright[top:bottom, left:right].mean() > 0.7
    veiled = page[: max(1, top - 2)]
    # A dark page may simply have nothing up there.
    is_blank = veiled.max() < 60
    if is_blank or not (is_card or first + top >= _TALLEST_APP_BAR * height):
        return None
    scale = frame.size[0] / width
    x0, y0, x1, y1 = (round(e * scale) for e in (left, first + top, right, first + bottom))
    return x0, y0, x1, frame.size[1] if bottom > len(page) - height / 20 else y1
