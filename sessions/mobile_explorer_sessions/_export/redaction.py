"""A copy of a run with its typed text masked and its pictures blurred."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace

from PIL import Image, ImageFilter

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import ELEMENTS
from mobile_explorer_core._record.sink import MemorySink
from mobile_explorer_core._record.state import fold
from mobile_explorer_sessions._export.run import Progress, Run, jpeg
from mobile_explorer_sessions._secrets.masking import Masker
from mobile_explorer_sessions._store import payloads

#: A blur alone can be undone. Shrinking to this first throws the detail away.
_COARSE = (48, 48)
_ENLARGED = 8
_QUOTED = re.compile(r'["“„«]([^"“”«»]+)["“”»]|(?<!\w)[\'‘]([^\'‘’]+)[\'’](?!\w)')


def redact(run: Run, progress: Progress) -> Run:
    masker = Masker(_with_lines(set(_typed(run))), loosely=True)
    copy = MemorySink()
    renamed: dict[str, str] = {}
    for event, blobs in run.with_new_blobs(progress):
        for sha, kind in blobs:
            if kind is None:
                data = _blurred(run.image(sha, _COARSE))
            else:
                checked = kind.dump(kind.load(run.blobs, sha))
                data = masker.document(checked.decode(), renamed).encode()
            renamed[sha] = hashlib.sha256(data).hexdigest()
            copy.put(renamed[sha], data)
        copy.append(payloads.load(masker.document(payloads.dump(event), renamed)))
    title, notes = masker.text(run.title), masker.text(run.notes)
    verdict = run.verdict and replace(run.verdict, reason=masker.text(run.verdict.reason))
    problems = tuple(replace(each, message=masker.text(each.message)) for each in run.problems)
    return Run(fold(copy.events), copy, title, notes, True, run.live, verdict, problems)


def _typed(run: Run) -> Iterator[str]:
    """What was typed or about to be, and whatever a field was seen to hold."""
    # The run may have ended before it typed what its goal quotes.
    yield from map("".join, _QUOTED.findall(run.summary.goal))
    screens = set()
    for event in run.state.events:
        action = event.pending if isinstance(event, ev.Paused) else getattr(event, "action", None)
        plan = event.then if isinstance(event, ev.ModelAnswered) else ()
        yield from (each.text for each in (action, *plan) if each and each.kind == "type")
        if screen := getattr(event, "screen", None):
            screens.add(screen.elements)
    for sha in screens:
        yield from (each.value for each in ELEMENTS.load(run.blobs, sha) if each.role == "input")


def _with_lines(texts: set[str]) -> set[str]:
    """An app may show one line of a text by itself, as a note's title."""
    pieces = {piece.strip() for text in texts for piece in (text, *text.splitlines())}
    return {piece for piece in pieces if piece.strip(MASK)}


def _blurred(coarse: Image.Image) -> bytes:
    size = (coarse.width * _ENLARGED, coarse.height * _ENLARGED)
    return jpeg(coarse.resize(size).filter(ImageFilter.GaussianBlur(_ENLARGED / 2)))
