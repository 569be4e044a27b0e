"""Brings the rows of a folder up to date, reading only the files that changed."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from mobile_explorer_core._analysis.causes.conduct import Conduct
from mobile_explorer_sessions._library import words
from mobile_explorer_sessions._library.entry import LibraryEntry, description
from mobile_explorer_sessions._library.index import Index, packed, stamp_of, unpacked
from mobile_explorer_sessions._library.reading import read_entry
from mobile_explorer_sessions._library.table import same_goal
from mobile_explorer_sessions._store import schema, side_files
from mobile_explorer_sessions._store.database import refusing

#: Told how many files have been read, and of how many. It may raise, to stop the work.
Progress = Callable[[int, int], None]

#: Files to a transaction. An interrupted first scan loses no more.
_BATCH = 100
#: A few passing runs are enough to show what a task needs.
MOST_PASSES = 8
_CONDUCT = TypeAdapter(Conduct)


@dataclass(frozen=True, slots=True)
class _Row:
    stamp: str
    entry: LibraryEntry
    description: str
    conduct: str
    """As JSON, which is read only if the run has to be held against others."""
    compared: bool = False
    """Its cause was worked out with passing runs."""


def sessions_within(folder: Path) -> Path:
    """Itself, unless it has none and is an experiment's, which keeps them one level down."""
    places = (folder, folder / "episodes", folder / "sessions")
    return next((each for each in places if _has_sessions(each)), folder)


def _has_sessions(folder: Path) -> bool:
    with suppress(OSError):
        return any(folder.glob(f"*{schema.SUFFIX}"))
    return False


