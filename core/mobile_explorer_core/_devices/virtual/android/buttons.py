"""Buttons, chips and tiles, which stand side by side in a `Strip`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from mobile_explorer_core._devices.virtual.android import sprites
from mobile_explorer_core._devices.virtual.android.canvas import Call, Canvas, square
from mobile_explorer_core._devices.virtual.android.widgets import Widget
from mobile_explorer_core._screens.tree import Bounds, Node


@dataclass(frozen=True, slots=True)
class Cell(ABC):
    HEIGHT: ClassVar[int]
    label: str
    tap: Call | None

    @abstractmethod
    def draw(self, canvas: Canvas, box: Bounds) -> Node | None: ...


def _centre(box: Bounds) -> tuple[int, int]:
    return (box[0] + box[2]) // 2, (box[1] + box[3]) // 2


@dataclass(frozen=True, slots=True)
class Button(Cell):
    """It is disabled if it has no tap."""

    HEIGHT = 168
    primary: bool = False

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        theme, (x, y) = canvas.theme, _centre(box)
        ground, ink = (theme.accent, theme.on_accent) if self.primary else (theme.tonal, theme.text)
        if self.tap is None:
            ground, ink = theme.raised, theme.outline
        bounds = box[0] + 12, y - 60, box[2] - 12, y + 60
        canvas.fill(bounds, ground, 60)
        canvas.write(self.label, x, y, 39, ink, bold=True, align="centre")
        return canvas.node("Button", bounds, tap=self.tap, text=self.label, enabled=bool(self.tap))


@dataclass(frozen=True, slots=True)
class RoundButton(Cell):
    """A large icon, such as Play or Record."""

    HEIGHT = 260
    icon: str
    primary: bool = False

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        theme, (x, y) = canvas.theme, _centre(box)
        side = 210 if self.primary else 150
        canvas.fill(square(x, y, side), theme.accent if self.primary else theme.raised, side // 2)
        canvas.icon(self.icon, x, y, theme.on_accent if self.primary else "", side // 2)
        return canvas.node("ImageButton", square(x, y, side), tap=self.tap, description=self.label)


@dataclass(frozen=True, slots=True)
class Chip(Cell):
    """A filter if `checked` is given, else a shortcut."""

    HEIGHT = 116
    checked: bool | None = None

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        theme, (x, y) = canvas.theme, _centre(box)
        bounds = box[0] + 10, y - 44, box[2] - 10, y + 44
        if self.checked:
            canvas.fill(bounds, theme.tonal, 22)
        else:
            canvas.outline(bounds, theme.outline, theme.surface, 22)
        canvas.write(self.label, x, y, 34, bold=True, align="centre", width=box[2] - box[0] - 30)
        checkable = self.checked is not None
        return canvas.node(
            "CompoundButton" if checkable else "Button",
            bounds,
            "chip",
            tap=self.tap,
            text=self.label,
            checkable=checkable,
            checked=bool(self.checked),
        )


@dataclass(frozen=True, slots=True)
class Tile(Cell):
    """An icon above its label."""

    HEIGHT = 200
    icon: str

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        x, y = _centre(box)
        canvas.fill(square(x, y - 30, 112), canvas.theme.tonal, 56)
        image = canvas.node("ImageView", canvas.icon(self.icon, x, y - 30, canvas.theme.text))
        label = canvas.label("label", self.label, x, y + 62, 32, align="centre")
        return canvas.node("LinearLayout", box, "", [image, label], tap=self.tap)


@dataclass(frozen=True, slots=True)
class Card(Cell):
    """A small picture above two lines of text."""

    HEIGHT = 340
    summary: str
    icon: str = "landscape"

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        left, top, right = box[0] + 12, box[1] + 12, box[2] - 12
        picture, width = (left, top, right, top + 200), right - left
        canvas.fill(picture, sprites.tint(self.label, 0.78), 32)
        canvas.icon(self.icon, *_centre(picture), sprites.tint(self.label, 0.32), 120)
        children = [
            canvas.node("ImageView", picture, "image"),
            canvas.label("name", self.label, left, top + 240, 38, bold=True, width=width),
            canvas.label(
                "detail", self.summary, left, top + 290, 33, canvas.theme.faint, width=width
            ),
        ]
        return canvas.node("androidx.cardview.widget.CardView", box, "card", children, tap=self.tap)


@dataclass(frozen=True, slots=True)
class Day(Cell):
    """A square of a calendar. It is blank if it has no label."""

    HEIGHT = 116
    description: str = ""
    selected: bool = False
    dotted: bool = False

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        if not self.label:
            return None
        theme, (x, y) = canvas.theme, _centre(box)
        if self.selected:
            canvas.fill(square(x, y, 104), theme.accent, 52)
        elif self.dotted:
            canvas.fill(square(x, y + 38, 12), theme.accent, 6)
        canvas.write(self.label, x, y, 38, theme.on_accent if self.selected else "", align="centre")
        return canvas.node(
            "TextView",
            box,
            tap=self.tap,
            text=self.label,
            description=self.description,
            selected=self.selected,
        )


@dataclass(frozen=True, slots=True)
class AppIcon(Cell):
    HEIGHT = 320
    icon: str
    colour: str

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        x, y = _centre(box)
        canvas.fill(square(x, y - 36, 160), "#fff", 80)
        canvas.icon(self.icon, x, y - 36, self.colour, 96)
        canvas.write(self.label, x, y + 86, 34, "#fff", align="centre", width=box[2] - box[0])
        return canvas.node(
            "TextView", box, "icon", tap=self.tap, text=self.label, description=self.label
        )


@dataclass(frozen=True, slots=True)
class Strip(Widget):
    """Cells side by side in equal columns. Make one with `strip`, or several with `grid`."""

    cells: tuple[Cell, ...]
    columns: int

    def height(self, width: int) -> int:
        return max(cell.HEIGHT for cell in self.cells)

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        left, top, right, bottom = box
        step = (right - left - 72) // self.columns
        children = [
            cell.draw(canvas, (left + 36 + step * n, top, left + 36 + step * (n + 1), bottom))
            for n, cell in enumerate(self.cells)
        ]
        return canvas.node("LinearLayout", box, "", children)


def strip(*cells: Cell) -> Strip:
    return Strip(cells, len(cells))


def grid(columns: int, *cells: Cell) -> list[Strip]:
    return [Strip(cells[n : n + columns], columns) for n in range(0, len(cells), columns)]
