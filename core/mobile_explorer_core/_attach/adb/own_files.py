"""Which files on the phone are the agent's own, to write and remove without being asked."""

import posixpath
import re
from collections.abc import Callable

from mobile_explorer_core._devices.adb_server.meaning import OUTPUTS
from mobile_explorer_core._devices.adb_server.storage import tidy_path

#: Only adb and its tools can reach these.
_SCRATCH = ("/data/local/tmp/", "/tmp/")
_TOP = "/sdcard"
_LOOK = r"screen|shot|cap|dump|window|hierarchy|layout|(?<![a-z])(ui|view|te?mp)(?![a-z])"
_ENDING = r"\.(png|jpe?g|raw|xml)"
#: What lies at the top under a name of such words alone is left from an earlier run.
_LEFT_OVER = re.compile(rf"((ui|{_LOOK})[_-]?){{1,4}}\d?{_ENDING}", re.IGNORECASE)
#: With other words too it may be a person's, as "flu-shot.jpg" is, unless a look is saved there.
_LOOK_NAME = re.compile(rf"[\w.-]*({_LOOK})[\w.-]*{_ENDING}", re.IGNORECASE)
#: A shell may make other paths of one that holds these.
_EXPANDS = re.compile(r"[*?\[{~]")
_MAY_LEAD_UP = re.compile(r"\.\.|/\.[*?\[{]|\{.*\.")


class OwnFiles:
    def __init__(self, exists: Callable[[str], bool] = lambda path: True) -> None:
        self._exists = exists
        self._made: set[str] = set()

    def may_remove(self, path: str) -> bool:
        """Agents clear the way for a look, too."""
        folder, name = posixpath.split(tidy_path(path))
        is_look = folder == _TOP and name.endswith((".png", ".xml"))
        return self._is_own(path) or (is_look and self.may_write(path))

    def may_write(self, path: str, look: bool = False) -> bool:
        """A new file becomes its own: at the top, or anywhere for a screenshot or a tree."""
        folder, name = posixpath.split(tidy := tidy_path(path))
        if path in OUTPUTS or self._is_own(path) or f"{path.rstrip('/')}/" in _SCRATCH:
            return True
        placed = tidy.startswith(f"{_TOP}/") if look else folder == _TOP
        plain = path.startswith("/") and ".." not in path and not _EXPANDS.search(path)
        reused = look and folder == _TOP and _LOOK_NAME.fullmatch(name)
        if placed and plain and posixpath.splitext(name)[1] and (reused or not self._exists(path)):
            self._made.add(tidy)
        return plain and tidy in self._made

    def _is_own(self, path: str) -> bool:
        if not path.startswith("/") or _MAY_LEAD_UP.search(path):
            return False
        folder, name = posixpath.split(tidy := tidy_path(path))
        left_over = folder == _TOP and bool(_LEFT_OVER.fullmatch(name))
        return tidy.startswith(_SCRATCH) or tidy in self._made or left_over
