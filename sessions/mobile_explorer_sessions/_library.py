"""The sessions in a folder: listing, searching and tidying them."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from send2trash import send2trash
from sqlalchemy import bindparam, or_, select

from mobile_explorer_core._errors import UsageError
from mobile_explorer_core._record import events as ev
from mobile_explorer_sessions._store import schema, side_files
from mobile_explorer_sessions._store.creation import library_folder
from mobile_explorer_sessions._store.database import damaged, refusing
from mobile_explorer_sessions._store.editing import edit
from mobile_explorer_sessions._store.event_checks import check_values
from mobile_explorer_sessions._store.opening import ready, real_path
from mobile_explorer_sessions._store.session import ABOUT, EVENT_ROWS, parse_about, parse_row
from mobile_explorer_sessions._store.session_file import check_tables, identify, reading

_events = schema.events.c
_steps = select(_events.seq).where(_events.type == bindparam("step", "step_started"))
#: The first and the last event, and the first and the last step, say all that a list shows.
_LANDMARKS = EVENT_ROWS.where(
    or_(
        *(
            _events.seq == rows.order_by(order).limit(1).correlate(None).scalar_subquery()
            for rows in (select(_events.seq), _steps)
            for order in (_events.seq, _events.seq.desc())
        )
    )
).order_by(_events.seq)


@dataclass(frozen=True, slots=True)
class LibraryEntry:
    path: Path
    outcome: ev.Outcome | Literal["running", "unreadable"]
    started: float
    """Seconds since the Unix epoch."""
    size: int
    """In bytes."""
    title: str = ""
    notes: str = ""
    goal: str = ""
    problem: str = ""
    """Why the file is unreadable."""
    steps: int = 0
    seconds: float = 0.0
    agent: str = ""
    model: str = ""
    device: str = ""
    simulated: bool = False
    fork_step: int = 0
    """For a fork, the first step that it took anew."""
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.title or self.goal or self.path.stem

    def matches(self, search: str) -> bool:
        """Whether every word is somewhere in what describes it, in any letter case."""
        own = (self.title, self.notes, self.goal, self.outcome, self.path.name)
        text = " ".join((*own, self.agent, self.model, self.device)).casefold()
        return all(word in text for word in search.casefold().split())


class Library:
    """The sessions in `folder`, by default the user's own. It rereads only files that changed."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = library_folder() if folder is None else Path(folder).expanduser()
        self._known: dict[str, tuple[tuple[int, int], LibraryEntry]] = {}

    def entries(
        self,
        search: str = "",
        *,
        outcome: str | None = None,
        agent: str | None = None,
        model: str | None = None,
    ) -> list[LibraryEntry]:
        """Newest first. `model` may be part of a name."""
        found = [
            entry
            for entry in self._scan()
            if entry.matches(search)
            and (not outcome or entry.outcome == outcome)
            and (not agent or entry.agent.casefold() == agent.casefold())
            and (not model or model.casefold() in entry.model.casefold())
        ]
        return sorted(found, key=lambda entry: (entry.started, entry.path.name), reverse=True)

    def rename(self, path: str | os.PathLike[str], title: str) -> None:
        """Give it a name to show in place of its goal. The file keeps its own, which forks cite."""
        edit(real_path(path), "title", " ".join(title.split()))
        self._known.pop(Path(path).name, None)

    def annotate(self, path: str | os.PathLike[str], notes: str) -> None:
        """Replace a session's notes."""
        edit(real_path(path), "notes", notes)
        self._known.pop(Path(path).name, None)

    def delete(self, path: str | os.PathLike[str]) -> None:
        """Move a session to the system's trash."""
        path = Path(path).expanduser()
        if side_files.writer_alive(path):
            raise UsageError(f"{path} is still being recorded. Stop that run first.")
        with refusing(path, "move to the trash"):
            # A damaged session can go too, but nothing that is not a session even by its name.
            if path.suffix.lower() != schema.SUFFIX or not path.is_file():
                identify(path)
            if side_files.present(path):
                side_files.recover(path)
            for file in (path, *side_files.present(path)):
                send2trash(file)

    def _scan(self) -> list[LibraryEntry]:
        with refusing(self.folder):
            names = set(os.listdir(self.folder)) if self.folder.exists() else set()  # noqa: PTH208
        known = {}
        for name in names:
            if not name.lower().endswith(schema.SUFFIX):
                continue
            path = self.folder / name
            try:
                status = path.stat()
            except OSError:
                continue
            stamp, entry = self._known.get(name, (None, None))
            unsettled = any(name + ending in names for ending in side_files.ALL)
            now = (status.st_mtime_ns, status.st_size)
            if entry is None or stamp != now or unsettled or entry.outcome == "running":
                entry = _entry(LibraryEntry(path, "interrupted", status.st_mtime, status.st_size))
            known[name] = now, entry
        self._known = known
        return [entry for _, entry in known.values()]


def _entry(bare: LibraryEntry) -> LibraryEntry:
    try:
        return _read(bare)
    except UsageError as error:
        return replace(bare, outcome="unreadable", problem=str(error))


def _read(entry: LibraryEntry) -> LibraryEntry:
    path = real_path(entry.path)
    live = side_files.writer_alive(path)
    with ready(path) as file, reading(file) as connection:
        check_tables(connection, path)
        size = sum(each.stat().st_size for each in (path, *side_files.present(path, ("-wal",))))
        title, notes, _ = parse_about(path, connection.execute(ABOUT).first())
        events = [parse_row(path, row) for row in connection.execute(_LANDMARKS)]
    outcome: Literal["running", "interrupted"] = "running" if live else "interrupted"
    entry = replace(entry, outcome=outcome, size=size, title=title, notes=notes)
    for event in events:
        try:
            check_values(event)
        except ValueError as error:
            raise damaged(path, f"event {event.seq} {error}") from error
        if isinstance(event, ev.RunStarted):
            entry = replace(
                entry,
                started=event.wall,
                goal=event.goal,
                agent=str(event.settings.get("agent", "")),
                model=event.model.name,
                device=event.device.name,
                simulated=event.model.simulated or not event.device.real,
                fork_step=event.fork_step,
                settings=event.settings,
            )
        elif isinstance(event, ev.RunFinished):
            entry = replace(entry, outcome=event.outcome)
    if steps := [event for event in events if isinstance(event, ev.StepStarted)]:
        seconds = round(events[-1].time - steps[0].time, 3)
        entry = replace(entry, steps=steps[-1].step, seconds=seconds)
    return entry
