"""GUI-Owl 1.5: a sentence and a tool call, on a scale of 0 to 1000."""

from collections.abc import Iterable

from mobile_explorer_core._reasoners.prompting.conversation import conversation
from mobile_explorer_core._reasoners.prompting.dialect import Steps
from mobile_explorer_core._reasoners.prompting.mobile_use import (
    MobileUse,
    task_with_progress,
    tool_instructions,
)
from mobile_explorer_core._record.request import Message, Request

_REPLAYED = 4


class GuiOwl15(MobileUse):
    name = "gui-owl-1.5"
    models = r"gui-?owl-?1[.-]5"
    patch = 32
    instructions = tool_instructions("1000x1000", ["key", "open", "answer", "interact"]) + (
        'Before the call, write a line that starts "Action:" and says briefly what you will do.'
    )

    def compose(self, request: Request, steps: Steps) -> Iterable[Message]:
        yield Message("user", (task_with_progress(request, steps[:-_REPLAYED], self.recall),))
        yield from conversation(self, request, steps[-_REPLAYED:], pictures=_REPLAYED + 1)
