"""The one run, playhead and selection that every panel draws."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from mobile_explorer_app._window.presenters.playhead_screen import PlayheadScreen, screen_at
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._record.details import ELEMENTS, Detail
from mobile_explorer_core._record.events import CandidatesRanked, Event, Paused, ScreenRef
from mobile_explorer_core._record.sink import Blobs, MemorySink
from mobile_explorer_core._record.state import RunState, Step
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element

T = TypeVar("T")

_REST_MS = 60  # Longer than the gap between two mouse moves of a drag.


class SessionModel(QObject):
    """Lives on the window's thread. The selection is the event under the playhead."""

    replaced = Signal()
    """Another run is shown."""
    grew = Signal()
    """Events were added, or the run ended."""
    ended = Signal()
    """The run is no longer `live`."""
    moved = Signal()
    """The playhead moved to another event."""
    settled = Signal()
    """As `moved`, but held back until a drag pauses. For views that are slow to redraw."""
    ticked = Signal()
    """`time` changed."""
    revealed = Signal()
    """The person picked the selected event out, and wants its details."""
    faulted = Signal()
    """The playhead was sent to the step at which the run went wrong."""
    picked = Signal()
    """`element` changed."""
    streamed = Signal()
    """`reply` changed."""
    diverged = Signal()
    """`divergence` changed."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = RunState()
        self.blobs: Blobs = MemorySink()
        self.path: Path | None = None
        self.live = False
        """Whether the run is still going on, here or in another process."""
        self.playhead = -1
        """The `seq` of the selected event."""
        self.time = 0.0
        """Where the playhead is drawn: at the selected event, or on the way to the next."""
        self.shown = PlayheadScreen()
        self.element: tuple[ScreenRef, Element] | None = None
        self.reply = ""
        """What the model has said so far, while it is answering."""
        self.divergence: int | None = None
        """The `seq` from which the sliders' values would have made another run."""
        self._resting = QTimer(self, singleShot=True, interval=_REST_MS)
        self._resting.timeout.connect(self.settled)

    @property
    def following(self) -> bool:
        """Whether the playhead is on the newest event, and so moves on with the run."""
        return self.playhead == len(self.state.events) - 1

    @property
    def selected(self) -> Event | None:
        return self.state.events[self.playhead] if self.playhead >= 0 else None

    @property
    def step(self) -> Step | None:
        """The step that the playhead is in."""
        return self.state.step_of(self.selected) if self.selected else None

    @property
    def settings(self) -> dict[str, Any]:
        """The run's own, as they last stood."""
        return self.state.settings_at(len(self.state.events))

    def detail(self, kind: Detail[T], sha: str) -> T | None:
        """None if that part of the session is damaged."""
        try:
            return kind.load(self.blobs, sha)
        except ExplorerError:
            return None

    def elements(self, screen: ScreenRef | None) -> tuple[Element, ...]:
        return (self.detail(ELEMENTS, screen.elements) if screen else None) or ()

    def show(
        self, state: RunState, blobs: Blobs, path: Path | None = None, live: bool = False
    ) -> None:
        self.state, self.blobs, self.path, self.live = state, blobs, path, live
        self.divergence, self.element, self.reply = None, None, ""
        self._place(len(state.events) - 1)
        self.replaced.emit()
        self.moved.emit()
        self.settled.emit()

    def extend(self, events: Iterable[Event]) -> None:
        following = self.following
        for event in events:
            self.state.apply(event)
        self.grew.emit()
        if following:
            self.seek_end()

    def end(self) -> None:
        self.live = False
        self.grew.emit()
        self.ended.emit()

    def seek(self, seq: int, dragging: bool = False) -> None:
        before = self.playhead
        self._place(min(max(seq, 0), len(self.state.events) - 1))
        if self.playhead != before:
            self.moved.emit()
            if dragging:
                self._resting.start()
            else:
                self.settled.emit()
        self.ticked.emit()

    def seek_end(self) -> None:
        self.seek(len(self.state.events) - 1)

    def seek_time(self, time: float, dragging: bool = False) -> None:
        self.seek(bisect_right(self.state.events, time, key=lambda event: event.time) - 1, dragging)
        self.time = min(max(time, 0.0), self.state.time)

    def reveal(self, seq: int) -> None:
        self.seek(seq)
        self.revealed.emit()

    def reveal_step(self, step: Step) -> None:
        """Where its screen is shown with the action that was chosen on it."""
        answers = (call.answered for call in step.calls if call.answered and call.answered.action)
        sent = (each.started for each in step.inputs)
        self.reveal(next(chain(answers, sent), step.started).seq)

    def reveal_wrong_step(self, number: int | None) -> None:
        if number and number <= len(self.state.steps):
            self.reveal_step(self.state.steps[number - 1])
            self.faulted.emit()

    def coming_probe(self, seq: int) -> Action | None:
        """At a pause that holds a probe back, what that probe will do."""
        ranked = self.state.events[seq - 1] if seq > 0 else None
        if not (
            isinstance(ranked, CandidatesRanked) and isinstance(self.state.events[seq], Paused)
        ):
            return None
        element = next((e for e in self.elements(ranked.screen) if e.index == ranked.chosen), None)
        if element is None or element.tappable:
            return element.tap() if element else None
        x, y = element.centre
        return Action("swipe", (x, y), (x, (y + element.bounds[1]) // 2))

    def pick(self, screen: ScreenRef | None, element: Element | None) -> None:
        chosen = (screen, element) if screen and element else None
        if chosen != self.element:
            self.element = chosen
            self.picked.emit()

    def stream(self, reply: str) -> None:
        if reply != self.reply:
            self.reply = reply
            self.streamed.emit()

    def set_divergence(self, seq: int | None) -> None:
        if seq != self.divergence:
            self.divergence = seq
            self.diverged.emit()

    def _place(self, seq: int) -> None:
        if seq != self.playhead:
            self.element = None
        self.playhead = seq
        self.time = self.state.events[seq].time if seq >= 0 else 0.0
        self.shown = screen_at(self.state, seq)
