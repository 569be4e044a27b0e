"""Finds text anywhere in a session: events, replies, prompts, hints and screens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from mobile_explorer_app._window.presenters.event_text import narrate
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._language.words import unaccented
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import ELEMENTS, OUTLINE, PROMPT
from mobile_explorer_core._record.sink import Blobs

_CONTEXT = 30


@dataclass(frozen=True, slots=True)
class Found:
    seq: int
    text: str


def search(
    events: Sequence[ev.Event], blobs: Blobs, query: str, wanted: Callable[[], bool]
) -> list[Found]:
    """The events that hold `query`, whatever its case or accents. Ends once not `wanted`."""
    needle = unaccented(query)
    found = []
    for event in events:
        if not wanted():
            break
        with suppress(UsageError):
            for source, text in _texts(event, blobs):
                if (position := unaccented(text).find(needle)) >= 0:
                    start = max(0, position - _CONTEXT) if source else 0
                    excerpt = " ".join(text.split())[start : position + len(needle) + 200]
                    found.append(Found(event.seq, f"{source}{'…' if start else ''}{excerpt}"))
                    break
    return found


def _texts(event: ev.Event, blobs: Blobs) -> Iterator[tuple[str, str]]:
    yield "", narrate(event)
    match event:
        case ev.ModelAnswered():
            yield "Reply: ", event.raw
            yield "Thought: ", event.thought
            yield "Note: ", event.note
        case ev.ModelAsked():
            yield from (("Prompt: ", part.text) for part in PROMPT.load(blobs, event.prompt).parts)
        case ev.HintsChosen():
            outline = OUTLINE.load(blobs, event.guidance)
            yield from (("Hint: ", each.hint.text) for each in outline.hints)
            yield from (("Route: ", route.describe()) for route in outline.routes)
        case ev.StepStarted(screen=screen) | ev.InputFinished(screen=screen) if screen:
            for each in ELEMENTS.load(blobs, screen.elements):
                yield "On screen: ", f"{each.label} {each.detail} {each.value}"
