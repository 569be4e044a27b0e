"""What a screen method returns: a page, or something that opens above one."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from mobile_explorer_core._devices.virtual.android.canvas import Call
from mobile_explorer_core._devices.virtual.android.widgets import Field, Icon, Widget

#: A label and what it does.
Item = tuple[str, Call]

BACK = Call("close")
UP = Call("up")
NOTHING = Call("nothing")


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    body: tuple[Widget, ...]
    """It scrolls when it is too long."""
    _: KW_ONLY
    leave: Literal["up", "close", "none"] = "up"
    """The button in the corner. An app's first page has none."""
    actions: tuple[Icon, ...] = ()
    tabs: tuple[tuple[str, str], ...] = ()
    """The label and icon of each. With icons they stand at the foot, without them at the top."""
    fab: Icon | None = None
    footer: tuple[Widget, ...] = ()
    wallpaper: bool = False
    on_back: Call | None = None
    """What Back and Up do in place of closing the page."""


@dataclass(frozen=True, slots=True)
class Dialog:
    """A window of its own, which hides the page's nodes. Any tap but one on a field closes it."""

    title: str
    body: tuple[Widget, ...] = ()
    confirm: Item | None = None
    cancel: Item | None = ("Cancel", NOTHING)


@dataclass(frozen=True, slots=True)
class Menu:
    """An overflow menu. It too is a window of its own."""

    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Sheet:
    """A bottom sheet. The page's nodes stay in the tree beneath it, but cannot be touched."""

    title: str
    body: tuple[Widget, ...]
    takes_back: bool = True
    """If not, Back closes the page beneath it too."""


Overlay = Dialog | Menu | Sheet
View = Page | Overlay


def fields_of(view: View) -> Iterator[Field]:
    if not isinstance(view, Menu):
        widgets = view.body + view.footer if isinstance(view, Page) else view.body
        yield from (widget for widget in widgets if isinstance(widget, Field))