class Scan:
    """One thread at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._rows: dict[str, _Row] = {}
        self._kept = Index.of(folder)
        # A run that goes on may yet mask a password, so its text stays off the disk. And a file
        # may be unreadable only for now.
        self._passing = Index()
        self._loaded = False
        self._seen: set[str] = set()
        """The files whose words the kept index may hold."""
        self._doubted: set[str] = set()
        self._waiting: list[Path] = []
        self._wanted = 0
        self._changed_goals: set[str] = set()

    def doubt(self, name: str) -> None:
        """Have this file read again. Any thread may call it."""
        self._doubted.add(name)

    def refresh(self, progress: Progress | None = None) -> None:
        self._waiting = []
        while self.advance(progress):
            pass

    def advance(self, progress: Progress | None = None) -> int:
        """Read one batch of the files that changed. Returns how many still wait."""
        if not self._waiting:
            # Names begin with the date, so the newest runs are listed first.
            self._waiting = self.stale()[::-1]
            self._wanted = len(self._waiting)
        read = []
        for done, path in enumerate(self._waiting[:_BATCH], self._wanted - len(self._waiting)):
            if progress:
                progress(done, self._wanted)
            with suppress(OSError):
                status = path.stat()
                read.append((stamp_of(status), *read_entry(path, status.st_mtime, status.st_size)))
        self._keep(read)
        del self._waiting[:_BATCH]
        if self._kept.lost:
            self._kept.lost, self._rows, self._waiting = False, {}, []
            return self.advance(progress)
        return len(self._waiting)

    def stale(self) -> list[Path]:
        """The files that have to be read. It drops their rows, and those of files now gone."""
        with refusing(self._folder):
            names = set(os.listdir(self._folder)) if self._folder.exists() else set()  # noqa: PTH208
        if not self._loaded:
            self._load()
        unsettled = {name.rpartition("-")[0] for name in names if name.endswith(side_files.ALL)}
        while self._doubted:
            unsettled.add(self._doubted.pop())
        current, stale = {}, []
        # macOS leaves a hidden "._" file beside each that it copies.
        shown = (name for name in names if not name.startswith("._"))
        for name in sorted(name for name in shown if name.lower().endswith(schema.SUFFIX)):
            try:
                stamp = stamp_of(os.stat(f"{self._folder}{os.sep}{name}"))  # noqa: PTH116
            except OSError:
                continue
            row = self._rows.get(name)
            if (
                row
                and row.stamp == stamp
                and name not in unsettled
                and row.entry.outcome != "running"
            ):
                current[name] = row
            else:
                stale.append(self._folder / name)
        for index in (self._kept, self._passing):
            index.update((), gone=self._rows.keys() - current.keys())
        self._kept.erase(self._seen - names)
        self._seen = {name for name in names if name.lower().endswith(schema.SUFFIX)}
        gone = (self._rows[name].entry for name in self._rows.keys() - current.keys())
        self._changed_goals.update(same_goal(entry.goal) for entry in gone)
        self._rows = current
        return stale

    def found(self, search: str = "") -> list[LibraryEntry]:
        self._compare_with_passes()
        rows = self._rows
        for term in words.terms(search):
            inside = self._kept.matching(term) | self._passing.matching(term)
            rows = {
                name: row for name, row in rows.items() if name in inside or term in row.description
            }
        if self._kept.lost:
            self.refresh()
            return self.found(search)
        return [row.entry for row in rows.values()]

    def passing(self, goal: str) -> list[Path]:
        """Of the files read so far, by name."""
        goal, entries = same_goal(goal), (row.entry for row in self._rows.values())
        return sorted(
            x.path for x in entries if x.verdict == "passed" and same_goal(x.goal) == goal
        )

    def _compare_with_passes(self) -> None:
        """A run's cause depends on the runs that passed its task, which come and go."""
        if not self._changed_goals:
            return
        runs: dict[str, list[_Row]] = {goal: [] for goal in self._changed_goals}
        self._changed_goals = set()
        for _, row in sorted(self._rows.items()):
            runs.get(same_goal(row.entry.goal), []).append(row)
        for rows in runs.values():
            passing = [row for row in rows if row.entry.verdict == "passed"][:MOST_PASSES]
            others = [row for row in rows if row.entry.verdict != "passed"]
            passes = [_CONDUCT.validate_json(row.conduct) for row in passing] if others else []
            for row in others:
                if passes or row.compared:
                    self._set_cause(row, passes)

    def _set_cause(self, row: _Row, passes: list[Conduct]) -> None:
        conduct = _CONDUCT.validate_json(row.conduct)
        cause = conduct.cause(passes)
        entry = replace(
            row.entry,
            cause=cause,
            first_wrong_step=cause.step if cause else None,
            needed_asking=conduct.needed_asking(passes),
        )
        words = row.description if entry == row.entry else description(entry)
        self._rows[entry.path.name] = _Row(row.stamp, entry, words, row.conduct, bool(passes))

    def _load(self) -> None:
        self._loaded = True
        for name, stamp, data in self._kept.rows():
            self._seen.add(name)
            # A row that another release wrote is read anew.
            with suppress(ValueError, TypeError, KeyError):
                self._add(stamp, *unpacked(data, self._folder / name))

    def _keep(self, read: list[tuple[str, LibraryEntry, Conduct, str]]) -> None:
        kept: list[tuple[str, str, bytes, str]] = []
        passing: list[tuple[str, str, bytes, str]] = []
        stored = [_CONDUCT.dump_json(each[2], exclude_defaults=True).decode() for each in read]
        for (stamp, entry, _, text), conduct in zip(read, stored, strict=True):
            rows = passing if entry.outcome in ("running", "unreadable") else kept
            rows.append((entry.path.name, stamp, packed(entry, conduct), text))
        self._kept.update(kept)
        self._passing.update(passing)
        for (stamp, entry, *_), conduct in zip(read, stored, strict=True):
            self._add(stamp, entry, conduct)

    def _add(self, stamp: str, entry: LibraryEntry, conduct: str) -> None:
        self._rows[entry.path.name] = _Row(stamp, entry, description(entry), conduct)
        self._changed_goals.add(same_goal(entry.goal))
