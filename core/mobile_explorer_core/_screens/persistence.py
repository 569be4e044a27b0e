"""What only a series of looks can tell: which windows stay above the app."""

from dataclasses import replace

from mobile_explorer_core._screens.layers import SYSTEM_UI, could_be_overlay
from mobile_explorer_core._screens.screen import Screen

#: A banner goes within about five seconds, and the volume panel within three.
LASTING_SECONDS = 12.0


class Persistence:
    def __init__(self) -> None:
        self._lasting: frozenset[str] | None = None
        self._since: dict[str, float] = {}

    def apply(self, screen: Screen, now: float) -> Screen:
        """The screen, knowing which of its windows have been there all along."""
        if screen.tree_problem:
            return screen
        layers = screen.layers
        overlays = {each.package for each in layers.overlays}
        # A dialog waits for an answer however long that takes.
        pop_ups = () if layers.dialog else layers.pop_ups
        above = overlays | {each.package for each in pop_ups if could_be_overlay(each, screen.size)}
        self._since = {package: self._since.get(package, now) for package in above}
        stayed = {package for package in above if now - self._since[package] >= LASTING_SECONDS}
        self._lasting = frozenset(stayed).union(
            overlays if self._lasting is None else self._lasting
        )
        return replace(screen, lasting=self._lasting) if self._lasting else screen


def without_stale_tree(screen: Screen) -> Screen:
    """A tree is stale if its page is another app's, or from before the phone was turned."""
    layers, (width, height) = screen.layers, screen.size
    for left, top, right, bottom in (window.bounds for window in layers.front):
        too_large = right > width or bottom > height
        if left == top == 0 and too_large and right <= height and bottom <= width:
            return replace(screen, tree_problem="The accessibility tree lies across the picture.")
    packages = {window.package for window in screen.windows if window not in layers.overlays}
    if layers.floating or layers.package in ("", SYSTEM_UI) or screen.package in ("", *packages):
        return screen
    problem = f"The accessibility tree is {layers.package}'s, while {screen.package} is in front."
    return replace(screen, tree_problem=problem)
