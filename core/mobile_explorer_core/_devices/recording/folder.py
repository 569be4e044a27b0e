"""The files of a DroidBot output folder. They may come from a stranger."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._screens.tree import MAX_TREE_BYTES, Bounds

MAX_FILES = 100_000
MAX_EVENT_BYTES = 1_000_000
MAX_JSON_BYTES_IN_ALL = 2_000_000_000
_PICTURES = (".png", ".jpg", ".jpeg")

_Model = TypeVar("_Model", bound=BaseModel)


class _View(BaseModel):
    bounds: tuple[tuple[int, int], tuple[int, int]] | None = None
    package: str | None = None


class _State(BaseModel):
    state_str: str
    foreground_activity: str | None = None
    views: list[_View] | None = None


class Input(BaseModel):
    event_type: str
    view: _View | None = None
    x: float | None = None
    y: float | None = None
    name: str | None = None
    direction: str | None = None
    text: str | None = None
    intent: str | None = None

    @property
    def bounds(self) -> Bounds | None:
        """What was touched: a view, or else a single pixel."""
        if self.view and self.view.bounds:
            return *self.view.bounds[0], *self.view.bounds[1]
        if self.x is not None and self.y is not None and abs(self.x) + abs(self.y) < 1e6:
            return int(self.x), int(self.y), int(self.x) + 1, int(self.y) + 1
        return None


class Event(BaseModel):
    event: Input
    tag: str = ""
    start_state: str | None = None
    stop_state: str | None = None

    @property
    def time(self) -> datetime | None:
        try:
            return datetime.strptime(self.tag, "%Y-%m-%d_%H%M%S")
        except ValueError:
            return None


@dataclass(frozen=True, slots=True)
class State:
    tree: Path
    picture: Path
    package: str


def read_folder(folder: Path) -> tuple[dict[str, State], list[Event | None]]:
    """The states by id, and the events in order, with None for each that cannot be read."""
    try:
        if not folder.is_dir():
            raise UsageError(f"There is no folder {folder}. Name a DroidBot output folder.")
        states, events = _listing(folder, "states"), _listing(folder, "events")
        texts = [
            path for name, path in (*states.items(), *events.items()) if name.endswith(".json")
        ]
        if sum(path.stat().st_size for path in texts) > MAX_JSON_BYTES_IN_ALL:
            raise UsageError(f"{folder} holds over 2 GB of JSON, too much to replay.")
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from error
    found: dict[str, State] = {}
    for id, state in _states(states):
        found.setdefault(id, state)
    if not found:
        raise UsageError(
            f"{folder} is not a DroidBot output folder: it has no readable "
            "states/state_*.json with a screenshot beside it."
        )
    names = (name for name in events if name.endswith(".json"))
    return found, [_parse(Event, events[name], MAX_EVENT_BYTES) for name in names]


def _listing(folder: Path, part: str) -> dict[str, Path]:
    """The ordinary files in a subfolder, in order, by their names in lower case."""
    root = folder.resolve()
    _check_inside(root / part, root)
    paths = list(islice((root / part).glob("*"), MAX_FILES + 1))
    if len(paths) > MAX_FILES:
        raise UsageError(f"{folder / part} holds over {MAX_FILES:,} files, too many to replay.")
    for path in paths:
        _check_inside(path, root)
    return dict(sorted((path.name.lower(), path) for path in paths if path.is_file()))


def _check_inside(path: Path, root: Path) -> None:
    if not Path(os.path.realpath(path)).is_relative_to(root):
        raise UsageError(f"{path} is a link out of the recording. Replace it with a copy.")


def _states(files: dict[str, Path]) -> Iterator[tuple[str, State]]:
    for name, path in files.items():
        if not (name.startswith("state_") and name.endswith(".json")):
            continue
        tag = name.removeprefix("state_").removesuffix(".json")
        picture = next(filter(None, (files.get(f"screen_{tag}{end}") for end in _PICTURES)), None)
        if picture and (state := _parse(_State, path, MAX_TREE_BYTES)):
            # The tree is surer than the activity, which is read a moment apart from it.
            package = state.views[0].package if state.views else None
            package = package or (state.foreground_activity or "").partition("/")[0]
            yield state.state_str, State(path, picture, package)


def _parse(model: type[_Model], path: Path, limit: int) -> _Model | None:
    try:
        if path.stat().st_size > limit:
            raise UsageError(f"{path} is over {limit // 10**6} MB, too large for a recording.")
        return model.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, ValidationError):
        return None
