"""The phone's windows, and whether they can be believed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.adb.connection import CallError, Connection
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.layers import SYSTEM_UI, sort_windows
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_core._screens.tree import MAX_DEPTH, Node, area, nodes_in, read_xml

#: The package given to the window of the person's keyboard, whose own may not say what it is.
KEYBOARD = "android.inputmethodservice"

# The phone cuts a deeper tree off without a word. Asking for more than we take makes that show.
_DEPTH = MAX_DEPTH + 1
#: `uiautomator dump` gives up on a moving screen after ten seconds.
_COMMAND_SECONDS = 10.0


@dataclass(frozen=True, slots=True)
class Tree:
    windows: tuple[Node, ...] = ()
    """Largest first."""
    problem: str = ""

    @classmethod
    def of(cls, windows: Iterable[Node]) -> "Tree":
        """In an order that does not depend on the one in which they came."""
        ordered = tuple(sorted(windows, key=lambda w: (-area(w.bounds), w.bounds, w.package)))
        return cls(ordered, "" if ordered else "The accessibility tree is empty.")

    def beside(self, frame: Frame) -> Screen:
        """The screen that this makes with a picture. A tree that does not fit it is left out."""
        if problem := self.problem or _misfit(self.windows, frame.size):
            return Screen(frame, tree_problem=problem)
        if not (package := sort_windows(self.windows, frame.size).package):
            problem = "The accessibility tree holds only the system bars."
        return Screen(frame, self.windows, package, tree_problem=problem)


def dump_tree(connection: Connection, keyboard: str) -> Tree:
    """One dump. `keyboard` is the package of the person's keyboard."""
    if connection.without_service:
        return dump_by_command(connection, keyboard)
    try:
        xml = connection.call("dumpWindowHierarchy", False, _DEPTH)
    except CallError as error:
        return Tree(problem=f"No accessibility tree came. {error}")
    return read_tree(xml if isinstance(xml, str) else "", keyboard)


def dump_by_command(connection: Connection, keyboard: str) -> Tree:
    """With no service. It has only the active window, and waits for the screen to be still."""
    # To the terminal, so that what the screen says is never in a file on the phone.
    said = connection.shell("uiautomator", "dump", "/dev/tty", lasts=_COMMAND_SECONDS)
    if found := re.search(r"<hierarchy\b.*</hierarchy>", said, re.DOTALL):
        return read_tree(found[0], keyboard)
    moving = ", as the screen keeps moving" if "idle state" in said else ""
    return Tree(problem=f"`uiautomator dump` gave no accessibility tree{moving}.")


def read_tree(xml: str, keyboard: str = "") -> Tree:
    """The active display's windows."""
    try:
        root = read_xml(xml if xml.strip() else "<hierarchy/>")
        root[:] = [window for window in root if window.get("display-id", "0") == "0"]
        windows = nodes_in(root)
    except UsageError:
        # Not the parser's own words, which may quote what is on the screen.
        return Tree(problem="The accessibility tree is unreadable, or too large.")
    # With no other app about, the keyboard's package is an app itself: its settings.
    if keyboard and any(each.package not in (keyboard, SYSTEM_UI) for each in windows):
        windows = tuple(
            replace(each, package=KEYBOARD) if each.package == keyboard else each
            for each in windows
        )
    return Tree.of(windows)


def _misfit(windows: tuple[Node, ...], size: tuple[int, int]) -> str:
    width, height = size
    right = max(window.bounds[2] for window in windows)
    bottom = max(window.bounds[3] for window in windows)
    # Bounds are clipped to the display, so a tree from before a turn can also be a square.
    falls_short = any(window.bounds[:2] == (0, 0) for window in windows) and (
        right < 0.8 * width or right == bottom < 0.8 * height
    )
    if right > width or bottom > height or falls_short:
        return (
            f"The accessibility tree spans {right}×{bottom} but the picture is {width}×{height}, "
            "as when the phone turns or unfolds."
        )
    return ""
