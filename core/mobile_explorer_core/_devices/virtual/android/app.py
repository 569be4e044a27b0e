"""The base of every virtual app: its saved data, its back stack, and what its controls can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar

from mobile_explorer_core._devices.virtual.android.canvas import Call
from mobile_explorer_core._devices.virtual.android.views import Dialog, Page, View
from mobile_explorer_core._devices.virtual.android.widgets import Field, Icon, Row, Text

if TYPE_CHECKING:
    from mobile_explorer_core._devices.virtual.android.system import System

#: Saved data, made only of what JSON can hold.
Data = dict[str, Any]


def do(method: Callable[..., None], *arguments: Hashable) -> Call:
    """A tap that calls one of the app's methods."""
    return Call(method.__name__, arguments)


def go(screen: Callable[..., View], *arguments: Hashable) -> Call:
    """A tap that opens one of the app's screens."""
    return Call("open", (screen.__name__, *arguments))


def more(menu: Callable[..., View], *arguments: Hashable) -> Icon:
    """The three dots that open an overflow menu."""
    return Icon("more_vert", "More options", go(menu, *arguments))


@dataclass
class OpenScreen:
    """An open screen, with all that is lost when it closes."""

    screen: str
    arguments: tuple[Hashable, ...] = ()
    tab: int = 0
    scrolls: dict[int, int] = field(default_factory=dict)
    """By tab."""
    draft: dict[str, Any] = field(default_factory=dict)
    """What its fields hold, and its other unsaved choices."""
    focus: str = ""
    keyboard: bool = False
    caller: str = ""
    """The app that opened it, and that Back returns to."""


