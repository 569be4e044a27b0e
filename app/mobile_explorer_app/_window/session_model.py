"""The one run, playhead and selection that every panel draws."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from mobile_explorer_core._record.events import Event
from mobile_explorer_core._record.sink import Blobs, MemorySink
from mobile_explorer_core._record.state import RunState, Step


class SessionModel(QObject):
    """Lives on the window's thread. The selection is the event under the playhead."""

    replaced = Signal()
    """Another run is shown."""
    grew = Signal()
    """Events were added."""
    moved = Signal()
    """The playhead moved."""
    diverged = Signal()
    """`divergence` changed."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = RunState()
        self.blobs: Blobs = MemorySink()
        self.live = False
        """Whether the run is still going on."""
        self.playhead = -1
        """The `seq` of the selected event."""
        self.divergence: int | None = None
        """The `seq` from which the sliders' values would have made another run."""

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
        number = self.selected.step if self.selected else 0
        return self.state.steps[number - 1] if 0 < number <= len(self.state.steps) else None

    def show(self, state: RunState, blobs: Blobs, live: bool = False) -> None:
        self.state, self.blobs, self.live = state, blobs, live
        self.playhead = len(state.events) - 1
        self.divergence = None
        self.replaced.emit()
        self.moved.emit()

    def extend(self, events: Iterable[Event]) -> None:
        following = self.following
        for event in events:
            self.state.apply(event)
        self.live = self.live and self.state.finished is None
        self.grew.emit()
        if following:
            self.seek(len(self.state.events) - 1)

    def seek(self, seq: int) -> None:
        seq = min(max(seq, 0), len(self.state.events) - 1)
        if seq != self.playhead:
            self.playhead = seq
            self.moved.emit()

    def set_divergence(self, seq: int | None) -> None:
        if seq != self.divergence:
            self.divergence = seq
            self.diverged.emit()
