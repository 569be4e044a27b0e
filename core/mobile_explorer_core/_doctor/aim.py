"""Whether a model's taps land: it is shown a drawn screen, and asked for buttons by name."""

import statistics
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

from mobile_explorer_core._errors import ReasonerError
from mobile_explorer_core._reasoners.reasoner import Reasoner
from mobile_explorer_core._reasoners.request import Reply, Request
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings import Settings

SIZE = (1080, 2400)

_LABELS = ("Network", "Battery", "Display", "Sound", "Storage", "Privacy", "Location", "Language")
# Far from the top left corner, where every coordinate space agrees.
_TARGETS = ("Sound", "Location", "Language")


@dataclass(frozen=True, slots=True)
class Aim:
    lands: bool
    detail: str
    remedy: str = ""


@dataclass(frozen=True, slots=True)
class _Shot:
    target: Element
    reply: Reply
    picture: tuple[int, int]
    """The size at which the model saw the screen."""

    @property
    def hit(self) -> bool:
        action = self.reply.action
        return bool(
            action and action.kind == "tap" and action.point and self.target.contains(action.point)
        )

    def would_hit(self, extent: tuple[int, int]) -> bool:
        """Whether it hits if the model's numbers run to `extent` at the screen's far corner."""
        written = self.reply.action.model_point if self.reply.action else None
        return written is not None and self.target.contains(
            (round(written[0] * SIZE[0] / extent[0]), round(written[1] * SIZE[1] / extent[1]))
        )

    def describe(self) -> str:
        action = self.reply.action
        did = action.describe() if action else f"an unusable reply. {self.reply.problem}"
        return f"For {self.target.label} at {self.target.centre} it gave {did.rstrip('.')}."


def buttons() -> tuple[Element, ...]:
    def button(index: int, label: str) -> Element:
        left, top = 90 + index % 2 * 500, 420 + index // 2 * 480
        return Element(index, "button", label, (left, top, left + 400, top + 220))

    return tuple(button(index, label) for index, label in enumerate(_LABELS))


def try_aim(reasoner: Reasoner, settings: Settings) -> Aim:
    """Passes if most taps land. Raises ReasonerError if the model cannot be asked."""
    elements = buttons()
    frame = _draw(elements)
    shots = [
        _shoot(reasoner, frame, elements, target, settings)
        for target in elements
        if target.label in _TARGETS
    ]
    hits = sum(shot.hit for shot in shots)
    seconds = statistics.median(shot.reply.seconds or 0.0 for shot in shots)
    detail = f"{hits} of {len(shots)} taps landed, at {seconds:.1f} s an answer."
    if _most([shot.hit for shot in shots]):
        return Aim(True, detail)
    miss = next(shot for shot in shots if not shot.hit)
    return Aim(False, f"{detail} {miss.describe()}", _remedy(shots))


def _shoot(
    reasoner: Reasoner,
    frame: Frame,
    elements: tuple[Element, ...],
    target: Element,
    settings: Settings,
) -> _Shot:
    request = Request(
        f"Tap the {target.label} button",
        frame,
        elements,
        app="Settings",
        screen_title="Settings",
        resolution=settings.picture_size(),
    )
    prompt = reasoner.prompt(request)
    call = reasoner.start(request, prompt)
    try:
        if not call.done(settings.model_timeout):
            raise ReasonerError(f"The model did not answer in {settings.model_timeout:g} s.")
        reply = call.result()
    finally:
        call.cancel()
    parts = (part for message in prompt.messages for part in message.parts)
    return _Shot(target, reply, next((p.size for p in parts if isinstance(p, Frame)), SIZE))


def _remedy(shots: list[_Shot]) -> str:
    if _most([shot.reply.action is None for shot in shots]):
        return "Its replies are not in this dialect. Choose the model's own with --dialect."
    if _most([shot.would_hit((1000, 1000)) for shot in shots]):
        return (
            "Its points land if read as thousandths of the screen. "
            "Try --dialect qwen3-vl, mai-ui, gui-owl-1.5 or autoglm."
        )
    if _most([shot.would_hit(shot.picture) for shot in shots]):
        return (
            "Its points land if read as pixels of the picture. "
            "Try --dialect qwen2.5-vl, gui-owl or ui-tars."
        )
    return (
        "Use a model trained on phone screens, check that the server does not resize pictures, "
        "or raise `resolution` in the --config file."
    )


def _most(outcomes: list[bool]) -> bool:
    return 2 * sum(outcomes) > len(outcomes)


def _draw(elements: tuple[Element, ...]) -> Frame:
    image = Image.new("RGB", SIZE, "#fafafa")
    draw = ImageDraw.Draw(image)
    draw.text((90, 170), "Settings", "#1b1b1f", ImageFont.load_default(96))
    font = ImageFont.load_default(64)
    for element in elements:
        draw.rounded_rectangle(element.bounds, 48, "#0b57d0")
        draw.text(element.centre, element.label, "white", font, anchor="mm")
    return Frame.from_image(image)
