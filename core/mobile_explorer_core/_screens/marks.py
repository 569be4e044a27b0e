"""Switches, boxes and ticks that the picture shows and the tree leaves out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.shapes import Shape, last_shape, shapes_at_the_ends
from mobile_explorer_core._screens.tree import centre

#: As shares of the screen's short side.
_TALLEST_ROW, _NARROWEST_ROW, _WIDEST_SWITCH = 0.6, 1 / 3, 0.22


def with_drawn_marks(elements: Sequence[Element], frame: Frame) -> list[Element]:
    """Each button that holds a switch as a toggle, and each of a list of options as a choice."""
    unit = min(frame.size)
    marked = {each.index: each for each in elements}
    lists: dict[tuple[int, int], list[Element]] = defaultdict(list)
    for each in elements:
        left, top, right, bottom = each.bounds
        if each.role != "button" or each.covered or bottom - top > _TALLEST_ROW * unit:
            continue
        if right - left > _NARROWEST_ROW * unit:
            lists[left, right].append(each)
        elif 1.2 * (bottom - top) < right - left <= _WIDEST_SWITCH * unit:
            marked.update((e.index, e) for e in _lone_switch(each, elements, frame))
    for rows in lists.values():
        shapes = [shapes_at_the_ends(row.bounds, frame) for row in rows]
        choices = [*_boxed(rows, shapes, frame.size[0])] or _ticked(rows, shapes, frame)
        marked.update((each.index, each) for each in choices)
        for row, found in zip(rows, shapes, strict=True):
            if switch := next((each for each in found if each.kind == "switch"), None):
                marked.update((each.index, each) for each in _toggles(row, switch, elements))
    return list(marked.values())


def _lone_switch(button: Element, elements: Sequence[Element], frame: Frame) -> Iterator[Element]:
    """One with no words of its own goes by the first that stand level with it."""
    _, top, _, bottom = button.bounds
    margin = (bottom - top) // 3
    for shape in shapes_at_the_ends((0, top - margin, frame.size[0], bottom + margin), frame):
        if shape.kind == "switch" and button.contains(centre(shape.bounds)):
            level = (e for e in elements if e.bounds[1] < bottom and e.bounds[3] > top - margin)
            name = button.label or next(
                (e.label for e in level if e.role != "list" and e.label), ""
            )
            yield replace(button, role="toggle", label=name, checked=shape.on, drawn=True)


def _toggles(row: Element, switch: Shape, elements: Sequence[Element]) -> Iterator[Element]:
    """A label may work a switch that lies beyond it, unless another control does."""
    point = centre(switch.bounds)
    if row.contains(point) or not any(e.tappable and e.contains(point) for e in elements):
        yield replace(row, role="toggle", checked=switch.on, drawn=True)


def _boxed(rows: list[Element], shapes: list[list[Shape]], width: int) -> Iterator[Element]:
    """Options that have an empty box or ring each, but for the chosen ones."""
    boxes = [each for found in shapes for each in found if each.kind == "empty box"]
    if not boxes or (len(boxes) == 1 and len(rows) > 2 and boxes[0].bounds[0] <= width / 2):
        return  # Among icons, a single ring is only another icon.
    for row, found in zip(rows, shapes, strict=True):
        if there := _in_column(boxes[0], found):
            chosen = any(each.kind != "empty box" for each in there)
            yield replace(row, role="choice", checked=chosen, drawn=True)


def _ticked(rows: list[Element], shapes: list[list[Shape]], frame: Frame) -> Iterator[Element]:
    """Options of which the chosen one has a tick at its end, where the others have nothing."""
    ticks = [e for found in shapes for e in found if e.kind == "tick"]
    ticks = [each for each in ticks if each.bounds[0] > frame.size[0] / 2]
    if len(ticks) != 1:
        return
    # The same page may have rows with a switch, an arrow or a value there.
    options = {
        row: ticks[0] in found
        for row, found in zip(rows, shapes, strict=True)
        if ticks[0] in found
        or not (_in_column(ticks[0], found) or last_shape(row.bounds, frame) == "arrow")
    }
    for row, chosen in options.items() if len(options) > 1 else ():
        yield replace(row, role="choice", checked=chosen, drawn=True)


def _in_column(column: Shape, shapes: list[Shape]) -> list[Shape]:
    return [each for each in shapes if each.bounds[0] <= centre(column.bounds)[0] < each.bounds[2]]
