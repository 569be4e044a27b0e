"""The expected action and the one that came, drawn on their screenshot."""

import io

from PIL import Image, ImageDraw, ImageFont

from mobile_explorer_core._replay.results import Judgement
from mobile_explorer_core._screens.frame import Frame

_EXPECTED, _CAME = "#1a9c4a", "#e0312b"


def difference_picture(judgement: Judgement, frame: Frame) -> bytes:
    """A PNG, with a key beneath it."""
    (width, foot), unit = frame.size, max(1, min(frame.size) // 180)
    image = Image.new("RGB", (width, foot + 26 * unit), "white")
    image.paste(frame.image())
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(8 * unit)
    marks = (("expected", judgement.expected, _EXPECTED), ("came", judgement.came, _CAME))
    for row, (name, action, colour) in enumerate(marks):
        if action is None:
            continue
        # Typed text may be a password, and a label may be in a script that this font lacks.
        what = action.describe() if action.kind in ("swipe", "finish") else action.kind
        place = (4 * unit, foot + (3 + 11 * row) * unit)
        pen.text(place, f"{name}: {what.replace('_', ' ')}", colour, font)
        if action.point:
            # Of two sizes, lest one hide the other.
            radius = (11 - 3 * row) * unit
            pen.circle(action.point, radius + unit // 2, outline="white", width=3 * unit)
            pen.circle(action.point, radius, outline=colour, width=2 * unit)
        if action.point and action.end:
            pen.line((action.point, action.end), colour, 2 * unit)
    picture = io.BytesIO()
    image.save(picture, "PNG")
    return picture.getvalue()
