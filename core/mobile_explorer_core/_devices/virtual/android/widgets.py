"""The things that a page is made of. Each is a plain value that knows how to draw itself."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from mobile_explorer_core._devices.virtual.android import sprites
from mobile_explorer_core._devices.virtual.android.canvas import (
    MARGIN,
    Call,
    Canvas,
    Target,
    square,
)
from mobile_explorer_core._devices.virtual.android.painter import Stroke
from mobile_explorer_core._screens.tree import Bounds, Node


class Widget(ABC):
    __slots__ = ()

    @abstractmethod
    def height(self, width: int) -> int: ...

    @abstractmethod
    def draw(self, canvas: Canvas, box: Bounds) -> Node | None: ...


@dataclass(frozen=True, slots=True)
class Space(Widget):
    size: int = 48

    def height(self, width: int) -> int:
        return self.size

    def draw(self, canvas: Canvas, box: Bounds) -> None:
        return None


@dataclass(frozen=True, slots=True)
class Header(Widget):
    """The heading of a group of rows."""

    text: str

    def height(self, width: int) -> int:
        return 112

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        place = box[0] + MARGIN, box[1] + 72
        return canvas.label("header", self.text, *place, 37, canvas.theme.accent, bold=True)


@dataclass(frozen=True, slots=True)
class Text(Widget):
    text: str
    size: int = 40
    centred: bool = False
    id: str = "text"

    def height(self, width: int) -> int:
        return len(self._lines(width)) * sprites.line_height(self.size) + 36

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        left, top, right, bottom = box
        step = sprites.line_height(self.size)
        for number, line in enumerate(self._lines(right - left)):
            y = top + 18 + step * number + step // 2
            if self.centred:
                canvas.write(line, (left + right) // 2, y, self.size, align="centre")
            else:
                canvas.write(line, left + MARGIN, y, self.size, width=right - left - 2 * MARGIN)
        bounds = left + MARGIN, top + 18, right - MARGIN, bottom - 18
        return canvas.node("TextView", bounds, self.id, text=self.text)

    def _lines(self, width: int) -> tuple[str, ...]:
        return sprites.wrapped(self.text, self.size, width - 2 * MARGIN)


@dataclass(frozen=True, slots=True)
class Bubble(Widget):
    """A message in a conversation."""

    text: str
    mine: bool

    def height(self, width: int) -> int:
        return len(self._lines()) * 56 + 76

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        lines = self._lines()
        width = max(sprites.text_width(line, 42) for line in lines) + 80
        left = box[2] - MARGIN - width if self.mine else box[0] + MARGIN
        bounds = left, box[1] + 12, left + width, box[3] - 12
        canvas.fill(bounds, canvas.theme.tonal if self.mine else canvas.theme.raised, 48)
        for number, line in enumerate(lines):
            canvas.write(line, left + 40, box[1] + 66 + 56 * number)
        return canvas.node("TextView", bounds, "message_text", text=self.text)

    def _lines(self) -> list[str]:
        return [sprites.shortened(x, 42, False, 720) for x in sprites.wrapped(self.text, 42, 720)]


@dataclass(frozen=True, slots=True)
class Icon:
    """A button that shows only an icon. Its label is its content description."""

    icon: str
    label: str
    tap: Call

    def draw(self, canvas: Canvas, x: int, y: int) -> Node | None:
        canvas.icon(self.icon, x, y)
        return canvas.node("ImageButton", square(x, y, 126), tap=self.tap, description=self.label)


@dataclass(frozen=True, slots=True)
class Row(Widget):
    """A line in a list. As on Android, the row takes the tap and its children hold the text."""

    title: str
    summary: str = ""
    tap: Call | None = None
    _: KW_ONLY
    icon: str = ""
    avatar: bool = False
    """Lead with the title's initial, or with the icon, in a coloured disc."""
    note: str = ""
    """Small text at the far end."""
    bold: bool = False
    checked: bool | None = None
    mark: Literal["Switch", "CheckBox", "RadioButton"] = "Switch"
    flip: Call | None = None
    """Makes the switch a control of its own, apart from the row."""
    button: Icon | None = None
    long_press: Call | None = None

    def height(self, width: int) -> int:
        return 190 if self.summary else 147

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        left, top, right, bottom = box
        middle, theme = (top + bottom) // 2, canvas.theme
        start, end = left + MARGIN, right - MARGIN
        before, after = [], []
        if self.avatar or self.icon:
            before.append(self._draw_icon(canvas, start + 52, middle))
            start += 144
        if self.checked is not None:
            after.append(self._draw_mark(canvas, end, middle))
            end -= 160
        if self.button:
            after.append(self.button.draw(canvas, end - 40, middle))
            end -= 120
        if self.note:
            after.append(
                canvas.label("note", self.note, end, middle, 35, theme.faint, align="right")
            )
            end -= sprites.text_width(self.note, 35) + 24
        y, width = middle - 28 if self.summary else middle, end - start
        lines = [
            canvas.label("android:id/title", self.title, start, y, 46, bold=self.bold, width=width),
            canvas.label(
                "android:id/summary", self.summary, start, y + 60, 37, theme.faint, width=width
            ),
        ]
        texts = canvas.node("RelativeLayout", (start, top, end, bottom), "", lines)
        children = [*before, texts, *reversed(after)]
        return canvas.node(
            "LinearLayout", box, "", children, tap=self.tap, long_press=self.long_press
        )

    def _draw_icon(self, canvas: Canvas, x: int, y: int) -> Node | None:
        if self.avatar:
            canvas.fill(square(x, y, 104), sprites.tint(self.title), 52)
        if self.icon:
            canvas.icon(self.icon, x, y, "#fff" if self.avatar else "")
        else:
            canvas.write(self.title[:1].upper(), x, y, 50, "#fff", align="centre")
        return canvas.node("ImageView", square(x, y, 104), "android:id/icon")

    def _draw_mark(self, canvas: Canvas, end: int, y: int) -> Node | None:
        theme, on = canvas.theme, bool(self.checked)
        if self.mark == "Switch":
            bounds, id = (end - 137, y - 42, end, y + 42), "android:id/switch_widget"
            if on:
                canvas.fill(bounds, theme.accent, 42)
                canvas.fill(square(end - 42, y, 64), theme.on_accent, 32)
            else:
                canvas.outline(bounds, theme.outline, theme.raised, 42, 5)
                canvas.fill(square(end - 95, y, 42), theme.outline, 21)
        else:
            icons = {
                "CheckBox": ("check_box_outline_blank", "check_box"),
                "RadioButton": ("radio_button_unchecked", "radio_button_checked"),
            }
            bounds = canvas.icon(icons[self.mark][on], end - 40, y, theme.accent if on else "")
            id = "android:id/checkbox"
        return canvas.node(self.mark, bounds, id, tap=self.flip, checkable=True, checked=on)


