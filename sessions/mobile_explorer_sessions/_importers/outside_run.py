"""What the importers share: a run that is ready to be written, and stand-ins for what it lacks."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from PIL import Image

from mobile_explorer_core._record.events import DeviceInfo, RunStarted
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._screens.actions import Action, Point
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.screen import Screen
from mobile_explorer_sessions._store import annotations
from mobile_explorer_sessions._store.creation import make_way
from mobile_explorer_sessions._store.database import refusing
from mobile_explorer_sessions._store.drafts import drafting
from mobile_explorer_sessions._store.schema import SUFFIX
from mobile_explorer_sessions._store.writer import SessionWriter

USUAL_SIZE = (1080, 2400)
_FINGER = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}


@dataclass(frozen=True, slots=True)
class OutsideRun:
    name: str
    """What its source calls it."""
    content: str
    """Equal for the same run, wherever its files lie."""
    write: Callable[[SessionWriter], None]
    batch: str = ""
    """The name of the bundle or the folder that it came in."""

    @property
    def file_name(self) -> str:
        """The same at each import, which is how a run is known to be there already."""
        digest = hashlib.sha256(self.content.encode(errors="replace")).hexdigest()[:12]
        return re.sub(r"[\W_]+", "-", self.name)[:48].strip("-") + f"_{digest}{SUFFIX}"

    @property
    def tags(self) -> list[annotations.Row]:
        tag = self.batch.strip()[: annotations.MAX_TAG]
        return [annotations.tag_row(tag)] if tag else []

    def save(self, target: Path, overwrite: bool) -> Path:
        with refusing(target, "write"):
            make_way(target, overwrite)
        with drafting(target, overwrite) as draft, SessionWriter(draft, overwrite=True) as writer:
            self.write(writer)
            writer.annotate(*self.tags)
        return target


#: Reads one run. It raises UsageError if that run cannot be used, whatever the others are like.
Reader = Callable[[], OutsideRun]

_UNTIMED = "Times are made up, at one second for each model call and each action."


def imported_start(
    tool: str, goal: str, model: str, inferred: list[str], untimed: bool = False
) -> RunStarted:
    return RunStarted(
        goal=goal,
        settings={"agent": tool.lower()},
        device=DeviceInfo("unknown", note=f"imported from {tool}"),
        model=ModelInfo(model or "unknown", dialect="", takes_routes=False),
        virtual_time=True,
        inferred=(*inferred, _UNTIMED) if untimed else tuple(inferred),
        untimed=untimed,
        driver="import",
        unavailable={"fork": f"{tool} cannot be started from here."},
    )


@lru_cache(maxsize=2)
def grey_screen(size: tuple[int, int]) -> Screen:
    """Stands where a screenshot is missing."""
    return Screen(Frame.from_image(Image.new("RGB", size, "grey")))


def swipe_towards(direction: str, start: Point | None, size: tuple[int, int]) -> Action | None:
    """For a log that says which way the finger went, and not how far."""
    if direction not in _FINGER:
        return None
    (across, down), (width, height) = _FINGER[direction], size
    x, y = start or (width // 2, height // 2)
    return Action("swipe", (x, y), (x + across * width // 4, y + down * height // 5))
