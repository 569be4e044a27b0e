"""Fields that show a password, and pictures with those fields painted over."""

from collections.abc import Collection

from mobile_explorer_core._basics.errors import CaptureError
from mobile_explorer_core._basics.password_words import names_password
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen

#: Left, top, right and bottom as shares of the screen, since a prompt's picture may be smaller.
Box = tuple[float, ...]

_SHORTEST = 4


def is_password(shown: str) -> bool:
    """Of what a password field shows. An empty one may give its hint as its text."""
    return len(shown) >= _SHORTEST and not ("•" in shown or " " in shown or names_password(shown))


def boxes_showing(screen: Screen, secrets: Collection[str]) -> tuple[Box, ...]:
    fields = [each for each in screen.elements if each.role == "input" and each.value]
    bounds = [
        x.bounds for x in fields if x.value in secrets or (x.password and is_password(x.value))
    ]
    if any(each.password for each in fields):
        # An element has dots for such a node's text, whatever the screen has.
        nodes = (node for window in screen.windows for node in window.walk())
        bounds += [node.bounds for node in nodes if node.password and is_password(node.text)]
    return tuple(tuple(edge / screen.size[n % 2] for n, edge in enumerate(x)) for x in bounds)


def painted_over(frame: Frame, boxes: tuple[Box, ...]) -> Frame:
    try:
        image = frame.image()
    except CaptureError:
        return frame
    for box in boxes:
        left, top, right, bottom = (round(x * image.size[n % 2]) for n, x in enumerate(box))
        image.paste("gray", (left, top, right, bottom))
    return Frame.from_image(image)
