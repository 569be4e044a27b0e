"""Exactly what the model was sent."""

from PySide6.QtGui import QImage

from mobile_explorer_app._window.inspector.page_tab import DAMAGED, PageTab
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.widgets.page import Page
from mobile_explorer_app._window.widgets.pictures import decode, read_frame
from mobile_explorer_core._record.details import PROMPT

_IMAGE_WIDTH = 200


class PromptTab(PageTab):
    def __init__(self, model: SessionModel) -> None:
        super().__init__("Prompt", model)
        self._images: dict[str, tuple[QImage, str]] = {}

    def write(self, page: Page) -> None:
        model, step = self.model, self.model.step
        if not step or not step.calls:
            page.aside(
                "The model was not asked here." if step else "Select a step to see its prompt."
            )
            return
        position = max(sum(call.asked.seq <= model.playhead for call in step.calls), 1)
        prompt = model.detail(PROMPT, step.calls[position - 1].asked.prompt)
        if len(step.calls) > 1:
            page.aside(f"Call {position} of {len(step.calls)} in this step.")
        if prompt is None:
            page.aside(DAMAGED)
            return
        if not prompt.parts:
            page.aside("The prompt was not recorded.")
        shas = [part.image for part in prompt.parts if part.image]
        self._images = {sha: self._images.get(sha) or self._image(sha) for sha in shas}
        message = None
        for part in prompt.parts:
            if part.message != message:
                message = part.message
                page.heading(part.role)
            if part.image:
                image, caption = self._images[part.image]
                page.image(image, round(image.width() / self.devicePixelRatioF()))
                page.aside(caption)
            else:
                page.code(part.text)
        if prompt.grammar:
            page.heading("Grammar")
            page.code(prompt.grammar)

    def _image(self, sha: str) -> tuple[QImage, str]:
        frame = read_frame(self.model.blobs, sha)
        width = round(_IMAGE_WIDTH * self.devicePixelRatioF())
        image = decode(frame, (width, 3 * width))
        return image, DAMAGED if image.isNull() else "Sent at {}×{}".format(*frame.size)
