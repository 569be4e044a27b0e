"""The sessions in a folder: listing, searching and tidying them."""

import os
import threading
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from send2trash import send2trash

from mobile_explorer_core._analysis.causes.kinds import cause_kind
from mobile_explorer_core._analysis.same_action import control_at
from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._language.words import folded, unaccented
from mobile_explorer_core._record.annotations import Cause, RunVerdict, Suggestion
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.tree import inside
from mobile_explorer_sessions._importers.run_builder import check_points
from mobile_explorer_sessions._library.entry import LibraryEntry
from mobile_explorer_sessions._library.index import Index
from mobile_explorer_sessions._library.scan import Progress, Scan
from mobile_explorer_sessions._store import annotations, schema, side_files
from mobile_explorer_sessions._store.creation import library_folder
from mobile_explorer_sessions._store.database import refusing
from mobile_explorer_sessions._store.editing import annotate, edit
from mobile_explorer_sessions._store.opening import real_path
from mobile_explorer_sessions._store.session import Session
from mobile_explorer_sessions._store.session_file import identify


class Library:
    """The sessions in `folder`, by default the user's own. It rereads only files that changed.

    Any thread may use it.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = library_folder() if folder is None else Path(folder).expanduser()
        self._scan = Scan(self.folder)
        self._scanning = threading.Lock()

    def entries(
        self,
        search: str = "",
        *,
        outcome: str | None = None,
        agent: str | None = None,
        model: str | None = None,
        verdict: str | None = None,
        problem: str | None = None,
        tag: str | None = None,
        cause: str | None = None,
        progress: Progress | None = None,
    ) -> list[LibraryEntry]:
        """Newest first. `search` also goes through errors, prompts and replies.

        `model` may be part of a name, and `verdict` is `passed`, `failed` or `none`. `progress` is
        told how many of the new and changed files have been read, and how many there are.
        """
        with self._scanning:
            self._scan.refresh(progress)
            matching = self._scan.found(search)
        kind = cause and folded(cause_kind(cause))
        found = [
            entry
            for entry in matching
            if (not outcome or entry.outcome == outcome)
            and (not agent or folded(entry.agent) == folded(agent))
            and (not model or folded(model) in folded(entry.model))
            and (not verdict or (entry.verdict or "none") == verdict)
            and (not problem or problem in entry.problems)
            and (not tag or unaccented(tag) in map(unaccented, entry.tags))
            and (not kind or (entry.cause and folded(entry.cause.kind) == kind))
        ]
        return _newest_first(found)

    def read_more(self) -> int:
        """Read some of the new and changed files, and return how many are left."""
        with self._scanning:
            return self._scan.advance()

    def known(self, search: str = "") -> list[LibraryEntry]:
        """As `entries`, but only of what has been read so far, so it answers at once."""
        with self._scanning:
            return _newest_first(self._scan.found(search))

    def rename(self, path: str | os.PathLike[str], title: str) -> None:
        """Give it a name to show in place of its goal. The file keeps its own, which forks cite."""
        edit(real_path(path), "title", " ".join(title.split()))
        self._changed(path)

    def annotate(self, path: str | os.PathLike[str], notes: str) -> None:
        """Replace a session's notes."""
        edit(real_path(path), "notes", notes)
        self._changed(path)

    def judge(self, path: str | os.PathLike[str], passed: bool | None, reason: str = "") -> None:
        """Give a person's verdict. None takes it back, and any earlier one holds again."""
        verdict = None if passed is None else RunVerdict(passed, reason)
        annotate(path, annotations.verdict_row(verdict))
        self._changed(path)

    def tag(
        self, path: str | os.PathLike[str], add: Iterable[str] = (), remove: Iterable[str] = ()
    ) -> None:
        """Add and remove tags. Their letter case does not count."""
        removed = (annotations.tag_row(tag, present=False) for tag in annotations.as_tags(remove))
        annotate(path, *removed, *map(annotations.tag_row, annotations.as_tags(add)))
        self._changed(path)

    def mark(self, path: str | os.PathLike[str], step: int, action: Action | None) -> None:
        """Say which action is right at a step, from 1. None takes the mark back."""
        annotate(path, annotations.right_action_row(step, _checked(path, step, action)))
        self._changed(path)

    def set_cause(
        self,
        path: str | os.PathLike[str],
        cause: str | None,
        step: int | None = None,
        evidence: str = "",
    ) -> None:
        """Say why a run failed, by a kind such as `wrong_value` or in your own words.

        That stands above the cause that is worked out. None takes it back.
        """
        said = None if cause is None else Cause(cause_kind(cause), step, evidence.strip(), "person")
        if step is not None:
            _checked(path, step)
        annotate(path, annotations.cause_row(said))
        self._changed(path)

    def suggest(self, path: str | os.PathLike[str], suggestion: Suggestion) -> Suggestion:
        """Keep an assistant's mark, which counts for nothing until a person accepts it."""
        cause, step = suggestion.cause, suggestion.step
        action = None if step is None else _checked(path, step, suggestion.action)
        if cause:
            kind = cause_kind(cause.kind)
            cause = Cause(kind, step, cause.evidence.strip(), "assistant", suggestion.author)
        kept = Suggestion(suggestion.author, cause, step, action)
        annotate(path, annotations.suggestion_row(kept))
        self._changed(path)
        return kept

    def decide(self, path: str | os.PathLike[str], suggestion: Suggestion, accept: bool) -> None:
        """Accept an assistant's mark as one's own, or discard it."""
        rows = [annotations.suggestion_row(suggestion, present=False)]
        if accept:
            rows.append(annotations.suggestion_row(replace(suggestion, accepted=True)))
            if suggestion.cause:
                rows.append(annotations.cause_row(replace(suggestion.cause, source="person")))
            elif suggestion.step is not None:
                rows.append(annotations.right_action_row(suggestion.step, suggestion.action))
        annotate(path, *rows)
        self._changed(path)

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
        with closing(Index.of(path.parent)) as index:
            index.erase([path.name])

    def __reduce__(self) -> tuple[type["Library"], tuple[Path]]:
        # A copy for another process has no use for this one's lock and connection.
        return type(self), (self.folder,)

    def _changed(self, path: str | os.PathLike[str]) -> None:
        # A file's date may be too coarse to tell.
        self._scan.doubt(Path(path).name)


