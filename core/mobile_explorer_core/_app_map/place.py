"""A screen as the map remembers it."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

from mobile_explorer_core._screens.element import Element, Role
from mobile_explorer_core._screens.screen import Screen

#: More than a screen shows, but for a web page or a keyboard of emoji.
MOST_CONTROLS = 150
#: Two views under one heading that share this much are one screen, changed.
RESEMBLANCE = 0.5
#: What using a list is called.
SCROLL = "(scroll down)"


@dataclass(frozen=True, slots=True)
class Control:
    """An element without its position, and without anything typed into it."""

    key: str
    role: Role
    label: str
    detail: str = ""
    checked: bool | None = None

    @property
    def text(self) -> str:
        return f"{self.label} {self.detail}".strip()

    @property
    def name(self) -> str:
        """What a route or a hint calls using it."""
        return SCROLL if self.role == "list" else self.label


@dataclass(frozen=True)
class Place:
    package: str
    key: str
    title: str
    heading: str
    """What two views of one screen share, whatever its content: its title, kind and open tab."""
    controls: tuple[Control, ...] = field(repr=False)

    @classmethod
    def of(cls, screen: Screen) -> "Place":
        if known := _PLACES.get(screen):
            return known
        tabs = [each.label for each in screen.open_tabs]
        heading = "|".join([screen.activity, screen.title, str(screen.layers.floating), *tabs])
        controls = tuple(
            Control(each.key, each.role, each.label, each.detail, each.checked)
            for each in screen.elements[:MOST_CONTROLS]
        )
        place = _PLACES[screen] = cls(screen.package, screen.key, screen.title, heading, controls)
        return place

    @cached_property
    def by_key(self) -> dict[str, Control]:
        return {control.key: control for control in self.controls}

    @cached_property
    def worth_naming(self) -> tuple[Control, ...]:
        """All but its title, its lists and what has no label."""
        # A tap on a row need not flip its switch, and the two have one name.
        switches = {each.label for each in self.controls if is_own_switch(each)}
        return tuple(
            each
            for each in self.controls
            if each.label and each.role != "list"
            if (each.role, each.label) != ("text", self.title)
            if is_own_switch(each) or each.label not in switches
        )

    @cached_property
    def wording(self) -> str:
        """All its labels, to search at once."""
        return "\n".join(control.label for control in self.controls).casefold()

    @cached_property
    def content(self) -> str:
        """Unlike `key`, it differs with every digit, value and switch."""
        return hashlib.sha256(repr((self.key, self.controls)).encode()).hexdigest()[:16]

    def says(self, text: str) -> bool:
        return any(each.role == "text" and each.label == text for each in self.controls)

    def likeness(self, other: "Place") -> float:
        """The overlap of two views under one heading."""
        alike = (self.package, self.heading) == (other.package, other.heading)
        return self.overlap(other) if alike else 0.0

    def overlap(self, other: "Place") -> float:
        """The share of their elements that two views have in common."""
        mine, theirs = self.by_key.keys(), other.by_key.keys()
        shared = len(mine & theirs)
        return shared / (len(mine) + len(theirs) - shared) if mine or theirs else 1.0


_PLACES: WeakKeyDictionary[Screen, Place] = WeakKeyDictionary()


def is_own_switch(control: Control | Element) -> bool:
    """One that can be tapped apart from its row, and is listed again under the row's name."""
    return control.checked is not None and control.detail == "switch"


def resembles(first: Screen, second: Screen) -> bool:
    return first.key == second.key or Place.of(first).likeness(Place.of(second)) >= RESEMBLANCE
