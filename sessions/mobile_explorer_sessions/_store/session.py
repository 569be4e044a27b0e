"""Reads a session file."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, cast

from sqlalchemy import bindparam, func, select

from mobile_explorer_core._analysis.summary import Summary, summarise
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.annotations import Annotations, KeptAnswer
from mobile_explorer_core._record.events import Event, Noted, Outcome, RunStarted
from mobile_explorer_core._record.state import RunState, fold
from mobile_explorer_sessions._store import payloads, schema, side_files
from mobile_explorer_sessions._store.annotations import read_annotations, read_rechecks
from mobile_explorer_sessions._store.database import damaged, refusing, too_new
from mobile_explorer_sessions._store.event_checks import EventChecker
from mobile_explorer_sessions._store.opening import ready, real_path
from mobile_explorer_sessions._store.session_file import check_tables, read_blob, reading
from mobile_explorer_sessions._store.shared_values import Sharer

_BATCH = 2000
_BATCH_BYTES = 16_000_000

_events = schema.events.c
_EVENT_ROWS = select(_events.seq, _events.version, _events.payload)
_FROM = _EVENT_ROWS.where(_events.seq >= bindparam("start")).order_by(_events.seq).limit(_BATCH)
_LAST_SEQ = select(func.max(_events.seq))
_ABOUT = select(schema.about).limit(1)


class Session:
    """A recorded run, which another process may still be writing.

    Any thread may use it. It raises UsageError for a file that it cannot read.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self._checker = EventChecker()
        self._checking = threading.Lock()
        with ExitStack() as stack:
            self._file = stack.enter_context(ready(real_path(path)))
            with refusing(self.path):
                self._lacks_log = side_files.lacks_log(self._file)
            with reading(self._file) as connection:
                check_tables(connection, self.path)
                last = connection.execute(_LAST_SEQ).scalar() or 0
            if not isinstance(last, int) or last >= schema.MAX_EVENTS:
                raise UsageError(f"{self.path} has over {schema.MAX_EVENTS:,} events: too many.")
            self._held = stack.pop_all()

    @property
    def live(self) -> bool:
        """Whether its writer is still at work. Ask before reading, so as to miss no last event."""
        return side_files.writer_alive(self._file)

    @property
    def title(self) -> str:
        """The name that it was given, if any."""
        return self._about()[0]

    @property
    def goal(self) -> str:
        with reading(self._file) as connection:
            row = connection.execute(_EVENT_ROWS.where(_events.seq == 0)).first()
        first = row and _parse_row(self.path, row)
        return first.goal if isinstance(first, RunStarted) else ""

    @property
    def notes(self) -> str:
        return self._about()[1]

    @property
    def rewrites(self) -> int:
        """Rises when the writer masks a password. Events read before that are out of date."""
        return self._about()[2]

    def events(self, start: int = 0) -> list[Event]:
        """Those recorded so far, from the one whose `seq` is `start`."""
        with self._checking:
            read = self._read(0 if self._lacks_log else min(max(start, 0), self._checker.seq))
            return [event for event in read if event.seq >= start]

    def state(self) -> RunState:
        """The run so far, step by step."""
        with self._checking:
            return fold(self._read(0))

    def summary(self) -> Summary:
        """What `show` prints."""
        live = self.live
        return summary_of(self.state(), live)

    def annotations(self) -> Annotations:
        """Its verdict, tags, task, and the actions that are marked as right."""
        with reading(self._file) as connection:
            return read_annotations(connection, self.path)

    def kept_answers(self) -> list[KeptAnswer]:
        """What rechecks got from their models, oldest first."""
        with reading(self._file) as connection:
            return read_rechecks(connection, self.path)

    def blob(self, sha: str) -> bytes:
        """A picture or a JSON detail that an event names."""
        return read_blob(self._file, sha)

    def close(self) -> None:
        # Our own reading may have kept the writer from removing its log.
        if side_files.present(self._file) and not self.live:
            side_files.recover(self._file)
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, start: int) -> Iterator[Event]:
        sharer, event = Sharer(), None
        while rows := self._rows(start):
            for row in rows:
                event = _parse_row(self.path, row)
                try:
                    if not start == row[0] == event.seq:
                        raise ValueError("is missing or out of order")
                    if start == self._checker.seq:
                        self._checker.check(event)
                except ValueError as error:
                    raise damaged(self.path, f"event {start} {error}") from error
                sharer.share(event)
                start += 1
                yield event
        if self._lacks_log and not (event and event.type == "run_finished"):
            message = (
                f"Its log, {self.path.name}-wal, is missing, and with it whatever happened after "
                "this. Copy that file too, from where the run was recorded."
            )
            step, time, wall = (event.step, event.time, event.wall) if event else (0, 0.0, 0.0)
            yield Noted(seq=start, step=step, time=time, wall=wall, kind="warning", message=message)

    def _rows(self, start: int) -> list[Sequence[Any]]:
        rows: list[Sequence[Any]] = []
        size = 0
        with (
            reading(self._file) as connection,
            connection.execute(_FROM, {"start": start}) as found,
        ):
            # The driver's own rows come twice as fast.
            for row in iter(found.cursor.fetchone, None):
                rows.append(row)
                size += len(str(row[2]))
                if size > _BATCH_BYTES:
                    break
        return rows

    def _about(self) -> tuple[str, str, int]:
        with reading(self._file) as connection:
            return _parse_about(self.path, connection.execute(_ABOUT).first())


def summary_of(state: RunState, live: bool) -> Summary:
    """Only the file's writer tells a run that goes on from one that was interrupted."""
    summary = summarise(state)
    running = live and state.finished is None
    return replace(summary, outcome=cast(Outcome, "running")) if running else summary


def _parse_row(path: Path, row: Sequence[Any]) -> Event:
    seq, version, payload = row
    if not (isinstance(version, int) and version >= 1 and isinstance(payload, str)):
        raise damaged(path, f"event {seq} cannot be read")
    if version > payloads.current_version():
        raise too_new(path)
    if len(payload) > schema.MAX_EVENT_BYTES:
        raise damaged(path, f"event {seq} is over {schema.MAX_EVENT_BYTES // 10**6} MB")
    try:
        return payloads.load(payload, version)
    except ValueError as error:
        raise damaged(path, f"event {seq} cannot be read") from error


def _parse_about(path: Path, row: Sequence[Any] | None) -> tuple[str, str, int]:
    match tuple(row or ()):
        case (str(title), str(notes), int(rewrites)):
            return title[: schema.MAX_NOTES], notes[: schema.MAX_NOTES], rewrites
    raise damaged(path, "its title and notes cannot be read")
