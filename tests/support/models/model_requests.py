"""Requests to put to a model, with no phone behind them."""

from dataclasses import replace
from functools import cache

from PIL import Image, ImageDraw

from mobile_explorer_core._record.request import Request
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame

ELEMENTS = (
    Element(0, "text", "Settings", (40, 120, 600, 240)),
    Element(1, "input", "Search", (40, 300, 1040, 420)),
    Element(2, "list", "", (0, 480, 1080, 2280)),
    Element(3, "button", "Wi-Fi", (0, 500, 1080, 700), detail="Connected"),
    Element(4, "toggle", "Dark theme", (0, 700, 1080, 900), checked=False),
)


@cache
def frame(number=0, size=(1080, 2400)):
    image = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    draw.text((40, 120), f"Settings {number}", "black", font_size=90)
    draw.text((40, 560), "Wi-Fi", "black", font_size=60)
    draw.text((40, 760), "Dark theme", "black", font_size=60)
    return Frame.from_image(image)


def a_request(**changes):
    usual = Request("Open Wi-Fi", frame(), ELEMENTS, app="Settings", screen_title="Settings")
    return replace(usual, **changes)


def parts_of(prompt, kind):
    return [part for message in prompt.messages for part in message.parts if isinstance(part, kind)]


def text_of(prompt):
    return "\n".join(parts_of(prompt, str))


def pictures_of(prompt):
    return parts_of(prompt, Frame)


def no_progress(what, fraction):
    pass
