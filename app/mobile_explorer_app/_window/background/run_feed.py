"""Carries a run from its threads to the window's."""

from collections import deque
from dataclasses import replace

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._control.watcher import Watcher
from mobile_explorer_core._record.events import Event, InputStarted, ModelAnswered, ModelAsked
from mobile_explorer_core._screens.frame import Frame


class Feed(Watcher):
    """Events and replies wait in order until taken. Of the rest, only the newest is kept."""

    mirrors = True

    def __init__(self) -> None:
        self.picture: Frame | None = None
        self.trouble = ""
        """Why there is no picture."""
        self.reply = ""
        """What the model has said so far, as of the last event taken."""
        self.loading: tuple[str, float | None] = "", None
        self.secrets: set[str] = set()
        """What the person has typed into password fields, which is not to be shown either."""
        self._waiting: deque[Event | str] = deque()

    def event(self, event: Event) -> None:
        if isinstance(event, InputStarted) and event.action.text in self.secrets:
            event = replace(event, action=replace(event.action, text=MASK))
        self._waiting.append(event)

    def frame(self, frame: Frame) -> None:
        self.show(frame, "")

    def text(self, piece: str) -> None:
        self._waiting.append(piece)

    def progress(self, what: str, fraction: float | None) -> None:
        self.loading = what, fraction

    def show(self, picture: Frame | None, trouble: str) -> None:
        self.picture, self.trouble = picture, trouble

    def take(self, most: int | None = None) -> list[Event]:
        events: list[Event] = []
        for _ in range(min(len(self._waiting), most or len(self._waiting))):
            item = self._waiting.popleft()
            if isinstance(item, str):
                self.reply += item
                continue
            if isinstance(item, ModelAsked | ModelAnswered):
                self.reply = ""
            events.append(item)
        return events
