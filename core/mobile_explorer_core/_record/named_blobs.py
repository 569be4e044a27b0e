"""Which blobs an event needs."""

from collections.abc import Iterator
from typing import Any

from mobile_explorer_core._record import details
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.pieces import named_in
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._record.tape import PICTURE

#: A blob's name, and its kind, which for a picture is None.
Named = tuple[str, details.Detail[Any] | None]


def named_blobs(event: ev.Event, blobs: Blobs) -> Iterator[Named]:
    """Also the pictures that a detail names, which come before it."""
    if screen := getattr(event, "screen", None):
        yield from ((screen.frame, None), (screen.elements, details.ELEMENTS))
        if screen.tree:
            yield screen.tree, details.TREE
    match event:
        case ev.InputStarted():
            yield event.frame, None
        case ev.ScreenChecked():
            yield from ((event.expected, None), (event.actual, None))
        case ev.CandidatesRanked():
            yield event.candidates, details.CANDIDATES
        case ev.HintsChosen():
            outline = details.OUTLINE.load(blobs, event.guidance)
            yield from ((seen.frame, None) for seen in outline.alignment)
            yield event.guidance, details.OUTLINE
        case ev.ModelAsked():
            prompt = details.PROMPT.load(blobs, event.prompt)
            yield from ((part.image, None) for part in prompt.parts if part.image)
            if request := prompt.made_from:
                yield request.frame, None
                yield from ((each.frame, None) for each in request.turns if each.frame)
            yield event.prompt, details.PROMPT
            yield from _bodies(blobs, details.REQUEST, event.sent, event.own, event.conversation)
        case ev.ModelAnswered() | ev.PersonIntervened():
            yield from _bodies(blobs, details.REPLY, event.received)
        case ev.PhoneAnswered() if event.output:
            yield event.output, details.OUTPUT
        case ev.Recalled() if event.known:
            yield event.known, details.RECALLED


def _bodies(blobs: Blobs, kind: details.Detail[Any], *names: str) -> Iterator[Named]:
    for sha in filter(None, names):
        yield from ((picture, None) for picture in named_in(kind.load(blobs, sha).body, PICTURE))
        yield sha, kind
