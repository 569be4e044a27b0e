"""Rows of controls, and which of a row is chosen, where the tree does not say."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import Bounds

#: As shares of the screen's height. Elsewhere, a row with one that stands out is a setting.
_TOP_BARS, _FOOT = 0.36, 0.885
_TALLEST_TAB, _TOOLBAR = 0.11, 0.12
#: In levels of red, green and blue. Labels in one colour differ by less.
_OTHER_COLOUR = 40
#: A ground is measured more exactly than thin letters. A pill takes a tenth of a tab or more.
_GROUND_WEIGHT, _PILL_WEIGHT = 1.5, 500
#: In pixels of `Frame.colours`. A line beneath a label is lower.
_LOWEST_LABEL = 8
#: Each member of a row is compared with all the others.
_MEASURED: WeakKeyDictionary[Frame, dict[Bounds, NDArray[np.float64]]] = WeakKeyDictionary()


class Look(Protocol):
    """What is needed of a screen, which is itself built with this module."""

    @property
    def elements(self) -> Sequence[Element]: ...

    @property
    def frame(self) -> Frame: ...


def row_of(control: Element, elements: Sequence[Element]) -> list[Element]:
    """The named controls that stand side by side with it, itself among them, from the left."""
    _, top, _, bottom = control.bounds
    slack = (bottom - top) / 5

    def is_beside(other: Element) -> bool:
        level = abs(other.bounds[1] - top) <= slack and abs(other.bounds[3] - bottom) <= slack
        apart = not control.contains(other.centre) and not other.contains(control.centre)
        return level and apart and other.role in ("button", "tab") and _is_named(other)

    return sorted([control, *filter(is_beside, elements)], key=lambda each: each.bounds[0])


def is_at_the_foot(control: Element, size: tuple[int, int]) -> bool:
    """Where a bar of tabs stands, even above three navigation buttons."""
    _, top, _, bottom = control.bounds
    return bottom >= _FOOT * size[1] and bottom - top <= _TALLEST_TAB * size[1]


def with_drawn_tabs(elements: Sequence[Element], frame: Frame) -> list[Element]:
    """Controls in a row at the top or the foot, of which one is drawn as chosen, are tabs."""
    height = frame.size[1]
    marked = {each.index: each for each in elements}
    judged: set[int] = set()
    for each in elements:
        _, top, _, bottom = each.bounds
        at_an_edge = bottom <= _TOP_BARS * height or is_at_the_foot(each, frame.size)
        fits = at_an_edge and _is_named(each) and bottom - top <= _TALLEST_TAB * height
        if each.role != "button" or each.index in judged or not fits:
            continue
        row = row_of(each, elements)
        judged.update(member.index for member in row)
        is_plain = all(e.role == "button" for e in row) and not _has_caption(row, elements)
        if is_plain and (chosen := _chosen(row, frame)):
            for member in row:
                marked[member.index] = replace(
                    member, role="tab", selected=member is chosen, drawn=True
                )
    return list(marked.values())


def _chosen(row: Sequence[Element], frame: Frame) -> Element | None:
    if len(row) > 2:
        odd = _oddness(row, frame)
        *_, next_oddest, oddest = sorted(odd)
        is_clear = (
            oddest >= max(_OTHER_COLOUR, 1.5 * next_oddest) and np.median(odd) < _OTHER_COLOUR
        )
        return row[odd.index(oddest)] if is_clear else None
    # Two are tabs if they fill the foot on one ground. A pair of buttons has a ground each.
    spans = sum(each.bounds[2] - each.bounds[0] for each in row) > 0.95 * frame.size[0]
    if len(row) < 2 or not spans or not is_at_the_foot(row[0], frame.size):
        return None
    first, second = (_colours(each.bounds, frame) for each in row)
    if _apart(first[:3], second[:3]) > _OTHER_COLOUR / 4 or _apart(first, second) < _OTHER_COLOUR:
        return None
    return row[0] if _boldness(first) > _boldness(second) else row[1]


def _boldness(colours: NDArray[np.float64]) -> float:
    """How much a label's colour, its contrast and its pill catch the eye."""
    ground, ink, pill = colours[:3] / _GROUND_WEIGHT, colours[3:6], colours[6]
    return float(np.ptp(ink) + np.abs(ink - ground).mean() + pill)


