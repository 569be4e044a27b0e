"""What a run shows as it goes, beyond what it records."""

from mobile_explorer_core._record.events import Event
from mobile_explorer_core._screens.frame import Frame


class Watcher:
    """Override what is of interest. Calls come from the run's threads, so return quickly."""

    mirrors = False
    """Whether to poll the phone for `frame` while it is otherwise idle."""

    def event(self, event: Event) -> None:
        """An event was recorded; its blobs can be read."""

    def frame(self, frame: Frame) -> None:
        """The newest picture of the phone."""

    def text(self, piece: str) -> None:
        """More of the model's reply."""

    def progress(self, what: str, fraction: float | None) -> None:
        """Something is downloading or loading."""
