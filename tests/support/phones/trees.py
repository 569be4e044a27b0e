"""Small accessibility trees, and a phone that shows one."""

from PIL import Image

from mobile_explorer_core import Device, DeviceInfo, Frame, Node, Screen
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._screens.layers import sort_windows

BLANK = Frame.from_image(Image.new("RGB", (1080, 2400), "white"))


def button(label, where, *children, **more):
    """`where` is its bounds, or the top of a full-width row."""
    bounds = (0, where, 1080, where + 170) if isinstance(where, int) else where
    return Node("android.widget.Button", bounds, label, clickable=True, children=children, **more)


def text(label, bounds, **more):
    return Node("android.widget.TextView", bounds, label, **more)


def group(bounds, *children, **more):
    return Node("android.widget.FrameLayout", bounds, children=children, **more)


def window(package, bounds, *children):
    return group(bounds, *children, package=package)


def screen_of(*windows):
    return Screen(BLANK, windows, sort_windows(windows, BLANK.size).package)


def page(*children):
    return screen_of(window("app", (0, 0, 1080, 2400), *children))


class StillPhone(Device):
    """Passes for a real phone, always shows one screen, and keeps what it is sent."""

    info = DeviceInfo("Still phone")

    def __init__(self, screen):
        self.screen, self.sent, self.clock = screen, [], VirtualClock()

    def capture(self):
        self.clock.sleep(0.25)
        return self.screen

    def perform(self, action):
        self.sent.append(action)


class PagedPhone(StillPhone):
    """Pages of rows, from the first on. A row opens the page of its name, if there is one.

    "?Name" is a switch, and "=Words" is plain text.
    """

    def __init__(self, pages, titles=None):
        super().__init__(None)
        self.pages, self.titles = pages, titles or {}
        self.stack, self.on = [next(iter(pages))], set()

    def capture(self):
        name = self.stack[-1]
        rows = [self._row(row, 500 + 200 * at) for at, row in enumerate(self.pages[name])]
        self.screen = page(text(self.titles.get(name, name), (40, 120, 600, 200)), *rows)
        return super().capture()

    def perform(self, action):
        super().perform(action)
        if action.kind == "back":
            self.stack = self.stack[:-1] or self.stack
        elif action.kind == "tap":
            row = self.pages[self.stack[-1]][(action.point[1] - 500) // 200]
            self.stack += [row] if row in self.pages else []
            self.on ^= {row} if row.startswith("?") else set()

    def _row(self, row, top):
        if row.startswith("="):
            return text(row[1:], (0, top, 1080, top + 170))
        return button(row.lstrip("?"), top, checkable=row.startswith("?"), checked=row in self.on)
