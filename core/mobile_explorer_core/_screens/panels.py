"""A dialog, sheet or drawer that an app draws within its page, and that only the picture shows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame, Sketch
from mobile_explorer_core._screens.layers import LAUNCHER, Layers
from mobile_explorer_core._screens.tree import Bounds

#: As shares of the screen's height: the system's bars, which are not dimmed with the page.
_STATUS_BAR, _NAVIGATION_BAR = 0.06, 0.94
#: No page starts with this much that holds nothing bright.
_TALLEST_APP_BAR = 0.22
#: The lightest veil leaves this share of the light.
_VEIL = 0.82
#: Of its length. Elsewhere, what is dimmed may be just as light as the panel.
_LEAST_EDGE = 0.6
#: In grey levels.
_LEAST_BRIGHT, _LEAST_VEILED, _LEAST_STEP = 180, 60, 8


def with_drawn_panel(layers: Layers, frame: Frame) -> Layers:
    """A launcher's wallpaper may be as dark as a veil."""
    is_known = (
        layers.floating or layers.split or not layers.front or LAUNCHER.search(layers.package)
    )
    panel = None if is_known else _bright_part(frame)
    if not is_known and panel is None and not _has_drawer_layout(layers):
        panel = _drawer(frame)
    if panel is None:
        return layers
    is_sheet = panel[3] == frame.size[1]
    return replace(layers, panel=panel, floating=True, dialog=not is_sheet and panel[0] > 0)


def beneath_panel(elements: Iterable[Element], layers: Layers) -> list[Element]:
    """The page's elements may stay in the tree. Those that are dimmed are marked as covered."""
    if layers.panel is None:
        return list(elements)
    left, top, right, bottom = layers.panel
    is_drawer = top == 0

    def is_dimmed(bounds: Bounds) -> bool:
        is_beside = is_drawer and (bounds[2] <= left or bounds[0] >= right)
        return is_beside or bounds[3] <= top or bounds[1] >= bottom

    return [replace(each, covered=True) if is_dimmed(each.bounds) else each for each in elements]


def _has_drawer_layout(layers: Layers) -> bool:
    return any(e.class_name.endswith("DrawerLayout") for top in layers.front for e in top.walk())


def _drawer(frame: Frame) -> Bounds | None:
    """The part that is bright, if a strip down one side of it has been dimmed."""
    height, width = frame.sketch.shape
    page = frame.sketch[round(height * _STATUS_BAR) : round(height * _NAVIGATION_BAR)]
    if not page.size or (brightest := int(page.max())) < _LEAST_BRIGHT:
        return None
    across, down = frame.size
    for from_the_left in (True, False):
        # Turned so that the strip lies on top, as the veil above a sheet does.
        turned = page.T if from_the_left else page.T[::-1]
        first = int(np.argmax(turned.max(axis=1) > _VEIL * brightest))
        # In a dark app, what is dimmed may be lighter than the drawer.
        steps = np.abs(_steps(turned[: first + 3])) >= _LEAST_STEP
        edge = int(np.flatnonzero(steps.mean(axis=1) > _LEAST_EDGE).max(initial=0))
        if width / 12 < edge < width / 2 and turned[:edge].max() >= _LEAST_VEILED:
            strip = round(edge * across / width)
            return (strip, 0, across, down) if from_the_left else (0, 0, across - strip, down)
    return None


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
    # A dark page may simply have nothing up there, and a photograph has no straight edge.
    is_blank = page[: max(1, top - 2)].max() < _LEAST_VEILED
    edge = _edge_above(page[:, left:right], top)
    if is_blank or edge is None or not (is_card or first + edge >= _TALLEST_APP_BAR * height):
        return None
    top = edge
    scale = frame.size[0] / width
    x0, y0, x1, y1 = (round(e * scale) for e in (left, first + top, right, first + bottom))
    return x0, y0, x1, frame.size[1] if bottom > len(page) - height / 20 else y1


def _edge_above(page: Sketch, row: int) -> int | None:
    """Where it gets lighter right across, not far above this row."""
    first = max(0, row - len(page) // 8)
    lighter = _steps(page[first : row + 3]) >= _LEAST_STEP
    steps = np.flatnonzero(lighter.mean(axis=1) > _LEAST_EDGE)
    return first + int(steps[0]) + 2 if steps.size else None


def _steps(band: Sketch) -> NDArray[np.int16]:
    """How much lighter it is three rows further down. An edge is blurred over two."""
    levels = band.astype(np.int16)
    return levels[3:] - levels[:-3]