def is_segmented(control: Element, elements: Sequence[Element], frame: Frame) -> bool:
    """Whether it is in a row of a setting's values, of which one is drawn as chosen."""
    left, top, right, bottom = control.bounds
    height, row = frame.size[1], row_of(control, elements)
    at_an_edge = bottom <= _TOP_BARS * height or is_at_the_foot(control, frame.size)
    is_a_bar = at_an_edge and not (top > _TOOLBAR * height and _has_caption(row, elements))
    is_flat = bottom - top <= min(_TALLEST_TAB * height, 0.75 * (right - left))
    if len(row) < 2 or is_a_bar or not is_flat:
        return False
    odd = sum(each >= _OTHER_COLOUR / 2 for each in _oddness(row, frame))
    return odd == (2 if len(row) == 2 else 1)


def gave_way(control: Element, before: Look, after: Look) -> list[Element]:
    """Those in its row that a tap on it may have unchosen, likeliest first, as they were before.

    There are none unless the row stayed put. A filter that is chosen alone is its own.
    """
    row, later = row_of(control, before.elements), {each.key: each for each in after.elements}
    slack = (control.bounds[3] - control.bounds[1]) / 4
    stayed = [
        each
        for each in row
        if (now := later.get(each.key)) and abs(now.bounds[1] - each.bounds[1]) <= slack
    ]
    if control not in stayed or len(stayed) < max(2, 0.6 * len(row)):
        return []
    was = {each.key: _colours(each.bounds, before.frame) for each in stayed}
    is_now = {each.key: _colours(later[each.key].bounds, after.frame) for each in stayed}
    changed = [e for e in stayed if _apart(was[e.key], is_now[e.key]) >= _OTHER_COLOUR / 2]
    # The one that gave way has come to look as the tapped one did.
    unchosen = was[control.key]
    nearer = {e: _apart(was[e.key], unchosen) - _apart(is_now[e.key], unchosen) for e in changed}
    others = [e for e in stayed if e != control and (e.selected or nearer.get(e, 0) > 0)]
    others.sort(
        key=lambda each: (nearer.get(each, 0) <= 0, not each.selected, -nearer.get(each, 0))
    )
    return others or (changed if changed == [control] else [])


def looks_as_it_did(control: Element, before: Look, after: Look) -> bool:
    now = next((each for each in after.elements if each.key == control.key), None)
    if now is None or (control.role == "tab" and not control.drawn):
        return now is not None and now.selected == control.selected
    change = _apart(_colours(control.bounds, before.frame), _colours(now.bounds, after.frame))
    return change < _OTHER_COLOUR / 2


def _has_caption(row: Sequence[Element], elements: Sequence[Element]) -> bool:
    left, top, _, bottom = row[0].bounds
    return any(
        each.role == "text" and each.bounds[2] <= left and top <= each.centre[1] < bottom
        for each in elements
    )


def _apart(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    return float(np.abs(first - second).max())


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
    measured = _MEASURED.setdefault(frame, {})
    if bounds not in measured:
        measured[bounds] = _measure_colours(bounds, frame)
    return measured[bounds]


def _measure_colours(bounds: Bounds, frame: Frame) -> NDArray[np.float64]:
    """Of a control's ground and of its label. Icons and badges above it have all sorts."""
    picture = frame.colours
    scale = picture.shape[1] / frame.size[0]
    left, top, right, bottom = (max(0, round(edge * scale)) for edge in bounds)
    pixels = picture[top:bottom, left:right]
    if not pixels.size:
        return np.zeros(7)
    ground = np.median(pixels[::2, ::2].reshape(-1, 3), axis=0)
    contrast = np.abs(pixels - ground).sum(axis=2)
    inked = contrast.max(axis=1) > contrast.max() / 5
    runs = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    first = max((start for start, end in runs if end - start >= _LOWEST_LABEL), default=0)
    ink = pixels[first:][contrast[first:] >= 0.75 * contrast[first:].max()].mean(axis=0)
    # Material Design marks the chosen tab with a faint pill behind its icon, and little else.
    faint = (contrast > contrast.max() / 25) & (contrast < contrast.max() / 4)
    pill = faint[:-4, :-4] & faint[4:, 4:] & faint[4:, :-4] & faint[:-4, 4:] & faint[2:-2, 2:-2]
    return np.array([*(_GROUND_WEIGHT * ground), *ink, _PILL_WEIGHT * pill.sum() / faint.size])
