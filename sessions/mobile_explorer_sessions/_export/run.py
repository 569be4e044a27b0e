"""What every export is made from."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PIL import Image

from mobile_explorer_core._analysis.problems import Problem
from mobile_explorer_core._analysis.summary import Summary
from mobile_explorer_core._basics.errors import CaptureError, UsageError
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.annotations import Cause, RunVerdict
from mobile_explorer_core._record.named_blobs import Named, named_blobs
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_sessions._store.session import summary_of

#: Told the fraction done.
Progress = Callable[[float], None]


@dataclass(frozen=True, slots=True)
class Run:
    state: RunState
    blobs: Blobs
    title: str = ""
    notes: str = ""
    redacted: bool = False
    live: bool = False
    verdict: RunVerdict | None = None
    problems: tuple[Problem, ...] = ()
    cause: Cause | None = None

    @property
    def summary(self) -> Summary:
        return summary_of(self.state, self.live)

    def image(self, sha: str, within: tuple[int, int]) -> Image.Image:
        try:
            return Frame(self.blobs.blob(sha)).image(within)
        except CaptureError as error:
            raise UsageError(f"The session is damaged. {error}") from error

    def with_new_blobs(self, progress: Progress) -> Iterator[tuple[ev.Event, list[Named]]]:
        """Each event, with the blobs that it is the first to need."""
        seen: set[str] = set()
        for event in self.state.events:
            if event.seq % 100 == 0:
                progress(event.seq / len(self.state.events))
            new = {sha: kind for sha, kind in named_blobs(event, self.blobs) if sha not in seen}
            seen.update(new)
            yield event, list(new.items())


def jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=72)
    return buffer.getvalue()
