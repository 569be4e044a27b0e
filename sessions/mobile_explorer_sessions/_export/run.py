"""What every export is made from."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from PIL import Image

from mobile_explorer_core._errors import CaptureError, UsageError
from mobile_explorer_core._record import details
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.state import RunState
from mobile_explorer_core._record.summary import Summary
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

    @property
    def summary(self) -> Summary:
        return summary_of(self.state, self.live)

    def image(self, sha: str, within: tuple[int, int]) -> Image.Image:
        try:
            return Frame(self.blobs.blob(sha)).image(within)
        except CaptureError as error:
            raise UsageError(f"The session is damaged. {error}") from error

    def with_new_blobs(
        self, progress: Progress
    ) -> Iterator[tuple[ev.Event, list[tuple[str, details.Detail[Any] | None]]]]:
        """Each event, with the blobs that it is the first to need. A picture's kind is None."""
        seen: set[str] = set()
        for event in self.state.events:
            if event.seq % 100 == 0:
                progress(event.seq / len(self.state.events))
            new = {sha: kind for sha, kind in self._named(event) if sha and sha not in seen}
            seen.update(new)
            yield event, list(new.items())

    def _named(self, event: ev.Event) -> Iterator[tuple[str, details.Detail[Any] | None]]:
        if screen := getattr(event, "screen", None):
            yield from ((screen.frame, None), (screen.elements, details.ELEMENTS))
        match event:
            case ev.InputStarted():
                yield event.frame, None
            case ev.ScreenChecked():
                yield from ((event.expected, None), (event.actual, None))
            case ev.CandidatesRanked():
                yield event.candidates, details.CANDIDATES
            case ev.HintsChosen():
                guidance = details.GUIDANCE.load(self.blobs, event.guidance)
                yield from ((seen.frame, None) for seen in guidance.alignment)
                yield event.guidance, details.GUIDANCE
            case ev.ModelAsked():
                prompt = details.PROMPT.load(self.blobs, event.prompt)
                yield from ((part.image, None) for part in prompt.parts)
                yield event.prompt, details.PROMPT


def jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=72)
    return buffer.getvalue()
