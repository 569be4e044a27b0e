"""Small accessibility trees, and a phone that shows one."""

from PIL import Image

from mobile_explorer_core import Device, DeviceInfo, Frame, Node, Screen
from mobile_explorer_core._clock import VirtualClock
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
