"""Rows of controls, and which of a row is chosen, where the tree does not say."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import Bounds

#: As shares of the screen's height. Elsewhere, a row with one that stands out is a setting.
_TOP_BARS, _BOTTOM_BARS = 0.36, 0.86
_TALLEST_TAB = 0.11
#: In levels of red, green and blue. Labels in one colour differ by less.
_OTHER_COLOUR = 40
#: In pixels of `Frame.colours`. A line beneath a label is lower.
_LOWEST_LABEL = 8


def row_of(control: Element, elements: Sequence[Element]) -> list[Element]:
    """The named controls that stand side by side with it, itself among them, from the left."""
    _, top, _, bottom = control.bounds
    slack = (bottom - top) / 5

    def is_beside(other: Element) -> bool:
        level = abs(other.bounds[1] - top) <= slack and abs(other.bounds[3] - bottom) <= slack
        apart = not control.contains(other.centre) and not other.contains(control.centre)
        return level and apart and other.role in ("button", "tab") and _is_named(other)

    return sorted([control, *filter(is_beside, elements)], key=lambda each: each.bounds[0])


def with_drawn_tabs(elements: Sequence[Element], frame: Frame) -> list[Element]:
    """Three or more in a row at the top or the foot, of which one is drawn as chosen, are tabs."""
    height = frame.size[1]
    marked = {each.index: each for each in elements}
    judged: set[int] = set()
    for each in elements:
        _, top, _, bottom = each.bounds
        at_an_edge = bottom <= _TOP_BARS * height or top >= _BOTTOM_BARS * height
        fits = at_an_edge and _is_named(each) and bottom - top <= _TALLEST_TAB * height
        if each.role != "button" or each.index in judged or not fits:
            continue
        row = row_of(each, elements)
        judged.update(member.index for member in row)
        if len(row) > 2 and all(member.role == "button" for member in row):
            odd = _oddness(row, frame)
            *_, next_oddest, oddest = sorted(odd)
            if oddest >= max(_OTHER_COLOUR, 1.5 * next_oddest) and np.median(odd) < _OTHER_COLOUR:
                for member, how_odd in zip(row, odd, strict=True):
                    tab = replace(member, role="tab", selected=how_odd == oddest, drawn=True)
                    marked[member.index] = tab
    return list(marked.values())


def change_of_look(before: Element, earlier: Frame, after: Element, later: Frame) -> float:
    """How far a control's colours have changed; 0 if by no more than noise."""
    change = np.abs(_colours(before.bounds, earlier) - _colours(after.bounds, later)).max()
    return float(change) if change >= _OTHER_COLOUR / 2 else 0.0


def _is_named(control: Element) -> bool:
    """A single letter is a person's initial."""
    return len(control.label) > 1 or not control.label.isascii()


def _oddness(row: Sequence[Element], frame: Frame) -> list[float]:
    """For each, how far its colours are from those of the one most like it."""
    colours = np.array([_colours(each.bounds, frame) for each in row])
    apart = np.abs(colours[:, None] - colours[None]).max(axis=2)
    np.fill_diagonal(apart, np.inf)
    return list(map(float, apart.min(axis=1)))


def _colours(bounds: Bounds, frame: Frame) -> NDArray[np.float64]:
    """Of a control's ground and of its label. Icons and badges above it have all sorts."""
    picture = frame.colours
    scale = picture.shape[1] / frame.size[0]
    left, top, right, bottom = (max(0, round(edge * scale)) for edge in bounds)
    pixels = picture[top:bottom, left:right]
    if not pixels.size:
        return np.zeros(6)
    ground = np.median(pixels[::2, ::2].reshape(-1, 3), axis=0)
    contrast = np.abs(pixels - ground).sum(axis=2)
    inked = contrast.max(axis=1) > contrast.max() / 5
    runs = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    first = max((start for start, end in runs if end - start >= _LOWEST_LABEL), default=0)
    ink = pixels[first:][contrast[first:] >= 0.75 * contrast[first:].max()].mean(axis=0)
    return np.concatenate([ground, ink])
