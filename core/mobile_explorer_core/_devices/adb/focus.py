"""Which app has the focus, by the window manager's word rather than the tree's."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mobile_explorer_core._basics.errors import DeviceError
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Node

#: The section that names the focus: from Android 10, before it, and then the whole dump.
_SECTIONS: tuple[tuple[str, ...], ...] = (("displays",), ("windows",), ())
_COMPONENT = r"(?<![\w.])([A-Za-z][\w.]*)/([\w.$]+)"
# Bars, handles and floating balls are at most this share of the screen's longer side across.
_STRIP = 0.08


@dataclass(frozen=True, slots=True)
class Focus:
    package: str = ""
    """Empty if the phone does not say, or a window of the system's has the focus."""
    activity: str = ""
    problem: str = ""

    def check(self, screen: Screen) -> Screen:
        """The screen, without its tree if that is some other app's."""
        if screen.tree_problem:
            return screen
        if self.problem:
            return Screen(screen.frame, package=screen.package, tree_problem=self.problem)
        # A launcher's taskbar stays in the tree whichever app shows, so it proves nothing.
        windows = [each for each in screen.windows if not _is_strip(each, screen.size)]
        if not self.package or any(map(self._owns, windows or screen.windows)):
            return screen
        problem = f"The accessibility tree is {screen.package}'s, but {self.package} has the focus."
        return Screen(screen.frame, package=self.package, tree_problem=problem)

    def _owns(self, window: Node) -> bool:
        # Google's builds of system apps are renamed, but their classes and views may not be.
        return self.activity.startswith(f"{window.package}.") or any(
            node.package == self.package for node in window.walk()
        )


class FocusReader:
    """One shell command a look, once it has found which this phone answers."""

    def __init__(self, shell: Callable[..., str]) -> None:
        self._shell = shell
        self._sections = _SECTIONS
        self._answered = False

    def read(self) -> Focus:
        try:
            for section in self._sections:
                dump = self._shell("dumpsys", "window", *section)
                if "mCurrentFocus=" in dump:
                    self._sections, self._answered = (section,), True
                    return parse_focus(dump)
        except DeviceError:
            pass
        else:
            if not self._answered:
                self._sections = self._sections[:1]
                return Focus()
        return Focus(problem="The phone did not say which window has the focus.")


def parse_focus(dump: str) -> Focus:
    """From the output of `dumpsys window`, or of one of its sections."""
    # The whole dump begins with a copy of the state at the last "not responding".
    if (present := dump.find("WINDOW MANAGER POLICY STATE")) >= 0:
        dump = dump[present:]
    # Each display has a focus of its own, and inputs go to display 0.
    displays = re.split(r"Display: mDisplayId=(?=\d)", dump)[1:]
    dump = next((each for each in displays if each[0] == "0" and "mCurrentFocus=" in each), dump)
    titles = re.findall(r"mCurrentFocus=Window\{\S+ (?:u\d+ )?(.*)", dump)
    title = titles[0] if titles else ""
    found = re.match(_COMPONENT, title)
    # A menu is titled after its class, and between two windows none has the focus.
    if not title or title.lower().startswith(("popupwindow", "pop-up window")):
        found = re.search(rf"mFocusedApp=.*?{_COMPONENT}", dump)
    return Focus(found[1], found[2]) if found else Focus()


def _is_strip(window: Node, size: tuple[int, int]) -> bool:
    left, top, right, bottom = window.bounds
    return min(right - left, bottom - top) <= _STRIP * max(size)