class VirtualApp(ABC):
    """A screen is a method that returns a view of `data`; it is called afresh for every look."""

    name: ClassVar[str]
    package: ClassVar[str]
    icon: ClassVar[str]
    colour: ClassVar[str]
    single_activity: ClassVar[bool] = False

    def __init__(self, system: "System") -> None:
        self.system = system
        self.data = self.initial_data()
        self.stack: list[OpenScreen] = []
        self.open_screen = OpenScreen("home")
        """The screen being drawn, or the one that was just touched."""

    def initial_data(self) -> Data:
        """What the app has saved on a new phone. Nothing in it may change by itself."""
        return {}

    @abstractmethod
    def home(self) -> Page:
        """The first screen."""

    @property
    def busy(self) -> bool:
        """Whether the app is loading the processor."""
        return False

    def view(self, open_screen: OpenScreen) -> View:
        self.open_screen = open_screen
        view: View = getattr(self, open_screen.screen)(*open_screen.arguments)
        return view

    # Moving about

    def open(self, screen: str, *arguments: Hashable) -> None:
        if self.stack:
            self.stack[-1].keyboard = False
        self.stack.append(OpenScreen(screen, arguments))

    def replace(self, screen: str, *arguments: Hashable) -> None:
        """Open a screen in place of this one, so that Back does not return here."""
        self.stack[-1] = OpenScreen(screen, arguments, caller=self.stack[-1].caller)

    def close(self) -> None:
        caller = self.stack.pop().caller
        if caller or not self.stack:
            self.system.bring_forward(caller or "launcher")

    def up(self) -> None:
        """Unlike Back, Up never leaves the app."""
        self.stack.pop()
        if not self.stack:
            self.open("home")

    def restart(self) -> None:
        """Close everything above the first screen."""
        self.stack[:] = [each for each in self.stack[:1] if each.screen == "home"] or [
            OpenScreen("home")
        ]

    def select_tab(self, index: int) -> None:
        self.open_screen.tab, self.open_screen.focus, self.open_screen.keyboard = index, "", False

    def launch(self, key: str, screen: str = "", *arguments: Hashable) -> None:
        """Open another app: where it was left, or at one of its screens."""
        if screen:
            open_screen = OpenScreen(screen, arguments, caller=self.system.front)
            self.system.apps[key].stack.append(open_screen)
        self.system.bring_forward(key)

    def nothing(self) -> None:
        return

    def toast(self, text: str) -> None:
        self.system.show_toast(text)

    # Fields and other drafts

    def field(
        self, key: str, hint: str, initial: str = "", *, autofocus: bool = False, **options: Any
    ) -> Field:
        if key not in self.open_screen.draft:
            self.open_screen.draft[key] = initial
            if autofocus:
                self.focus(key)
        return Field(
            key, hint, self.open_screen.draft[key], self.open_screen.focus == key, **options
        )

    def focus(self, key: str) -> None:
        self.open_screen.focus, self.open_screen.keyboard = key, True

    def hide_keyboard(self) -> None:
        self.open_screen.keyboard = False

    def typed(self, key: str) -> str:
        return str(self.open_screen.draft.get(key, "")).strip()

    def draft(self, key: str, value: Hashable) -> None:
        """Note an unsaved choice on the page in front."""
        self.stack[-1].draft[key] = value

    # Saved data

    def put(self, key: str, value: Hashable) -> None:
        self.data[key] = value

    def item(self, table: str, id: int) -> Data:
        found: Data = next(each for each in self.data[table] if each["id"] == id)
        return found

    def add(self, table: str, **values: Any) -> int:
        id: int = max((each["id"] for each in self.data[table]), default=0) + 1
        self.data[table].append({"id": id, **values})
        return id

    def update(self, table: str, id: int, key: str, value: Hashable) -> None:
        self.item(table, id)[key] = value

    def remove(self, table: str, id: int) -> None:
        """Delete an item, and return to the first screen since others may be showing it."""
        self.data[table].remove(self.item(table, id))
        self.restart()

    # Ready-made rows and screens

    def switch(self, title: str, key: str, summary: str = "", icon: str = "") -> Row:
        on = self.data[key]
        return Row(title, summary, do(self.put, key, not on), checked=on, icon=icon)

    def choice(self, title: str, key: str, *options: str, icon: str = "") -> Row:
        """A row that opens a list of options, of which one is saved under `key`."""
        return Row(title, self.data[key], go(self.options, title, key, options), icon=icon)

    def cycle(self, title: str, key: str, *options: str) -> Row:
        """A row that looks like any other, but steps to the next value when tapped."""
        following = dict(pairwise(options)).get(self.data[key], options[0])
        return Row(title, self.data[key], do(self.put, key, following))

    def options(self, title: str, key: str, options: tuple[str, ...]) -> Dialog:
        return Dialog(title, radios(options, self.data[key], do(self.put, key)))

    def confirm(self, title: str, message: str, verb: str, call: Call) -> Dialog:
        return Dialog(title, (Text(message, id="android:id/message"),), (verb, call))

    def ask(self, title: str, hint: str, initial: str, call: Call) -> Dialog:
        """A dialog with one field, whose text `call` gets as one more argument."""
        entry = self.field("edit", hint, initial, autofocus=True, submit=do(self.answer, call))
        return Dialog(title, (entry,), ("OK", do(self.answer, call)))

    def answer(self, call: Call) -> None:
        if self.typed("edit"):
            getattr(self, call.method)(*call.arguments, self.typed("edit"))

    def article(self, title: str, *paragraphs: str) -> Page:
        return Page(title, tuple(map(Text, paragraphs)))


def radios(options: Iterable[str], chosen: str, call: Call) -> tuple[Row, ...]:
    """A single-choice list. `call` gets the option as one more argument."""
    return tuple(
        Row(
            option,
            tap=Call(call.method, (*call.arguments, option)),
            checked=option == chosen,
            mark="RadioButton",
        )
        for option in options
    )


def table(columns: str, *rows: tuple[Any, ...]) -> list[Data]:
    """Items with ids from 1, from the names of their columns and a tuple for each."""
    names = columns.split()
    return [{"id": id, **dict(zip(names, row, strict=True))} for id, row in enumerate(rows, 1)]
