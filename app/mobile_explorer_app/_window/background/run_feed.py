"""Carries a run from its threads to the window's."""

from collections import deque
from dataclasses import replace

from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._credentials import MASK
from mobile_explorer_core._record.events import Event, InputStarted, ModelAnswered, ModelAsked
from mobile_explorer_core._screens.frame import Frame


class Feed(Watcher):
    """Every event is kept until it is taken. Of the rest only the newest is, for low latency."""

    mirrors = True

    def __init__(self) -> None:
        self.picture: Frame | None = None
        self.trouble = ""
        """Why there is no picture."""
        self.reply = ""
        self.loading: tuple[str, float | None] = "", None
        self.secrets: set[str] = set()
        """What the person has typed into password fields, which is not to be shown either."""
        self._events: deque[Event] = deque()

    def event(self, event: Event) -> None:
        if isinstance(event, ModelAsked | ModelAnswered):
            self.reply = ""
        elif isinstance(event, InputStarted) and event.action.text in self.secrets:
            event = replace(event, action=replace(event.action, text=MASK))
        self._events.append(event)

    def frame(self, frame: Frame) -> None:
        self.show(frame, "")

    def text(self, piece: str) -> None:
        self.reply += piece

    def progress(self, what: str, fraction: float | None) -> None:
        self.loading = what, fraction

    def show(self, picture: Frame | None, trouble: str) -> None:
        self.picture, self.trouble = picture, trouble

    def take(self, most: int | None = None) -> list[Event]:
        count = len(self._events) if most is None else min(len(self._events), most)
        return [self._events.popleft() for _ in range(count)]
