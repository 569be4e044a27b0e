"""Whether a model's taps land: it is shown a drawn screen, and asked for buttons by name."""

import statistics
import time
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

from mobile_explorer_core._basics.errors import ReasonerError
from mobile_explorer_core._reasoners.dialects.catalogue import DIALECTS, choose_dialect
from mobile_explorer_core._reasoners.interface.reasoner import Progress, Reasoner
from mobile_explorer_core._reasoners.prompting.dialect import Dialect
from mobile_explorer_core._record.request import Reply, Request
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._settings.settings import Settings

SIZE = (1080, 2400)

_LABELS = ("Network", "Battery", "Display", "Sound", "Storage", "Privacy", "Location", "Language")
# Far from the top left corner, where every coordinate space agrees.
_TARGETS = ("Sound", "Location", "Language")
#: What llama.cpp, as it loads a Qwen-VL model, warns that the model needs to aim well.
_QWEN_IMAGE_TOKENS = 1024
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Aim:
    lands: bool
    detail: str
    remedy: str = ""


@dataclass(frozen=True, slots=True)
class _Shot:
    target: Element
    request: Request
    reply: Reply

    @property
    def hit(self) -> bool:
        return self._lands(self.reply)

    def would_hit(self, dialect: Dialect) -> bool:
        """Whether the same words hit when they are read in another dialect."""
        return self._lands(dialect.parse(self.reply.raw, self.request))

    def _lands(self, reply: Reply) -> bool:
        action = reply.action
        if action is None or action.kind != "tap":
            return False
        if action.point is None:
            return action.element == self.target.index
        return self.target.contains(action.point)

    def describe(self) -> str:
        action = self.reply.action
        did = action.describe() if action else f"an unusable reply. {self.reply.problem}"
        return f"For {self.target.label} at {self.target.centre} it gave {did.rstrip('.')}."


def buttons() -> tuple[Element, ...]:
    def button(index: int, label: str) -> Element:
        left, top = 90 + index % 2 * 500, 420 + index // 2 * 480
        return Element(index, "button", label, (left, top, left + 400, top + 220))

    return tuple(button(index, label) for index, label in enumerate(_LABELS))


def try_aim(reasoner: Reasoner, settings: Settings, progress: Progress) -> Aim:
    """Passes if most taps land. Raises ReasonerError if the model cannot be asked."""
    elements = buttons()
    frame = _draw(elements)
    shots = [
        _shoot(reasoner, frame, elements, target, settings, progress)
        for target in elements
        if target.label in _TARGETS
    ]
    hits = sum(shot.hit for shot in shots)
    seconds = statistics.median(shot.reply.seconds or 0.0 for shot in shots)
    detail = f"{hits} of {len(shots)} taps landed, at {seconds:.1f} s an answer."
    detail += _picture_warning(reasoner, shots[0].request)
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
    progress: Progress,
) -> _Shot:
    request = Request(
        f"Tap the {target.label} button",
        frame,
        elements,
        app="Settings",
        screen_title="Settings",
        resolution=settings.picture_size(),
    )
    call = reasoner.start(request)
    try:
        deadline = time.monotonic() + settings.model_timeout
        while not call.done(_POLL_SECONDS):
            if call.outage:
                progress(call.outage, None)
                deadline = time.monotonic() + settings.model_timeout
            elif time.monotonic() > deadline:
                raise ReasonerError(f"The model did not answer in {settings.model_timeout:g} s.")
        return _Shot(target, request, call.result())
    finally:
        call.cancel()


def _picture_warning(reasoner: Reasoner, request: Request) -> str:
    """Our buttons are large, so hitting them does not show that a small picture will do."""
    # The dialects that count patches are those of Qwen-VL and its fine-tunes.
    spoken = DIALECTS.get(reasoner.info.dialect, Dialect)
    patch = spoken.patch or choose_dialect(None, reasoner.info.name).patch
    parts = (part for message in reasoner.prompt(request).messages for part in message.parts)
    picture = next((part for part in parts if isinstance(part, Frame)), None)
    if patch is None or picture is None:
        return ""
    if (tokens := picture.size[0] * picture.size[1] // patch**2) >= _QWEN_IMAGE_TOKENS:
        return ""
    return (
        f" A screenshot takes {tokens} image tokens, and llama.cpp warns that Qwen-VL models need "
        f"{_QWEN_IMAGE_TOKENS:,} to aim well. For small controls, put "
        'resolution = "720x1600" and image_tokens = 1536 in the --config file.'
    )


def _remedy(shots: list[_Shot]) -> str:
    fitting = [
        name for name, kind in DIALECTS.items() if _most([shot.would_hit(kind()) for shot in shots])
    ]
    if fitting:
        return f"Its taps land when read in another dialect. Try --dialect {' or '.join(fitting)}."
    if _most([shot.reply.action is None for shot in shots]):
        return (
            "Its replies fit no dialect. Save the prompt that its publisher gives, and name that "
            "file as `prompt_file` in the --config file."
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