@dataclass(frozen=True, slots=True)
class Field(Widget):
    """A text field. Apps make one with `VirtualApp.field`, which fills in its text and focus."""

    key: str
    hint: str
    text: str
    focused: bool
    lines: int = 1
    password: bool = False
    submit: Call | None = None
    """What Enter does."""
    button: Icon | None = None

    def height(self, width: int) -> int:
        return 124 + 56 * self.lines

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        theme = canvas.theme
        left, top, bottom = box[0] + MARGIN, box[1] + 18, box[3] - 18
        right = box[2] - (150 if self.button else MARGIN)
        bounds, width = (left, top, right, bottom), right - left - 80
        edge = theme.accent if self.focused else theme.outline
        canvas.outline(bounds, edge, theme.surface, 20, 6 if self.focused else 3)
        shown = "•" * len(self.text) if self.password else self.text
        lines = sprites.wrapped(shown, 42, width)[-self.lines :] if self.lines > 1 else (shown,)
        for number, line in enumerate(lines if shown else (self.hint,)):
            colour = theme.text if shown else theme.outline
            canvas.write(line, left + 40, top + 72 + 56 * number, 42, colour, width=width)
        field = canvas.node(
            "EditText",
            bounds,
            self.key,
            tap=Call("focus", (self.key,)),
            text=shown or self.hint,
            hint=self.hint,
            focused=self.focused,
            password=self.password,
        )
        button = self.button.draw(canvas, right + 72, top + 72) if self.button else None
        return canvas.node("LinearLayout", box, "", [field, button])


@dataclass(frozen=True, slots=True)
class Slider(Widget):
    label: str
    value: int
    """From 0 to 100."""
    slide: Call
    """Gets the new value as one more argument."""

    def height(self, width: int) -> int:
        return 200

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        left, right, y = box[0] + MARGIN, box[2] - MARGIN, box[1] + 140
        thumb = left + (right - left) * self.value // 100
        title = canvas.label("android:id/title", self.label, left, box[1] + 56, 46)
        canvas.fill((left, y - 6, right, y + 6), canvas.theme.tonal)
        canvas.fill((left, y - 6, thumb, y + 6), canvas.theme.accent)
        canvas.fill(square(thumb, y, 52), canvas.theme.accent, 26)
        bounds = left, y - 48, right, y + 48
        bar = canvas.node(
            "SeekBar", bounds, "seekbar", text=f"{self.value}.0", description=self.label
        )
        if bar:
            canvas.targets.append(Target(bar.bounds, self.slide, slides=True))
        return canvas.node("LinearLayout", box, "", [title, bar])


@dataclass(frozen=True, slots=True)
class Picture(Widget):
    """A photograph, or one frame of a video."""

    subject: str
    size: int = 600
    frame: int | None = None

    def height(self, width: int) -> int:
        return self.size

    def draw(self, canvas: Canvas, box: Bounds) -> Node | None:
        canvas.strokes.append(Stroke("picture", box, "", self.subject, self.frame or 0))
        if self.frame is None:
            return canvas.node("ImageView", box, "image")
        return canvas.node("android.view.SurfaceView", box, "video")
