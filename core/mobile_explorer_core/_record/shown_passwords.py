"""Where a screen shows a password, and pictures with those places painted over."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import cast

import numpy as np

from mobile_explorer_core._basics.errors import CaptureError
from mobile_explorer_core._basics.password_words import names_password
from mobile_explorer_core._record.details import TREE
from mobile_explorer_core._record.events import Event
from mobile_explorer_core._record.named_blobs import named_blobs
from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.tape import nested
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import Bounds, Node

#: Left, top, right and bottom as shares of the screen, since a prompt's picture may be smaller.
Box = tuple[float, ...]

#: A colour that an app is unlikely to have, so that a replay can tell where it lies.
PAINT = (112, 128, 156)

_SHORTEST = 4
#: How far JPEG shifts a colour, and the side of the smallest patch, in a frame's small copy.
_NOISE, _PATCH = 5, 5


def is_password(shown: str) -> bool:
    """Of what a password field shows. An empty one may give its hint as its text."""
    return len(shown) >= _SHORTEST and not ("•" in shown or " " in shown or names_password(shown))


def boxes_showing(screen: Screen, secrets: Iterable[str]) -> tuple[Box, ...]:
    fields = [each for each in screen.elements if each.role == "input" and each.password]
    bounds = [each.bounds for each in fields if is_password(each.value)]
    if fields:
        # An element has dots for such a node's text, whatever the screen has.
        nodes = (node for window in screen.windows for node in window.walk())
        bounds += [node.bounds for node in nodes if node.password and is_password(node.text)]
    if known := frozenset(secrets):
        bounds += [x.bounds for x in screen.elements if x.role == "input" and x.value in known]
        bounds += [x for window in screen.windows for x in _showing(window, _finder(known))]
    return _shares(bounds, screen.size)


def pictures_showing(
    events: Sequence[Event], blobs: Blobs, secrets: Iterable[str]
) -> Iterator[tuple[str, tuple[Box, ...]]]:
    """Of a stored run. As when it was recorded, a new picture is taken for the latest screen."""
    refs = [getattr(event, "screen", None) for event in events]
    holds_one, by_tree = _finder(frozenset(secrets)), dict[str, tuple[Box, ...]]()
    for tree, size in {(ref.tree, ref.size) for ref in refs if ref and ref.tree}:
        windows = nested(TREE.load(blobs, tree).nodes)
        by_tree[tree] = _shares([x for each in windows for x in _showing(each, holds_one)], size)
    if not any(by_tree.values()):
        return
    named, boxes = set[str](), tuple[Box, ...]()
    for event, ref in zip(events, refs, strict=True):
        boxes = by_tree.get(ref.tree, ()) if ref else boxes
        for sha, kind in named_blobs(event, blobs):
            if kind is None and boxes and sha not in named:
                yield sha, boxes
            named.add(sha)


def painted_over(frame: Frame, boxes: tuple[Box, ...]) -> Frame:
    try:
        image = frame.image()
    except CaptureError:
        return frame
    for box in boxes:
        left, top, right, bottom = (round(x * image.size[n % 2]) for n, x in enumerate(box))
        image.paste(PAINT, (left, top, right, bottom))
    return Frame.from_image(image)


def painted_places(frame: Frame) -> list[Bounds]:
    """Each with a margin, where JPEG has blurred its edge."""
    from scipy import ndimage

    is_paint = (np.abs(frame.colours.astype(np.int16) - PAINT) <= _NOISE).all(axis=2)
    patches, _ = ndimage.label(ndimage.binary_opening(is_paint, np.ones((_PATCH, _PATCH), bool)))
    scale = frame.size[0] / is_paint.shape[1]
    corners = (
        (x.start - _PATCH, y.start - _PATCH, x.stop + _PATCH, y.stop + _PATCH)
        for y, x in ndimage.find_objects(patches)
    )
    return [cast(Bounds, tuple(round(edge * scale) for edge in each)) for each in corners]


@lru_cache(maxsize=1)
def _finder(secrets: frozenset[str]) -> Callable[[str], bool]:
    search = SecretSearch({each for each in secrets if len(each) >= _SHORTEST})
    return lambda text: len(text) >= _SHORTEST and search.mask(text) != text


def _showing(node: Node, holds_one: Callable[[str], bool]) -> list[Bounds]:
    """A row's description repeats the texts within it, which are where the words stand."""
    within = [bounds for child in node.children for bounds in _showing(child, holds_one)]
    shows = holds_one(node.text) or (not within and holds_one(node.description))
    return [*within, node.bounds] if shows else within


def _shares(bounds: list[Bounds], size: tuple[int, int]) -> tuple[Box, ...]:
    return tuple(tuple(edge / size[n % 2] for n, edge in enumerate(x)) for x in bounds)