def locate(file: Path) -> Path:
    """The file itself, or failing that, the session of that name in the library."""
    listed = library_folder() / (file.name.removesuffix(schema.SUFFIX) + schema.SUFFIX)
    with refusing(file):
        return listed if len(file.parts) == 1 and not file.exists() and listed.exists() else file


def _newest_first(entries: list[LibraryEntry]) -> list[LibraryEntry]:
    return sorted(entries, key=lambda entry: (entry.started, entry.path.name), reverse=True)


def _checked(
    path: str | os.PathLike[str], step: int, action: Action | None = None
) -> Action | None:
    """Raises UsageError unless the run has that step, and the action can be taken there."""
    with Session(path) as session:
        screen = session.state().step(step).started.screen
        return action and _on_screen(action, screen.size, ELEMENTS.load(session, screen.elements))


def _on_screen(action: Action, size: tuple[int, int], elements: tuple[Element, ...]) -> Action:
    """With the control that it means filled in, and a password masked."""
    if action.point is None and action.label and action.kind in ("tap", "long_press"):
        wanted = folded(action.label)
        named = [each for each in elements if each.tappable and folded(each.label) == wanted]
        if len(named) != 1:
            found = f"{len(named) or 'no'} controls called {action.label!r}"
            raise UsageError(f"That screen has {found}. Give a point.")
        action = replace(action, point=named[0].centre)
    check_points(action)
    if not all(inside(point, (0, 0, *size)) for point in (action.point, action.end) if point):
        raise UsageError(f"That is off the screen, which is {size[0]} by {size[1]} pixels.")
    hit = control_at(action.point, elements) if action.point and action.kind != "swipe" else None
    if hit:
        action = replace(action, element=hit.index, label=hit.label)
    field = hit or next((each for each in elements if each.focused), None)
    secret = action.kind == "type" and field and field.password
    return replace(action, text=MASK) if secret else action
