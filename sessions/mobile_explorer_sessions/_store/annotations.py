"""The rows of the `annotations` table: each a kind, a key and some JSON."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, select

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.annotations import (
    Annotations,
    Cause,
    KeptAnswer,
    RunVerdict,
    Suggestion,
)
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_sessions._store import schema
from mobile_explorer_sessions._store.database import damaged
from mobile_explorer_sessions._store.event_checks import check_action
from mobile_explorer_sessions._store.session_file import lacking_tables

T = TypeVar("T")
#: A kind, a key and a payload. Storing one with no payload removes it.
Row = tuple[str, str, str | None]

MAX_TAG = 100

_columns = schema.annotations.c
_OF_KIND = (
    select(_columns.key, _columns.payload)
    .where(_columns.kind == bindparam("kind"))
    .limit(schema.MAX_ANNOTATIONS)
)


@dataclass(frozen=True)
class _Kind(Generic[T]):
    name: str
    shape: TypeAdapter[T]

    def row(self, key: object, value: T | None) -> Row:
        if value is None:
            return self.name, str(key), None
        try:
            payload = self.shape.dump_json(value, exclude_defaults=True, warnings=False).decode()
            self._parse(payload)
        except ValueError as error:
            raise UsageError(f"That {self.name.replace('_', ' ')} cannot be stored.") from error
        return self.name, str(key), payload

    def read(self, connection: Connection, path: Path) -> Iterator[tuple[str, T]]:
        for key, payload in connection.execute(_OF_KIND, {"kind": self.name}).all():
            try:
                yield str(key), self._parse(payload)
            except (ValueError, TypeError) as error:
                raise damaged(path, f"a {self.name.replace('_', ' ')} cannot be read") from error

    def _parse(self, payload: Any) -> T:
        if len(payload) > schema.MAX_EVENT_BYTES:
            raise ValueError("is too large")
        value = self.shape.validate_json(payload)
        check_action(value if isinstance(value, Action) else getattr(value, "action", None))
        return value


_VERDICT = _Kind("verdict", TypeAdapter(RunVerdict))
_TAG = _Kind("tag", TypeAdapter(str))
_TASK = _Kind("task", TypeAdapter(str))
_RIGHT = _Kind("right_action", TypeAdapter(Action))
_RECHECK = _Kind("recheck", TypeAdapter(KeptAnswer))
_CAUSE = _Kind("cause", TypeAdapter(Cause))
_SUGGESTION = _Kind("suggestion", TypeAdapter(Suggestion))
_OPINION = _Kind("opinion", TypeAdapter(Cause))


def storable(text: str) -> str:
    """Half a surrogate pair, as in a reply that was cut short, has no UTF-8 form."""
    return text.encode(errors="replace").decode()


def verdict_row(verdict: RunVerdict | None) -> Row:
    """None takes a person's verdict back."""
    if verdict is None:
        return _VERDICT.row("person", None)
    reason = storable(verdict.reason[: schema.MAX_NOTES]).strip()
    return _VERDICT.row(verdict.source, replace(verdict, reason=reason))


def tag_row(tag: str, present: bool = True) -> Row:
    # macOS may give the name of an imported folder with its accents apart.
    tag = " ".join(unicodedata.normalize("NFC", storable(tag)).split())
    if not 0 < len(tag) <= MAX_TAG:
        raise UsageError(f"A tag has 1 to {MAX_TAG} characters.")
    return _TAG.row(tag.casefold(), tag if present else None)


def as_tags(tags: Iterable[str]) -> list[str]:
    """One tag by itself is not a row of letters."""
    return [tags] if isinstance(tags, str) else list(map(str, tags))


def task_row(task: str) -> Row:
    return _TASK.row("", storable(task[: schema.MAX_NOTES]))


def right_action_row(step: int, action: Action | None) -> Row:
    return _RIGHT.row(step, action)


def cause_row(cause: Cause | None) -> Row:
    return _CAUSE.row("", cause and _whole(cause))


def suggestion_row(suggestion: Suggestion, present: bool = True) -> Row:
    """A new one replaces another that waits on the same point, and never an accepted one."""
    about = "cause" if suggestion.cause else f"step {suggestion.step}"
    cause = suggestion.cause and _whole(suggestion.cause)
    whole = replace(suggestion, author=storable(suggestion.author), cause=cause)
    state = "accepted" if suggestion.accepted else "waiting"
    return _SUGGESTION.row(f"{state} {about}", whole if present else None)


def opinion_row(opinion: Cause) -> Row:
    return _OPINION.row(storable(opinion.author), _whole(opinion))


def _whole(cause: Cause) -> Cause:
    evidence, author = storable(cause.evidence[: schema.MAX_NOTES]), storable(cause.author)
    return replace(cause, kind=storable(cause.kind), evidence=evidence, author=author)


def recheck_row(answer: KeptAnswer) -> Row:
    whole = replace(answer, raw=storable(answer.raw), problem=storable(answer.problem))
    return _RECHECK.row(f"{answer.trial} {answer.step}", whole)


def store(connection: Connection, rows: Iterable[Row]) -> None:
    execute = connection.exec_driver_sql
    for kind, key, payload in rows:
        if payload is None:
            execute("DELETE FROM annotations WHERE kind = ? AND key = ?", (kind, key))
        else:
            execute("INSERT OR REPLACE INTO annotations VALUES (?, ?, ?)", (kind, key, payload))


def read_annotations(connection: Connection, path: Path) -> Annotations:
    if schema.annotations.name in lacking_tables(connection):
        return Annotations()
    verdicts = [verdict for _, verdict in _VERDICT.read(connection, path)]
    marks = _RIGHT.read(connection, path)
    return Annotations(
        verdict=max(verdicts, key=lambda each: each.source == "person", default=None),
        tags=tuple(sorted((tag for _, tag in _TAG.read(connection, path)), key=str.casefold)),
        task=next((task for _, task in _TASK.read(connection, path)), ""),
        right_actions={
            int(step): action for step, action in marks if re.fullmatch(r"[0-9]{1,9}", step)
        },
        cause=next((cause for _, cause in _CAUSE.read(connection, path)), None),
        suggestions=tuple(each for _, each in _SUGGESTION.read(connection, path)),
        opinions=tuple(each for _, each in _OPINION.read(connection, path)),
    )


def read_rechecks(connection: Connection, path: Path) -> list[KeptAnswer]:
    if schema.annotations.name in lacking_tables(connection):
        return []
    return sorted((each for _, each in _RECHECK.read(connection, path)), key=lambda x: x.wall)
