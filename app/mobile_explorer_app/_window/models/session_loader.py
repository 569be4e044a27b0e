"""Opens session files, and follows one that another process is writing."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_core._record.events import Event
from mobile_explorer_core._record.state import RunState

if TYPE_CHECKING:
    from mobile_explorer_sessions import Session

_POLL_MS = 300  # Looks live, without reading the file all the time.


@dataclass(frozen=True, slots=True)
class Loaded:
    session: "Session"
    live: bool
    rewrites: int
    state: RunState


def load(path: Path) -> Loaded:
    """Takes a while. Raises UsageError for a file that cannot be read."""
    from mobile_explorer_sessions import Session

    session = Session(path)
    return Loaded(session, session.live, session.rewrites, session.state())


def _load_if_masked(path: Path, seen: list[Event]) -> Loaded | None:
    loaded = load(path)
    # After a full disk the file lacks the last events, which is no reason to drop them here.
    stored = loaded.state.events
    masked = loaded.rewrites or any(
        _typed(one) != _typed(other) for one, other in zip(stored, seen, strict=False)
    )
    return loaded if masked else None


def _typed(event: Event) -> str:
    action = getattr(event, "action", None)
    return action.text if action else ""


def _news(loaded: Loaded, known: int) -> Loaded | tuple[bool, list[Event]]:
    session = loaded.session
    live, events = session.live, session.events(known)
    return (live, events) if session.rewrites == loaded.rewrites else load(session.path)


class Loader(QObject):
    opened = Signal()
    failed = Signal(str)
    changed = Signal()
    """`opening` changed."""

    def __init__(self, model: SessionModel) -> None:
        super().__init__(model)
        self.opening: Path | None = None
        self._model = model
        self._loaded: Loaded | None = None
        self._timer = QTimer(self, singleShot=True, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    def open(self, path: Path) -> None:
        self.opening = path
        self.changed.emit()
        run_job(self, partial(load, path), partial(self._arrive, path), partial(self._arrive, path))

    def cancel(self) -> None:
        self.opening = None
        self.changed.emit()

    def mask(self) -> None:
        """After a run: if a password was masked in its file, show it as the file has it."""
        if path := self._model.path:
            state = self._model.state
            work = partial(_load_if_masked, path, state.events)
            run_job(self, work, partial(self._update, state), self.failed.emit)

    def _arrive(self, path: Path, result: Loaded | str) -> None:
        if path is not self.opening:
            return
        self.cancel()
        if isinstance(result, str):
            self.failed.emit(result)
        else:
            self._show(result)
            self.opened.emit()

    def _show(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self._model.show(loaded.state, loaded.session, loaded.session.path, loaded.live)
        if loaded.live:
            self._timer.start()

    def _poll(self) -> None:
        loaded = self._loaded
        if loaded and loaded.state is self._model.state:
            work = partial(_news, loaded, len(loaded.state.events))
            run_job(self, work, partial(self._update, loaded.state), partial(self._lose, loaded))

    def _update(self, state: RunState, news: Loaded | tuple[bool, list[Event]] | None) -> None:
        if news is None or state is not self._model.state:
            return
        if isinstance(news, Loaded):
            self._show(news)
            return
        live, events = news
        if events:
            self._model.extend(events)
        if live:
            self._timer.start()
        else:
            self._model.end()

    def _lose(self, loaded: Loaded, message: str) -> None:
        if loaded.state is self._model.state:
            self._model.end()
            self.failed.emit(message)
