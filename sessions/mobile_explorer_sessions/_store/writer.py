"""Records a run to a session file as it happens."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, func, literal_column, select

from mobile_explorer_core._basics.credentials import MASK, without_credentials
from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_core._basics.password_words import passwords_in
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.shown_passwords import Box, painted_over, pictures_showing
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_sessions._secrets.masking import Masker, typed_passwords
from mobile_explorer_sessions._store import annotations, payloads, schema, side_files
from mobile_explorer_sessions._store.creation import create
from mobile_explorer_sessions._store.database import FAILURES, connect, pragma, reason, refusing
from mobile_explorer_sessions._store.opening import real_path
from mobile_explorer_sessions._store.session_file import read_blob

# Under a virtual clock a step takes milliseconds, so only these are worth a commit of their own.
_MILESTONES = (ev.RunStarted, ev.StepStarted, ev.Paused, ev.RunFinished)
_MOST_PENDING_BYTES = 8_000_000

# Plain rows for the driver: building each from a statement would cost more than storing it.
_INSERT_EVENTS = "INSERT INTO events (seq, type, version, payload) VALUES (?, ?, ?, ?)"
_INSERT_BLOBS = "INSERT OR IGNORE INTO blobs (sha, data) VALUES (?, ?)"
_DELETE_BLOBS = "DELETE FROM blobs WHERE sha = ?"
_UPDATE_EVENTS = "UPDATE events SET payload = ? WHERE seq = ?"


class SessionWriter:
    """A new session file, to give an engine as its sink.

    One thread records. Any thread may call `blob`, also after `close`. Once a write has failed,
    every later one raises too, so that the file never has a gap.
    """

    def __init__(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        self.path = Path(path).expanduser().absolute()
        self._file = real_path(path)
        self._lock = threading.Lock()
        self._events: list[tuple[int, str, int, str]] = []
        self._blobs: dict[str, bytes] = {}
        self._pending_bytes = 0
        self._batching = False
        #: An import is given its name only once it is whole.
        self._is_draft = False
        self._failure = ""
        self.secrets: set[str] = set()
        """What has been concealed."""
        self._masker: Masker | None = None
        self._renamed: dict[str, str] = {}
        create(self._file, overwrite)
        try:
            with refusing(self.path, "write"):
                self._connection = connect(self._file, "mode=rw")
                # With a write-ahead log, this survives a power cut without a wait at each commit.
                pragma(self._connection, "synchronous = NORMAL")
        except UsageError:
            for made in (self._file, *side_files.present(self._file)):
                made.unlink()
            raise

    def put(self, sha: str, data: bytes) -> None:
        with self._writing():
            _check_size("A picture or a prompt", len(data), schema.MAX_BLOB_BYTES)
            if self._masker:
                name, data = self._masker.blob(sha, data, self._renamed)
                if name != sha:
                    self._renamed[sha] = name
                    sha = name
            self._blobs[sha] = data
            self._pending_bytes += len(data)
            if self._pending_bytes > _MOST_PENDING_BYTES:
                self._commit()

    def append(self, event: ev.Event) -> None:
        if isinstance(event, ev.RunFinished) and event.error:
            event = replace(event, error=without_credentials(event.error))
        with self._writing():
            payload = payloads.dump(event)
            if self._masker:
                payload = self._masker.document(payload, self._renamed)
            _check_size("An event", len(payload), schema.MAX_EVENT_BYTES)
            if event.seq >= schema.MAX_EVENTS:
                raise ExplorerError(f"A session holds at most {schema.MAX_EVENTS:,} events.")
            self._events.append((event.seq, event.type, payloads.current_version(), payload))
            if isinstance(event, ev.RunStarted):
                self._batching = event.virtual_time
                self._is_draft = event.driver == "import"
            if not self._batching or isinstance(event, _MILESTONES):
                self._commit()
            if isinstance(event, _MILESTONES) and not self._is_draft:
                # So that the file holds each finished step, should it be copied without its log.
                side_files.empty_log(self._connection)

    def annotate(self, *rows: annotations.Row) -> None:
        """Store a verdict, a tag or the like, with the passwords typed so far masked."""
        for _, _, payload in rows:
            for secret in passwords_in(payload or ""):
                self.conceal(secret)
        with self._writing():
            mask = self._masker.document if self._masker else lambda text, _: text
            masked = [(kind, key, text and mask(text, {})) for kind, key, text in rows]
            annotations.store(self._connection, masked)
            self._commit()

    def conceal(self, secret: str) -> None:
        """Mask `secret` in all that has been recorded so far, and in the text that follows."""
        if not secret.strip(MASK) or secret in self.secrets:
            return
        typed_passwords.add(secret)
        with self._writing():
            self._commit()
            # An earlier secret, such as a mistyped try, may have masked part of this one.
            stored_as = self._masker.text(secret) if self._masker else secret
            forms = [secret, stored_as] if stored_as.strip(MASK) else [secret]
            self.secrets.add(secret)
            self._masker = Masker(self.secrets)
            if self._rewrite(Masker(forms), self._paint(forms)):
                self._rebuild()

    def paint_over(self, pictures: Sequence[str], boxes: Sequence[Box]) -> None:
        """Replace stored pictures by copies with these places painted over."""
        with self._writing():
            self._commit()
            # It also gives later events the pictures' new names.
            self._masker = self._masker or Masker(())
            blobs, names = _Stored(self._connection), (self._renamed.get(x, x) for x in pictures)
            painted = {sha: painted_over(Frame(blobs.blob(sha)), tuple(boxes)) for sha in names}
            if self._rewrite(Masker(()), painted):
                self._rebuild()

    def blob(self, sha: str) -> bytes:
        try:
            return self._find(sha)
        except UsageError:
            # `conceal` may be renaming it.
            with self._lock:
                return self._find(sha)

    def close(self) -> None:
        """Leave one file. If the disk is too full for that, the next reader does it."""
        if self._connection.closed:
            return
        try:
            if not self._failure:
                with self._writing():
                    self._commit()
        finally:
            with self._lock:
                self._failure = f"{self.path} is closed."
                self._connection.rollback()
                side_files.fold_in(self._connection, patience=3)
                self._connection.close()
                side_files.release(self._file)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _find(self, sha: str) -> bytes:
        sha = self._renamed.get(sha, sha)
        pending = self._blobs.get(sha)
        return read_blob(self._file, sha) if pending is None else pending

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._lock:
            if self._failure:
                raise ExplorerError(self._failure)
            try:
                yield
            except ExplorerError as error:
                self._failure = str(error)
                raise
            except FAILURES as error:
                self._failure = (
                    f"Cannot record to {self.path}: {reason(error)}. Free some space on that disk."
                )
                self._connection.rollback()
                # The cause would print the rows, and they may hold a password.
                raise ExplorerError(self._failure) from None

    def _commit(self) -> None:
        if self._blobs:
            self._connection.exec_driver_sql(_INSERT_BLOBS, list(self._blobs.items()))
        if self._events:
            self._connection.exec_driver_sql(_INSERT_EVENTS, self._events)
        self._connection.commit()
        self._events, self._blobs, self._pending_bytes = [], {}, 0

    def _rebuild(self) -> None:
        """Replaced rows linger in free space and in the log until then."""
        self._connection.exec_driver_sql("VACUUM")
        pragma(self._connection, "wal_checkpoint(TRUNCATE)")

    def _paint(self, secrets: list[str]) -> dict[str, Frame]:
        """By its old name, each stored picture that showed one, painted over."""
        stored = self._connection.execute(select(schema.events.c.payload).order_by("seq"))
        events, blobs = [payloads.load(each) for (each,) in stored], _Stored(self._connection)
        return {
            sha: painted_over(Frame(blobs.blob(sha)), boxes)
            for sha, boxes in pictures_showing(events, blobs, secrets)
        }

    def _rewrite(self, masker: Masker, painted: dict[str, Frame]) -> bool:
        """Mask what is stored. Returns whether there was anything to mask."""
        execute, blobs, events = self._connection.execute, schema.blobs, schema.events
        renamed = {sha: frame.sha for sha, frame in painted.items() if frame.sha != sha}
        is_json = func.hex(func.substr(blobs.c.data, 1, 1)).in_(["7B", "5B"])
        # A piece was stored before whatever names it, and so is renamed before that.
        in_order = select(blobs).where(is_json).order_by(literal_column("rowid"))
        masked_blobs = [(frame.sha, frame.data) for frame in painted.values()]
        for sha, stored in execute(in_order):
            name, data = masker.blob(sha, stored, renamed)
            if name != sha:
                renamed[sha] = name
                masked_blobs.append((name, data))
        if renamed:
            self._connection.exec_driver_sql(_DELETE_BLOBS, [(sha,) for sha in renamed])
            self._connection.exec_driver_sql(_INSERT_BLOBS, masked_blobs)
        changed = [
            (masked, seq)
            for seq, payload in execute(select(events.c.seq, events.c.payload))
            if (masked := masker.document(payload, renamed)) != payload
        ]
        if changed:
            self._connection.exec_driver_sql(_UPDATE_EVENTS, changed)
        said = [
            (kind, key, masked)
            for kind, key, payload in execute(select(schema.annotations))
            if (masked := masker.document(payload, {})) != payload
        ]
        annotations.store(self._connection, said)
        title, notes, rewrites = execute(select(schema.about)).one()
        written = (masker.text(title), masker.text(notes))
        rewritten = bool(renamed or changed or said) or written != (title, notes)
        if rewritten:
            execute(schema.about.update().values((*written, rewrites + 1)))
        self._connection.commit()
        self._renamed = renamed | {old: renamed.get(new, new) for old, new in self._renamed.items()}
        return rewritten


class _Stored:
    """The blobs, for the thread that is writing them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def blob(self, sha: str) -> bytes:
        found = self._connection.execute(select(schema.blobs.c.data).filter_by(sha=sha))
        return bytes(found.scalar_one())


def _check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise ExplorerError(f"{what} is over {limit // 10**6} MB, too large to record.")
